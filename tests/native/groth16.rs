//! The prover's Rust API, under lowered limits and a budget. The browser's tests have snarkjs verify its proofs.

use pollster::block_on;
use primeshade::ErrorCode::{InvalidInput, InvalidProof};
use primeshade::groth16::{ProveOptions, Prover};
use primeshade::{BigUint, ContextOptions, TaskOptions};

use crate::bad_input::assert_refused;
use crate::support::*;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("build/fixtures/{name}"))
        .expect("`node tests/fixtures.js` makes this file, as `npm test` does")
}

#[test]
fn a_key_that_is_split_across_buffers_proves_within_a_budget() {
    let (zkey, wtns) = (fixture("bn254-past.zkey"), fixture("bn254-past.wtns"));
    let gpu = context(ContextOptions::new().limit("maxStorageBufferBindingSize", 1024).memory_budget(40 << 10));
    let prover = block_on(Prover::load(&gpu, &zkey, &TaskOptions::new())).unwrap();
    let proof = block_on(prover.prove(&wtns, &ProveOptions::new())).unwrap();
    let values: Vec<BigUint> = wtns[wtns.len() - 18 * 32..].chunks(32).map(BigUint::from_bytes_le).collect();
    assert_eq!((proof.public_signals.as_slice(), proof.curve), (&values[1..3], "bn128"));
}

#[test]
fn a_wrong_witness_gives_no_proof() {
    let (zkey, mut wtns) = (fixture("bn254-past.zkey"), fixture("bn254-past.wtns"));
    let prover = block_on(Prover::load(&GPU, &zkey, &TaskOptions::new())).unwrap();
    assert_refused(block_on(prover.prove(&zkey, &ProveOptions::new())), InvalidInput, "really a .zkey");
    let last = wtns.len() - 32;
    wtns[last] ^= 1;
    assert_refused(block_on(prover.prove(&wtns, &ProveOptions::new())), InvalidProof, "does not verify");
}

#[test]
fn every_cut_of_a_key_is_refused() {
    let zkey = fixture("bls12_381-one.zkey");
    for length in 0..zkey.len() {
        assert_refused(
            block_on(Prover::load(&GPU, &zkey[..length], &TaskOptions::new())),
            InvalidInput,
            "the .zkey file",
        );
    }
}
