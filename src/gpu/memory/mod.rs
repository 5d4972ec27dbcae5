//! GPU memory: buffers, their reuse, and the budget.

mod allocation;
mod eviction;
mod pool;
mod tables;

use std::sync::Arc;

use futures_util::lock::{Mutex, MutexGuard};
use primeshade_host::{Error, ErrorCode};

pub(super) use self::allocation::{Allocation, Contents, Fault, Usage};
pub(crate) use self::pool::Buffer;
pub(super) use self::pool::Filled;
use self::pool::Pool;
use self::tables::TableCache;

/// One context's memory.
pub(crate) struct Memory {
    pub(super) pool: Arc<Pool>,
    pub(crate) tables: TableCache,
    turn: Mutex<()>,
}

impl Memory {
    pub(super) fn new(budget: u64) -> Self {
        Self { pool: Pool::new(budget), tables: TableCache::default(), turn: Mutex::default() }
    }

    /// The most bytes that all buffers may take together, which is `u64::MAX` if there is no budget.
    pub(crate) fn budget(&self) -> u64 {
        self.pool.budget
    }

    pub(crate) fn has_budget(&self) -> bool {
        self.budget() != u64::MAX
    }

    /// The bytes of the buffers that are in use.
    pub(crate) fn used(&self) -> u64 {
        self.pool.leased_bytes()
    }

    /// The bytes that the budget has left, once cached tables make way.
    pub(crate) fn spare(&self) -> u64 {
        self.pool.spare_bytes().saturating_add(self.tables.evictable_bytes())
    }

    /// Whether the device has lately refused an allocation, so that a call should do without optional scratch.
    pub(crate) fn is_short(&self) -> bool {
        self.pool.has_recent_refusal()
    }

    /// For a job that is likely to be repeated: freed buffers stay until all of them together take so many bytes.
    pub(crate) fn keep_for_reuse(&self, bytes: u64) {
        self.pool.keep(bytes);
    }

    /// For a call that fills whatever memory is spare. Under a budget, such calls run one at a time.
    pub(crate) async fn take_turn(&self) -> Option<MutexGuard<'_, ()>> {
        if self.has_budget() { Some(self.turn.lock().await) } else { None }
    }

    /// Frees the cached tables and the idle buffers.
    pub(super) fn release_spare(&self) {
        self.tables.clear();
        self.pool.trim();
    }

    /// Gives a retry after a refused allocation the best chance.
    pub(super) fn release_spare_after(&self, fault: &Error) {
        if fault.code() == ErrorCode::OutOfMemory {
            self.release_spare();
        }
    }
}
