//! Readers of the files that users bring.

mod container;
mod curve;
pub mod expanded;
mod identify;
pub mod key;
mod key_file;
pub mod packed;
mod stream;
pub mod trusted_setup;
pub mod wtns;
pub mod zkey;

pub use self::container::malformed;
pub use self::curve::PairingCurve;
pub use self::key_file::KeyFile;
pub use self::stream::{ByteStream, Cursor};

/// The size of a scalar, which is the same on both curves.
const SCALAR_BYTES: u64 = 32;
