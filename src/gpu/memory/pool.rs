//! The pool, which reuses buffers within the memory budget.
//!
//! An operation gets a *lease* on an allocation. When the lease ends the allocation becomes *idle*, and serves the next
//! lease of its size. An idle allocation is *awaited* while a command that has not been submitted yet still uses it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

use primeshade_host::{Error, Limit, Result};

use super::allocation::{Allocation, Contents, Fault, Usage};
use super::eviction::{Candidate, victims};
use crate::gpu::device::{Device, first_failure};
use crate::gpu::lock::lock;

/// Idle buffers may lift the total this far above the busiest moment so far, or by a sixteenth of
/// it if that is more. With no slack, scratch and staging buffers would keep evicting each other.
const IDLE_SLACK_BYTES: u64 = 16 << 20;
/// Every lease searches the idle buffers, so there are no more than this, unless waiting commands hold them.
const MOST_IDLE_BUFFERS: usize = 128;
/// Reusing a buffer that a held command uses would hold the new work too. With no budget, a new one is made in its
/// place until the idle ones of that size reach either of these bounds.
const MOST_HELD_TWINS: usize = 16;
const MOST_HELD_TWIN_BYTES: u64 = 64 << 20;
/// After a refusal there is no slack for this many leases, which is enough for the retry of any one call.
const LEASES_WITHOUT_SLACK: u32 = 1024;

/// A lease on an allocation, which returns to the pool with the last clone. Its contents start
/// out arbitrary.
#[derive(Clone)]
pub(crate) struct Buffer(Arc<Lease>);

struct Lease {
    allocation: Arc<Allocation>,
    contents: Arc<Contents>,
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

    /// Declares the scratch of an operation, each of whose commands uses some of it and otherwise only `others`. The
    /// operation fails if the device refuses any of those, so its commands may share submits while that is still unknown.
    pub(crate) fn share_fate<'a>(scratch: &'a [Self], others: impl IntoIterator<Item = &'a Self>) {
        let results = scratch.iter().chain(others).map(|buffer| &buffer.allocation().result);
        let unconfirmed: Vec<_> = results.filter(|result| result.peek() != Some(&Ok(()))).cloned().collect();
        if !unconfirmed.is_empty() {
            let result = first_failure(unconfirmed);
            scratch.iter().for_each(|buffer| _ = buffer.contents().operation.set(result.clone()));
        }
    }

    pub(crate) fn allocation(&self) -> &Arc<Allocation> {
        &self.0.allocation
    }

    pub(crate) fn contents(&self) -> &Arc<Contents> {
        &self.0.contents
    }

    pub(crate) fn fault(&self) -> Option<&Fault> {
        self.0.contents.fault.get()
    }

    pub(crate) fn is_spoilt(&self) -> bool {
        self.fault().is_some() || self.0.allocation.was_refused()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.contents.is_released.store(true, Relaxed);
        self.pool.has_new_releases.store(true, Relaxed);
        let mut state = lock(&self.pool.state);
        state.leased_bytes -= self.allocation.size;
        if self.allocation.was_refused() {
            state.note_refusal();
        } else if self.contents.fault.get().is_none() {
            let excess = (state.idle.len() + 1).saturating_sub(MOST_IDLE_BUFFERS);
            state.idle.extract_if(.., |idle| !idle.is_awaited()).take(excess).for_each(drop);
            self.allocation.idle_since.store(state.lease_count, Relaxed);
            state.idle.push(self.allocation.clone());
        }
    }
}

/// How a new buffer gets its contents, which decides whether it may reuse an awaited allocation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Filled {
    /// By a queued command. That runs after the earlier commands, so it may overwrite what they use.
    InOrder,
    /// By an upload, which overtakes the queue and so must not touch what its commands use.
    AtOnce,
}

pub(crate) struct Pool {
    pub(crate) budget: u64,
    /// Leased, idle, or held only by waiting commands.
    allocated_bytes: Arc<AtomicU64>,
    has_new_releases: AtomicBool,
    state: Mutex<PoolState>,
}

#[derive(Default)]
struct PoolState {
    /// Oldest first.
    idle: Vec<Arc<Allocation>>,
    lease_count: u64,
    leased_bytes: u64,
    /// The most bytes that were leased at once, since the device last refused an allocation.
    peak_leased_bytes: u64,
    /// The most that a job has asked to keep, since the last refusal.
    kept_bytes: u64,
    leases_without_slack: u32,
}

impl Pool {
    pub(crate) fn new(budget: u64) -> Arc<Self> {
        let (allocated_bytes, has_new_releases, state) = Default::default();
        Arc::new(Self { budget, allocated_bytes, has_new_releases, state })
    }

    pub(crate) fn leased_bytes(&self) -> u64 {
        lock(&self.state).leased_bytes
    }

    pub(crate) fn spare_bytes(&self) -> u64 {
        self.budget.saturating_sub(self.leased_bytes())
    }

    pub(crate) fn has_recent_refusal(&self) -> bool {
        lock(&self.state).leases_without_slack > 0
    }

    /// Lets idle buffers lift the total this far, within the budget, unless the device is short of memory.
    pub(crate) fn keep(&self, bytes: u64) {
        let mut state = lock(&self.state);
        if state.leases_without_slack == 0 {
            state.kept_bytes = state.kept_bytes.max(bytes);
        }
    }

    /// Whether any lease has ended since this was last asked.
    pub(crate) fn take_new_releases(&self) -> bool {
        self.has_new_releases.swap(false, Relaxed)
    }

    /// Fails unless buffers of these sizes fit the budget, beside those that are leased or awaited. `evictable_bytes`
    /// of the leased ones do not count, since the caller could free them.
    pub(crate) fn check_room(&self, sizes: &[u64], filled: Filled, evictable_bytes: u64) -> Result<()> {
        if sizes.is_empty() || self.budget == u64::MAX {
            return Ok(());
        }
        let state = lock(&self.state);
        let (mut awaited, free): (Vec<_>, Vec<_>) = state.idle.iter().partition(|idle| idle.is_awaited());
        let mut used = self.allocated_bytes.load(Relaxed) - free.iter().map(|idle| idle.size).sum::<u64>();
        let mut needed = 0;
        for size in sizes.iter().map(|&size| padded(size)) {
            needed += size;
            if let (Filled::InOrder, Some(reused)) = (filled, awaited.iter().position(|idle| idle.size == size)) {
                used -= awaited.swap_remove(reused).size;
            }
        }
        let waiting = match used.saturating_sub(state.leased_bytes) {
            0 => String::new(),
            bytes => format!(" (of which {bytes} are for work that waits for its kernels)"),
        };
        let (used, budget) = (used.saturating_sub(evictable_bytes), self.budget);
        if used + needed <= budget {
            return Ok(());
        }
        let message = format!(
            "the call needs {needed} bytes of GPU memory beside the {used} in use{waiting}; expected at most {budget} \
             in all, which is memoryBudget"
        );
        Err(Error::too_large((needed <= budget).then_some(Limit::SpareMemory), message))
    }

    /// Reuses an idle buffer of this size, or else makes one, evicting idle ones to make room.
    pub(crate) fn lease(self: &Arc<Self>, device: &Device, size: u64, usage: Usage, filled: Filled) -> Buffer {
        let size = padded(size);
        let mut state = lock(&self.state);
        if state.idle.extract_if(.., |idle| idle.was_refused()).count() > 0 {
            state.note_refusal();
        }
        state.leases_without_slack = state.leases_without_slack.saturating_sub(1);
        state.lease_count += 1;
        state.leased_bytes += size;
        state.peak_leased_bytes = state.peak_leased_bytes.max(state.leased_bytes);

        let fits = |idle: &Arc<Allocation>| idle.size == size && idle.usage == usage;
        let takes_held = || {
            let held_twins = state.idle.iter().filter(|idle| fits(idle) && idle.hold.is_used()).count();
            self.budget < u64::MAX || held_twins >= MOST_HELD_TWINS || held_twins as u64 * size >= MOST_HELD_TWIN_BYTES
        };
        let newest = |is_usable: &dyn Fn(&Arc<Allocation>) -> bool| {
            state.idle.iter().rposition(|idle| fits(idle) && is_usable(idle))
        };
        // One that only ready commands use goes first, which leaves the free ones to uploads.
        let in_order = filled == Filled::InOrder;
        let reusable = newest(&|idle| in_order && idle.is_awaited() && !idle.hold.is_used())
            .or_else(|| newest(&|idle| !idle.is_awaited()))
            .or_else(|| newest(&|_| in_order).filter(|_| takes_held()));
        let allocation = match reusable {
            Some(index) => state.idle.remove(index),
            None => {
                self.make_room(&mut state, size);
                Allocation::counted(device, size, usage, self.allocated_bytes.clone())
            }
        };
        Buffer(Arc::new(Lease { allocation, contents: Arc::default(), pool: self.clone() }))
    }

    /// Evicts idle buffers until a new one of this size fits, or none is left that may go.
    fn make_room(&self, state: &mut PoolState, size: u64) {
        let usual_slack = IDLE_SLACK_BYTES.max(state.peak_leased_bytes / 16);
        let slack = if state.leases_without_slack > 0 { 0 } else { usual_slack };
        let most = self.budget.min(state.kept_bytes.max(state.peak_leased_bytes + slack));
        // The upload ring is small, and slow to make again. Only a refusal, which ends the slack, evicts it.
        let stays = |idle: &Arc<Allocation>| idle.is_awaited() || (idle.usage == Usage::Upload && slack > 0);
        let excess = (self.allocated_bytes.load(Relaxed) + size).saturating_sub(most);
        if excess == 0 {
            return;
        }
        let age = |idle: &Allocation| state.lease_count - idle.idle_since.load(Relaxed);
        let movable = state.idle.iter().enumerate().filter(|(_, idle)| !stays(idle));
        let candidates = movable.map(|(index, idle)| Candidate { index, size: idle.size, age: age(idle) });
        let (victims, mut indices) = (victims(candidates.collect(), excess), 0..);
        state.idle.retain(|_| indices.next().is_some_and(|index| !victims.contains(&index)));
    }

    /// Gives every idle buffer back to the device, which is full or gone.
    pub(crate) fn trim(&self) {
        let mut state = lock(&self.state);
        state.idle.clear();
        state.note_refusal();
    }
}

impl PoolState {
    /// The peak so far included memory that the device does not have. For a while, idle buffers stay
    /// within a total that leases have reached since.
    fn note_refusal(&mut self) {
        (self.peak_leased_bytes, self.kept_bytes, self.leases_without_slack) = (0, 0, LEASES_WITHOUT_SLACK);
    }
}

/// Sizes are whole 16-byte vectors, so that any kernel can bind any buffer.
fn padded(size: u64) -> u64 {
    size.max(1).next_multiple_of(16)
}
