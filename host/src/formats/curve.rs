//! The curves that circom's and snarkjs's files can be for.

use ark_ff::{FftField, PrimeField};
use num_bigint::BigUint;

use crate::error::{Error, ErrorCode, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PairingCurve {
    Bn254,
    Bls12_381,
}

impl PairingCurve {
    pub(super) const ALL: [Self; 2] = [Self::Bn254, Self::Bls12_381];

    /// Takes the names that snarkjs does, in which only letters and digits count, and not their case.
    pub fn named(name: &str) -> Result<Self> {
        match name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "").to_ascii_lowercase().as_str() {
            "bn128" | "bn254" | "altbn128" => Ok(Self::Bn254),
            "bls12381" => Ok(Self::Bls12_381),
            _ => Err(Error::new(
                ErrorCode::InvalidInput,
                format!("the curve \"{name:.40}\" is unknown; expected bn128 or bls12381"),
            )),
        }
    }

    /// The prefix of its fields' and groups' names in this library, as in `bn254.fr`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bn254 => "bn254",
            Self::Bls12_381 => "bls12_381",
        }
    }

    pub fn snarkjs_name(self) -> &'static str {
        match self {
            Self::Bn254 => "bn128",
            Self::Bls12_381 => "bls12381",
        }
    }

    /// The size of an affine point of G1. A point of G2 is twice as large.
    pub fn g1_bytes(self) -> u64 {
        match self {
            Self::Bn254 => 64,
            Self::Bls12_381 => 96,
        }
    }

    /// The modulus p of the coordinates.
    pub(super) fn base_modulus(self) -> BigUint {
        match self {
            Self::Bn254 => ark_bn254::Fq::MODULUS.into(),
            Self::Bls12_381 => ark_bls12_381::Fq::MODULUS.into(),
        }
    }

    /// The scalars have roots of unity of every order up to 2 to this power.
    pub(super) fn two_adicity(self) -> u32 {
        match self {
            Self::Bn254 => ark_bn254::Fr::TWO_ADICITY,
            Self::Bls12_381 => ark_bls12_381::Fr::TWO_ADICITY,
        }
    }

    /// The order r of its groups, which is the modulus of the scalars and of a circuit's signals.
    pub fn scalar_modulus(self) -> BigUint {
        match self {
            Self::Bn254 => ark_bn254::Fr::MODULUS.into(),
            Self::Bls12_381 => ark_bls12_381::Fr::MODULUS.into(),
        }
    }
}

/// Whether a file's modulus, with its length in bytes, is the expected one.
pub(super) fn is_modulus((bytes, modulus): &(u64, BigUint), expected: BigUint) -> bool {
    *modulus == expected && *bytes == modulus.bits().div_ceil(8)
}
