//! Points from arkworks, and their bytes.

use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{Field, PrimeField};
use primeshade::{BigUint, Endian};

use crate::support::*;

pub type G1 = ark_bn254::g1::Config;

pub fn point_bytes<C: SWCurveConfig>(points: &[Affine<C>], endian: Endian, montgomery: bool) -> Vec<u8> {
    let p: BigUint = <C::BaseField as Field>::BasePrimeField::MODULUS.into();
    let size = p.bits().div_ceil(64) as usize * 8;
    let factor = two_to(if montgomery { 8 * size } else { 0 });
    let coordinates = points.iter().flat_map(|point| <[C::BaseField; 2]>::from(point.xy().unwrap_or_default()));
    let parts = coordinates.flat_map(|coordinate| coordinate.to_base_prime_field_elements().collect::<Vec<_>>());
    to_bytes(&parts.map(|part| Into::<BigUint>::into(part) * &factor % &p).collect::<Vec<_>>(), size, endian)
}

pub fn plain_bytes<C: SWCurveConfig>(points: &[Affine<C>]) -> Vec<u8> {
    point_bytes(points, Endian::Little, false)
}

pub fn distinct_points<C: SWCurveConfig>(count: usize) -> Vec<Affine<C>> {
    let stride = C::GENERATOR * C::ScalarField::from(random_numbers(20, 1, 32).remove(0));
    let points = std::iter::successors(Some(stride), |point| Some(*point + stride + C::GENERATOR));
    Projective::normalize_batch(&points.take(count).collect::<Vec<_>>())
}
