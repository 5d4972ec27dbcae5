//! The Plonky3 fields that primeshade has, and their elements as words.

use p3_baby_bear::BabyBear;
use p3_field::integers::QuotientMap;
use p3_field::{PrimeField32, PrimeField64, TwoAdicField};
use p3_goldilocks::Goldilocks;
use p3_koala_bear::KoalaBear;

/// `Goldilocks`, `BabyBear` or `KoalaBear`.
pub trait GpuField: TwoAdicField + PrimeField64 + sealed::Sealed {}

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
