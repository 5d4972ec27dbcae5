//! Whether a point is in the subgroup of prime order.
//!
//! The plain test multiplies the point by the order r. Each test here uses an *endomorphism* instead, which is a cheap
//! map that multiplies every point of the subgroup by one large number. So it takes a half or a quarter of the doublings.
//!
//! - In G1 the map is φ, which multiplies x by a cube root of unity.
//! - G2 lies on a *twist* of G1's curve. Its map ψ takes a point back to that curve, raises the coordinates to the power
//!   p, and twists it again. That comes to conjugating x and y, and multiplying each by a constant.
//!
//! A test is a list of [`Step`]s, which the host runs here and the GPU in `shaders/curve/membership.wgsl`. In each, z is
//! the curve's *seed*, the integer from which the curve is made.

use ark_ec::bls12::Bls12Config;
use ark_ec::bn::BnConfig;
use ark_ec::scalar_mul::glv::GLVConfig;
use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ec::{AdditiveGroup, AffineRepr};
use ark_ff::{Field, Fp12Config, Zero};
use num_bigint::BigUint;

use super::configs::{Bls12_377G1, bls12_381, bn254};
use super::multiplication::non_adjacent_form;
use super::points::{affine_from_values, coordinates};
use crate::field::prime;

/// A change to a sum that starts as infinity. The point P is in the subgroup if the sum also ends as infinity.
#[derive(Clone, Copy)]
pub enum Step {
    AddPoint,
    SubtractPoint,
    AddKept,
    SubtractKept,
    Double,
    /// Applies the endomorphism.
    Map,
    /// Makes the sum the *kept* point, and starts again from infinity.
    Keep,
}

use Step::{AddKept, AddPoint, Double, Keep, Map, SubtractKept, SubtractPoint};

/// A curve with a test for its subgroup of prime order.
pub trait Membership: SWCurveConfig {
    /// What the endomorphism multiplies the conjugates of a point's Jacobian x, y and z by.
    const ENDOMORPHISM: [Self::BaseField; 3];

    fn steps() -> Vec<Step>;

    /// Takes a point that is on the curve.
    fn is_in_subgroup(point: Affine<Self>) -> bool {
        let (point, mut sum, mut kept) = (point.into_group(), Projective::zero(), Projective::zero());
        for step in Self::steps() {
            match step {
                AddPoint => sum += point,
                SubtractPoint => sum += -point,
                AddKept => sum += kept,
                SubtractKept => sum += -kept,
                Double => _ = sum.double_in_place(),
                Map => sum = endomorphism(sum),
                Keep => kept = std::mem::take(&mut sum),
            }
        }
        sum.is_zero()
    }
}

pub(crate) fn endomorphism<C: Membership>(Projective { x, y, z }: Projective<C>) -> Projective<C> {
    let [x, y, z] = [0, 1, 2].map(|place| [x, y, z][place].frobenius_map(1) * C::ENDOMORPHISM[place]);
    Projective::new_unchecked(x, y, z)
}

/// A curve's test, with no types of the curve's. Points are as in a [`Record`](super::record::Record).
#[derive(Clone, Copy)]
pub struct SubgroupTest {
    pub steps: fn() -> Vec<Step>,
    /// What the endomorphism multiplies the conjugates of affine x and y by.
    pub endomorphism: fn() -> Vec<BigUint>,
    /// Runs the test on the host. Takes a point that is on the curve.
    pub passes: fn(&[BigUint]) -> bool,
}

impl SubgroupTest {
    pub(super) const fn of<C: Membership>() -> Self {
        let passes = |point: &[BigUint]| affine_from_values(point).is_some_and(C::is_in_subgroup);
        let endomorphism = || {
            let [x, y, z] = C::ENDOMORPHISM;
            coordinates(Projective::<C>::new_unchecked(x, y, z))
        };
        Self { steps: C::steps, endomorphism, passes }
    }
}

/// The steps from infinity to a multiple of P or of the kept point, given the steps that add and subtract that point.
fn multiple(factor: u64, [add, subtract]: [Step; 2]) -> Vec<Step> {
    let mut steps = Vec::new();
    for digit in non_adjacent_form(&factor.into(), 2).into_iter().rev() {
        steps.push(Double);
        steps.extend((digit != 0).then_some(if digit > 0 { add } else { subtract }));
    }
    steps
}

const OF_POINT: [Step; 2] = [AddPoint, SubtractPoint];
const OF_KEPT: [Step; 2] = [AddKept, SubtractKept];

impl Membership for bn254::G1 {
    const ENDOMORPHISM: [bn254::Fq; 3] = [Field::ONE; 3];

    /// The whole curve has prime order.
    fn steps() -> Vec<Step> {
        Vec::new()
    }
}

impl Membership for bn254::G2 {
    const ENDOMORPHISM: [bn254::Fq2; 3] =
        [bn254::Config::TWIST_MUL_BY_Q_X, bn254::Config::TWIST_MUL_BY_Q_Y, Field::ONE];

    /// z·(P + ψP + ψ²P − 2·ψ³P) + P. The test is from Dai, Lin, Zhao and Zhou, "Fast subgroup membership testings for
    /// G1, G2 and GT on pairing-friendly curves" (2022).
    fn steps() -> Vec<Step> {
        let by_horners_rule = [SubtractPoint, Double, Map, AddPoint, Map, AddPoint, Map, AddPoint, Keep];
        [&by_horners_rule, &multiple(bn254::Config::X[0], OF_KEPT)[..], &[AddPoint]].concat()
    }
}

impl Membership for bls12_381::G2 {
    /// This twist divides x by w² and y by w³, for w = ξ^((p − 1)/6). To multiply z by w does both.
    const ENDOMORPHISM: [bls12_381::Fq2; 3] = [Field::ONE, Field::ONE, bls12_381::Dodecic::FROBENIUS_COEFF_FP12_C1[1]];

    /// ψP − z·P, where z is negative. It is from section 4 of Scott, "A note on group membership tests for G1, G2 and GT
    /// on BLS pairing-friendly curves" (2021).
    fn steps() -> Vec<Step> {
        [&multiple(bls12_381::Config::X[0], OF_POINT)[..], &[Keep, AddPoint, Map, AddKept]].concat()
    }
}

impl Membership for bls12_381::G1 {
    const ENDOMORPHISM: [bls12_381::Fq; 3] = [prime(ark_bls12_381::g1::BETA), Field::ONE, Field::ONE];

    fn steps() -> Vec<Step> {
        steps_in_bls12_g1(bls12_381::Config::X[0])
    }
}

impl Membership for Bls12_377G1 {
    const ENDOMORPHISM: [Self::BaseField; 3] =
        [prime(ark_bls12_377::g1::Config::ENDO_COEFFS[0]), Field::ONE, Field::ONE];

    fn steps() -> Vec<Step> {
        steps_in_bls12_g1(ark_bls12_377::Config::X[0])
    }
}

/// φP + z²·P, from section 6 of Scott's note. If that is infinity then so is r·P, since r = z⁴ − z² + 1, and
/// φ² + φ + 1 = 0 on the whole curve.
fn steps_in_bls12_g1(seed: u64) -> Vec<Step> {
    [&multiple(seed, OF_POINT)[..], &[Keep], &multiple(seed, OF_KEPT), &[Keep, AddPoint, Map, AddKept]].concat()
}

#[cfg(test)]
mod tests {
    use ark_ec::CurveGroup;
    use ark_ec::scalar_mul::double_and_add;
    use ark_ff::PrimeField;

    use super::*;

    /// Takes the cofactor's prime factors below 2^64. Any others are in the torsion that is tried first.
    fn agrees_with_multiplying_by_the_order<C: Membership>(small_primes: &[u64]) {
        let times = |point: Projective<C>, factor: &BigUint| double_and_add(&point, factor.to_u64_digits());
        let order: BigUint = C::ScalarField::MODULUS.into();
        let cofactor = BigUint::from_bytes_le(bytemuck::cast_slice(C::COFACTOR));
        let check = |point: Projective<C>| {
            for point in [point, point + C::GENERATOR] {
                assert_eq!(C::is_in_subgroup(point.into_affine()), times(point, &order).is_zero(), "{point}");
            }
        };
        let anywhere = (2..20u64).filter_map(|x| Affine::<C>::get_point_from_x_unchecked(x.into(), x % 2 == 0));
        let mut untried = small_primes.to_vec();
        for point in anywhere.map(Projective::from) {
            let torsion = times(point, &order);
            [point, times(point, &cofactor), torsion].into_iter().for_each(check);
            for &prime in small_primes {
                let mut others = cofactor.clone();
                while (&others % prime).is_zero() {
                    others /= prime;
                }
                // Its order is a power of the prime. Each lower power follows, down to infinity.
                let mut small = times(torsion, &others);
                untried.retain(|&untried| untried != prime || small.is_zero());
                while !small.is_zero() {
                    check(small);
                    small = times(small, &(if prime == 2 { 1 << 4 } else { prime }).into());
                }
            }
        }
        assert!(untried.is_empty() && C::is_in_subgroup(Affine::zero()), "{untried:?}");
    }

    #[test]
    fn each_test_agrees_with_the_plain_one_on_every_small_subgroup() {
        agrees_with_multiplying_by_the_order::<bn254::G1>(&[]);
        agrees_with_multiplying_by_the_order::<bn254::G2>(&[10069, 5_864_401, 1_875_725_156_269]);
        agrees_with_multiplying_by_the_order::<bls12_381::G1>(&[3, 11, 10177, 859_267, 52_437_899]);
        agrees_with_multiplying_by_the_order::<bls12_381::G2>(&[13, 23, 2713, 11953, 262_069]);
        agrees_with_multiplying_by_the_order::<Bls12_377G1>(&[2, 3, 7, 13, 499]);
    }
}
