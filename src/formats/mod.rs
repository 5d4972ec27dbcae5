//! Readers of the files that users bring.

mod container;
mod curve;
mod identify;
mod stream;
pub(crate) mod trusted_setup;
pub(crate) mod wtns;
pub(crate) mod zkey;

pub(crate) use self::container::malformed;
pub(crate) use self::curve::PairingCurve;
pub(crate) use self::stream::{ByteStream, Cursor};

/// On both curves.
const SCALAR_BYTES: u64 = 32;
