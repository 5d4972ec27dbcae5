//! The Plonky3 fields that primeshade has, and their elements as words.

use p3_baby_bear::BabyBear;
use p3_field::extension::BinomialExtensionField;
use p3_field::integers::QuotientMap;
use p3_field::{BasedVectorSpace, ExtensionField, PrimeField32, PrimeField64, TwoAdicField};
use p3_goldilocks::Goldilocks;
use p3_koala_bear::KoalaBear;
use primeshade::stark::scheme::{Challenge, HostMatrix};
use rand::RngExt;
use rand::rngs::StdRng;

/// `Goldilocks`, `BabyBear` or `KoalaBear`.
pub trait GpuField: TwoAdicField + PrimeField64 + sealed::Sealed {
    /// The field of a proof's challenges: of degree 2 over Goldilocks, and otherwise 4.
    type Extension: ExtensionField<Self>;
}

/// The degree of the extension.
pub(crate) fn degree<F: GpuField>() -> usize {
    F::Extension::DIMENSION
}

/// The X of the extension F[X]/(X^d − W).
pub(crate) fn generator<F: GpuField>() -> F::Extension {
    F::Extension::ith_basis_element(1).expect("an extension has degree 2 or more")
}

/// An element of the extension, as the commitment scheme takes it.
pub(crate) fn plain<F: GpuField>(element: F::Extension) -> Challenge {
    std::array::from_fn(|place| element.as_basis_coefficients_slice().get(place).map_or(0, F::as_canonical_u64))
}

/// The inverse of [`plain`].
pub(crate) fn element<F: GpuField>(plain: &Challenge) -> F::Extension {
    F::Extension::from_basis_coefficients_fn(|place| F::from_u64(plain[place]))
}

pub(crate) fn elements<F: GpuField>(plain: &[u64]) -> Vec<F> {
    plain.iter().map(|&value| F::from_u64(value)).collect()
}

pub(crate) fn matrix_of<F: GpuField>(values: &[F], columns: usize) -> HostMatrix<'_> {
    HostMatrix::of_slice(values, columns, size_of::<F::Word>(), F::as_canonical_u64)
}

mod sealed {
    pub trait Sealed {
        const NAME: &str;
        type Word: primeshade::Word;

        /// The plain value.
        fn to_word(&self) -> Self::Word;
        fn from_word(word: Self::Word) -> Self;
        /// As Plonky3 draws a salt.
        fn draw(generator: &mut rand::rngs::StdRng) -> Self;
    }
}

macro_rules! gpu_field {
    ($field:ty, $name:literal, degree $degree:literal, $word:ty, $to_word:ident) => {
        impl GpuField for $field {
            type Extension = BinomialExtensionField<Self, $degree>;
        }

        impl sealed::Sealed for $field {
            const NAME: &str = $name;
            type Word = $word;

            fn to_word(&self) -> $word {
                self.$to_word()
            }

            fn from_word(word: $word) -> Self {
                Self::from_int(word)
            }

            fn draw(generator: &mut StdRng) -> Self {
                generator.random()
            }
        }
    };
}

gpu_field!(Goldilocks, "goldilocks", degree 2, u64, as_canonical_u64);
gpu_field!(BabyBear, "babybear", degree 4, u32, as_canonical_u32);
gpu_field!(KoalaBear, "koalabear", degree 4, u32, as_canonical_u32);
