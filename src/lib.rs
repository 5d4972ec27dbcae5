//! Field arithmetic, NTTs, MSMs and whole proofs for zero-knowledge provers, on the GPU.
//!
//! ```
//! use primeshade::{Context, ContextOptions, FieldOptions, NttOptions};
//!
//! # pollster::block_on(async {
//! let gpu = Context::new(&ContextOptions::new()).await?;
//! let field = gpu.field("goldilocks", &FieldOptions::new())?;
//!
//! // (1 + 2x)·(3 + 4x). The vectors stay on the GPU until the read.
//! let mut a = field.upload(&[1u64, 2, 0, 0])?;
//! let mut b = field.upload(&[3u64, 4, 0, 0])?;
//! let options = NttOptions::new();
//! let product = a.ntt(&options)?.mul(b.ntt(&options)?)?.intt(&options)?.read::<u64>().await?;
//! assert_eq!(product, [3, 10, 8, 0]);
//! # Ok::<_, primeshade::Error>(())
//! # }).unwrap();
//! ```
//!
//! A call gives the right answer or an [`Error`]: every family of kernels computes known answers on
//! the device before its first use. GPU code is not constant-time.

#![warn(missing_docs)]

mod bytewise;
mod context;
mod curve;
mod field;
mod gpu;
pub mod groth16;
pub mod kzg;
mod msm;
mod ntt;
mod polynomial;
mod runner;
#[cfg(test)]
mod shader_tests;
pub mod stark;
mod task;
#[cfg(all(target_arch = "wasm32", feature = "npm-context"))]
pub mod web;

pub use primeshade_host::{BigUint, Error, ErrorCode, Result};

pub use crate::bytewise::{Bytewise, BytewiseBatch, BytewiseOperation};
pub use crate::context::{Context, ContextOptions};
pub use crate::curve::{Bases, Curve, CurveOptions, DecompressOptions};
pub use crate::field::{Endian, Field, FieldOptions, Value, Vector, Word};
pub use crate::gpu::{Diagnostic, Info, Limits, PowerPreference};
pub use crate::msm::UploadOptions;
pub use crate::ntt::{NttOptions, Order};
pub use crate::task::{Progress, TaskOptions};
