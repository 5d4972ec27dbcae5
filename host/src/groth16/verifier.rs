//! Verification on the host alone.

use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::PrimeField;
use num_bigint::BigUint;

use super::groups::{Groups, Verifier, group_element, with_groups};
use super::proof::{Proof, g1_of, g2_of};
use crate::curve::multiplication::multi_scalar_product;
use crate::curve::points::{coordinates, pairing_product, values};
use crate::error::Result;
use crate::formats::key::Key;
use crate::formats::{KeyFile, PairingCurve};

/// What a verifier needs of a key. Its points are in the form of a [`Proof`]'s.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VerificationKey {
    /// snarkjs's `vk_alpha_1`.
    pub alpha: [BigUint; 2],
    /// snarkjs's `vk_beta_2`.
    pub beta: [[BigUint; 2]; 2],
    /// snarkjs's `vk_gamma_2`.
    pub gamma: [[BigUint; 2]; 2],
    /// snarkjs's `vk_delta_2`.
    pub delta: [[BigUint; 2]; 2],
    /// snarkjs's `IC`: a point for the constant 1, and then one for each public signal.
    pub ic: Vec<[BigUint; 2]>,
    /// The curve's name in snarkjs: `bn128` or `bls12381`.
    pub curve: &'static str,
}

impl VerificationKey {
    /// From α; β, γ and δ; and `IC`. It fails only if the curve is unknown, as [`verify`] checks the points.
    pub fn new(
        curve: &str,
        alpha: [BigUint; 2],
        [beta, gamma, delta]: [[[BigUint; 2]; 2]; 3],
        ic: Vec<[BigUint; 2]>,
    ) -> Result<Self> {
        Ok(Self { alpha, beta, gamma, delta, ic, curve: PairingCurve::named(curve)?.snarkjs_name() })
    }

    /// Reads it from a `.zkey` or a packed key, with no GPU.
    pub fn from_zkey(zkey: &[u8]) -> Result<Self> {
        verification_key(&KeyFile::parse(&zkey)?)
    }
}

/// Whether the proof is valid for its public signals, with no GPU.
///
/// It is false for a wrong count of signals, for a signal or a coordinate that is not below its modulus, and for a
/// point of the proof or the key that is off its curve or outside its subgroup.
pub fn verify(key: &VerificationKey, proof: &Proof) -> bool {
    let [b, beta, gamma, delta] = [&proof.b, &key.beta, &key.gamma, &key.delta].map(|point| point.as_flattened());
    let (Proof { a, c, public_signals, .. }, ic) = (proof, key.ic.iter().map(|point| point.as_slice()).collect());
    let claim = Claim { a, b, c, alpha: &key.alpha, beta, gamma, delta, ic, public_signals };
    PairingCurve::named(key.curve).is_ok_and(|curve| claim.holds(curve))
}

/// A proof, a key and public signals, none of which has been checked. A point is its affine or Jacobian coordinates.
pub(crate) struct Claim<'a> {
    pub(crate) a: &'a [BigUint],
    pub(crate) b: &'a [BigUint],
    pub(crate) c: &'a [BigUint],
    pub(crate) alpha: &'a [BigUint],
    pub(crate) beta: &'a [BigUint],
    pub(crate) gamma: &'a [BigUint],
    pub(crate) delta: &'a [BigUint],
    pub(crate) ic: Vec<&'a [BigUint]>,
    pub(crate) public_signals: &'a [BigUint],
}

impl Claim<'_> {
    pub(crate) fn holds(&self, curve: PairingCurve) -> bool {
        with_groups!(curve, outcome(self)) == Some(true)
    }
}

/// Gives nothing if a value is outside its field, or a point outside its group.
fn outcome<E: Groups>(claim: &Claim<'_>) -> Option<bool> {
    let Claim { a, b, c, alpha, beta, gamma, delta, ic, public_signals } = claim;
    let order: BigUint = E::ScalarField::MODULUS.into();
    if ic.len() != public_signals.len() + 1 || public_signals.iter().any(|signal| *signal >= order) {
        return None;
    }
    let verifier = Verifier::<E> {
        alpha: group_element(alpha)?,
        beta: group_element(beta)?,
        gamma: group_element(gamma)?,
        delta: group_element(delta)?,
        public: ic.iter().map(|point| group_element(point)).collect::<Option<_>>()?,
    };
    let statement = multi_scalar_product(&verifier.public[1..], public_signals) + verifier.public[0];
    Some(verifier.accepts(group_element(a)?, group_element(b)?, group_element(c)?, statement.into_affine()))
}

/// The verification key within a proving key.
pub fn verification_key(key: &Key) -> Result<VerificationKey> {
    with_groups!(key.circuit.curve, verification_key_in(key))
}

fn verification_key_in<E: Groups>(key: &Key) -> Result<VerificationKey> {
    let Verifier::<E> { alpha, beta, gamma, delta, public } = Verifier::read(key, key.circuit.public_signals)?;
    let in_g1 = |point: E::G1Affine| g1_of(&coordinates::<E::First>(point.into()));
    let [beta, gamma, delta] = [beta, gamma, delta].map(|point| g2_of(&coordinates::<E::Second>(point.into())));
    let (alpha, ic) = (in_g1(alpha), public.into_iter().map(in_g1).collect());
    Ok(VerificationKey { alpha, beta, gamma, delta, ic, curve: key.circuit.curve.snarkjs_name() })
}

/// e(α, β), as the twelve values of snarkjs's `vk_alphabeta_12`, unless either point is outside its group.
pub fn alpha_beta(key: &VerificationKey) -> Option<Vec<BigUint>> {
    with_groups!(PairingCurve::named(key.curve).ok()?, alpha_beta_in(key))
}

fn alpha_beta_in<E: Groups>(key: &VerificationKey) -> Option<Vec<BigUint>> {
    let (mut first, mut second) = ([AffineRepr::zero(); 4], [AffineRepr::zero(); 4]);
    (first[0], second[0]) = (group_element(&key.alpha)?, group_element(key.beta.as_flattened())?);
    Some(values(&[pairing_product::<E>(first, second)?]))
}
