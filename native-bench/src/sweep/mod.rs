//! Every public operation at a small, an odd and a large size, each beside a yardstick.

mod bytewise;
mod counts;
mod curves;
mod elements;
mod fields;
mod groth16;
mod kzg;
mod starks;
mod synthetic_key;
mod timer;
mod yardstick;

use anyhow::Result;
use clap::ValueEnum;
use comfy_table::{Table, presets};

use self::timer::Timer;
use crate::backends::{Backend, Wgpu};
use crate::report::{Row, rounded};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Area {
    Fields,
    Bytewise,
    Curves,
    Starks,
    Groth16,
    Kzg,
}

/// `device` is a part of the GPU's name. A software adapter always gets the quick sizes.
pub fn run(areas: impl Iterator<Item = Area>, device: &str, is_quick: bool) -> Result<Vec<Row>> {
    let backend = Wgpu::open(device)?;
    let mut timer = Timer::new(&backend.gpu, backend.device(), is_quick || !backend.device().is_gpu);
    for area in areas {
        match area {
            Area::Fields => fields::sweep(&mut timer),
            Area::Bytewise => bytewise::sweep(&mut timer),
            Area::Curves => curves::sweep(&mut timer),
            Area::Starks => starks::sweep(&mut timer),
            Area::Groth16 => groth16::sweep(&mut timer),
            Area::Kzg => kzg::sweep(&mut timer),
        }?;
    }
    Ok(timer.rows)
}

/// Markdown.
pub fn table<'a>(rows: impl IntoIterator<Item = &'a Row>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::ASCII_MARKDOWN);
    table.set_header(["operation", "size", "ms", "yardstick ms", "gap", "the yardstick's parts"]);
    for row in rows {
        let time = row.resident_ms.or(row.with_copies_ms).map(|time| time.median);
        let [time, yardstick, gap] = [time, row.yardstick_ms, row.gap].map(|it| it.map(rounded).unwrap_or_default());
        table.add_row([
            row.operation.clone(),
            row.shown_size(),
            time,
            yardstick,
            gap,
            row.note.clone().unwrap_or_default(),
        ]);
    }
    table.to_string()
}

pub fn largest_gaps(rows: &[Row]) -> String {
    let mut rows: Vec<&Row> = rows.iter().collect();
    rows.sort_by(|left, right| right.gap.unwrap_or_default().total_cmp(&left.gap.unwrap_or_default()));
    format!("The largest gaps:\n\n{}", table(rows.into_iter().take(10)))
}
