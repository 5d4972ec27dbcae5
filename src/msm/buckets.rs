//! Sums the sorted points into buckets, and the buckets into one point for each window.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use num_bigint::BigUint;

use super::import::Import;
use super::plan::{ADDITION, AFFINE_ADDITION, MERGE_RADIX, Plan, SHORTEST_SLICE, Scratch};
use super::sort::Sorting;
use super::steps::Step;
use super::{Curve, CurveKey};
use crate::curve::host::off_curve;
use crate::error::{ErrorCode, Result};
use crate::field::sample_values;
use crate::gpu::{Buffer, Dispatch, Family, Gpu, Kernel, Prelude, Program, Registration, Target, kernel};
use crate::task::TaskOptions;

static ACCUMULATE: Kernel = kernel!("msm/accumulate", "msm/slices", "curve/accumulator");
static REDUCE: Kernel = kernel!("msm/reduce", "msm/slices", "curve/accumulator", "msm/merge", "msm/fold", "msm/weigh");

/// `phase` in `reduce.wgsl`.
enum Phase {
    Merge,
    Fold,
    Weigh,
}

#[derive(PartialEq)]
pub(crate) struct BucketSums(pub(crate) CurveKey);

impl Family for BucketSums {
    fn subject(&self) -> String {
        format!("bucket sums on the curve {}", self.0.record.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&ACCUMULATE, &REDUCE]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        self.0.preludes(target)
    }

    fn prerequisites(&self, gpu: &Gpu) -> Vec<Registration> {
        vec![gpu.register(Import(self.0.clone())), gpu.register(Sorting)]
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        sums_known_points(self.0.plain_curve(gpu)).boxed()
    }
}

impl Curve {
    pub(super) fn bucket_program(&self) -> Program {
        self.base.gpu.program(BucketSums(self.key()))
    }
}

impl Step<'_> {
    pub(super) fn accumulate(&self, scratch @ [.., entries, points]: &Scratch<Buffer>) {
        let (curve, plan) = (self.curve, self.plan);
        curve.base.gpu.clear(points, u64::from(plan.buckets()) * 2 * curve.point_bytes());
        let slice_work = plan.entries().div_ceil(plan.slices().into()) * AFFINE_ADDITION * curve.product_work();
        self.over_slices(&curve.bucket_program(), &ACCUMULATE, scratch)
            .bind("entries", entries)
            .bind("bases", self.bases.0)
            .threads(plan.slices(), slice_work);
    }

    pub(super) fn reduce(&self, scratch: &Scratch<Buffer>, window_sums: &Buffer) {
        let (program, plan) = (self.curve.bucket_program(), self.plan);
        let (log_buckets, addition_work) = (plan.log_buckets(), ADDITION * self.curve.product_work());
        let phase = |phase: Phase, count: u32| {
            self.over_slices(&program, &REDUCE, scratch)
                .set("phase", phase as u32)
                .set("count", count)
                .set("log_buckets", log_buckets)
                .bind("window_sums", window_sums)
        };
        for stride in plan.merge_strides() {
            let work = (addition_work / u64::from(stride)).max(500);
            phase(Phase::Merge, plan.slices())
                .set("stride", stride)
                .set("radix", MERGE_RADIX)
                .threads(plan.slices(), work);
        }
        for log_half in (0..log_buckets).rev() {
            let count = (plan.windows * (log_buckets - log_half)) << log_half;
            phase(Phase::Fold, count).set("log_half", log_half).threads(count, addition_work);
        }
        phase(Phase::Weigh, plan.windows).threads(plan.windows, 2 * u64::from(plan.window_bits) * addition_work);
    }

    /// A kernel that `slices.wgsl` completes.
    fn over_slices<'a>(
        &'a self,
        program: &'a Program,
        kernel: &'static Kernel,
        [_, cursors, .., points]: &Scratch<Buffer>,
    ) -> Dispatch<'a> {
        self.curve
            .base
            .gpu
            .dispatch(program, kernel)
            .set("buckets", self.plan.buckets())
            .set("slices", self.plan.slices())
            .set("shortest_slice", SHORTEST_SLICE)
            .bind("points", points)
            .bind("bucket_ends", cursors)
    }
}

/// The self-test. The points are known multiples of the generator, so their whole MSM is one more multiple.
async fn sums_known_points(curve: Curve) -> Result<bool> {
    // Bindings can be too small for any MSM, and still serve to check points.
    if Plan::new(1, &curve.resources(u64::MAX)).is_err() {
        return Ok(true);
    }
    let order = curve.scalar.modulus();
    let multiples = [1u32.into(), order - 1u32, 0u32.into(), 2u32.into(), BigUint::from(7u32)];
    let points = [1, -1, 0, 2, 7].map(|multiple| curve.base.encode(&curve.small_multiple(multiple)));

    // One scalar on many copies of a point fills slices alike, which then double when they merge; on its
    // opposite, they cancel. Ten scalars of full width then add distinct points, negated ones and infinity.
    let mut samples = sample_values(&curve.scalar.prime);
    let short = BigUint::from(0x00c0_ffee_u32);
    let crowded = [(0, &short); 24].into_iter().chain([(1, &short); 9]).map(|(base, scalar)| (base, scalar.clone()));
    let terms: Vec<(usize, BigUint)> = crowded.chain((0..10).map(|index| index % 5).zip(&mut samples)).collect();
    let bases: Vec<u8> = terms.iter().flat_map(|(base, _)| &points[*base]).copied().collect();
    let scalars = curve.scalar.raw_bytes(terms.iter().map(|(_, scalar)| scalar.clone()));
    let expected = terms.iter().map(|(base, scalar)| &multiples[*base] * scalar).sum::<BigUint>() % order;
    match curve.msm(&bases, &scalars, &TaskOptions::new()).await {
        // The input is good, so a refusal of it or of the result is one more wrong answer.
        Err(error) if error.code() == ErrorCode::InvalidInput || error == off_curve() => Ok(false),
        sum => Ok(sum? == curve.base.encode(&(curve.record.multiple)(&expected))),
    }
}
