//! Sums the sorted points into buckets, and the buckets into a few terms for each MSM.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use num_bigint::BigUint;
use primeshade_host::Result;
use primeshade_host::curve::points::off_curve;

use super::plan::{ADDITION, MIXED_ADDITION, Plan, SHORTEST_SLICE};
use super::schedule::{Block, Entries, Msm, Step};
use super::scratch::Scratch;
use super::sort::Sorting;
use super::steps::Run;
use super::terms::Terms;
use crate::curve::{Curve, CurveKey};
use crate::field::sample_values;
use crate::gpu::{Buffer, Family, Gpu, Kernel, Prelude, Program, Registration, Target, kernels};
use crate::task::TaskOptions;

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
        vec![&kernels::msm::ACCUMULATE, &kernels::msm::REDUCE]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        self.0.preludes(target)
    }

    fn prerequisites(&self, gpu: &Gpu) -> Vec<Registration> {
        vec![gpu.register(Sorting)]
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        sums_known_points(self.0.plain_curve(gpu), 0).boxed()
    }
}

impl Curve {
    pub(crate) fn bucket_program(&self) -> Program {
        self.base.gpu.program(BucketSums(self.key()))
    }
}

/// Where buckets, heads and links start in the layout of `slots.wgsl`: those of a step, or of one of its blocks.
#[derive(Clone, Copy)]
pub(super) struct Slots {
    first_bucket: u32,
    pub(super) first_head: u32,
    /// In elements of the base field.
    first_link: u32,
}

impl Slots {
    pub(super) fn of(step: &Step<'_>) -> Self {
        let first_head = step.plans().map(|plan| plan.buckets()).sum();
        Self { first_bucket: 0, first_head, first_link: (first_head + step.heads()) * 4 * step.curve().degree }
    }

    /// Those of the next block.
    pub(super) fn after(self, plan: Plan) -> Self {
        let heads = plan.slices() - 1;
        Self {
            first_bucket: self.first_bucket + plan.buckets(),
            first_head: self.first_head + heads,
            first_link: self.first_link + heads,
        }
    }
}

impl Block<'_> {
    pub(super) fn accumulate(&self, scratch: &Scratch<Buffer>, slots: Slots) {
        let (curve, plan) = (self.curve, self.sort.plan);
        let slice_length = plan.points_after(plan.rounds).div_ceil(plan.slices().into());
        let has_unaligned_sums = plan.rounds > plan.aligned_rounds();
        let (bases, least_base, least_number) = self.points_after(plan.aligned_rounds(), scratch);
        let arguments = kernels::msm::Accumulate {
            buckets: plan.buckets(),
            aligned_rounds: plan.aligned_rounds(),
            rounds_done: plan.aligned_rounds(),
            least_number,
            least_base,
            has_unaligned_sums: has_unaligned_sums.into(),
            slices: plan.slices(),
            shortest_slice: SHORTEST_SLICE,
            first_bucket: slots.first_bucket,
            first_head: slots.first_head,
            first_link: slots.first_link,
            bucket_ends: &scratch.cursors,
            entries: if has_unaligned_sums { scratch.sums_of_round(plan.rounds - 1) } else { &scratch.entries },
            bases,
            points: &scratch.slots,
        };
        curve
            .base
            .gpu
            .dispatch(&curve.bucket_program(), arguments)
            .threads(plan.slices(), slice_length * MIXED_ADDITION * curve.product_work());
    }

    /// The points that are left after so many rounds of pairs, as `entries.wgsl` takes them: its `bases`, `least_base` and
    /// `least_number`.
    pub(super) fn points_after<'a>(&'a self, rounds_done: u32, scratch: &'a Scratch<Buffer>) -> (&'a Buffer, u32, u32) {
        let skipped_rows = if let Entries::Shared { skipped_rows } = self.entries { skipped_rows } else { 0 };
        match rounds_done {
            0 => (self.bases.0, self.bases.1, 1 + skipped_rows * self.sort.plan.shape.copies),
            _ => (scratch.sums_of_round(rounds_done - 1), 0, 1),
        }
    }
}

impl Step<'_> {
    fn heads(&self) -> u32 {
        self.plans().map(|plan| plan.slices() - 1).sum()
    }

    pub(super) fn reduce(&self, points: &Buffer, slots: Slots, terms: Terms, output: &Buffer) {
        let (curve, log_buckets) = (self.curve(), self.blocks[0].sort.plan.log_buckets());
        let (program, addition_work) = (curve.bucket_program(), ADDITION * curve.product_work());
        let run = |phase: Phase, count: u32, log_half: u32, additions: u64| {
            let (Slots { first_head, first_link, .. }, Terms { sum_bits, term_bits, .. }) = (slots, terms);
            let arguments = kernels::msm::Reduce {
                count,
                phase: phase as u32,
                log_buckets,
                first_head,
                first_link,
                log_half,
                sum_bits,
                term_bits,
                points,
                terms: output,
            };
            curve.base.gpu.dispatch(&program, arguments).threads(count, additions * addition_work);
        };
        let most_heads = self.plans().map(|plan| plan.most_heads()).max().unwrap_or(0);
        for log_half in (0u32..).take_while(|log_half| most_heads >> log_half > 0) {
            run(Phase::Merge, self.heads().div_ceil(1 << log_half), log_half, 1);
        }
        for log_half in (0..log_buckets).rev() {
            let count = ((slots.first_head >> log_buckets) * (log_buckets - log_half)) << log_half;
            run(Phase::Fold, count, log_half, 1);
        }
        run(Phase::Weigh, terms.count(), 0, 2 * u64::from(terms.term_bits));
    }
}

/// The self-test, with so many rounds of pairs. The points are known multiples of the generator, so their whole MSM is
/// one more multiple.
pub(super) async fn sums_known_points(curve: Curve, rounds: u32) -> Result<bool> {
    let order = curve.scalar.modulus();
    let multiples = [1u32.into(), order - 1u32, 0u32.into(), 2u32.into(), BigUint::from(7u32)];
    let points = [1, -1, 0, 2, 7].map(|multiple| curve.small_multiple(multiple));

    // One scalar on many copies of a point fills slices alike, which then double when they merge; on its
    // opposite, they cancel. Ten scalars of full width then add distinct points, negated ones and infinity.
    let mut samples = sample_values(&curve.scalar.prime);
    let short = BigUint::from(0x00c0_ffee_u32);
    let crowded = [(0, &short); 24].into_iter().chain([(1, &short); 9]).map(|(base, scalar)| (base, scalar.clone()));
    let terms: Vec<(usize, BigUint)> = crowded.chain((0..10).map(|index| index % 5).zip(&mut samples)).collect();
    let bases: Vec<_> = terms.iter().flat_map(|(base, _)| points[*base].clone()).collect();
    let scalars = curve.scalar.raw_bytes(terms.iter().map(|(_, scalar)| scalar.clone()));
    let expected = terms.iter().map(|(base, scalar)| &multiples[*base] * scalar).sum::<BigUint>() % order;

    let (bases, scalars) = (curve.resident_points(&bases)?, curve.scalar.upload(&scalars)?);
    let msm = Msm::whole(&bases, &scalars.chunks, 1);
    // Bindings can be too small for any MSM, and still serve to check points.
    let plan = Plan::fitted(msm.shape(), rounds, &curve.resources(u64::MAX), None);
    if !plan.fits(&curve.resources(u64::MAX)) {
        return Ok(true);
    }
    match Run::of_plan(msm, plan)?.sums(&curve, &TaskOptions::new()).await {
        // The input is good, so a refusal of the result is one more wrong answer.
        Err(error) if error == off_curve() => Ok(false),
        sum => Ok(sum? == curve.base.encode(&(curve.record.multiple)(&expected))),
    }
}
