//! Results as JSON, which the browser's benchmark and the demo page share, and as a table.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use comfy_table::{CellAlignment, Table, presets};
use serde::{Deserialize, Serialize};

use crate::measure::Timing;
use crate::operation::Operation;

/// Of the JSON. A file with no version is from the first release, and has this one's form.
const VERSION: u32 = 1;
const MOST_MIB: u64 = 16;

#[derive(Serialize)]
struct Versioned<'a> {
    version: u32,
    #[serde(flatten)]
    report: &'a Report,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub results: Vec<Row>,
    #[serde(default)]
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub backend: String,
    pub operation: String,
    pub size: usize,
    pub verified: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resident_ms: Option<Timing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub with_copies_ms: Option<Timing>,
    #[serde(default)]
    pub device: String,
    #[serde(default)]
    pub driver: String,
    /// In the sweep: the time that the work should take, and the row's median as a multiple of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub yardstick_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Skipped {
    pub backend: String,
    pub reason: String,
}

impl Row {
    pub fn work(&self) -> (&str, usize) {
        (&self.operation, self.size)
    }

    pub fn shown_size(&self) -> String {
        if self.size.is_power_of_two() { format!("2^{}", self.size.ilog2()) } else { self.size.to_string() }
    }

    fn known_operation(&self) -> Option<Operation> {
        Operation::from_str(&self.operation, true).ok()
    }

    fn throughput(&self) -> String {
        let Some(timing) = self.resident_ms.or(self.with_copies_ms) else { return String::new() };
        let per_second = self.size as f64 / timing.median * 1e3;
        match self.known_operation().and_then(Operation::traffic) {
            Some(bytes) => format!("{} GB/s", rounded(per_second * bytes / 1e9)),
            None => format!("{} M/s", rounded(per_second / 1e6)),
        }
    }
}

/// To three digits, or to a whole number.
pub fn rounded(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize)
}

impl Report {
    /// Reads the output of `npm run --silent bench -- --json`, or a file that the demo page saved.
    pub fn from_browser(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let mut bytes = Vec::new();
            File::open(path)?.take((MOST_MIB << 20) + 1).read_to_end(&mut bytes)?;
            ensure!(bytes.len() as u64 <= MOST_MIB << 20, "it is larger than {MOST_MIB} MiB");
            // PowerShell's `>` writes UTF-16, and other Windows tools a byte-order mark.
            let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
            let cure = "it is not the JSON that `npm run --silent bench -- --json` prints";
            let json: serde_json::Value = serde_json::from_str(&text).context(cure)?;
            if let Some(version) = json.get("version") {
                ensure!(*version == VERSION, "its version is {version}, and this native-bench reads only {VERSION}");
            }
            let report: Self = serde_json::from_value(json).context(cure)?;
            for row in &report.results {
                ensure!(row.verified, "its {} row for {} was not verified", row.backend, row.operation);
                let is_positive = [row.resident_ms, row.with_copies_ms].iter().flatten().all(|time| time.median > 0.0);
                ensure!(is_positive, "its {} row for {} has a time that is not positive", row.backend, row.operation);
            }
            Ok(report)
        };
        read().with_context(|| format!("cannot merge {}", path.display()))
    }

    pub fn json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(&Versioned { version: VERSION, report: self })?)
    }

    /// Puts rows of the same work together, in the order of the operations.
    pub fn sort(&mut self) {
        self.results.sort_by_key(|row| {
            (row.known_operation().map_or(usize::MAX, |known| known as usize), row.operation.clone(), row.size)
        });
    }

    /// Markdown. Takes sorted rows.
    pub fn table(&self) -> String {
        let mut table = Table::new();
        table.load_preset(presets::ASCII_MARKDOWN);
        table.set_header([
            "operation",
            "size",
            "back end",
            "resident ms",
            "ratio",
            "with copies ms",
            "ratio",
            "throughput",
        ]);
        for rivals in self.results.chunk_by(|left, right| left.work() == right.work()) {
            for row in rivals {
                let cells = |timing: fn(&Row) -> Option<Timing>| {
                    let fastest =
                        rivals.iter().filter_map(timing).map(|time| time.median).fold(f64::INFINITY, f64::min);
                    timing(row).map_or_else(Default::default, |Timing { median, low, high }| {
                        [
                            format!("{} ±{:.0}%", rounded(median), 50.0 * (high - low) / median),
                            rounded(median / fastest),
                        ]
                    })
                };
                let work = [row.operation.clone(), row.shown_size(), row.backend.clone()];
                table.add_row(
                    [&work[..], &cells(|row| row.resident_ms), &cells(|row| row.with_copies_ms), &[row.throughput()]]
                        .concat(),
                );
            }
        }
        table.column_iter_mut().skip(3).for_each(|column| column.set_cell_alignment(CellAlignment::Right));

        let mut notes: Vec<String> =
            self.results.iter().map(|row| format!("- {}: {}, {}\n", row.backend, row.device, row.driver)).collect();
        notes.sort();
        notes.dedup();
        notes.extend(
            self.skipped.iter().map(|Skipped { backend, reason }| format!("- {backend}: skipped, as {reason}\n")),
        );
        format!(
            "{table}\n\nTimes are medians ± half their range. A ratio is to the fastest at the same work.\n\n{}",
            notes.concat()
        )
    }
}
