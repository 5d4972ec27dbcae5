//! Each back end's kernels against the reference and the known answers.

use std::io::Write;

use anyhow::Result;
use ark_ff::PrimeField;
use clap::ValueEnum;
use native_bench::backends::{Backend, BackendName, Job, reference};
use native_bench::measure::{check, measure, round_trip};
use native_bench::operation::Operation;
use native_bench::workload::{Workload, big_endian, secp256k1_modulus};
use num_bigint::BigUint;

fn column(section: &str, key: &str, bytes: usize) -> Vec<Vec<u8>> {
    let vectors: serde_json::Value = serde_json::from_str(include_str!("../../tests/vectors.json")).unwrap();
    let number =
        |case: &serde_json::Value| BigUint::parse_bytes(&case[key].as_str().unwrap().as_bytes()[2..], 16).unwrap();
    vectors[section].as_array().unwrap().iter().map(|case| big_endian(&number(case), bytes)).collect()
}

fn assert_gives(backend: &dyn Backend, work: &Workload, expected: &[u8]) {
    let actual = round_trip(backend.prepare(work).unwrap().unwrap().as_mut()).unwrap();
    if let Err(error) = check(&actual, expected, work.result_item_bytes()) {
        panic!("{} modulo {} on {}: {error}", work.operation, work.modulus, backend.device().name);
    }
}

fn check_bytewise(backend: &dyn Backend, other_moduli: &[BigUint]) {
    let operations = || Operation::value_variants().iter().copied().filter(|operation| operation.bytewise().is_some());
    let known = |key, bytes| column("secp256k1_bytewise", key, bytes).concat();
    for (operation, key) in
        operations().zip(["add", "sub", "addMod", "subMod", "product", "product", "addChain", "montgomeryMul"])
    {
        let (a, b) = (known("a", 32), known("b", 32));
        let work = Workload { operation, size: a.len() / 32, modulus: secp256k1_modulus(), a, b };
        assert_gives(backend, &work, &known(key, work.result_item_bytes()));
    }

    for (m, operation) in
        [&[secp256k1_modulus()], other_moduli].concat().iter().flat_map(|m| operations().map(move |it| (m, it)))
    {
        let mut work = Workload::seeded(operation, 20, m);
        let length = work.number_bytes();
        let takes_any =
            operation.is_full_product() || matches!(operation, Operation::BytewiseAdd | Operation::BytewiseSub);
        let largest = if takes_any { (BigUint::from(1u32) << (8 * length)) - 1u32 } else { m - 2u32 };
        let edges = [0u32.into(), 1u32.into(), m - 1u32, largest].map(|edge| big_endian(&edge, length));
        for pair in 0..16 {
            work.a[pair * length..][..length].copy_from_slice(&edges[pair / 4]);
            work.b[pair * length..][..length].copy_from_slice(&edges[pair % 4]);
        }
        assert_gives(backend, &work, &reference(&work).unwrap());
    }
}

fn check_negation(backend: &dyn Backend, operation: Operation) {
    let little_endian = |numbers: Vec<Vec<u8>>| -> Vec<u8> {
        numbers.into_iter().flat_map(|number| number.into_iter().rev()).collect()
    };
    let mut work = Workload::seeded(operation, 1001, &secp256k1_modulus());
    let [inputs, answers] = ["x", "negLazy"].map(|key| little_endian(column("bls12_381_negation", key, 48)));
    // Around each multiple of p, where the borrow changes.
    let p = BigUint::from(ark_bls12_381::Fq::MODULUS);
    let edges =
        little_endian((0..27u32).map(|step| big_endian(&(&p * (1 + step / 3) + step % 3 - 1u32), 48)).collect());
    work.a.splice(..inputs.len() + edges.len(), [inputs, edges].concat());
    let expected = reference(&work).unwrap();
    assert!(expected.starts_with(&answers));
    assert_gives(backend, &work, &expected);
}

#[test]
fn opencl_computes_every_operation_to_2048_bits() {
    let one = BigUint::from(1u32);
    let moduli = [251u32.into(), (&one << 521) - 1u32, (&one << 2048) - 1557u32];
    check_bytewise(BackendName::Opencl.open("").unwrap().as_ref(), &moduli);
}

#[test]
fn wgsl_computes_the_same() {
    let wgpu = BackendName::Wgpu.open("").unwrap();
    check_bytewise(wgpu.as_ref(), &[251u32.into()]);
    check_negation(wgpu.as_ref(), Operation::NegLazy);
}

#[test]
fn cuda_negates_in_place_and_out_of_place() {
    match BackendName::Cuda.open("") {
        Ok(cuda) => {
            check_negation(cuda.as_ref(), Operation::NegLazy);
            check_negation(cuda.as_ref(), Operation::NegLazyOutOfPlace);
            let work = Workload::seeded(Operation::CopyBytes, 5000, &secp256k1_modulus());
            assert_gives(cuda.as_ref(), &work, &work.a);
        }
        // Straight to the stream, which the test harness does not capture.
        Err(reason) if reason.to_string().contains("CUDA") => {
            writeln!(std::io::stderr(), "SKIPPED the CUDA test, as {reason}").unwrap()
        }
        Err(error) => panic!("{error:#}"),
    }
}

#[test]
fn a_planted_wrong_element_is_named_and_gets_no_time() {
    struct Planted<'a>(Box<dyn Job + 'a>);
    impl Job for Planted<'_> {
        fn upload(&mut self) -> Result<()> {
            self.0.upload()
        }
        fn run(&mut self, runs: u32) -> Result<()> {
            self.0.run(runs)
        }
        fn read(&mut self) -> Result<Vec<u8>> {
            let mut bytes = self.0.read()?;
            bytes[37 * 48 + 47] ^= 0x80;
            Ok(bytes)
        }
    }
    let (cpu, work) =
        (BackendName::Cpu.open("").unwrap(), Workload::seeded(Operation::NegLazy, 64, &secp256k1_modulus()));
    let error =
        measure(&mut Planted(cpu.prepare(&work).unwrap().unwrap()), &reference(&work).unwrap(), 48).unwrap_err();
    assert!(error.to_string().starts_with("element 37 is"), "{error}");
}
