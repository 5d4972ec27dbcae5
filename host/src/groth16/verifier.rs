//! Verification on the host alone.

use num_bigint::BigUint;

use super::claim::{Claim, UncheckedKey};
use super::groups::{Groups, KeyPoints, group_element, with_groups};
use super::proof::{Proof, g1_of, g2_of};
use crate::curve::pairing::{final_exponentiation, miller_loop};
use crate::curve::points::{coordinates, values};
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
///
/// The last few keys are remembered by their content, so a later proof for one of them takes about half the time.
pub fn verify(key: &VerificationKey, proof: &Proof) -> bool {
    let Ok(curve) = PairingCurve::named(key.curve) else { return false };
    let [beta, gamma, delta] = [&key.beta, &key.gamma, &key.delta].map(|point| point.concat());
    let (alpha, ic) = (key.alpha.to_vec(), key.ic.iter().map(|point| point.to_vec()).collect());
    let Proof { a, b, c, public_signals, .. } = proof;
    Claim { a, b: b.as_flattened(), c, public_signals }.holds(UncheckedKey { curve, alpha, beta, gamma, delta, ic })
}

/// The verification key within a proving key.
pub fn verification_key(key: &Key) -> Result<VerificationKey> {
    with_groups!(key.circuit.curve, verification_key_in(key))
}

fn verification_key_in<E: Groups>(key: &Key) -> Result<VerificationKey> {
    let KeyPoints::<E> { alpha, beta, gamma, delta, public } = KeyPoints::read(key, key.circuit.public_signals)?;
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
    let pair = (group_element(&key.alpha)?, group_element::<E::Second>(key.beta.as_flattened())?.into());
    Some(values(&[final_exponentiation::<E>(miller_loop::<E>(vec![pair]))?]))
}
