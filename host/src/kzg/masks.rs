//! Secret values that keep a verifier from saying `true` through a fault of the GPU's.
//!
//! A kernel that fails silently leaves zeros, or what an earlier call left in its buffer. Zeros stand for the point at
//! infinity, and an earlier call may have been about a true claim, so either could satisfy a verifier's equation. The
//! host therefore adds a fresh secret, a *mask*, to each value that it has the GPU compute, and takes it off the result.
//! A result that the GPU did not compute from this call's inputs then comes out random, and the equation fails.

use ark_bls12_381::Fr;
use ark_ec::AffineRepr;
use ark_ff::Zero;
use num_bigint::BigUint;

use crate::curve::configs::bls12_381::{G1Affine, G1Projective};
use crate::curve::multiplication::scaled;
use crate::curve::points::affine_from_bytes;
use crate::error::{Result, ensure};
use crate::random::random_bytes;

/// A fault passes with a chance of 2^−64. It cannot try again as an attacker could, so that is enough.
const MASK_BYTES: usize = 8;

pub fn random_mask() -> Result<Fr> {
    Ok(BigUint::from_bytes_le(&random_bytes(MASK_BYTES)?).into())
}

/// What a mask adds to a sum of points: that multiple of the generator.
pub fn in_g1(mask: Fr) -> G1Projective {
    scaled(G1Affine::generator().into(), &mask.into())
}

/// A masked value from the GPU. It cannot be zero, so zeros are reported as the fault that they are.
pub fn masked<T: Zero>(result: T) -> Result<T> {
    ensure!(!result.is_zero(), Internal, "the GPU gave zeros for a sum that cannot be zero");
    Ok(result)
}

/// The same for the bytes of a point.
pub fn masked_point(bytes: &[u8]) -> Result<G1Projective> {
    masked(affine_from_bytes(bytes).into())
}
