//! Buffers, and their reuse within the memory budget.

use std::sync::{Arc, Mutex, OnceLock};

use super::device::{Device, ScopeResult};
use super::lock;
use crate::error::{Error, Result, ensure};

/// Idle buffers may lift the total this far above the busiest moment so far, or by a sixteenth of
/// it if that is more. With no slack, scratch and staging buffers would keep evicting each other.
const IDLE_SLACK_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    Storage,
    Staging,
    Params,
}

/// A WebGPU buffer, destroyed when the last lease or queued command lets go of it.
pub(super) struct Allocation {
    pub(super) raw: wgpu::Buffer,
    pub(super) result: ScopeResult,
    size: u64,
    usage: Usage,
}

impl Allocation {
    pub(super) fn new(device: &Device, size: u64, usage: Usage) -> Arc<Self> {
        use wgpu::BufferUsages as Flags;
        let flags = match usage {
            Usage::Storage => Flags::STORAGE | Flags::COPY_SRC | Flags::COPY_DST,
            Usage::Staging => Flags::MAP_READ | Flags::COPY_DST,
            Usage::Params => Flags::UNIFORM | Flags::COPY_DST,
        };
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage: flags, mapped_at_creation: false };
        let (raw, result) = device.scoped(|| device.raw.create_buffer(&descriptor));
        Arc::new(Self { raw, result, size, usage })
    }

    pub(super) fn was_refused(&self) -> bool {
        matches!(self.result.peek(), Some(Err(_)))
    }

    /// Whether a command that has not been submitted yet uses this idle allocation.
    fn is_awaited(self: &Arc<Self>) -> bool {
        Arc::strong_count(self) > 1
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.raw.destroy();
    }
}

/// Set once a buffer's contents are known to be wrong. Whatever is computed from them inherits it.
pub(super) type Fault = Arc<OnceLock<Error>>;

/// A lease on an allocation, which returns to the pool with the last clone. Its contents start
/// out arbitrary.
#[derive(Clone)]
pub(crate) struct Buffer(Arc<Lease>);

struct Lease {
    allocation: Arc<Allocation>,
    fault: Fault,
    pool: Arc<Pool>,
}

impl Buffer {
    pub(crate) fn size(&self) -> u64 {
        self.0.allocation.size
    }

    /// Whether someone else, such as a read in progress, relies on the present contents.
    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    pub(super) fn allocation(&self) -> &Arc<Allocation> {
        &self.0.allocation
    }

    pub(super) fn fault(&self) -> &Fault {
        &self.0.fault
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut state = lock(&self.pool.state);
        state.leased_bytes -= self.allocation.size;
        if self.fault.get().is_none() {
            state.idle.push(self.allocation.clone());
        }
    }
}

/// When a new buffer gets its contents.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Filled {
    /// By a queued command, so it may be one that earlier commands have yet to use.
    InOrder,
    /// By an upload, which overtakes the queue.
    AtOnce,
}

pub(super) struct Pool {
    pub(super) budget: u64,
    state: Mutex<PoolState>,
}

#[derive(Default)]
struct PoolState {
    /// Oldest first.
    idle: Vec<Arc<Allocation>>,
    leased_bytes: u64,
    peak_leased_bytes: u64,
}

impl Pool {
    pub(super) fn new(budget: u64) -> Arc<Self> {
        Arc::new(Self { budget, state: Mutex::default() })
    }

    pub(super) fn leased_bytes(&self) -> u64 {
        lock(&self.state).leased_bytes
    }

    pub(super) fn spare_bytes(&self) -> u64 {
        self.budget.saturating_sub(self.leased_bytes())
    }

    /// Fails unless buffers of these sizes fit the budget, beside those that are leased or awaited.
    pub(super) fn check_room(&self, sizes: &[u64], filled: Filled) -> Result<()> {
        let state = lock(&self.state);
        let mut awaited: Vec<u64> = state.idle.iter().filter(|idle| idle.is_awaited()).map(|idle| idle.size).collect();
        let mut needed = 0;
        for size in sizes.iter().map(|&size| padded(size)) {
            needed += size;
            if let (Filled::InOrder, Some(reused)) = (filled, awaited.iter().position(|&idle| idle == size)) {
                awaited.swap_remove(reused);
            }
        }
        let used = state.leased_bytes + awaited.iter().sum::<u64>();
        ensure!(
            needed == 0 || used + needed <= self.budget,
            TooLarge,
            "the call needs {needed} bytes of GPU memory beside the {used} in use; expected at most {} in all, \
             which is memoryBudget",
            self.budget
        );
        Ok(())
    }

    /// Reuses an idle buffer of this size, or else makes one, evicting idle ones to make room.
    pub(super) fn lease(self: &Arc<Self>, device: &Device, size: u64, usage: Usage, filled: Filled) -> Buffer {
        let size = padded(size);
        let mut state = lock(&self.state);
        state.leased_bytes += size;
        state.peak_leased_bytes = state.peak_leased_bytes.max(state.leased_bytes);
        state.idle.retain(|idle| !idle.was_refused());

        let fits = |idle: &Arc<Allocation>| idle.size == size && idle.usage == usage;
        let awaited = state.idle.iter().rposition(|idle| fits(idle) && idle.is_awaited() && filled == Filled::InOrder);
        let allocation = match awaited.or_else(|| state.idle.iter().rposition(|idle| fits(idle) && !idle.is_awaited()))
        {
            Some(index) => state.idle.remove(index),
            None => {
                let slack = IDLE_SLACK_BYTES.max(state.peak_leased_bytes / 16);
                let most = self.budget.min(state.peak_leased_bytes + slack);
                state.evict_down_to(most);
                Allocation::new(device, size, usage)
            }
        };
        Buffer(Arc::new(Lease { allocation, fault: Fault::default(), pool: self.clone() }))
    }

    /// Gives every idle buffer back to the device.
    pub(super) fn trim(&self) {
        lock(&self.state).evict_down_to(0);
    }
}

impl PoolState {
    fn evict_down_to(&mut self, most_bytes: u64) {
        let mut total = self.leased_bytes + self.idle.iter().map(|idle| idle.size).sum::<u64>();
        self.idle.retain(|idle| {
            let keep = total <= most_bytes || idle.is_awaited();
            total -= if keep { 0 } else { idle.size };
            keep
        });
    }
}

/// Sizes are whole 16-byte vectors, so that any kernel can bind any buffer.
fn padded(size: u64) -> u64 {
    size.max(1).next_multiple_of(16)
}
