//! Points times scalars.
//!
//! arkworks has its own methods for each of these, and each function here says why it does not use them.
//! Every visitor downloads this code, and 23 KB take 4 ms at 50 Mbit/s.

use ark_ec::AdditiveGroup;
use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ff::{PrimeField, Zero};
use num_bigint::BigUint;

/// From this count of points, buckets take fewer additions than a table for each point does.
const FEWEST_POINTS_FOR_BUCKETS: usize = 256;

pub fn scaled<C: SWCurveConfig>(point: Projective<C>, scalar: &BigUint) -> Projective<C> {
    linear_combination(&[(point, scalar)])
}

/// The sum of a few points times their scalars. They share one chain of doublings, which is Straus's method.
///
/// arkworks' GLV multiplication would add 27 KB to the wasm. It is right only inside the subgroup, so the subgroup tests
/// could not use it.
pub fn linear_combination<C: SWCurveConfig>(terms: &[(Projective<C>, &BigUint)]) -> Projective<C> {
    let with_odd_multiples = |&(point, scalar): &(Projective<C>, &BigUint)| {
        let width = if scalar.bits() > 100 { WIDEST_WINDOW } else { 3 };
        let (digits, mut multiples) = (non_adjacent_form(scalar, width), vec![point]);
        let (largest, double) = (digits.iter().map(|digit| digit.unsigned_abs()).max(), point.double());
        for index in 0..usize::from(largest.unwrap_or(0) / 2) {
            multiples.push(multiples[index] + double);
        }
        (digits, multiples)
    };
    let terms: Vec<_> = terms.iter().map(with_odd_multiples).collect();
    let mut sum = Projective::zero();
    for place in (0..terms.iter().map(|(digits, _)| digits.len()).max().unwrap_or(0)).rev() {
        sum.double_in_place();
        for (digits, multiples) in &terms {
            if let Some(&digit) = digits.get(place).filter(|&&digit| digit != 0) {
                sum += with_sign_of(digit, multiples[usize::from(digit.unsigned_abs() / 2)]);
            }
        }
    }
    sum
}

/// All the doublings of one point. With them, each of its multiples takes only additions, and so less than half the
/// time. They depend on the point alone, and so keep no trace of any scalar.
///
/// The table of arkworks' `BatchMulPreprocessing` takes ten times as long to make.
pub struct FixedBase<C: SWCurveConfig>(Vec<Projective<C>>);

impl<C: SWCurveConfig> FixedBase<C> {
    pub fn new(point: Projective<C>) -> Self {
        let doublings = std::iter::successors(Some(point), |point| Some(point.double()));
        Self(doublings.take(C::ScalarField::MODULUS_BIT_SIZE as usize + 1).collect())
    }

    /// By Yao's method: the doublings whose digits are ±(2·i + 1) are added up in bucket i.
    pub fn times(&self, scalar: &BigUint) -> Projective<C> {
        let digits = non_adjacent_form(&(scalar % Into::<BigUint>::into(C::ScalarField::MODULUS)), WIDEST_WINDOW);
        let mut buckets = [Projective::<C>::zero(); 1 << (WIDEST_WINDOW - 2)];
        for (&point, digit) in self.0.iter().zip(digits).filter(|&(_, digit)| digit != 0) {
            buckets[usize::from(digit.unsigned_abs() / 2)] += with_sign_of(digit, point);
        }
        let (plain, weighted) = weighted_sum(&buckets);
        weighted.double() - plain
    }
}

/// A wider window would save fewer additions than its multiples take.
const WIDEST_WINDOW: u32 = 5;

/// A scalar's non-adjacent form for a window of w bits, lowest digit first. Each digit is zero, or is odd and within
/// ±2^(w − 1). Any w digits in a row have only one that is not zero.
pub(super) fn non_adjacent_form(scalar: &BigUint, width: u32) -> Vec<i8> {
    // What is left of the scalar is the window, plus the bits that are not in it yet.
    let mut window: i8 = (0..width).map(|bit| i8::from(scalar.bit(bit.into())) << bit).sum();
    let mut digits = Vec::new();
    while window != 0 || (digits.len() as u64) < scalar.bits() {
        let digit = if window % 2 == 0 { 0 } else { window << (8 - width) >> (8 - width) };
        let next_bit = scalar.bit(digits.len() as u64 + u64::from(width));
        window = (window - digit) / 2 + (i8::from(next_bit) << (width - 1));
        digits.push(digit);
    }
    digits
}

fn with_sign_of<C: SWCurveConfig>(digit: i8, point: Projective<C>) -> Projective<C> {
    if digit < 0 { -point } else { point }
}

/// The sum of the buckets, and that of each bucket i times i + 1.
fn weighted_sum<C: SWCurveConfig>(buckets: &[Projective<C>]) -> (Projective<C>, Projective<C>) {
    let (mut plain, mut weighted) = (Projective::zero(), Projective::zero());
    for bucket in buckets.iter().rev() {
        plain += bucket;
        weighted += plain;
    }
    (plain, weighted)
}

/// The sum of each point times its scalar. There may be more scalars than points. Many take Pippenger's bucket method.
///
/// A verifier takes it over a circuit's public signals, which are usually few. arkworks' MSM would add 23 KB to the verifier.
pub fn multi_scalar_product<C: SWCurveConfig>(points: &[Affine<C>], scalars: &[BigUint]) -> Projective<C> {
    if points.len() < FEWEST_POINTS_FOR_BUCKETS {
        return linear_combination(&points.iter().map(|&point| point.into()).zip(scalars).collect::<Vec<_>>());
    }
    let width = u64::from((points.len() / 8).ilog2());
    let bits = scalars.iter().take(points.len()).map(BigUint::bits).max().unwrap_or(0);
    let mut total = Projective::zero();
    for window in (0..bits.div_ceil(width)).rev() {
        // Bucket i is for the digit i + 1.
        let mut buckets = vec![Projective::<C>::zero(); (1 << width) - 1];
        for (point, scalar) in points.iter().zip(scalars) {
            let digit: usize = (0..width).map(|bit| usize::from(scalar.bit(window * width + bit)) << bit).sum();
            if digit > 0 {
                buckets[digit - 1] += point;
            }
        }
        (0..width).for_each(|_| _ = total.double_in_place());
        total += weighted_sum(&buckets).1;
    }
    total
}

#[test]
fn each_method_agrees_with_arkworks() {
    use ark_ec::{CurveGroup, PrimeGroup};

    use super::configs::bn254::G1;
    use super::points::{coordinates, values};

    // Runs of ones carry through a whole scalar, and powers of 3 have all kinds of digits.
    let runs = [0u32, 1, 2, 4, 5, 6, 64, 128, 129, 253].map(|bits| (BigUint::from(1u32) << bits) - 1u32);
    let order: BigUint = ark_bn254::Fr::MODULUS.into();
    let powers = (0..FEWEST_POINTS_FOR_BUCKETS as u32).map(|power| BigUint::from(3u32).pow(power) % &order);
    let scalars: Vec<BigUint> = runs.into_iter().chain([&order - 1u32]).chain(powers).collect();
    let check = |actual: Projective<G1>, log: BigUint| {
        let expected = (ark_bn254::G1Projective::generator() * ark_bn254::Fr::from(log)).into_affine();
        assert_eq!(coordinates(actual), values(&[expected.x, expected.y]));
    };

    let (generator, fixed) = (Projective::<G1>::generator(), FixedBase::<G1>::new(Projective::generator()));
    for scalar in scalars.iter().take(12).chain(scalars.iter().step_by(23)) {
        check(scaled(generator, scalar), scalar.clone());
        check(fixed.times(scalar), scalar.clone());
    }
    let multiples = std::iter::successors(Some(Projective::zero()), |&point| Some(point + generator));
    let points = Projective::normalize_batch(&multiples.take(scalars.len()).collect::<Vec<_>>());
    for count in [0, 1, 12, FEWEST_POINTS_FOR_BUCKETS - 1, FEWEST_POINTS_FOR_BUCKETS] {
        let log = (0u32..).zip(&scalars[..count]).map(|(index, scalar)| scalar * index).sum();
        check(multi_scalar_product(&points[..count], &scalars), log);
    }
}
