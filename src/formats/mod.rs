//! Readers of the files that users bring.

mod container;
mod curve;
pub(crate) mod wtns;
pub(crate) mod zkey;

pub(crate) use self::container::malformed;
pub(crate) use self::curve::PairingCurve;
