//! The arithmetic record: all that a field's kernels depend on.

use std::sync::Arc;

use num_bigint::BigUint;

use super::Prime;

const GOLDILOCKS: u64 = 0xffff_ffff_0000_0001;
pub(crate) const LIMB_BITS: u32 = 22;
/// The wide multiplier's radix exceeds the stored words by this many bits, so that sums can go unreduced.
const HEADROOM_BITS: u32 = 8;

/// How kernels hold an element of a prime field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Representation {
    /// One word, for a prime below 2^31, as in `word.wgsl`.
    Word,
    /// Two words, as in `goldilocks.wgsl`.
    Goldilocks,
    /// Limbs of 22 bits, as in `wide.wgsl`.
    Wide { limbs: u32 },
}

impl Representation {
    pub(super) fn of(modulus: &BigUint, words: u32) -> Self {
        match u64::try_from(modulus) {
            Ok(..0x8000_0000) => Self::Word,
            Ok(GOLDILOCKS) => Self::Goldilocks,
            _ => Self::Wide { limbs: (32 * words + HEADROOM_BITS).div_ceil(LIMB_BITS) },
        }
    }

    /// The 32-bit registers of an element.
    pub(super) fn limbs(self) -> u32 {
        match self {
            Self::Word => 1,
            Self::Goldilocks => 2,
            Self::Wide { limbs } => limbs,
        }
    }

    /// The logarithm of ρ, by which a kernel's `mul` divides.
    pub(super) fn log_radix(self) -> u32 {
        match self {
            Self::Word => 32,
            Self::Goldilocks => 0,
            Self::Wide { limbs } => LIMB_BITS * limbs,
        }
    }

    /// The size of a twiddle of the radix-16 transform, which needs 16 elements to fit a thread's registers.
    pub(crate) fn radix_16_twiddle_bytes(self) -> Option<u64> {
        match self {
            Self::Word => Some(4),
            Self::Goldilocks => Some(16),
            Self::Wide { .. } => None,
        }
    }
}

/// A field without its encoding and its roots. Fields with equal records share their kernels.
#[derive(Clone, PartialEq)]
pub(crate) struct Arithmetic {
    pub(crate) prime: Arc<Prime>,
    /// The coefficients in an element, which is 1 in a prime field.
    pub(crate) degree: u32,
}

impl Arithmetic {
    pub(crate) fn of_prime(prime: &Arc<Prime>) -> Self {
        Self { prime: prime.clone(), degree: 1 }
    }

    /// The prime field's name, and an extension's degree after it: `babybear^4`.
    pub(crate) fn name(&self) -> String {
        if self.degree == 1 { self.prime.name.clone() } else { format!("{}^{}", self.prime.name, self.degree) }
    }

    /// The count of non-zero elements.
    pub(crate) fn group_order(&self) -> BigUint {
        self.prime.modulus.pow(self.degree) - 1u32
    }

    /// The 32-bit words of a stored element.
    pub(crate) fn words(&self) -> u32 {
        self.degree * self.prime.words
    }

    /// A rough count of the 32-bit operations in one multiplication.
    pub(crate) fn multiplication_work(&self) -> u64 {
        u64::from(self.degree * self.degree) * self.prime.multiplication_work()
    }
}
