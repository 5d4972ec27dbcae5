//! Known answers for every element-wise kernel, from big integers on the host.

use std::collections::BTreeMap;

use futures_util::future::try_join_all;
use num_bigint::BigUint;

use super::kernels::Operations;
use super::{Field, Prime, Vector};
use crate::error::Result;

/// Stored bit patterns with no structure, the same on every run.
pub(crate) fn sample_values(prime: &Prime) -> impl Iterator<Item = BigUint> {
    let largest = prime.stored_range() - 1u32;
    let next = move |value: &BigUint| Some((value * value + 0x9e37_79b9_u32) % &largest);
    std::iter::successors(Some(BigUint::from(3u32)), next).skip(8)
}

impl Field {
    /// The bytes of these bit patterns, unreduced. For a little-endian field.
    pub(crate) fn raw_bytes(&self, values: impl IntoIterator<Item = BigUint>) -> Vec<u8> {
        let bytes =
            |value: BigUint| value.to_bytes_le().into_iter().chain(std::iter::repeat(0)).take(self.byte_length());
        values.into_iter().flat_map(bytes).collect()
    }
}

/// Takes a plain, little-endian field. The other encodings differ only in their constants.
pub(super) async fn computes_known_answers(field: Field, operations: Operations) -> Result<bool> {
    let prime = &*field.prime;
    let (modulus, range) = (&prime.modulus, prime.stored_range());
    let edges = [BigUint::ZERO, 1u32.into(), modulus - 1u32, modulus.clone(), &range - 1u32];
    let values: Vec<BigUint> = edges.into_iter().chain(sample_values(prime).take(7)).collect();
    let pairs: Vec<[&BigUint; 2]> = values.iter().flat_map(|a| values.iter().map(move |b| [a, b])).collect();
    let upload = |side: usize| field.upload(&field.raw_bytes(pairs.iter().map(|pair| pair[side].clone())));
    let (left, right) = (upload(0)?, upload(1)?);

    let (factor, exponent) = (&values[5], BigUint::from(0b1011u32));
    let largest_multiple = &range / modulus * modulus;

    let mut checks = Vec::new();
    let mut check = |apply: &dyn Fn(&mut Vector) -> Result<&mut Vector>,
                     answer: &dyn Fn(&BigUint, &BigUint) -> BigUint| {
        let mut vector = left.try_clone()?;
        apply(&mut vector)?;
        let expected = field.raw_bytes(pairs.iter().map(|[a, b]| answer(a, b)));
        checks.push(async move { Ok(vector.read::<u8>().await? == expected) });
        Result::<()>::Ok(())
    };
    match operations {
        Operations::Linear => {
            check(&|vector| vector.add(&right), &|a, b| (a + b) % modulus)?;
            check(&|vector| vector.sub(&right), &|a, b| (a + modulus - b % modulus) % modulus)?;
            check(&Vector::neg, &|a, _| (modulus - a % modulus) % modulus)?;
        }
        Operations::NegLazy => check(&Vector::neg_lazy, &|a, _| {
            if *a > largest_multiple { &largest_multiple + modulus - a } else { &largest_multiple - a }
        })?,
        Operations::Product => {
            check(&|vector| vector.mul(&right), &|a, b| a * b % modulus)?;
            check(&|vector| vector.square()?.scale(factor), &|a, _| a * a * factor % modulus)?;
        }
        Operations::Power => check(&|vector| vector.pow(&exponent), &|a, _| a.pow(0b1011) % modulus)?,
        Operations::Inverse => {
            let inverses: BTreeMap<_, _> = values.iter().map(|value| (value, prime.inverse(value))).collect();
            check(&Vector::inv, &|a, _| inverses[a].clone())?;
        }
    }
    try_join_all(checks).await.map(|outcomes| outcomes.into_iter().all(|is_right| is_right))
}
