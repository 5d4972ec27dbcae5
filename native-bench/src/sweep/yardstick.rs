//! Turns a call's cost into milliseconds, at rates that are measured in the same run.

use std::time::{Duration, Instant};

use anyhow::Result;
use pollster::block_on;
use primeshade::{BigUint, Context, Field, Vector};

use super::timer::{Timer, random};
use crate::report::rounded;

const WARM_UP: Duration = Duration::from_millis(400);

/// The least that a good method needs for a call.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// Round trips to the GPU, and calls that only queue their work.
    pub waits: usize,
    pub queueings: usize,
    /// Bytes to the GPU, and from it.
    pub up: usize,
    pub down: usize,
    /// Bytes that kernels read, plus those that they write.
    pub moved: usize,
    /// Products in the table's field, and the longest chain of them in which each needs the one before.
    pub products: usize,
    pub depth: usize,
    /// Work on the CPU, with its milliseconds.
    pub peer: Option<(&'static str, f64)>,
}

impl Cost {
    pub fn copying(up: usize, down: usize) -> Self {
        Self { waits: 1, up, down, ..Self::default() }
    }

    pub fn computing(self, products: usize, depth: usize) -> Self {
        Self { products, depth, ..self }
    }
}

/// Milliseconds for one of each thing that a cost counts.
pub struct Rates {
    wait: f64,
    queueing: f64,
    up: f64,
    down: f64,
    moved: f64,
    product: f64,
    depth: f64,
}

/// Queues so many runs, and waits.
fn repeat(
    gpu: &Context,
    vector: &mut Vector,
    runs: u32,
    call: impl Fn(&mut Vector) -> primeshade::Result<&mut Vector>,
) -> Result<()> {
    (0..runs).try_for_each(|_| call(vector).map(drop))?;
    Ok(block_on(gpu.sync())?)
}

impl Rates {
    /// This also raises the GPU's clock, for the table that follows. The copies are the library's plainest.
    pub fn measure(timer: &Timer, field: &Field) -> Result<Self> {
        let (gpu, size) = (timer.gpu, field.byte_length());
        let data = random(0, size * if timer.is_quick { 256 } else { (16 << 20) / size });
        let (mut one, mut many) = (field.upload(&data[..size])?, field.upload(&data)?);
        // The exponent is below the modulus, so it cannot be reduced, and no method takes it in fewer squarings.
        let squarings = field.modulus().bits() - 2;
        let exponent = BigUint::from(1u32) << squarings;
        let raise = |vector: &mut Vector, runs| repeat(gpu, vector, runs, |vector| vector.pow(&exponent));
        raise(&mut many, 1)?;
        repeat(gpu, &mut many, 1, Vector::neg)?;
        let start = Instant::now();
        while !timer.is_quick && start.elapsed() < WARM_UP {
            raise(&mut many, 4)?;
        }

        let product = timer.batched(|runs| raise(&mut many, runs))?.median / (squarings as usize * many.len()) as f64;
        let queueing = timer.batched(|runs| repeat(gpu, &mut one, runs, Vector::neg))?.median;
        let depth = (timer.batched(|runs| raise(&mut one, runs))?.median - queueing).max(0.0) / squarings as f64;
        let moved = timer.batched(|runs| repeat(gpu, &mut many, runs, Vector::neg))?.median / (2 * data.len()) as f64;
        let wait = timer.in_turn(|| block_on(field.neg(&data[..size])))?.median;
        let per_byte = |ms: f64| (ms - wait).max(0.0) / data.len() as f64;
        let up = per_byte(timer.in_turn(|| field.upload(&data).and_then(|_vector| block_on(gpu.sync())))?.median);
        let down = per_byte(timer.in_turn(|| block_on(many.read::<u8>()))?.median);
        Ok(Self { wait, queueing, up, down, moved, product, depth })
    }

    /// The yardstick, with a note that lists its parts.
    pub fn yardstick(&self, cost: Cost) -> (f64, String) {
        let time = |count: usize, rate: f64| count as f64 * rate;
        // A GPU overlaps these three, so only the longest counts.
        let kernels = [("products", time(cost.products, self.product)), ("chain", time(cost.depth, self.depth))];
        let memory = ("memory", time(cost.moved, self.moved));
        let parts = [
            ("waits", time(cost.waits, self.wait)),
            ("queueing", time(cost.queueings, self.queueing)),
            ("transfers", time(cost.up, self.up) + time(cost.down, self.down)),
            kernels.into_iter().fold(memory, |longest, part| if part.1 > longest.1 { part } else { longest }),
            cost.peer.unwrap_or_default(),
        ];
        let total: f64 = parts.iter().map(|(_, ms)| ms).sum();
        let shown = parts.iter().filter(|(_, ms)| *ms > total / 100.0);
        (total, shown.map(|(name, ms)| format!("{name} {}", rounded(*ms))).collect::<Vec<_>>().join(" + "))
    }
}
