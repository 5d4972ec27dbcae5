//! The GPU. This module knows no mathematics, and nothing outside it knows wgpu.
//!
//! It is made of layers, each of which imports only those before it:
//!
//! | Layer | Job |
//! |---|---|
//! | `lock` | Locks that ignore poisoning |
//! | `device` | Opens WebGPU's device, compiles pipelines, and hides what differs between native wgpu and a browser |
//! | `shader` | Completes a kernel's WGSL, as pure text |
//! | `memory` | Buffers, their reuse and the budget |
//! | `kernels` | Each kernel, and a struct of its arguments |
//! | `queue` | Holds commands until their kernels are ready, submits them, and follows their faults |
//! | `transfer` | Uploads and reads |
//! | `probe` | Measures the device's speed |
//! | `registry` | Remembers a context's programs |
//! | `handle` | [`Gpu`], which holds all of the above |
//! | `families` | Compiles a family of kernels, and runs its self-test |
//! | `arrays` | Arrays that are split across buffers |

mod arrays;
mod device;
mod families;
mod handle;
pub(crate) mod kernels;
mod lock;
mod memory;
mod probe;
mod queue;
mod registry;
mod shader;
mod transfer;

pub(crate) use self::arrays::{Chunking, Chunks, Matrix, Overlap, Spool};
pub(crate) use self::device::platform::Background;
#[cfg(all(target_arch = "wasm32", feature = "npm-context"))]
pub(crate) use self::device::platform::is_software;
pub(crate) use self::device::{Device, Profile};
pub use self::device::{Info, Limits, PowerPreference};
pub(crate) use self::families::{Family, Target};
pub(crate) use self::handle::Gpu;
pub(crate) use self::lock::lock;
pub(crate) use self::memory::Buffer;
pub(crate) use self::queue::Program;
pub use self::registry::Diagnostic;
pub(crate) use self::registry::Registration;
pub(crate) use self::shader::{Kernel, Prelude, wgsl};
pub(crate) use self::transfer::readback::Conversion;
pub(crate) use self::transfer::sink::ByteSink;
pub(crate) use self::transfer::upload::Piece;
