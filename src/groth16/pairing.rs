//! The host's part of a proof: the key's few fixed points, the blinding, and verification.

use ark_ec::pairing::Pairing;
use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ec::{AdditiveGroup, AffineRepr, CurveGroup};
use ark_ff::{Field, Zero};
use num_bigint::BigUint;

use crate::curve::host::{WindowSum, coordinates, elements, scaled, total};
use crate::error::Result;
use crate::formats::{PairingCurve, malformed};

/// Takes `Key::fixed_points`.
pub(super) fn read_points(curve: PairingCurve, bytes: &[u8]) -> Result<Box<dyn FixedPoints>> {
    match curve {
        PairingCurve::Bn254 => Points::<ark_bn254::Bn254>::read(bytes),
        PairingCurve::Bls12_381 => Points::<ark_bls12_381::Bls12_381>::read(bytes),
    }
}

/// A proof's five MSMs, in the order of their bases in a key, and one for its verification.
#[derive(Clone, Copy)]
pub(super) enum Sum {
    A,
    B1,
    B2,
    C,
    H,
    /// The public signals whose points the host does not have.
    Public,
}

pub(super) trait FixedPoints: Send + Sync {
    /// Starts a proof with the blinding scalars r and s.
    fn blinded(&self, blinding: [BigUint; 2]) -> Box<dyn Assembly + '_>;
}

/// A proof, as its MSMs come in.
pub(super) trait Assembly: Send {
    fn add(&mut self, sum: Sum, terms: &[WindowSum]) -> Result<()>;

    /// A, B and C.
    fn coordinates(&self) -> [Vec<BigUint>; 3];

    fn verifies(&self, public_signals: &[BigUint]) -> bool;
}

trait Groups: Pairing<G1Affine = Affine<Self::First>, G2Affine = Affine<Self::Second>> {
    type First: SWCurveConfig;
    type Second: SWCurveConfig;
}

impl Groups for ark_bn254::Bn254 {
    type First = ark_bn254::g1::Config;
    type Second = ark_bn254::g2::Config;
}

impl Groups for ark_bls12_381::Bls12_381 {
    type First = ark_bls12_381::g1::Config;
    type Second = ark_bls12_381::g2::Config;
}

struct Points<E: Groups> {
    alpha: E::G1Affine,
    beta: (E::G1Affine, E::G2Affine),
    gamma: E::G2Affine,
    delta: (E::G1Affine, E::G2Affine),
    /// For the constant 1, and then for the first public signals.
    public: Vec<E::G1Affine>,
}

impl<E: Groups> Points<E> {
    fn read(mut bytes: &[u8]) -> Result<Box<dyn FixedPoints>> {
        let rest = &mut bytes;
        let (alpha, beta, gamma) = (next_point(rest)?, (next_point(rest)?, next_point(rest)?), next_point(rest)?);
        let delta = (next_point(rest)?, next_point(rest)?);
        let public = std::iter::from_fn(|| (!rest.is_empty()).then(|| next_point(rest))).collect::<Result<_>>()?;
        Ok(Box::new(Self { alpha, beta, gamma, delta, public }))
    }
}

fn next_point<C: SWCurveConfig>(bytes: &mut &[u8]) -> Result<Affine<C>> {
    let element_bytes = size_of_val(<C::BaseField as Field>::characteristic());
    let (own, rest) = bytes.split_at(2 * C::BaseField::extension_degree() as usize * element_bytes);
    *bytes = rest;
    if own.iter().all(|&byte| byte == 0) {
        return Ok(Affine::zero());
    }
    let range = <C::BaseField as Field>::BasePrimeField::from(256u32).pow([element_bytes as u64]);
    let decoding = range.inverse().expect("the modulus is odd");
    let [x, y] = elements::<C::BaseField, 2>(own).map(|stored| stored.mul_by_base_prime_field(&decoding));
    if y.square() != x.square() * x + C::COEFF_B {
        return Err(malformed("zkey", "is damaged: a point of its verification key is not on the curve"));
    }
    Ok(Affine::new_unchecked(x, y))
}

impl<E: Groups> FixedPoints for Points<E> {
    fn blinded(&self, [r, s]: [BigUint; 2]) -> Box<dyn Assembly + '_> {
        Box::new(Partial { key: self, r, s, a: Zero::zero(), b: Zero::zero(), c: Zero::zero(), public: Zero::zero() })
    }
}

struct Partial<'a, E: Groups> {
    key: &'a Points<E>,
    r: BigUint,
    s: BigUint,
    a: Projective<E::First>,
    b: Projective<E::Second>,
    c: Projective<E::First>,
    public: Projective<E::First>,
}

impl<E: Groups> Assembly for Partial<'_, E> {
    /// C's usual terms r·B − r·s·δ are together r times B without its blinding.
    fn add(&mut self, sum: Sum, terms: &[WindowSum]) -> Result<()> {
        let Points { alpha, beta, delta, .. } = self.key;
        match sum {
            Sum::A => {
                self.a = total(terms)? + alpha + scaled(delta.0.into(), &self.r);
                self.c += scaled(self.a, &self.s);
            }
            Sum::B1 => self.c += scaled(total(terms)? + beta.0, &self.r),
            Sum::B2 => self.b = total(terms)? + beta.1 + scaled(delta.1.into(), &self.s),
            Sum::C | Sum::H => self.c += total::<E::First>(terms)?,
            Sum::Public => self.public = total(terms)?,
        }
        Ok(())
    }

    fn coordinates(&self) -> [Vec<BigUint>; 3] {
        [coordinates(self.a), coordinates(self.b), coordinates(self.c)]
    }

    /// Whether e(A, B) = e(α, β)·e(Σ signal·point, γ)·e(C, δ).
    fn verifies(&self, public_signals: &[BigUint]) -> bool {
        let Points { alpha, beta, gamma, delta, public } = self.key;
        let public_signals = &public_signals[..public.len() - 1];
        let mut inputs = Projective::<E::First>::zero();
        for bit in (0..public_signals.iter().map(BigUint::bits).max().unwrap_or(0)).rev() {
            inputs.double_in_place();
            inputs = public[1..]
                .iter()
                .zip(public_signals)
                .filter(|(_, signal)| signal.bit(bit))
                .fold(inputs, |sum, (point, _)| sum + point);
        }
        let inputs = inputs + public[0] + self.public;
        let first = [(-self.a).into_affine(), *alpha, inputs.into_affine(), self.c.into_affine()];
        let second = [self.b.into_affine(), beta.1, *gamma, delta.1];
        E::final_exponentiation(E::multi_miller_loop(first, second)).is_some_and(|product| product.is_zero())
    }
}
