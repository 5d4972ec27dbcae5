//! The curves that circom's and snarkjs's files can be for.

use num_bigint::BigUint;

use crate::error::{Error, ErrorCode, Result};
use crate::field::modulus_named;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PairingCurve {
    Bn254,
    Bls12_381,
}

impl PairingCurve {
    pub(super) const ALL: [Self; 2] = [Self::Bn254, Self::Bls12_381];

    /// Takes the names that snarkjs does, in which only letters and digits count, and not their case.
    pub(crate) fn named(name: &str) -> Result<Self> {
        match name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "").to_ascii_lowercase().as_str() {
            "bn128" | "bn254" | "altbn128" => Ok(Self::Bn254),
            "bls12381" => Ok(Self::Bls12_381),
            _ => Err(Error::new(
                ErrorCode::InvalidInput,
                format!("the curve \"{name:.40}\" is unknown; expected bn128 or bls12381"),
            )),
        }
    }

    /// The start of its fields' and groups' names.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Bn254 => "bn254",
            Self::Bls12_381 => "bls12_381",
        }
    }

    pub(crate) fn snarkjs_name(self) -> &'static str {
        match self {
            Self::Bn254 => "bn128",
            Self::Bls12_381 => "bls12381",
        }
    }

    /// Of an affine point. One of G2 has twice as many.
    pub(crate) fn g1_bytes(self) -> u64 {
        match self {
            Self::Bn254 => 64,
            Self::Bls12_381 => 96,
        }
    }

    /// Of its `fp` or `fr`.
    pub(crate) fn modulus(self, field: &str) -> BigUint {
        modulus_named(&format!("{}.{field}", self.name())).expect("both fields have names")
    }

    /// Whether a file's modulus, with its length in bytes, is that of this curve's `fp` or `fr`.
    pub(super) fn has_field(self, field: &str, (bytes, modulus): &(u64, BigUint)) -> bool {
        self.modulus(field) == *modulus && *bytes == modulus.bits().div_ceil(8)
    }
}
