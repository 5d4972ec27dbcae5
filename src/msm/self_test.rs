//! Known answers for a curve's kernels.

use futures_util::future::try_join3;
use num_bigint::BigUint;

use super::Curve;
use super::plan::Plan;
use crate::error::{ErrorCode, Result};
use crate::field::{Endian, Field, sample_values};
use crate::task::TaskOptions;

/// Takes a plain, little-endian curve.
pub(super) async fn sums_known_points(curve: Curve) -> Result<bool> {
    let multiples = [1u32.into(), curve.scalar.modulus() - 1u32, 0u32.into(), 2u32.into(), 7u32.into()];
    let points = multiples.each_ref().map(curve.record.multiple);
    match try_join3(sums(&curve, &multiples, &points), imports(&curve, &points), scans(&curve)).await {
        // The input is good, so a refusal of it or of the result is one more wrong answer.
        Err(error) if error.code() == ErrorCode::InvalidInput || error == crate::curve::host::off_curve() => Ok(false),
        outcome => Ok(outcome? == (true, true, true)),
    }
}

/// The points are these multiples of the generator, so their whole MSM is one more multiple.
async fn sums(curve: &Curve, multiples: &[BigUint], points: &[Vec<BigUint>]) -> Result<bool> {
    // Bindings can be too small for any MSM, and still serve to check points.
    if Plan::new(1, &curve.room(u64::MAX)).is_err() {
        return Ok(true);
    }
    // One scalar on many copies of a point fills slices alike, which then double when they merge; on its
    // opposite, they cancel. Ten scalars of full width then add distinct points, negated ones and infinity.
    let mut samples = sample_values(&curve.scalar.prime);
    let short = BigUint::from(0x00c0_ffee_u32);
    let crowded = [(0, &short); 24].into_iter().chain([(1, &short); 9]).map(|(base, scalar)| (base, scalar.clone()));
    let terms: Vec<(usize, BigUint)> = crowded.chain((0..10).map(|index| index % 5).zip(&mut samples)).collect();
    let bases: Vec<u8> = terms.iter().flat_map(|(base, _)| curve.base.encode(&points[*base])).collect();
    let scalars = curve.scalar.raw_bytes(terms.iter().map(|(_, scalar)| scalar.clone()));
    let expected =
        terms.iter().map(|(base, scalar)| &multiples[*base] * scalar).sum::<BigUint>() % curve.scalar.modulus();
    let sum = curve.msm(&bases, &scalars, &TaskOptions::new()).await?;
    Ok(sum == curve.base.encode(&(curve.record.multiple)(&expected)))
}

/// Converts big-endian points in Montgomery form, and refuses one that is off the curve.
async fn imports(curve: &Curve, points: &[Vec<BigUint>]) -> Result<bool> {
    let (prime, coordinates, task) = (&curve.base.prime, points.concat(), TaskOptions::new());
    let base = Field { endian: Endian::Big, montgomery: true, ..curve.base.clone() };
    let (mut bytes, other) = (base.encode(&coordinates), Curve { base, ..curve.clone() });
    let mut imported = vec![0; bytes.len()];
    other.upload(&bytes, &task).await?.chunks.read(&curve.base.gpu, imported.as_mut_slice()).await?;
    bytes[prime.byte_length() as usize - 1] ^= 1;
    let is_refused = match other.upload(&bytes, &task).await {
        Err(error) if error.code() != ErrorCode::InvalidInput => return Err(error),
        outcome => outcome.is_err(),
    };
    let expected = coordinates.iter().map(|value| prime.mul(value, &prime.kernel_radix[0]));
    Ok(is_refused && imported == curve.base.raw_bytes(expected))
}

/// A prefix sum over more tiles than a workgroup has threads, as the buckets of a large MSM take.
async fn scans(curve: &Curve) -> Result<bool> {
    const PER_THREAD: u32 = 2;
    let gpu = &curve.base.gpu;
    let threads = gpu.limits().workgroup_size();
    // That passes a self-test's small binding, so the bound here is the context's own.
    let count = (PER_THREAD * threads * (threads + 2) - 1).min((gpu.info().limits.binding_bytes() / 4) as u32);
    let counts: Vec<u32> = (0..count).map(|index| index % 251).collect();
    let (values, tile_totals) =
        (gpu.upload_words(&counts)?, gpu.allocate(&[4 * u64::from(threads + 2).min(count.into())])?);
    curve.prefix_sum(&values, count, PER_THREAD, &tile_totals[0]);
    let expected = counts.iter().scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count)));
    Ok(expected.eq(gpu.read_words(&values, count as usize).await?))
}
