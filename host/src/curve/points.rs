//! arkworks' points from and to the bytes and numbers that the GPU and users have.

use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ec::{AdditiveGroup, AffineRepr, CurveGroup};
use ark_ff::{Field, PrimeField, Zero};
use num_bigint::BigUint;

use crate::error::{Error, ErrorCode, Result};

/// One summand, 2^shift·P, of an MSM's result. The GPU leaves a few of these for the host to add up.
///
/// P is in XYZZ coordinates, as `shaders/msm/reduce.wgsl` stores it: x, y, zz and zzz stand for the point (x/zz,
/// y/zzz).
#[derive(Clone)]
pub struct Term {
    pub shift: u32,
    pub bytes: Vec<u8>,
}

/// The plain coefficients of these elements, one after another.
pub fn values<F: Field>(elements: &[F]) -> Vec<BigUint> {
    elements.iter().flat_map(F::to_base_prime_field_elements).map(|part| part.into_bigint().into()).collect()
}

/// A point's plain, affine x and y, or zeros for infinity.
pub fn coordinates<C: SWCurveConfig>(point: Projective<C>) -> Vec<BigUint> {
    let (x, y) = point.into_affine().xy().unwrap_or_default();
    values(&[x, y])
}

/// Splits little-endian bytes evenly among `N` elements. Each coefficient is reduced modulo p.
pub fn elements<F: Field, const N: usize>(bytes: &[u8]) -> [F; N] {
    let degree = F::extension_degree() as usize;
    let mut parts = bytes.chunks(bytes.len() / (N * degree)).map(residue);
    [(); N].map(|()| F::from_base_prime_field_elems(parts.by_ref().take(degree)).expect("the bytes split evenly"))
}

/// From plain, little-endian x and y, or zeros for infinity.
pub fn affine_from_bytes<C: SWCurveConfig>(bytes: &[u8]) -> Affine<C> {
    let [x, y] = elements::<C::BaseField, 2>(bytes);
    affine_unchecked(x, y)
}

/// The point with these coordinates, or infinity if both are zero. It may be off the curve.
pub fn affine_unchecked<C: SWCurveConfig>(x: C::BaseField, y: C::BaseField) -> Affine<C> {
    if x.is_zero() && y.is_zero() { Affine::zero() } else { Affine::new_unchecked(x, y) }
}

/// The same from plain x and y, if each of their parts is below the modulus.
pub fn affine_from_values<C: SWCurveConfig>(coordinates: &[BigUint]) -> Option<Affine<C>> {
    let (x, y) = coordinates.split_at(coordinates.len() / 2);
    Some(affine_unchecked(reduced_element(x)?, reduced_element(y)?))
}

/// The element with these coefficients, lowest first, if each is below the modulus.
pub fn reduced_element<F: Field>(parts: &[BigUint]) -> Option<F> {
    let reduced = |value: &BigUint| PrimeField::from_bigint(value.clone().try_into().ok()?);
    F::from_base_prime_field_elems(parts.iter().map(reduced).collect::<Option<Vec<_>>>()?)
}

/// Little-endian bytes modulo p. Most are already below p, and those take one product where arkworks' reduction takes
/// four.
fn residue<F: PrimeField>(bytes: &[u8]) -> F {
    let mut number = F::BigInt::default();
    for (limb, bytes) in number.as_mut().iter_mut().zip(bytes.as_chunks().0) {
        *limb = u64::from_le_bytes(*bytes);
    }
    let reduced = (bytes.len() == size_of_val(&number)).then(|| F::from_bigint(number)).flatten();
    reduced.unwrap_or_else(|| F::from_le_bytes_mod_order(bytes))
}

/// See [`Record::shifted_copies`](super::record::Record::shifted_copies).
pub fn shifted_copies<C: SWCurveConfig>(point: &[BigUint], count: u32, doublings: u32) -> Option<Vec<BigUint>> {
    let mut point = Some(affine_from_values::<C>(point)?.into_group()).filter(|&point| is_on_curve(point))?;
    // By Montgomery's trick, all copies share one inversion. Each comes with the product of the earlier copies' z.
    let (mut copies, mut product) = (Vec::new(), C::BaseField::ONE);
    while copies.len() < count as usize && !point.is_zero() {
        copies.push((point, product));
        product *= point.z;
        (0..doublings).for_each(|_| _ = point.double_in_place());
    }
    let (mut inverse, mut elements) = (product.inverse()?, vec![C::BaseField::ZERO; 2 * count as usize]);
    while let Some((Projective { x, y, z }, earlier)) = copies.pop() {
        let z_inverse = inverse * earlier;
        elements[2 * copies.len()] = x * z_inverse.square();
        elements[2 * copies.len() + 1] = y * z_inverse.square() * z_inverse;
        inverse *= z;
    }
    Some(values(&elements))
}

/// The sum of the terms, by Horner's rule.
pub fn total<C: SWCurveConfig>(sums: &[Term]) -> Result<Projective<C>> {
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

pub fn is_on_curve<C: SWCurveConfig>(Projective { x, y, z }: Projective<C>) -> bool {
    z.is_zero() || y.square() == x.square() * x + C::COEFF_B * (z.square() * z).square()
}

/// The error for a result that shows the GPU to be faulty.
pub fn off_curve() -> Error {
    Error::new(ErrorCode::Internal, "the GPU gave a point that is not on the curve")
}
