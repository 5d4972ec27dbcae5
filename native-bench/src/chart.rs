//! Results as an SVG bar chart.

use std::path::Path;

use anyhow::{Result, ensure};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::report::{Report, rounded};

const ROW_PIXELS: u32 = 17;

fn colour(backend: &str) -> RGBColor {
    match backend {
        "wgpu" => RGBColor(0x4e, 0x5b, 0xd6),
        "browser" => RGBColor(0x9b, 0x4d, 0xe0),
        "cuda" | "sppark" => RGBColor(0x4c, 0x9a, 0x2a),
        "opencl" => RGBColor(0xe0, 0x8a, 0x1e),
        _ => RGBColor(0x8a, 0x8f, 0x98),
    }
}

/// One bar for each sorted row: its resident time, or failing that its time with copies.
pub fn write(report: &Report, path: &Path) -> Result<()> {
    let mut bars = Vec::new();
    let mut line = 0.0;
    for rivals in report.results.chunk_by(|left, right| left.work() == right.work()) {
        for (place, row) in rivals.iter().enumerate() {
            let Some(timing) = row.resident_ms.or(row.with_copies_ms) else { continue };
            let copies = if row.resident_ms.is_some() { "" } else { ", with copies" };
            let work = (place == 0).then(|| format!("{} {}", row.operation, row.shown_size()));
            let label = format!("{} {}{copies}", row.backend, rounded(timing.median));
            bars.push((line, timing.median, colour(&row.backend), work, label));
            line -= 1.0;
        }
        line -= 0.5;
    }
    ensure!(!bars.is_empty(), "there are no results to chart");
    let (least, most) =
        bars.iter().fold((f64::INFINITY, 0.0), |(least, most), bar| (bar.1.min(least), bar.1.max(most)));
    let left = least / 2.0;

    let area = SVGBackend::new(path, (1000, 100 + (-line) as u32 * ROW_PIXELS)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption("Milliseconds on resident data; shorter is faster", ("sans-serif", 20))
        .margin(10)
        .margin_left(270)
        .margin_right(210)
        .x_label_area_size(24)
        .build_cartesian_2d((left..most * 1.2).log_scale(), line..1.0)?;
    chart.configure_mesh().disable_y_mesh().max_light_lines(0).x_label_formatter(&|&ms| rounded(ms)).draw()?;
    let font = |side| TextStyle::from(("sans-serif", 15)).pos(Pos::new(side, VPos::Center));
    for (line, time, colour, work, label) in bars {
        let plot = chart.plotting_area();
        plot.draw(&Rectangle::new([(left, line + 0.4), (time, line - 0.4)], colour.filled()))?;
        plot.draw(&Text::new(label, (time * 1.08, line), font(HPos::Left)))?;
        if let Some(work) = work {
            let (x, y) = chart.backend_coord(&(left, line));
            area.draw(&Text::new(work, (x - 8, y), font(HPos::Right)))?;
        }
    }
    Ok(area.present()?)
}
