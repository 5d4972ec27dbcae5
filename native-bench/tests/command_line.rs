//! The program as its users run it.

use std::path::PathBuf;
use std::process::Command;

use native_bench::report::Report;
use serde_json::{Value, json};

/// Where the program runs. It is not Cargo's, so that the built tests run on any machine.
fn folder() -> PathBuf {
    let folder = std::env::temp_dir().join("primeshade-native-bench");
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// Standard output, or on failure standard error.
fn run(arguments: &str) -> Result<String, String> {
    let program = std::env::var_os("NATIVE_BENCH").unwrap_or(env!("CARGO_BIN_EXE_native-bench").into());
    let output = Command::new(program).current_dir(folder()).args(arguments.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[test]
fn a_quick_run_verifies_its_operations_and_lists_what_it_skipped() {
    // Compiling every operation's kernels takes a software adapter most of a minute.
    let (choice, counts) = match std::env::var_os("PRIMESHADE_FULL") {
        Some(_) => ("", [28, 26, 8]),
        None => (" --operations copy-bytes,bytewise-sub-mod,goldilocks-ntt,commit-blake3 --modulus 251", [4, 3, 1]),
    };
    let report: Value = serde_json::from_str(&run(&format!("--quick --json --log-sizes 3{choice}")).unwrap()).unwrap();
    assert_eq!(report["version"], 1);
    let rows = report["results"].as_array().unwrap();
    let count = |backend: &str| rows.iter().filter(|row| row["backend"] == backend).count();
    assert_eq!([count("cpu"), count("wgpu"), count("opencl")], counts);
    assert!(
        rows.iter().all(|row| row["verified"] == true
            && row["size"] == 8
            && row["withCopiesMs"]["median"].as_f64() > Some(0.0))
    );
    for backend in ["cuda", "sppark"] {
        let skipped = report["skipped"].as_array().unwrap().iter().find(|skipped| skipped["backend"] == backend);
        assert_eq!(skipped.is_some(), count(backend) == 0);
        if let Some(skipped) = skipped {
            assert!(run(&format!("--backends {backend}")).unwrap_err().contains(skipped["reason"].as_str().unwrap()));
        }
    }
}

#[test]
#[ignore = "a software adapter takes minutes"]
fn kzg_agrees_with_c_kzg_at_its_one_size() {
    let operations = "kzg-commitment,kzg-cell-proofs,kzg-recover,kzg-prepare-6";
    let report = run(&format!("--json --backends wgpu --log-sizes 3 --operations {operations}")).unwrap();
    let report: Value = serde_json::from_str(&report).unwrap();
    let rows = report["results"].as_array().unwrap();
    assert!(rows.len() == 4 && rows.iter().all(|row| row["verified"] == true && row["size"] == 4096));
}

#[test]
#[ignore = "a software adapter takes minutes"]
fn plonky3_accepts_each_kind_of_stark() {
    let operations = "stark-lanes,stark-lanes-hiding,koalabear-stark-lanes,stark-keccak-blake3,koalabear-stark-machine";
    let report: Value =
        serde_json::from_str(&run(&format!("--json --quick --operations {operations}")).unwrap()).unwrap();
    let rows = report["results"].as_array().unwrap();
    assert!(rows.len() == 8 && rows.iter().all(|row| row["verified"] == true && row["size"] == 256));
    assert!(run("--operations stark-keccak --log-sizes 3").unwrap_err().contains("at least 8"));
}

fn check_sweep(areas: &str, operations: &[&str]) {
    let report: Value = serde_json::from_str(&run(&format!("--json --quick --sweep{areas}")).unwrap()).unwrap();
    let rows = report["results"].as_array().unwrap();
    assert!(operations.iter().all(|operation| rows.iter().any(|row| row["operation"] == *operation)));
    for row in rows {
        let time = row.get("residentMs").unwrap_or(&row["withCopiesMs"])["median"].as_f64().unwrap();
        let [yardstick, gap] = ["yardstickMs", "gap"].map(|key| row[key].as_f64().unwrap());
        assert!(row["verified"] == true && yardstick > 0.0 && (gap * yardstick / time - 1.0).abs() < 0.01, "{row}");
    }
}

#[test]
fn the_sweep_gives_each_row_its_gap_to_a_yardstick() {
    check_sweep(" bytewise", &["bytewise-add", "bytewise-batch-add-chain"]);
}

#[test]
#[ignore = "a software adapter takes minutes"]
fn the_sweep_verifies_every_area() {
    check_sweep("", &["babybear-vector-sqrt", "vesta-mul-one-point", "stark-lanes", "groth16-prove", "kzg-prepare"]);
}

#[test]
fn a_browser_file_joins_the_table_and_the_chart_however_it_was_saved() {
    let folder = folder();
    let timing = json!({ "median": 1e6, "low": 9e5, "high": 11e5 });
    let row = json!({ "backend": "browser", "operation": "goldilocks-ntt", "size": 16, "verified": true, "residentMs": timing });
    let text = format!("\u{feff}{}\r\n", json!({ "version": 1, "results": [row] }));
    let arguments =
        "--backends CPU --operations goldilocks-ntt --log-sizes 2^4 --browser browser.json --chart chart.svg";
    for bytes in
        [text.as_bytes()[3..].to_vec(), text.clone().into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        std::fs::write(folder.join("browser.json"), bytes).unwrap();
        let table = run(arguments).unwrap();
        assert!(table.lines().any(|line| line.contains("| browser") && line.contains("1000000 ±10%")), "{table}");
    }
    assert!(std::fs::read_to_string(folder.join("chart.svg")).unwrap().contains("browser 1000000"));

    for (bad, cause) in [
        (format!("> primeshade bench\n{text}"), "--silent"),
        (text.replace("true", "false"), "not verified"),
        (r#"{ "version": 2, "results": {} }"#.into(), "its version is 2"),
        (text.clone() + &" ".repeat(16 << 20), "larger than 16 MiB"),
        ("[".repeat(1000), "recursion limit"),
    ] {
        std::fs::write(folder.join("browser.json"), bad).unwrap();
        assert!(run(arguments).unwrap_err().contains(cause));
    }
}

#[test]
fn files_with_no_version_open_whole() {
    for text in [
        include_str!("../../tests/results-files/unversioned-benchmark.json"),
        include_str!("../../tests/results-files/unversioned-native-bench.json"),
    ] {
        std::fs::write(folder().join("unversioned.json"), text).unwrap();
        let merged = Report::from_browser(&folder().join("unversioned.json")).unwrap().json().unwrap();
        let [before, after] = [text, &merged].map(|text| {
            let report: Value = serde_json::from_str(text).unwrap();
            let keys = ["backend", "operation", "size", "device"];
            let times = |row: &Value| ["residentMs", "withCopiesMs"].map(|kind| row[kind]["median"].as_f64());
            let rows = report["results"].as_array().unwrap().iter();
            rows.map(|row| (keys.map(|key| row[key].clone()), times(row))).collect::<Vec<_>>()
        });
        assert!(before.len() >= 4);
        assert_eq!(after, before);
    }
}

#[test]
fn bad_arguments_name_their_cause() {
    for (arguments, cause) in [
        ("--log-sizes 1048576", "an exponent from 0 to 26"),
        ("--operations fft", "goldilocks-ntt"),
        ("--sweep --log-sizes 3", "cannot be used with"),
        ("--modulus 0x100", "odd"),
        ("--browser missing.json", "missing.json"),
        ("--backends opencl --device Abacus", "no device is named like \"Abacus\""),
        ("--backends opencl --operations bn254-ntt --quick", "none of these back ends"),
    ] {
        let message = run(arguments).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}
