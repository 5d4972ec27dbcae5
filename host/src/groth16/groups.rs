//! A pairing's two groups on the host: their points from files and from numbers.

use ark_ec::pairing::Pairing;
use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::Field;
use num_bigint::BigUint;

use crate::curve::configs::{bls12_381, bn254};
use crate::curve::membership::Membership;
use crate::curve::points::{affine_unchecked, elements, is_on_curve, reduced_element};
use crate::error::Result;
use crate::formats::key::Key;

/// A pairing, with the curves of its groups G1 and G2.
pub(super) trait Groups: Pairing<G1Affine = Affine<Self::First>, G2Affine = Affine<Self::Second>> {
    type First: Membership;
    type Second: Membership;
}

impl Groups for bn254::Pairing {
    type First = bn254::G1;
    type Second = bn254::G2;
}

impl Groups for bls12_381::Pairing {
    type First = bls12_381::G1;
    type Second = bls12_381::G2;
}

/// Calls a function that is generic over [`Groups`], with those of a curve.
macro_rules! with_groups {
    ($curve:expr, $function:ident($($argument:expr),*)) => {
        match $curve {
            $crate::formats::PairingCurve::Bn254 => $function::<$crate::curve::configs::bn254::Pairing>($($argument),*),
            $crate::formats::PairingCurve::Bls12_381 => $function::<$crate::curve::configs::bls12_381::Pairing>($($argument),*),
        }
    };
}
pub(super) use with_groups;

/// The points that verification needs.
pub(super) struct KeyPoints<E: Groups> {
    pub(super) alpha: E::G1Affine,
    pub(super) beta: E::G2Affine,
    pub(super) gamma: E::G2Affine,
    pub(super) delta: E::G2Affine,
    /// snarkjs's `IC`: a point for the constant 1, and then one for each public signal.
    pub(super) public: Vec<E::G1Affine>,
}

impl<E: Groups> KeyPoints<E> {
    /// Reads them from a proving key, for only so many public signals.
    pub(super) fn read(key: &Key, public_signals: u32) -> Result<Self> {
        let (fixed, size) = (&key.fixed_points, key.circuit.curve.g1_bytes() as usize);
        let public = &key.verifier_points[..size * (1 + public_signals as usize)];
        let in_g1 = stored_points(&[&fixed[..2 * size], &fixed[6 * size..7 * size], public].concat(), size);
        let in_g2 = stored_points(&[&fixed[2 * size..6 * size], &fixed[7 * size..]].concat(), 2 * size);
        let off_curve = || key.form.damaged("a point of its verification key is not on the curve");
        let (mut in_g1, in_g2) = in_g1.zip(in_g2).ok_or_else(off_curve)?;
        let public = in_g1.split_off(3);
        Ok(Self { alpha: in_g1[0], beta: in_g2[0], gamma: in_g2[1], delta: in_g2[2], public })
    }
}

/// Points of `size` bytes each, as a key holds them, if all are on the curve.
fn stored_points<C: SWCurveConfig>(bytes: &[u8], size: usize) -> Option<Vec<Affine<C>>> {
    let element_bytes = size as u64 / (2 * C::BaseField::extension_degree());
    let range = <C::BaseField as Field>::BasePrimeField::from(256u32).pow([element_bytes]);
    let decoding = range.inverse().expect("the modulus is odd");
    let point = |stored: &[u8]| {
        let [x, y] = elements::<C::BaseField, 2>(stored).map(|stored| stored.mul_by_base_prime_field(&decoding));
        affine(x, y)
    };
    bytes.chunks(size).map(point).collect()
}

/// The point with these coordinates, if it is on the curve. Zeros stand for infinity.
fn affine<C: SWCurveConfig>(x: C::BaseField, y: C::BaseField) -> Option<Affine<C>> {
    Some(affine_unchecked(x, y)).filter(|point| is_on_curve(point.into_group()))
}

/// The point with these affine or Jacobian coordinates, if they are reduced and it is in the subgroup of prime order.
pub(super) fn group_element<C: Membership>(values: &[BigUint]) -> Option<Affine<C>> {
    let degree = C::BaseField::extension_degree() as usize;
    let point = match values.chunks(degree).map(reduced_element).collect::<Option<Vec<_>>>()?[..] {
        [x, y] => affine(x, y)?,
        [x, y, z] if z == Field::ONE => affine(x, y)?,
        [x, y, z] => Some(Projective::<C>::new_unchecked(x, y, z)).filter(|&point| is_on_curve(point))?.into_affine(),
        _ => return None,
    };
    C::is_in_subgroup(point).then_some(point)
}
