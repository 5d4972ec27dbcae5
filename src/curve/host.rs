//! The little curve arithmetic that is left to the host.

use ark_ec::pairing::Pairing;
use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ec::{AdditiveGroup, AffineRepr, CurveGroup};
use ark_ff::{Field, PrimeField, Zero};
use num_bigint::BigUint;

use crate::error::{Error, ErrorCode, Result};

/// A term 2^shift·P of an MSM's result. P is x, y, zz and zzz, as `shaders/msm/reduce.wgsl` stores it.
#[derive(Clone)]
pub(crate) struct Term {
    pub(crate) shift: u32,
    pub(crate) bytes: Vec<u8>,
}

pub(crate) fn values<F: Field>(elements: &[F]) -> Vec<BigUint> {
    elements.iter().flat_map(F::to_base_prime_field_elements).map(|part| part.into_bigint().into()).collect()
}

/// Affine x and y, or zeros for infinity.
pub(crate) fn coordinates<C: SWCurveConfig>(point: Projective<C>) -> Vec<BigUint> {
    let (x, y) = point.into_affine().xy().unwrap_or_default();
    values(&[x, y])
}

/// Splits little-endian bytes evenly among `N` elements, and takes each part's residue.
pub(crate) fn elements<F: Field, const N: usize>(bytes: &[u8]) -> [F; N] {
    let degree = F::extension_degree() as usize;
    let mut parts = bytes.chunks(bytes.len() / (N * degree)).map(residue);
    [(); N].map(|()| F::from_base_prime_field_elems(parts.by_ref().take(degree)).expect("the bytes split evenly"))
}

/// From plain, little-endian x and y, or zeros for infinity.
pub(crate) fn affine_from_bytes<C: SWCurveConfig>(bytes: &[u8]) -> Affine<C> {
    let [x, y] = elements::<C::BaseField, 2>(bytes);
    affine_unchecked(x, y)
}

/// Zeros stand for infinity.
pub(crate) fn affine_unchecked<C: SWCurveConfig>(x: C::BaseField, y: C::BaseField) -> Affine<C> {
    if x.is_zero() && y.is_zero() { Affine::zero() } else { Affine::new_unchecked(x, y) }
}

/// The element with these parts, lowest first, if each is below the modulus.
pub(crate) fn reduced_element<F: Field>(parts: &[BigUint]) -> Option<F> {
    let reduced = |value: &BigUint| PrimeField::from_bigint(value.clone().try_into().ok()?);
    F::from_base_prime_field_elems(parts.iter().map(reduced).collect::<Option<Vec<_>>>()?)
}

/// A value that is already reduced takes one product in place of four.
fn residue<F: PrimeField>(bytes: &[u8]) -> F {
    let reduced = BigUint::from_bytes_le(bytes).try_into().ok().and_then(F::from_bigint);
    reduced.unwrap_or_else(|| F::from_le_bytes_mod_order(bytes))
}

pub(crate) fn scaled<C: SWCurveConfig>(point: Projective<C>, scalar: &BigUint) -> Projective<C> {
    linear_combination(&[(point, scalar)])
}

/// A few points times their scalars, on one chain of doublings. arkworks' own multiplication is no faster in wasm, and
/// its endomorphisms would add much code.
pub(crate) fn linear_combination<C: SWCurveConfig>(terms: &[(Projective<C>, &BigUint)]) -> Projective<C> {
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

/// A point's doublings, with which each of its multiples takes less than half the time.
pub(crate) struct FixedBase<C: SWCurveConfig>(Vec<Projective<C>>);

impl<C: SWCurveConfig> FixedBase<C> {
    pub(crate) fn new(point: Affine<C>) -> Self {
        let doublings = std::iter::successors(Some(point.into_group()), |point| Some(point.double()));
        Self(doublings.take(C::ScalarField::MODULUS_BIT_SIZE as usize + 1).collect())
    }

    pub(crate) fn times(&self, scalar: &BigUint) -> Projective<C> {
        let mut sum = Projective::zero();
        for (point, digit) in
            self.0.iter().zip(non_adjacent_form(&(scalar % Into::<BigUint>::into(C::ScalarField::MODULUS))))
        {
            add_digit(&mut sum, point, digit);
        }
        sum
    }
}

/// Digits from −1 to 1, lowest first, of which a third are not zero. Digit i is bit i + 1 of 3·k less that of k.
fn non_adjacent_form(scalar: &BigUint) -> Vec<i8> {
    let tripled = scalar * 3u32;
    (1..tripled.bits()).map(|bit| i8::from(tripled.bit(bit)) - i8::from(scalar.bit(bit))).collect()
}

fn add_digit<C: SWCurveConfig>(sum: &mut Projective<C>, point: &Projective<C>, digit: i8) {
    if digit != 0 {
        *sum += if digit < 0 { -*point } else { *point };
    }
}

/// The sum of each point times its scalar, by the bucket method. There may be more scalars than points.
pub(crate) fn multi_scalar_product<C: SWCurveConfig>(points: &[Affine<C>], scalars: &[BigUint]) -> Projective<C> {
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

/// The sum of the terms, by Horner's rule.
pub(crate) fn total<C: SWCurveConfig>(sums: &[Term]) -> Result<Projective<C>> {
    let mut total = Projective::<C>::zero();
    for shift in (0..=sums.iter().map(|sum| sum.shift).max().unwrap_or(0)).rev() {
        total.double_in_place();
        // Small scalars leave most terms at infinity.
        for sum in sums.iter().filter(|sum| sum.shift == shift && sum.bytes.iter().any(|&byte| byte != 0)) {
            // Only the ratios x/zz and y/zzz matter, so the multiplier's Montgomery factor cancels.
            let [x, y, zz, zzz] = elements::<C::BaseField, 4>(&sum.bytes);
            let z = zz * zzz;
            total += Projective::new_unchecked(x * zzz * z, y * zz * z.square(), z);
        }
    }
    if is_on_curve(total) { Ok(total) } else { Err(off_curve()) }
}

/// One length serves every caller, so that the wasm has one copy of the Miller loop. Infinity fills the rest.
pub(crate) fn pairing_product<E: Pairing>(first: [E::G1Affine; 4], second: [E::G2Affine; 4]) -> Option<E::TargetField> {
    E::final_exponentiation(E::multi_miller_loop(first, second)).map(|product| product.0)
}

pub(crate) fn is_on_curve<C: SWCurveConfig>(Projective { x, y, z }: Projective<C>) -> bool {
    z.is_zero() || y.square() == x.square() * x + C::COEFF_B * (z.square() * z).square()
}

pub(crate) fn off_curve() -> Error {
    Error::new(ErrorCode::Internal, "the GPU gave a point that is not on the curve")
}
