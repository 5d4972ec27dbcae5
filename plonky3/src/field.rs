//! The Plonky3 fields that primeshade has, and their elements as words.

use p3_baby_bear::BabyBear;
use p3_field::integers::QuotientMap;
use p3_field::{ExtensionField, PrimeField32, PrimeField64, TwoAdicField};
use p3_goldilocks::Goldilocks;
use p3_koala_bear::KoalaBear;
use primeshade::stark::prover::Challenge;

/// `Goldilocks`, `BabyBear` or `KoalaBear`.
pub trait GpuField: TwoAdicField + PrimeField64 + sealed::Sealed {}

/// An element of the extension, as the GPU's stages take it.
pub(crate) fn plain<F: GpuField, EF: ExtensionField<F>>(element: EF) -> Challenge {
    std::array::from_fn(|place| element.as_basis_coefficients_slice().get(place).map_or(0, F::as_canonical_u64))
}

/// The inverse of [`plain`].
pub(crate) fn element<F: GpuField, EF: ExtensionField<F>>(plain: &Challenge) -> EF {
    EF::from_basis_coefficients_fn(|place| F::from_u64(plain[place]))
}

mod sealed {
    pub trait Sealed {
        const NAME: &str;
        type Word: primeshade::Word;

        /// The plain value.
        fn to_word(&self) -> Self::Word;
        fn from_word(word: Self::Word) -> Self;
    }
}

macro_rules! gpu_field {
    ($field:ty, $name:literal, $word:ty, $to_word:ident) => {
        impl GpuField for $field {}

        impl sealed::Sealed for $field {
            const NAME: &str = $name;
            type Word = $word;

            fn to_word(&self) -> $word {
                self.$to_word()
            }

            fn from_word(word: $word) -> Self {
                Self::from_int(word)
            }
        }
    };
}

gpu_field!(Goldilocks, "goldilocks", u64, as_canonical_u64);
gpu_field!(BabyBear, "babybear", u32, as_canonical_u32);
gpu_field!(KoalaBear, "koalabear", u32, as_canonical_u32);
