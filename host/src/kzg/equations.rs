//! KZG's pairing equations, a blob's Fiat–Shamir challenge and a commitment's versioned hash.

use ark_bls12_381::Fr;
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{Field, PrimeField};
use num_bigint::BigUint;
use sha2::{Digest, Sha256};

use super::ELEMENTS;
use crate::curve::configs::bls12_381::{G1Affine, G1Projective, G2Affine, Pairing};
use crate::curve::multiplication::linear_combination;
use crate::curve::pairing::{final_exponentiation, miller_loop};

const KZG_HASH_VERSION: u8 = 1;

/// Checks `product` = τᵏ·`point` with one pairing equation, where `power` is \[τᵏ\]₂.
pub fn is_multiple(product: G1Projective, point: G1Affine, power: G2Affine) -> bool {
    let pairs = vec![(product.into_affine(), G2Affine::generator().into()), (-point, power.into())];
    final_exponentiation::<Pairing>(miller_loop::<Pairing>(pairs)) == Some(Field::ONE)
}

/// Whether the proof shows that the committed polynomial has the value y at z. `tau` is \[τ\]₂.
pub fn opens(commitment: G1Affine, z: &BigUint, y: &BigUint, proof: G1Affine, tau: G2Affine) -> bool {
    let product = linear_combination(&[((-G1Affine::generator()).into(), y), (proof.into(), z)]) + commitment;
    is_multiple(product, proof, tau)
}

/// The point at which a blob's proof opens its commitment. It is a hash of both, by the Fiat–Shamir transform.
pub fn challenge(blob: &[u8], commitment: &[u8]) -> BigUint {
    let mut hash = Sha256::new();
    for part in [b"FSBLOBVERIFY_V1_", &(ELEMENTS as u128).to_be_bytes(), blob, commitment] {
        hash.update(part);
    }
    BigUint::from_bytes_be(&hash.finalize()) % BigUint::from(Fr::MODULUS)
}

/// The hash of a commitment that a transaction signs.
pub fn versioned_hash(commitment: &[u8]) -> [u8; 32] {
    let mut hash: [u8; 32] = Sha256::digest(commitment).into();
    hash[0] = KZG_HASH_VERSION;
    hash
}
