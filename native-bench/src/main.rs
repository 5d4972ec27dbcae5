use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use native_bench::backends::{Backend, BackendName, reference};
use native_bench::measure::{measure, warm_up};
use native_bench::operation::Operation;
use native_bench::report::{Report, Row, Skipped};
use native_bench::sweep::{self, Area};
use native_bench::workload::{Workload, secp256k1_modulus};
use num_bigint::BigUint;

/// Runs primeshade's work on CUDA, OpenCL, native wgpu and the CPU. No time is reported unless the
/// result matched the CPU's.
#[derive(Parser)]
struct Arguments {
    /// The back ends, of which a missing one is then an error [default: all that are there]
    #[arg(long, visible_alias = "backend", value_delimiter = ',', num_args = 1.., ignore_case = true)]
    backends: Vec<BackendName>,

    /// The operations [default: all]
    #[arg(long, visible_alias = "operation", value_delimiter = ',', num_args = 1.., ignore_case = true)]
    operations: Vec<Operation>,

    /// The sizes, as powers of two: 20 means 2^20 [default: some for each operation]
    #[arg(long, value_delimiter = ',', num_args = 1.., value_parser = log_size)]
    log_sizes: Vec<u32>,

    /// Times every public operation at sizes of its own, beside a yardstick [default: all areas]
    #[arg(long, value_name = "AREAS", value_delimiter = ',', num_args = 0.., ignore_case = true)]
    #[arg(conflicts_with_all = ["backends", "operations", "log_sizes", "modulus", "browser", "chart"])]
    sweep: Option<Vec<Area>>,

    /// A part of the name of the GPU to use [default: the first]
    #[arg(long, default_value = "", hide_default_value = true)]
    device: String,

    /// The bytewise operations' modulus, in decimal or 0x hexadecimal [default: secp256k1's p]
    #[arg(long, value_parser = modulus)]
    modulus: Option<BigUint>,

    /// Small sizes, which are also the default when there is no GPU
    #[arg(long)]
    quick: bool,

    /// Merges in a file from `npm run --silent bench -- --json`, or one that the demo page saved
    #[arg(long, value_name = "FILE")]
    browser: Option<PathBuf>,

    /// Prints one JSON object in place of the table
    #[arg(long)]
    json: bool,

    /// Also writes an SVG chart
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

fn log_size(text: &str) -> Result<u32> {
    let log = text.trim().trim_start_matches("2^").parse().ok().filter(|log| *log <= 26);
    log.context("expected an exponent from 0 to 26, such as 20 for 2^20")
}

fn modulus(text: &str) -> Result<BigUint> {
    let text = text.trim().to_lowercase();
    let (digits, radix) = text.strip_prefix("0x").map_or((text.as_str(), 10), |digits| (digits, 16));
    let modulus =
        BigUint::parse_bytes(digits.as_bytes(), radix).context("expected decimal, or hexadecimal after 0x")?;
    ensure!(
        modulus.bit(0) && (2..=2048).contains(&modulus.bits()),
        "expected an odd number from 3, of at most 2048 bits"
    );
    Ok(modulus)
}

fn given_or_all<T: ValueEnum + PartialEq>(given: &[T]) -> impl Iterator<Item = T> {
    T::value_variants().iter().filter(|value| given.is_empty() || given.contains(value)).cloned()
}

fn open_backends(arguments: &Arguments, report: &mut Report) -> Result<Vec<(BackendName, Box<dyn Backend>)>> {
    let mut backends = Vec::new();
    for name in given_or_all(&arguments.backends) {
        match name.open(&arguments.device) {
            Ok(backend) => backends.push((name, backend)),
            Err(error) if arguments.backends.contains(&name) => return Err(error.context(format!("{name} cannot run"))),
            Err(error) => report.skipped.push(Skipped { backend: name.to_string(), reason: format!("{error:#}") }),
        }
    }
    Ok(backends)
}

fn measure_all(arguments: &Arguments, report: &mut Report) -> Result<()> {
    let backends = open_backends(arguments, report)?;
    let is_emulated =
        |(name, backend): &(BackendName, Box<dyn Backend>)| *name != BackendName::Cpu && !backend.device().is_gpu;
    let lacks_gpu = backends.iter().any(is_emulated) && !backends.iter().any(|(_, backend)| backend.device().is_gpu);
    if lacks_gpu {
        eprintln!("There is no GPU, so the default sizes are small, and the times say nothing about one.");
    }
    let (is_quick, given) = (arguments.quick || lacks_gpu, arguments.log_sizes.as_slice());
    let sizes = |operation: Operation| match operation.is_kzg() {
        // A blob has one size and a STARK a least one, so a run at others takes them only by name.
        is_kzg
            if (is_kzg || operation.is_stark())
                && arguments.operations.is_empty()
                && (is_quick || !given.is_empty()) =>
        {
            &[]
        }
        false if !given.is_empty() => given,
        _ => operation.default_log_sizes(is_quick),
    };
    let plan: Vec<(Operation, u32)> = given_or_all(&arguments.operations)
        .flat_map(|operation| sizes(operation).iter().map(move |&log| (operation, log)))
        .collect();

    let too_short = plan.iter().find(|(operation, log)| operation.is_stark() && *log < 8);
    ensure!(too_short.is_none(), "a STARK's trace is too short to hide; expected a log size of at least 8");

    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}")?;
    let progress = ProgressBar::new((plan.len() * backends.len()) as u64).with_style(style);
    let modulus = arguments.modulus.clone().unwrap_or_else(secp256k1_modulus);
    for (operation, log_size) in plan {
        let (work, mut expected) = (Workload::seeded(operation, 1 << log_size, &modulus), None);
        for (name, backend) in &backends {
            let what = format!("{operation} 2^{log_size} on {name}");
            progress.set_message(what.clone());
            if let Some(mut job) = backend.prepare(&work).context(what.clone())? {
                let expected = match &mut expected {
                    Some(known) => known,
                    unknown => unknown.insert(reference(&work)?),
                };
                if backend.device().is_gpu {
                    warm_up(job.as_mut()).context(what.clone())?;
                }
                let (resident_ms, with_copies) =
                    measure(job.as_mut(), expected, work.result_item_bytes()).context(what)?;
                report.results.push(Row {
                    backend: name.to_string(),
                    operation: operation.to_string(),
                    size: work.size,
                    verified: true,
                    resident_ms,
                    with_copies_ms: Some(with_copies),
                    device: backend.device().name.clone(),
                    driver: backend.device().driver.clone(),
                    ..Row::default()
                });
            }
            progress.inc(1);
        }
    }
    progress.finish_and_clear();
    ensure!(!report.results.is_empty(), "none of these back ends has any of these operations");
    Ok(())
}

fn run_sweep(arguments: &Arguments, areas: &[Area]) -> Result<()> {
    let results = sweep::run(given_or_all(areas), &arguments.device, arguments.quick)?;
    let report = Report { results, skipped: Vec::new() };
    let worst = sweep::largest_gaps(&report.results);
    if arguments.json {
        println!("{}", report.json()?);
        eprintln!("{worst}");
    } else {
        println!("{}\n\n{worst}", sweep::table(&report.results));
    }
    Ok(())
}

fn run(arguments: &Arguments) -> Result<()> {
    if let Some(areas) = &arguments.sweep {
        return run_sweep(arguments, areas);
    }
    // A bad file is refused before minutes of measuring.
    let browser = arguments.browser.as_deref().map(Report::from_browser).transpose()?.unwrap_or_default();
    let mut report = Report::default();
    measure_all(arguments, &mut report)?;
    let is_chosen = |row: &Row| {
        arguments.operations.is_empty() || arguments.operations.iter().any(|it| it.to_string() == row.operation)
    };
    report.results.extend(browser.results.into_iter().filter(is_chosen));
    report.sort();

    println!("{}", if arguments.json { report.json()? } else { report.table() });
    if let Some(path) = &arguments.chart {
        native_bench::chart::write(&report, path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    run(&Arguments::parse()).map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
