//! The curves that circom's and snarkjs's files can be for.

use num_bigint::BigUint;

use crate::field::modulus_named;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PairingCurve {
    Bn254,
    Bls12_381,
}

impl PairingCurve {
    pub(super) const ALL: [Self; 2] = [Self::Bn254, Self::Bls12_381];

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

    /// Whether a file's modulus, with its length in bytes, is that of this curve's `fp` or `fr`.
    pub(super) fn has_field(self, suffix: &str, (bytes, modulus): &(u64, BigUint)) -> bool {
        modulus_named(&format!("{}.{suffix}", self.name())).as_ref() == Ok(modulus)
            && *bytes == modulus.bits().div_ceil(8)
    }
}
