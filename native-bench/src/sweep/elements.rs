//! Elements of arkworks's fields, which check the sweep's, as plain little-endian bytes and numbers.

use ark_ff::{Field, Fp2, Fp2Config, Fp64, MontBackend, MontConfig, MontFp, PrimeField};
use num_bigint::BigUint;
use rayon::prelude::*;

#[derive(MontConfig)]
#[modulus = "18446744069414584321"]
#[generator = "7"]
pub struct GoldilocksConfig;
pub type Goldilocks = Fp64<MontBackend<GoldilocksConfig, 1>>;

#[derive(MontConfig)]
#[modulus = "2013265921"]
#[generator = "31"]
pub struct BabyBearConfig;
pub type BabyBear = Fp64<MontBackend<BabyBearConfig, 1>>;

pub struct ExtensionConfig;
pub type GoldilocksExtension = Fp2<ExtensionConfig>;

impl Fp2Config for ExtensionConfig {
    type Fp = Goldilocks;
    const NONRESIDUE: Goldilocks = MontFp!("7");
    const FROBENIUS_COEFF_FP2_C1: &[Goldilocks] = &[MontFp!("1"), MontFp!("-1")];
}

fn coefficient_bytes<F: Field>() -> usize {
    4 * F::BasePrimeField::MODULUS_BIT_SIZE.div_ceil(32) as usize
}

pub fn byte_length<F: Field>() -> usize {
    F::extension_degree() as usize * coefficient_bytes::<F>()
}

pub fn element_at<F: Field>(bytes: &[u8], index: usize) -> F {
    let coefficients = bytes[index * byte_length::<F>()..][..byte_length::<F>()].chunks(coefficient_bytes::<F>());
    F::from_base_prime_field_elems(coefficients.map(PrimeField::from_le_bytes_mod_order))
        .expect("there is one for each degree")
}

pub fn elements<F: Field>(bytes: &[u8]) -> Vec<F> {
    (0..bytes.len() / byte_length::<F>()).into_par_iter().map(|index| element_at(bytes, index)).collect()
}

/// Its coefficients, lowest first.
pub fn numbers<F: Field>(element: F) -> Vec<BigUint> {
    element.to_base_prime_field_elements().map(Into::into).collect()
}

pub fn padded(numbers: &[BigUint], size: usize) -> Vec<u8> {
    let mut bytes = vec![0; numbers.len() * size];
    for (place, number) in bytes.chunks_mut(size).zip(numbers) {
        place
            .chunks_mut(4)
            .zip(number.iter_u32_digits())
            .for_each(|(word, digit)| word.copy_from_slice(&digit.to_le_bytes()));
    }
    bytes
}

pub fn bytes_of<F: Field>(elements: impl IntoIterator<Item = F>) -> Vec<u8> {
    padded(&elements.into_iter().flat_map(numbers).collect::<Vec<_>>(), coefficient_bytes::<F>())
}
