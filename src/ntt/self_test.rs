//! Known answers for the transform kernels.

use num_bigint::BigUint;

use super::plan::Butterflies;
use super::{NttOptions, Order};
use crate::error::Result;
use crate::field::{Field, sample_values};

/// Enough for two passes, and for twiddles in two factors.
const LOG_ROWS: u32 = 10;

/// Transforms the series c^j, whose every value has a closed form: with y = c·s·ω^k,
/// X\[k\]·(y − 1) = y^n − 1. Then checks that the inverse transform brings the series back.
pub(super) async fn transforms_known_series(field: Result<Field>, butterflies: Butterflies) -> Result<bool> {
    let field = field?;
    let prime = &*field.prime;
    let is_for_short_goldilocks = prime.is_goldilocks() && butterflies == Butterflies::Radix2;
    let log_rows = if is_for_short_goldilocks { 3 } else { LOG_ROWS.min(field.roots.len() as u32 - 1) };
    let rows = 1usize << log_rows;

    let ratio = sample_values(prime).next().unwrap_or_default();
    let series =
        |first: BigUint, ratio: BigUint| std::iter::successors(Some(first), move |term| Some(prime.mul(term, &ratio)));
    let input = field.raw_bytes(series(1u32.into(), ratio.clone()).take(rows));
    let options = NttOptions::new().shift(prime.generator.clone());
    let mut values = field.upload(&input)?;
    values.ntt(&options.clone().output_order(Order::BitReversed))?;
    let mut restored = values.try_clone()?;
    restored.intt(&options.input_order(Order::BitReversed))?;
    let (values, restored) = futures_util::future::try_join(values.read::<u8>(), restored.read::<u8>()).await?;

    let first_point = prime.mul(&ratio, &prime.generator);
    let top = prime.pow(&first_point, rows);
    let points = series(first_point, field.roots[log_rows as usize].clone()).take(rows);
    let is_right = |(row, point): (usize, BigUint)| {
        let place = row.reverse_bits() >> (usize::BITS - log_rows);
        let value = BigUint::from_bytes_le(&values[place * field.byte_length()..][..field.byte_length()]);
        value < prime.modulus && (&value * point + 1u32) % &prime.modulus == (&top + value) % &prime.modulus
    };
    Ok(restored == input && points.enumerate().all(is_right))
}
