//! The prover's Rust API, under lowered limits and a budget. The browser's tests have snarkjs verify its proofs.

use futures_util::FutureExt;
use pollster::block_on;
use primeshade::ErrorCode::{InvalidInput, InvalidProof};
use primeshade::groth16::{Proof, ProveOptions, Prover, VerificationKey, verify};
use primeshade::{BigUint, ContextOptions, FieldOptions, TaskOptions};
use serde_json::Value;

use crate::bad_input::assert_refused;
use crate::support::*;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("build/fixtures/{name}")).expect("`npm test` makes this file")
}

fn json(name: &str) -> Value {
    serde_json::from_slice(&fixture(name)).unwrap()
}

/// All the numbers in nested arrays, in order.
fn numbers(value: &Value) -> Vec<BigUint> {
    match value.as_str() {
        Some(text) => vec![
            text.strip_prefix("0x").map_or(text.parse().ok(), |hex| BigUint::parse_bytes(hex.as_bytes(), 16)).unwrap(),
        ],
        None => value.as_array().unwrap().iter().flat_map(numbers).collect(),
    }
}

fn pair(value: &Value) -> [BigUint; 2] {
    numbers(value)[..2].to_vec().try_into().unwrap()
}

fn pairs(value: &Value) -> [[BigUint; 2]; 2] {
    [pair(&value[0]), pair(&value[1])]
}

fn key_of(key: &Value) -> VerificationKey {
    let in_g2 = ["vk_beta_2", "vk_gamma_2", "vk_delta_2"].map(|name| pairs(&key[name]));
    let ic = key["IC"].as_array().unwrap().iter().map(pair).collect();
    VerificationKey::new(key["curve"].as_str().unwrap(), pair(&key["vk_alpha_1"]), in_g2, ic).unwrap()
}

#[test]
fn keys_verdicts_and_calldata_are_those_of_snarkjs() {
    for family in ["bn254", "bls12_381"] {
        let (exported, proved) = (json(&format!("{family}-past.json")), json(&format!("{family}-past.proof.json")));
        let key = VerificationKey::from_zkey(&fixture(&format!("{family}-past.zkey"))).unwrap();
        assert_eq!(key, key_of(&exported));

        let [a, b, c] = ["pi_a", "pi_b", "pi_c"].map(|name| &proved["proof"][name]);
        let proof = Proof::new(family, pair(a), pairs(b), pair(c), numbers(&proved["publicSignals"])).unwrap();
        assert!(verify(&key, &proof));
        let calldata = proof.solidity_calldata();
        let flat = [&calldata.a, calldata.b.as_flattened(), &calldata.c, &calldata.public_signals].concat();
        assert_eq!(flat, numbers(&proved["calldata"]));

        let [q, r] = ["fp", "fr"]
            .map(|field| GPU.field(&format!("{family}.{field}"), &FieldOptions::new()).unwrap().modulus().clone());
        let changes: [&dyn Fn(&mut Proof); 6] = [
            &|proof| proof.public_signals[0] += 1u32,
            &|proof| proof.public_signals[1] += &r,
            &|proof| proof.public_signals.push(BigUint::ZERO),
            &|proof| proof.a[0] += &q,
            &|proof| proof.b[1][0] += 1u32,
            &|proof| proof.c[1] = &q - &proof.c[1],
        ];
        for change in changes {
            let mut changed = proof.clone();
            change(&mut changed);
            assert!(!verify(&key, &changed), "{changed:?}");
        }
        assert_refused(Proof::new("pallas", proof.a, proof.b, proof.c, Vec::new()), InvalidInput, "pallas");
    }
}

#[test]
fn a_key_that_is_split_across_buffers_proves_within_a_budget() {
    let (zkey, wtns) = (fixture("bn254-past.zkey"), fixture("bn254-past.wtns"));
    let gpu = context(ContextOptions::new().limit("maxStorageBufferBindingSize", 1024).memory_budget(40 << 10));
    let prover = block_on(Prover::load(&gpu, &zkey, &TaskOptions::new())).unwrap();
    let proof = block_on(prover.prove(&wtns, &ProveOptions::new()).boxed()).unwrap();
    let values: Vec<BigUint> = wtns[wtns.len() - 18 * 32..].chunks(32).map(BigUint::from_bytes_le).collect();
    assert_eq!((proof.public_signals.as_slice(), proof.curve), (&values[1..3], "bn128"));
    let key = key_of(&json("bn254-past.json"));
    assert_eq!(prover.verification_key().unwrap(), key);
    assert!(verify(&key, &proof));
}

#[test]
fn a_packed_key_serves_wherever_a_zkey_does() {
    let gpu = context(ContextOptions::new().limit("maxStorageBufferBindingSize", 1024).memory_budget(40 << 10));
    for (family, gpu) in [("bn254", &gpu), ("bls12_381", &*GPU)] {
        let [pkey, wtns] = ["pkey", "wtns"].map(|ending| fixture(&format!("{family}-past.{ending}")));
        let key = key_of(&json(&format!("{family}-past.json")));
        assert_eq!(VerificationKey::from_zkey(&pkey).unwrap(), key);
        let prover = block_on(Prover::load(gpu, &pkey, &TaskOptions::new()).boxed()).unwrap();
        assert!(verify(&key, &block_on(prover.prove(&wtns, &ProveOptions::new())).unwrap()));
    }
}

#[test]
fn any_changed_bit_of_a_packed_key_is_refused() {
    let pkey = fixture("bls12_381-one.pkey");
    for bit in 0..8 * pkey.len() {
        let mut changed = pkey.clone();
        changed[bit / 8] ^= 1 << (bit % 8);
        assert_refused(VerificationKey::from_zkey(&changed), InvalidInput, "key file");
    }
}

#[test]
fn later_proofs_take_tables_which_go_with_the_prover() {
    let gpu = context(ContextOptions::new());
    if gpu.info().software {
        return eprintln!("skipped: a software adapter gets no tables, and the browser's tests disguise theirs");
    }
    let (zkey, wtns) = (fixture("semaphore-1.zkey"), fixture("semaphore-1.wtns"));
    let prover = block_on(Prover::load(&gpu, &zkey, &TaskOptions::new())).unwrap();
    let prove = || {
        assert!(verify(
            &key_of(&json("semaphore-1.json")),
            &block_on(prover.prove(&wtns, &ProveOptions::new())).unwrap()
        ))
    };
    prove();
    let (before, start) = (gpu.memory_used(), std::time::Instant::now());
    while gpu.memory_used() < 2 * before {
        assert!(start.elapsed().as_secs() < 120, "no tables were made");
        prove();
    }
    (0..20).for_each(|_| prove());
    drop(prover);
    assert!(gpu.memory_used() < before);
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
