//! Checks the calls of a table, times them briefly, and keeps their rows.

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Result, ensure};
use pollster::block_on;
use primeshade::{Context, Field};

use super::yardstick::{Cost, Rates};
use crate::backends::Device;
use crate::measure::{Timing, in_batches};
use crate::report::Row;
use crate::workload::random_bytes;

const BATCH: Duration = Duration::from_millis(2);
const PATIENCE: Duration = Duration::from_millis(12);

pub struct Timer<'a> {
    pub gpu: &'a Context,
    pub is_quick: bool,
    pub rows: Vec<Row>,
    device: &'a Device,
    /// None during a table's rehearsal, in which calls are only checked.
    rates: Option<Rates>,
}

/// An operation's name, and its size.
pub type Work = (String, usize);

pub fn random(seed: u64, length: usize) -> Vec<u8> {
    random_bytes(&mut fastrand::Rng::with_seed(seed), length)
}

/// The first index, the last, and two between.
pub fn few_indices(count: usize) -> impl Iterator<Item = usize> {
    [0, 38, 73, 100].into_iter().map(move |percent| percent * (count - 1) / 100)
}

impl<'a> Timer<'a> {
    pub fn new(gpu: &'a Context, device: &'a Device, is_quick: bool) -> Self {
        Self { gpu, is_quick, rows: Vec::new(), device, rates: None }
    }

    /// Runs a table at each size, or only at the quick one. Its costs count in the products of `field`.
    pub fn table<Size: Copy>(
        &mut self,
        field: &Field,
        quick: Size,
        sizes: [Size; 3],
        mut table: impl FnMut(&mut Self, Size) -> Result<()>,
    ) -> Result<()> {
        // The GPU's clock falls while kernels compile, so a rehearsal has them do that before the warm-up.
        self.rates = None;
        if !self.is_quick {
            table(self, sizes[0])?;
        }
        self.rates = Some(Rates::measure(self, field)?);
        if self.is_quick { table(self, quick) } else { sizes.into_iter().try_for_each(|size| table(self, size)) }
    }

    pub fn batched(&self, run: impl FnMut(u32) -> Result<()>) -> Result<Timing> {
        in_batches(BATCH, if self.is_quick { Duration::ZERO } else { PATIENCE }, run)
    }

    pub fn in_turn<T>(&self, mut call: impl FnMut() -> primeshade::Result<T>) -> Result<Timing> {
        self.batched(|runs| Ok((0..runs).try_for_each(|_| black_box(call()).map(drop))?))
    }

    /// The cost of this work on the CPU.
    pub fn peer<T>(&self, name: &'static str, mut call: impl FnMut() -> T) -> Result<Cost> {
        let ms = if self.rates.is_some() { self.in_turn(|| Ok(call()))?.median } else { 0.0 };
        Ok(Cost { peer: Some((name, ms)), ..Cost::default() })
    }

    /// A call that waits for its result.
    pub fn call<T>(
        &mut self,
        work: Work,
        cost: Cost,
        mut call: impl FnMut() -> primeshade::Result<T>,
        is_right: impl FnOnce(T) -> Result<bool>,
    ) -> Result<()> {
        self.record(work, cost, is_right(call()?)?, |timer| timer.in_turn(call))
    }

    /// A call that only queues its work, and whose result the caller has checked.
    pub fn queued(
        &mut self,
        work: Work,
        cost: Cost,
        is_right: bool,
        mut queue: impl FnMut() -> primeshade::Result<()>,
    ) -> Result<()> {
        let cost = Cost { waits: 0, queueings: 1, up: 0, down: 0, ..cost };
        self.record(work, cost, is_right, |timer| {
            timer.batched(|runs| {
                (0..runs).try_for_each(|_| queue())?;
                Ok(block_on(timer.gpu.sync())?)
            })
        })
    }

    fn record(
        &mut self,
        (operation, size): Work,
        cost: Cost,
        is_right: bool,
        time: impl FnOnce(&Self) -> Result<Timing>,
    ) -> Result<()> {
        ensure!(is_right, "{operation} of {size} gave a wrong result");
        let Some(rates) = &self.rates else { return Ok(()) };
        let (timing, (yardstick, note)) = (time(self)?, rates.yardstick(cost));
        let is_resident = cost.up + cost.down == 0 && cost.peer.is_none();
        self.rows.push(Row {
            backend: "wgpu".into(),
            operation,
            size,
            verified: true,
            resident_ms: is_resident.then_some(timing),
            with_copies_ms: (!is_resident).then_some(timing),
            device: self.device.name.clone(),
            driver: self.device.driver.clone(),
            yardstick_ms: Some(yardstick),
            gap: Some(timing.median / yardstick),
            note: Some(note),
        });
        Ok(())
    }
}
