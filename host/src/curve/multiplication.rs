//! Points times scalars.
//!
//! arkworks has its own methods for each of these. They were timed against ours in wasm, on BN254 and BLS12-381, and
//! each function here says why it stays. Every visitor downloads this code, and 23 KB take 4 ms at 50 Mbit/s.

use ark_ec::AdditiveGroup;
use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ff::{PrimeField, Zero};
use num_bigint::BigUint;

pub fn scaled<C: SWCurveConfig>(point: Projective<C>, scalar: &BigUint) -> Projective<C> {
    linear_combination(&[(point, scalar)])
}

/// The sum of a few points times their scalars. They share one chain of doublings, which is Straus's method.
///
/// For one point of G1, arkworks' GLV multiplication takes a quarter less time. But it adds 27 KB to the wasm, and is
/// right only inside the subgroup, so the subgroup tests could not use it. It is slower than this for two points, and
/// for any count in G2: by 7 to 70%.
pub fn linear_combination<C: SWCurveConfig>(terms: &[(Projective<C>, &BigUint)]) -> Projective<C> {
    let digits: Vec<Vec<i8>> = terms.iter().map(|(_, scalar)| non_adjacent_form(scalar)).collect();
    let mut sum = Projective::zero();
    for place in (0..digits.iter().map(Vec::len).max().unwrap_or(0)).rev() {
        sum.double_in_place();
        for ((point, _), digits) in terms.iter().zip(&digits) {
            add_digit(&mut sum, point, digits.get(place).copied().unwrap_or(0));
        }
    }
    sum
}

/// All the doublings of one point. With them, each of its multiples takes only additions, and so less than half the
/// time.
///
/// arkworks' `BatchMulPreprocessing` multiplies a third faster, but its table takes ten times as long to make.
pub struct FixedBase<C: SWCurveConfig>(Vec<Projective<C>>);

impl<C: SWCurveConfig> FixedBase<C> {
    pub fn new(point: Projective<C>) -> Self {
        let doublings = std::iter::successors(Some(point), |point| Some(point.double()));
        Self(doublings.take(C::ScalarField::MODULUS_BIT_SIZE as usize + 1).collect())
    }

    pub fn times(&self, scalar: &BigUint) -> Projective<C> {
        let mut sum = Projective::zero();
        for (point, digit) in
            self.0.iter().zip(non_adjacent_form(&(scalar % Into::<BigUint>::into(C::ScalarField::MODULUS))))
        {
            add_digit(&mut sum, point, digit);
        }
        sum
    }
}

/// A scalar k's non-adjacent form: digits from −1 to 1, lowest first, of which only a third are not zero. Digit i is
/// bit i + 1 of 3·k, less the same bit of k.
fn non_adjacent_form(scalar: &BigUint) -> Vec<i8> {
    let tripled = scalar * 3u32;
    (1..tripled.bits()).map(|bit| i8::from(tripled.bit(bit)) - i8::from(scalar.bit(bit))).collect()
}

fn add_digit<C: SWCurveConfig>(sum: &mut Projective<C>, point: &Projective<C>, digit: i8) {
    if digit != 0 {
        *sum += if digit < 0 { -*point } else { *point };
    }
}

/// The sum of each point times its scalar, by Pippenger's bucket method. There may be more scalars than points.
///
/// A verifier takes it over a circuit's public signals, which are usually few. arkworks' MSM is no faster for up to 4
/// points, and a quarter faster from 16, where that saves 1 ms. It would add 23 KB to a verifier of 53.
pub fn multi_scalar_product<C: SWCurveConfig>(points: &[Affine<C>], scalars: &[BigUint]) -> Projective<C> {
    let width = u64::from((points.len() / 8).max(2).ilog2());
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
        let mut running = Projective::zero();
        for bucket in buckets.into_iter().rev() {
            running += bucket;
            total += running;
        }
    }
    total
}
