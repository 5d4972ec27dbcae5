//! Shifted copies of a key's bases, which make later proofs faster. They are made in the background, and only cached.

use std::sync::{Arc, Mutex, OnceLock, Weak};

use futures_util::future::try_join_all;
use primeshade_host::Result;
use primeshade_host::groth16::assembly::Sum;

use crate::Bases;
use crate::gpu::{Background, Buffer, Chunks, Gpu, lock};

/// For one key. iOS is reported to end a page near 1.5 GB.
const MOST_BYTES: u64 = 128 << 20;
const LEAST_SCRATCH_BYTES: u64 = 1 << 20;
/// Fewer copies would not repay their making, and more would gain little.
const COPIES: [u64; 2] = [4, 16];
/// Most visitors prove once, and the tables take the work of about 15 proofs.
const PROOFS_BEFORE_TABLES: u32 = 2;
/// Tables that were evicted, or had no room, are tried again after this many proofs without them. The count doubles each
/// time, so a key whose tables keep being evicted spends ever less of its time on them.
const PROOFS_BEFORE_A_RETRY: u32 = 16;

pub(super) struct Tables {
    /// Of a proof's four sums.
    bases: Vec<Bases>,
    schedule: Mutex<Schedule>,
}

struct Schedule {
    /// The proofs without tables that are still to come before the next attempt.
    proofs_left: u32,
    /// The same count for the attempt after that.
    next_wait: u32,
    /// The task is dropped after the set, whose end stops it.
    attempt: Option<(Arc<TableSet>, Background)>,
}

/// One attempt's tables, whose buffers are in the context's cache.
struct TableSet {
    gpu: Gpu,
    bases: Vec<Bases>,
    copies: u32,
    /// Whether every table was filled, once the attempt has ended.
    is_complete: OnceLock<bool>,
}

impl Tables {
    pub(super) fn new(bases: &[Bases]) -> Self {
        let schedule = Schedule { proofs_left: PROOFS_BEFORE_TABLES, next_wait: PROOFS_BEFORE_A_RETRY, attempt: None };
        Self { bases: bases[..Sum::Public as usize].into(), schedule: schedule.into() }
    }

    /// The bases with their copies, or none if those are not complete or have made way. They do so now if the proof's
    /// scratch would otherwise have less room than they take.
    pub(super) fn get(&self) -> Vec<Bases> {
        let Some((set, _)) = &lock(&self.schedule).attempt else { return Vec::new() };
        let tables = set.complete().unwrap_or_default();
        if !tables.is_empty() && set.gpu.memory().spare() < bytes_of(&tables).max(LEAST_SCRATCH_BYTES) {
            set.gpu.memory().tables.remove(&set.key());
            return Vec::new();
        }
        tables
    }

    /// Counts a finished proof, and starts on the tables when it is their time.
    pub(super) fn note_proof(&self) {
        let (schedule, gpu) = (&mut *lock(&self.schedule), &self.bases[0].curve.base.gpu);
        let is_alive = |set: &TableSet| set.is_complete.get().is_none() || set.complete().is_some();
        if gpu.info().software || schedule.attempt.as_ref().is_some_and(|(set, _)| is_alive(set)) {
            return;
        }
        (schedule.attempt, schedule.proofs_left) = (None, schedule.proofs_left - 1);
        if schedule.proofs_left == 0 {
            (schedule.proofs_left, schedule.next_wait) = (schedule.next_wait, schedule.next_wait.saturating_mul(2));
            schedule.attempt = self.start(gpu);
        }
    }

    /// Does nothing unless there is room for enough copies.
    fn start(&self, gpu: &Gpu) -> Option<(Arc<TableSet>, Background)> {
        // Under a budget, most of the room stays for the proofs themselves.
        let most = (MOST_BYTES.min(gpu.memory().spare() / 4) / bytes_of(&self.bases)).min(COPIES[1]);
        let in_g2 = &self.bases[Sum::B as usize];
        let copies = in_g2.curve.best_copies(in_g2.len() as u32, most as u32);
        if u64::from(copies) < COPIES[0] {
            return None;
        }
        let set =
            Arc::new(TableSet { gpu: gpu.clone(), bases: self.bases.clone(), copies, is_complete: OnceLock::new() });
        let weak = Arc::downgrade(&set);
        let task = Background::start(async move {
            // A failure only means that proofs go on without tables.
            let is_complete = make(&weak).await.is_some();
            weak.upgrade().inspect(|set| _ = set.is_complete.set(is_complete));
        });
        Some((set, task))
    }
}

fn bytes_of(all: &[Bases]) -> u64 {
    all.iter().map(|bases| bases.chunks.chunking.bytes()).sum()
}

impl TableSet {
    fn key(&self) -> String {
        format!("bases of {self:p}")
    }

    /// The bases with their copies, in these buffers.
    fn tables_in(&self, mut buffers: Vec<Buffer>) -> Option<Vec<Bases>> {
        let copies = self.copies;
        let table = |bases: &Bases| {
            let chunking = bases.curve.chunking(bases.len() as u64, copies).ok()?;
            let buffers = buffers.drain(..chunking.spans().count()).collect();
            Some(Bases { chunks: Chunks { chunking, buffers }, copies, ..bases.clone() })
        };
        self.bases.iter().map(table).collect()
    }

    fn cached(&self) -> Option<Vec<Bases>> {
        self.tables_in(self.gpu.memory().tables.get(&self.key())?)
    }

    fn complete(&self) -> Option<Vec<Bases>> {
        self.is_complete.get().filter(|&&is_complete| is_complete).and_then(|_| self.cached())
    }

    /// Puts empty tables in the cache.
    fn allocate(&self) -> Result<()> {
        let mut sizes = Vec::new();
        for bases in &self.bases {
            sizes.extend(bases.curve.chunking(bases.len() as u64, self.copies)?.sizes());
        }
        self.gpu.memory().tables.insert(self.key(), self.gpu.allocate(&sizes)?);
        Ok(())
    }

    /// Queues a piece of one sum's table from an index. Gives the index after it, and the wait for it.
    fn fill(&self, sum: usize, start: u32) -> Option<(u32, impl Future<Output = Result<()>> + use<>)> {
        let table = self.cached()?.swap_remove(sum);
        let end = self.bases[sum].fill_copies(&table, start);
        Some((end, self.gpu.confirm(&table.chunks.buffers)))
    }
}

impl Drop for TableSet {
    fn drop(&mut self) {
        self.gpu.memory().tables.remove(&self.key());
    }
}

/// Goes piece by piece, so that a proof waits for one at most. While it waits it holds nothing, so that the prover can
/// be freed and the tables evicted. Either ends it.
async fn make(set: &Weak<TableSet>) -> Option<()> {
    let (programs, lengths) = set.upgrade().map(|set| {
        let programs: Vec<_> = set.bases.iter().map(|bases| bases.curve.ladder_program()).collect();
        (programs, set.bases.iter().map(|bases| bases.len() as u32).collect::<Vec<_>>())
    })?;
    try_join_all(programs).await.ok()?;
    set.upgrade()?.allocate().ok()?;
    for (sum, length) in lengths.into_iter().enumerate() {
        let mut start = 0;
        while start < length {
            let (end, done) = set.upgrade()?.fill(sum, start)?;
            done.await.ok()?;
            start = end;
        }
    }
    Some(())
}
