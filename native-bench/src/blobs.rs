//! What KZG's workloads share.

use std::sync::LazyLock;

use ark_bls12_381::{Fr, G1Projective, G2Projective};
use ark_ec::{CurveGroup, PrimeGroup};
use ark_ff::Field;
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use ark_serialize::CanonicalSerialize;

pub const LOG_ELEMENTS: u32 = 12;
pub const BLOB_BYTES: usize = 32 << LOG_ELEMENTS;
pub const CELL_BYTES: usize = 2048;

/// A setup in c-kzg's text format. Its secret is no secret, but it costs the work that the mainnet's does.
pub static SETUP: LazyLock<String> = LazyLock::new(|| {
    let tau = Fr::from(3u32).pow([1000]);
    let powers: Vec<Fr> = (0..1 << LOG_ELEMENTS).map(|exponent| tau.pow([exponent])).collect();
    let domain = Radix2EvaluationDomain::<Fr>::new(powers.len()).expect("the field has such a domain");
    let lagrange = lines::<G1Projective>(&domain.evaluate_all_lagrange_coefficients(tau));
    format!("4096\n65\n{lagrange}{}{}", lines::<G2Projective>(&powers[..65]), lines::<G1Projective>(&powers))
});

fn lines<Group: CurveGroup + PrimeGroup<ScalarField = Fr>>(scalars: &[Fr]) -> String {
    let line = |point: Group::Affine| {
        let mut bytes = Vec::new();
        point.serialize_compressed(&mut bytes).expect("a Vec has room");
        hex::encode(bytes) + "\n"
    };
    Group::generator().batch_mul(scalars).into_iter().map(line).collect()
}

/// The cells that a recovery starts from. Any 64 cells are those of some blob.
pub fn odd_cells() -> Vec<u64> {
    (1..128).step_by(2).collect()
}
