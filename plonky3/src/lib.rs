//! Plonky3 0.8 on the GPU, for Goldilocks, BabyBear and KoalaBear.
//!
//! - [`Prover`] and [`prove`] make a whole `p3-uni-stark` proof of any AIR, which Plonky3's own `verify` accepts
//!   once its challenger has observed the [`air_digest`].
//! - [`export_air`] writes an AIR for the npm package, and [`import_air`] reads one.
//! - [`GpuDft<F>`] stands in for `Radix2DitParallel<F>` in any other prover. The results are the same.

#![warn(missing_docs)]

mod air;
mod air_file;
mod challenger;
mod config;
mod constraint_check;
mod dft;
mod digest;
mod field;
mod instance;
mod layer;
mod openings;
mod proof;
mod protocol;
mod prover;
mod size;
mod symbolic;
mod verifier;
#[cfg(all(target_arch = "wasm32", feature = "npm"))]
mod web;

pub use self::air::{DataAir, export_air, import_air};
pub use self::config::{GpuConfig, StarkOptions, baby_bear, goldilocks, koala_bear};
pub use self::dft::{GpuDft, Stats};
pub use self::digest::air_digest;
pub use self::field::GpuField;
pub use self::prover::{ProveOptions, Prover, prove};
pub use self::verifier::{Rows, verify_stark, verify_stark_with};

/// Runs the manual's Rust examples.
#[cfg(doctest)]
#[doc = include_str!("../../docs/reference/rust.md")]
struct Manual;
