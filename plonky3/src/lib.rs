//! Plonky3 0.8 on the GPU, for Goldilocks, BabyBear and KoalaBear.
//!
//! - [`Prover`] and [`prove`] make a whole `p3-uni-stark` proof of any AIR, which Plonky3's own `verify` accepts
//!   once its challenger has observed the [`air_digest`].
//! - [`BatchProver`] does the same for `p3-batch-stark`, which proves several tables that are joined by lookups.
//! - [`Verifier`] and [`BatchVerifier`] check a proof's bytes, with no GPU.
//! - [`export_air`] writes an AIR for the npm package, and [`import_air`] or [`import_table`] reads one.
//! - [`GpuDft<F>`] stands in for `Radix2DitParallel<F>` in any other prover. The results are the same.

#![warn(missing_docs)]

mod air;
mod air_file;
mod any_proof;
mod balance;
mod challenger;
mod checker;
mod config;
mod constraint_check;
mod dft;
mod digest;
mod engine;
mod explain;
mod expressions;
mod field;
mod file_checks;
mod instance;
mod layer;
mod layout;
mod lowering;
mod mask;
mod openings;
mod program;
mod proof;
mod protocol;
mod prover;
mod rows;
mod settings;
mod size;
mod statement;
mod steps;
mod symbolic;
mod table;
mod verifier;
#[cfg(all(target_arch = "wasm32", feature = "npm"))]
mod web;

pub use self::air::{DataAir, export_air, import_air};
pub use self::checker::Rows;
pub use self::config::{GpuConfig, baby_bear, goldilocks, koala_bear};
pub use self::dft::{GpuDft, Stats};
pub use self::digest::{air_digest, batch_digest};
pub use self::engine::ProveOptions;
pub use self::field::GpuField;
pub use self::prover::{BatchProver, Prover, prove};
pub use self::settings::{PREPROCESSED_SALT_SEED, StarkOptions};
pub use self::symbolic::TableBuilder;
pub use self::table::{TableAir, import_table};
pub use self::verifier::{BatchVerifier, Verifier, verify_stark, verify_stark_with};

/// Runs the manual's Rust examples.
#[cfg(doctest)]
#[doc = include_str!("../../docs/reference/rust.md")]
struct Manual;
