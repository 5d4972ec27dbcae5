//! AIR files. `tests/stark-vectors.json` has three of version 1 and four of version 2, which the npm package's tests share.

use p3_field::PrimeField64;
use p3_fri::FriParameters;
use p3_goldilocks::Goldilocks;
use p3_koala_bear::KoalaBear;
use primeshade::ErrorCode::{InvalidInput, TooLarge};
use primeshade_plonky3::{batch_digest, export_air, goldilocks, import_air, koala_bear};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::airs::Sample;
use crate::batch_oracle::BatchOracle;
use crate::binding::digest_of;
use crate::oracle::{Oracle, check_with, load};
use crate::tables::{Kind, Table, traces};
use crate::{GPU, assert_fails, quick};

const TABLES: Sample = Sample::Tables { rows: 4, reads_next: true };

fn vectors() -> Value {
    serde_json::from_str(include_str!("../../../tests/stark-vectors.json")).unwrap()
}

#[test]
fn the_shared_vectors_are_plonky3s() {
    fn vector<SC: Oracle>(air: Sample, rows: usize) -> Value {
        let fri = FriParameters { query_proof_of_work_bits: 4, ..quick(1) };
        let file: Value = serde_json::from_str(&export_air::<SC::Val>(&air).unwrap()).unwrap();
        let sha256 = |digest: &[u8]| hex::encode(Sha256::digest(SC::expected_bytes(&fri, air, rows, digest).unwrap()));
        let (bound, unbound) = (sha256(&digest_of::<SC::Val>(&air)), sha256(&[]));
        json!({ "air": file, "rows": rows, "proofSha256": bound, "unboundProofSha256": unbound })
    }
    // The npm package has no Rust AIRs, so it gets these batches' traces too, or builds the same ones.
    let fri = FriParameters { query_proof_of_work_bits: 4, ..quick(1) };
    let batch_sha256 = |tables: &[Table], digest: &[u8]| {
        hex::encode(Sha256::digest(koala_bear::Blake3Config::reference(&fri, digest).expected_batch(tables).unwrap()))
    };
    let squares = [Kind::Reader { width: 2, tuples: 2, hint: None }.of(8), Kind::Powers { width: 2 }.of(4)];
    let others =
        [Kind::Chooser { width: 1 }.of(4), Kind::Powers { width: 1 }.of(2), Kind::Shuffle.of(4), Kind::Extension.of(2)];
    let plain = |values: &[KoalaBear]| Vec::from_iter(values.iter().map(PrimeField64::as_canonical_u64));
    let (traces, public_values) = traces::<KoalaBear>(&others);
    let expected = json!({
        "squares": { "unboundProofSha256": batch_sha256(&squares, &[]) },
        "everyKind": {
            "airs": others.map(|table| serde_json::from_str::<Value>(&export_air::<KoalaBear>(&table).unwrap()).unwrap()),
            "traces": Vec::from_iter(traces.iter().map(|trace| plain(&trace.values))),
            "publicValues": Vec::from_iter(public_values.iter().map(|values| plain(values))),
            "proofSha256": batch_sha256(&others, &batch_digest::<KoalaBear>(&others).unwrap()),
        },
        "chain": vector::<koala_bear::Poseidon2Config>(Sample::Chain, 16),
        "counter": vector::<koala_bear::Poseidon2Config>(Sample::Counter, 8),
        "tables": vector::<goldilocks::Blake3Config>(TABLES, 4),
    });
    assert!(vectors() == expected, "expected {expected}");
}

#[test]
fn a_file_keeps_all_that_shapes_a_proof() {
    let power = Sample::Power { degree: 2, hint: Some(5) };
    for air in [TABLES, Sample::Tables { rows: 4, reads_next: false }, power] {
        let imported = import_air::<Goldilocks>(&export_air::<Goldilocks>(&air).unwrap()).unwrap();
        check_with(&load::<goldilocks::Blake3Config>(&GPU, &imported, &quick(2)), &quick(2), air, 4);
    }
}

#[test]
fn a_file_as_an_editor_saves_it_is_the_same_air() {
    let clean = export_air::<Goldilocks>(&TABLES).unwrap();
    let pretty = serde_json::to_string_pretty(&vectors()["tables"]["air"]).unwrap();
    for text in [
        format!("\u{feff}{}\r\n\r\n", pretty.replace('\n', "\r\n")),
        clean.replace("\"8\"", "\" 0X08 \""),
        clean.replace("goldilocks", " Goldilocks "),
    ] {
        assert_ne!(text, clean);
        assert_eq!(export_air::<Goldilocks>(&import_air::<Goldilocks>(&text).unwrap()).unwrap(), clean);
    }
}

#[test]
fn a_malformed_file_is_refused_with_the_cause() {
    let with = |key: &str, value: Value| {
        let mut air = vectors()["chain"]["air"].take();
        air[key] = value;
        import_air::<KoalaBear>(&air.to_string())
    };
    let nodes = |first: Value, link: &dyn Fn(usize) -> Value, count| {
        with("nodes", [first].into_iter().chain((0..count).map(link)).collect())
    };
    let only = |node: Value| nodes(node, &|_| json!("isFirstRow"), 30);
    let invalid = [
        (import_air(""), "malformed: EOF"),
        (import_air("<!doctype html>"), "line 1 column 1"),
        (import_air(&"[".repeat(100_000)), "malformed"),
        (import_air("{}"), "lacks \"format\""),
        (
            import_air(&vectors()["chain"]["air"].to_string().replace("\"preprocessed\":null,", "")),
            "missing field `preprocessed`",
        ),
        (
            import_air(&vectors()["chain"]["air"].to_string().replace("\"maxConstraintDegree\":null,", "")),
            "missing field `maxC",
        ),
        (with("version", json!(3)), "has version 3; expected 1 or 2"),
        (with("version", json!(2)), "has version 2; expected 2 with the key \"lookups\""),
        (with("lookups", json!([])), "has version 1; expected 2 with"),
        (only(json!("extensionGenerator")), "has version 1; expected 2 with"),
        (with("version", json!(null)), "has no version"),
        (with("field", json!("babybear")), "field is babybear; expected koalabear"),
        (with("colums", json!(2)), "unknown field `colums`"),
        (with("columns", json!(0)), "no columns"),
        (with("columns", json!(-1)), "invalid value: integer `-1`"),
        (with("constraints", json!([999])), "999 in constraints"),
        (with("nextRowColumns", json!([2])), "2 in nextRowColumns"),
        (with("periodic", json!([["1", "2", "3"]])), "has 3 values; expected a power of two"),
        (with("periodic", json!([[1]])), "expected a string"),
        (
            with("preprocessed", json!({ "columns": 0, "nextRowColumns": [], "values": [] })),
            "0 preprocessed values in 0 columns",
        ),
        (only(json!({ "add": [0, 0] })), "node 0 uses node 0"),
        (only(json!({ "row": 2 })), "reads column 2, but it declares 2"),
        (only(json!({ "publicValue": 1 })), "reads public value 1"),
        (only(json!({ "periodic": 0 })), "reads periodic column 0"),
        (only(json!({ "divide": [0, 0] })), "unknown variant `divide`"),
        (only(json!({ "constant": "1e3" })), "\"1e3\" is not a field element"),
        (only(json!({ "constant": "2130706433" })), "expected less than the modulus"),
    ];
    invalid.into_iter().for_each(|(outcome, cause)| assert_fails(outcome, InvalidInput, cause));

    let row = || json!({ "row": 0 });
    assert!(nodes(row(), &|last| json!({ "neg": last }), 2048).is_ok());
    let too_large = [
        (import_air(&" ".repeat((64 << 20) + 1)), "at most 64 MiB"),
        (with("columns", json!(32_769)), "32769 columns"),
        (with("maxConstraintDegree", json!(u32::MAX)), "maxConstraintDegree"),
        (nodes(row(), &|last| json!({ "neg": last }), 2049), "2049 operations deep"),
        (nodes(json!("isTransition"), &|last| json!({ "mul": [last, last] }), 70), "degree 512"),
    ];
    too_large.into_iter().for_each(|(outcome, cause)| assert_fails(outcome, TooLarge, cause));
}

#[test]
fn periodic_columns_limit_how_much_the_constraints_share() {
    let import = |periodic: Value, constraints: usize| {
        let mut air = vectors()["chain"]["air"].take();
        air["nodes"] =
            [json!({ "row": 0 })].into_iter().chain((0..2047).map(|last| json!({ "add": [last, last] }))).collect();
        (air["periodic"], air["constraints"]) = (periodic, vec![2047; constraints].into());
        import_air::<KoalaBear>(&air.to_string())
    };
    assert!(import(json!([]), 8193).is_ok() && import(json!([["1"]]), 100).is_ok());
    assert_fails(import(json!([["1"]]), 8193), TooLarge, "use over 16777216 nodes");
}
