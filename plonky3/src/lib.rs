//! Plonky3's transforms on the GPU, for Goldilocks, BabyBear and KoalaBear.
//!
//! Use [`GpuDft<F>`] where a prover has `Radix2DitParallel<F>`. The results are the same.

#![warn(missing_docs)]

mod dft;
mod field;

pub use self::dft::{GpuDft, Stats};
pub use self::field::GpuField;

/// Runs the guide's Rust example.
#[cfg(doctest)]
#[doc = include_str!("../../docs/stark.md")]
struct Guide;
