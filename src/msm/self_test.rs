//! Known answers for a curve's kernels, through the whole MSM.

use num_bigint::BigUint;

use super::Curve;
use crate::error::{ErrorCode, Result};
use crate::field::sample_values;
use crate::task::TaskOptions;

/// Takes a plain, little-endian curve. The bases are small multiples of the generator, so each answer
/// is one more.
pub(super) async fn sums_known_points(curve: Curve) -> Result<bool> {
    match compare(&curve).await {
        // The input is good, so a refusal of it or of the result is one more wrong answer.
        Err(error) if error.code() == ErrorCode::InvalidInput || error == crate::curve::host::off_curve() => Ok(false),
        outcome => outcome,
    }
}

async fn compare(curve: &Curve) -> Result<bool> {
    let (order, task) = (curve.scalar.modulus(), TaskOptions::new());
    let encoded = |multiple: &BigUint| curve.base.encode(&(curve.record.multiple)(multiple));
    let multiples = [1u32.into(), order - 1u32, 0u32.into(), 2u32.into(), 7u32.into()];
    let points = multiples.each_ref().map(encoded);

    // One scalar on many copies of a point fills slices alike, which then double when they merge; on
    // its opposite, they cancel. The rest make every other kind of addition.
    let mut samples = sample_values(&curve.scalar.prime);
    let short = BigUint::from(0x00c0_ffee_u32);
    let crowded = [(0, &short); 24].into_iter().chain([(1, &short); 9]).map(|(base, scalar)| (base, scalar.clone()));
    let terms: Vec<(usize, BigUint)> = crowded.chain((0..10).map(|index| index % 5).zip(&mut samples)).collect();
    let bases: Vec<u8> = terms.iter().flat_map(|(base, _)| points[*base].clone()).collect();
    let scalars = curve.scalar.raw_bytes(terms.iter().map(|(_, scalar)| scalar.clone()));
    let expected = terms.iter().map(|(base, scalar)| &multiples[*base] * scalar).sum::<BigUint>() % order;

    let mut off_curve = points[0].clone();
    off_curve[0] ^= 1;
    let (sum, refused) =
        futures_util::future::join(curve.msm(&bases, &scalars, &task), curve.upload(&off_curve, &task)).await;
    let is_refused = match refused {
        Err(error) if error.code() != ErrorCode::InvalidInput => return Err(error),
        outcome => outcome.is_err(),
    };
    Ok(is_refused && sum? == encoded(&expected))
}
