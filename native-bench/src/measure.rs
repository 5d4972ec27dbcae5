//! Checking a job's result, and only then timing it.

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::backends::Job;

const MOST_SAMPLES: usize = 9;
const FEWEST_SAMPLES: usize = 3;
/// A batch of runs takes this long, so that the wait at its end hardly counts.
const BATCH: Duration = Duration::from_millis(20);
/// An idle H100 runs at a sixth of its clock, and needs up to 400 ms of work to reach the whole.
const WARM_UP: Duration = Duration::from_millis(700);
/// Sampling ends early after this long.
const PATIENCE: Duration = Duration::from_millis(400);

/// Milliseconds over several samples.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Timing {
    pub median: f64,
    pub low: f64,
    pub high: f64,
}

pub fn round_trip(job: &mut dyn Job) -> Result<Vec<u8>> {
    job.upload()?;
    job.run(1)?;
    job.read()
}

pub fn check(actual: &[u8], expected: &[u8], item_bytes: usize) -> Result<()> {
    ensure!(actual.len() == expected.len(), "the result has {} bytes; expected {}", actual.len(), expected.len());
    let mut items = actual.chunks(item_bytes).zip(expected.chunks(item_bytes)).enumerate();
    match (actual != expected).then(|| items.find(|(_, (actual, expected))| actual != expected)).flatten() {
        Some((index, (actual, expected))) => bail!("element {index} is {actual:02x?}; expected {expected:02x?}"),
        None => Ok(()),
    }
}

/// Raises a GPU's clock, which falls while the CPU computes the reference.
pub fn warm_up(job: &mut dyn Job) -> Result<()> {
    job.upload()?;
    let start = Instant::now();
    while start.elapsed() < WARM_UP {
        job.run(1)?;
    }
    Ok(())
}

/// The time on resident data, if the job has one, and the time with copies.
pub fn measure(job: &mut dyn Job, expected: &[u8], item_bytes: usize) -> Result<(Option<Timing>, Timing)> {
    check(&round_trip(job)?, expected, item_bytes)?;
    let with_copies = sample(1, PATIENCE, || round_trip(job).map(drop))?;
    if !job.is_resident() {
        return Ok((None, with_copies));
    }
    Ok((Some(in_batches(BATCH, PATIENCE, |runs| job.run(runs))?), with_copies))
}

/// The time of one run, from batches that each take at least `batch`. Sampling ends early after `patience`.
pub fn in_batches(batch: Duration, patience: Duration, mut run: impl FnMut(u32) -> Result<()>) -> Result<Timing> {
    let mut runs = 1;
    loop {
        while elapsed(|| run(runs))? < batch {
            runs *= 2;
        }
        let timing = sample(runs, patience, || run(runs))?;
        // A stall can make a batch seem long enough.
        if timing.median * f64::from(runs) >= batch.as_secs_f64() * 1e3 / 2.0 {
            return Ok(timing);
        }
        runs *= 2;
    }
}

fn elapsed(call: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    call().map(|()| start.elapsed())
}

fn sample(runs: u32, patience: Duration, mut call: impl FnMut() -> Result<()>) -> Result<Timing> {
    let (start, mut samples) = (Instant::now(), Vec::new());
    while samples.len() < FEWEST_SAMPLES || (samples.len() < MOST_SAMPLES && start.elapsed() < patience) {
        samples.push(elapsed(&mut call)?.as_secs_f64() * 1e3 / f64::from(runs));
    }
    samples.sort_by(f64::total_cmp);
    Ok(Timing { median: samples[samples.len() / 2], low: samples[0], high: samples[samples.len() - 1] })
}
