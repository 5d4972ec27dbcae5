//! The part of primeshade that runs on the host, which is the CPU: curve arithmetic, the readers of users' files, and
//! the verifiers. It does not depend on wgpu.
//!
//! The `primeshade` crate exports all of this crate's public API. Depend on this one only to verify Groth16 proofs in a
//! program that should have no GPU code: see [`groth16::verify`]. The modules that these pages hide serve primeshade's
//! other crates, and may change in any release.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod bytes;
#[doc(hidden)]
pub mod curve;
mod error;
#[doc(hidden)]
pub mod field;
#[doc(hidden)]
pub mod formats;
pub mod groth16;
#[doc(hidden)]
pub mod kzg;
#[doc(hidden)]
pub mod random;
#[cfg(all(target_arch = "wasm32", feature = "npm-errors"))]
#[doc(hidden)]
pub mod web;

pub use num_bigint::BigUint;

#[doc(hidden)]
pub use self::error::Limit;
pub use self::error::{Error, ErrorCode, Result};
