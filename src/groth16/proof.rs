//! A finished proof.

use num_bigint::BigUint;

/// A proof in plain affine coordinates, with zeros for infinity, and the statement that it proves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Proof {
    /// x and y.
    pub a: [BigUint; 2],
    /// x and y, each as c0 and c1.
    pub b: [[BigUint; 2]; 2],
    /// x and y.
    pub c: [BigUint; 2],
    /// The circuit's outputs, and then its public inputs.
    pub public_signals: Vec<BigUint>,
    /// The curve's name in snarkjs: `bn128` or `bls12381`.
    pub curve: &'static str,
}
