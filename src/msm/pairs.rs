//! Rounds of affine additions, which take most of a large MSM's additions at 6 products in place of 10.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use primeshade_host::Result;

use super::buckets::{BucketSums, sums_known_points};
use super::plan::{AFFINE_ADDITION, INVERSION};
use super::schedule::Block;
use super::scratch::Scratch;
use super::sort::Sorting;
use crate::curve::{Curve, CurveKey};
use crate::field::with_balanced_limbs;
use crate::gpu::{Buffer, Family, Gpu, Kernel, Prelude, Program, Registration, Target, kernels};

#[derive(PartialEq)]
pub(crate) struct PairSums(pub(crate) CurveKey);

impl Family for PairSums {
    fn subject(&self) -> String {
        format!("affine additions on the curve {}", self.0.record.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&kernels::msm::PAIRS]
    }

    /// There is no twin for a device that gets floats wrong, since an MSM can do without this kernel.
    fn preludes(&self, target: Target) -> Vec<Prelude> {
        let with_floats = self.0.preludes(Target { software: false, ..target }).remove(0);
        vec![with_balanced_limbs(with_floats, &self.0.base)]
    }

    fn prerequisites(&self, gpu: &Gpu) -> Vec<Registration> {
        vec![gpu.register(BucketSums(self.0.clone())), gpu.register(Sorting)]
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        sums_known_points(self.0.plain_curve(gpu), 3).boxed()
    }
}

impl Curve {
    pub(super) fn pair_program(&self) -> Program {
        self.base.gpu.program(PairSums(self.key()))
    }

    /// A round with fewer pairs would leave most of the GPU idle. G2 has no kernel for them.
    pub(super) fn fewest_pairs(&self) -> Option<u64> {
        (self.degree == 1).then(|| self.base.gpu.queue().planned_work() >> 18)
    }
}

impl Block<'_> {
    pub(super) fn add_pairs(&self, scratch: &Scratch<Buffer>) {
        let (curve, plan) = (self.curve, self.sort.plan);
        for round in 0..plan.rounds {
            let (program, threads) = (curve.pair_program(), plan.pair_threads(round));
            let products = plan.points_after(round + 1).div_ceil(threads.into()) * AFFINE_ADDITION + INVERSION;
            let (bases, least_base, least_number) = self.points_after(round, scratch);
            let arguments = kernels::msm::Pairs {
                threads,
                buckets: plan.buckets(),
                aligned_rounds: plan.aligned_rounds(),
                rounds_done: round,
                least_number,
                least_base,
                bucket_ends: &scratch.cursors,
                entries: &scratch.entries,
                bases,
                sums: scratch.sums_of_round(round),
            };
            curve.base.gpu.dispatch(&program, arguments).threads(threads, products * curve.product_work());
        }
    }
}

/// Only a large MSM takes rounds of pairs by its own plan, so these small ones are given theirs.
#[cfg(test)]
mod tests {
    use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
    use ark_ec::{CurveGroup, VariableBaseMSM};
    use ark_ff::{AdditiveGroup, Field};
    use num_bigint::BigUint;
    use pollster::block_on;

    use crate::msm::plan::Plan;
    use crate::msm::{Msm, Run};
    use crate::{Context, ContextOptions, CurveOptions, TaskOptions};
    use primeshade_host::curve::points::coordinates;

    /// Each point comes many times with both signs, so that equal and opposite ones meet in every round.
    fn check<C: SWCurveConfig>(name: &str, odd_points: &[Affine<C>]) {
        let (context, task) = (block_on(Context::new(&ContextOptions::new())).unwrap(), TaskOptions::new());
        let (curve, mut random) = (context.curve(name, &CurveOptions::new()).unwrap(), fastrand::Rng::with_seed(1));
        let multiples =
            [0, 1, -1, 2, -2, 3, 99].map(|multiple| (C::GENERATOR * C::ScalarField::from(multiple)).into_affine());
        let choices = [&multiples, odd_points].concat();
        let points: Vec<_> = (0..200).map(|_| choices[random.usize(..choices.len())]).collect();
        let bytes: Vec<u8> = points.iter().flat_map(|&point| curve.base.encode(&coordinates(point.into()))).collect();
        let bases = block_on(curve.upload(&bytes, &task)).unwrap();
        for (rounds, scalar_bits) in [(1, 100), (2, 3), (4, 1), (5, 100)] {
            let scalars: Vec<u128> = points.iter().map(|_| random.u128(..1 << scalar_bits)).collect();
            let plain: Vec<BigUint> = scalars.iter().map(|&scalar| scalar.into()).collect();
            let vector = curve.scalar.upload(&curve.scalar.encode(&plain)).unwrap();
            let msm = Msm::whole(&bases, &vector.chunks, 1);
            let run = Run::of_plan(msm, Plan::fitted(msm.shape(), rounds, &curve.resources(u64::MAX), None)).unwrap();
            let expected = Projective::msm(&points, &scalars.into_iter().map(Into::into).collect::<Vec<_>>()).unwrap();
            assert_eq!(
                block_on(run.sums(&curve, &task)).unwrap(),
                curve.base.encode(&coordinates(expected)),
                "{rounds}"
            );
        }
    }

    #[test]
    fn rounds_of_pairs_equal_arkworks_on_the_largest_256_bit_prime() {
        check::<ark_secp256k1::Config>("secp256k1", &[]);
    }

    #[test]
    #[ignore = "slow on a software adapter"]
    fn rounds_of_pairs_take_points_with_a_zero_coordinate() {
        use ark_bls12_377::{Fq, G1Affine};
        check(
            "bls12_377.g1",
            &[G1Affine::new_unchecked(-Fq::ONE, Fq::ZERO), G1Affine::new_unchecked(Fq::ZERO, Fq::ONE)],
        );
    }
}
