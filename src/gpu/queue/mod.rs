//! The queue, which takes commands at once and submits each when its kernel is ready.
//!
//! An operation allocates everything first, which can fail, and then queues its commands, which cannot. So a refused
//! call leaves nothing half done. Buffers are allocated here, since waiting commands hold memory that may have to be freed.

mod checksum;
mod command;
mod dispatch;
mod encoder;
mod faults;
mod ledger;
mod pace;
mod program;
mod submitter;
mod waiting;

use std::ops::Range;
use std::sync::Arc;

use futures_lite::future::yield_now;
use futures_util::future::select_all;
use primeshade_host::Result;

pub(super) use self::checksum::CHECKSUM_BYTES;
use self::checksum::Stamper;
pub(super) use self::command::{Action, Command, Operand};
pub(crate) use self::dispatch::Dispatch;
use self::pace::Pace;
pub(super) use self::program::Pipelines;
pub(crate) use self::program::Program;
use self::submitter::Submitter;
use self::waiting::Followup;
use super::device::{Device, Limits, platform};
use super::memory::{Buffer, Filled, Memory, Usage};

/// The commands for one device, and the memory that they work in.
pub(crate) struct Queue {
    pub(super) device: Arc<Device>,
    /// The device's own limits, or lower ones.
    pub(super) limits: Limits,
    pub(super) memory: Memory,
    pub(super) submitter: Submitter,
}

/// Makes queues for one device. Unlike a queue, it keeps no buffer alive.
#[derive(Clone)]
pub(super) struct QueueFactory {
    pub(super) device: Arc<Device>,
    pub(super) pace: Arc<Pace>,
    stamper: Stamper,
}

impl QueueFactory {
    pub(super) fn new(device: Device) -> Self {
        Self { stamper: checksum::compile(&device), device: device.into(), pace: Pace::new().into() }
    }

    /// A new queue, with memory of its own.
    pub(super) fn queue(&self, limits: Limits, memory_budget: u64) -> Queue {
        let submitter = Submitter::new(self.device.clone(), self.stamper.clone(), self.pace.clone());
        Queue { device: self.device.clone(), limits, memory: Memory::new(memory_budget), submitter }
    }
}

impl Queue {
    pub(super) fn factory(&self) -> QueueFactory {
        let Submitter { encoder, pace, .. } = &self.submitter;
        QueueFactory { device: self.device.clone(), pace: pace.clone(), stamper: encoder.stamper.clone() }
    }

    /// The work that a long call plans as one piece on this device, as a rough count of 32-bit operations.
    pub(crate) fn planned_work(&self) -> u64 {
        self.submitter.pace.planned_work()
    }

    /// Fails unless buffers of these sizes could be allocated now.
    pub(crate) fn check_room(&self, sizes: &[u64]) -> Result<()> {
        self.make_room(sizes, Filled::InOrder)
    }

    /// One storage buffer of each size, or none.
    pub(super) fn allocate(&self, sizes: &[u64], filled: Filled) -> Result<Vec<Buffer>> {
        self.make_room(sizes, filled)?;
        Ok(sizes.iter().map(|&size| self.lease(size, Usage::Storage, filled)).collect())
    }

    /// A buffer that may pass the budget.
    pub(super) fn lease(&self, size: u64, usage: Usage, filled: Filled) -> Buffer {
        self.memory.pool.lease(&self.device, size, usage, filled)
    }

    fn make_room(&self, sizes: &[u64], filled: Filled) -> Result<()> {
        self.device.check()?;
        let (Memory { pool, tables, .. }, submitter) = (&self.memory, &self.submitter);
        submitter.check_backlog(sizes.len()).or_else(|_| {
            self.drop_dead_commands();
            submitter.check_backlog(sizes.len())
        })?;
        pool.check_room(sizes, filled, 0).or_else(|_| {
            self.drop_dead_commands();
            submitter.submit_ready();
            pool.check_room(sizes, filled, 0).or_else(|_| {
                // The tables make way only for a call that then fits.
                pool.check_room(sizes, filled, tables.evictable_bytes())?;
                tables.clear();
                self.drop_dead_commands();
                pool.check_room(sizes, filled, 0)
            })
        })
    }

    pub(super) fn drop_dead_commands(&self) {
        if self.memory.pool.take_new_releases() {
            self.submitter.drop_dead_commands();
        }
    }

    /// Queues a copy of one buffer into another of the same size.
    pub(crate) fn copy(self: &Arc<Self>, from: &Buffer, to: &Buffer) {
        self.copy_range(from, 0..from.size(), to, 0);
    }

    /// Queues the zeroing of a buffer's first bytes, a multiple of 4.
    pub(crate) fn clear(self: &Arc<Self>, buffer: &Buffer, size: u64) {
        self.clear_range(buffer, 0..size);
    }

    /// Queues the zeroing of a range of whole words.
    pub(crate) fn clear_range(self: &Arc<Self>, buffer: &Buffer, range: Range<u64>) {
        let size = range.end - range.start;
        self.enqueue(Command {
            action: Action::Clear { offset: range.start, size },
            operands: vec![Operand::new(buffer, true)],
            work: 4 * size,
        });
    }

    /// Queues a copy of a range to an offset. Both start on a word.
    pub(crate) fn copy_range(self: &Arc<Self>, from: &Buffer, range: Range<u64>, to: &Buffer, to_offset: u64) {
        let size = (range.end - range.start).next_multiple_of(4);
        let operands = vec![Operand::new(from, false), Operand::new(to, true)];
        self.enqueue(Command {
            action: Action::Copy { offsets: [range.start, to_offset], size },
            operands,
            work: 8 * size,
        });
    }

    pub(super) fn enqueue(self: &Arc<Self>, command: Command) {
        // The GPU need not wait for a read: a browser submits once the running JavaScript returns.
        let queue = self.clone();
        match self.submitter.push(command) {
            Followup::Nothing => {}
            Followup::Submit => platform::start_early(async move { queue.submitter.submit_ready() }),
            Followup::AwaitProgram => platform::start_early(async move { queue.flush().await }),
        }
    }

    /// Lets the GPU start on what is queued, before the caller goes on. A browser sends nothing until a task returns.
    pub(crate) async fn send_queued(&self) {
        self.submitter.submit_ready();
        yield_now().await;
    }

    /// Submits every queued command, waiting for cold kernels on the way.
    pub(super) async fn flush(&self) {
        self.flush_while(|| true).await;
    }

    /// Submits the commands that these buffers' contents depend on. Under a budget it submits all, since
    /// held commands pin memory that the caller may count on.
    pub(crate) async fn flush_for(&self, buffers: &[Buffer]) {
        self.flush_while(move || {
            self.memory.has_budget() || buffers.iter().any(|buffer| buffer.allocation().hold.is_written())
        })
        .await;
    }

    async fn flush_while(&self, is_needed: impl Fn() -> bool) {
        loop {
            let cold_programs = self
                .submitter
                .submit_ready_and(|waiting| if is_needed() { waiting.cold_programs() } else { Vec::new() });
            if cold_programs.is_empty() {
                return;
            }
            let _ = select_all(cold_programs).await;
        }
    }
}
