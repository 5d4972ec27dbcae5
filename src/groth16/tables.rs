//! Shifted copies of a key's bases, which make later proofs faster. They are made in the background, and only cached.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock, Weak};

use futures_util::future::try_join_all;

use super::assembly::Sum;
use crate::Bases;
use crate::error::Result;
use crate::gpu::{Background, Buffer, Chunks, Gpu};

/// For one key. iOS is reported to end a page near 1.5 GB.
const MOST_BYTES: u64 = 128 << 20;
const LEAST_SCRATCH_BYTES: u64 = 1 << 20;
/// Fewer copies would not repay their making, and more would gain little.
const COPIES: [u64; 2] = [4, 16];
/// Most visitors prove once, and the tables take the work of about 15 proofs.
const PROOFS_BEFORE_TABLES: u32 = 2;

pub(super) struct Tables {
    shared: Arc<Shared>,
    proofs: AtomicU32,
    /// It is dropped after `shared`, whose end stops the task.
    task: OnceLock<Background>,
}

struct Shared {
    gpu: Gpu,
    /// Of a proof's five sums.
    bases: Vec<Bases>,
    copies: OnceLock<u32>,
    is_complete: AtomicBool,
}

impl Tables {
    pub(super) fn new(bases: &[Bases]) -> Self {
        let (gpu, bases) = (bases[0].curve.base.gpu.clone(), bases[..Sum::Public as usize].into());
        let shared = Arc::new(Shared { gpu, bases, copies: OnceLock::new(), is_complete: false.into() });
        Self { shared, proofs: 0.into(), task: OnceLock::new() }
    }

    /// The bases with their copies, or none if those are not complete or have made way. They do so now if the proof's
    /// scratch would otherwise have less room than they take.
    pub(super) fn get(&self) -> Vec<Bases> {
        let Shared { gpu, is_complete, .. } = &*self.shared;
        let tables = is_complete.load(Relaxed).then(|| self.shared.cached()).flatten().unwrap_or_default();
        if !tables.is_empty() && gpu.spare_memory() < bytes_of(&tables).max(LEAST_SCRATCH_BYTES) {
            gpu.forget_table(&self.shared.key());
            return Vec::new();
        }
        tables
    }

    /// Counts a finished proof, and starts on the tables when it is their time. They are made only once.
    pub(super) fn note_proof(&self) {
        let Shared { gpu, bases, copies, .. } = &*self.shared;
        if self.proofs.fetch_add(1, Relaxed) + 1 != PROOFS_BEFORE_TABLES || gpu.info().software {
            return;
        }
        // Under a budget, most of the room stays for the proofs themselves.
        let most = (MOST_BYTES.min(gpu.spare_memory() / 4) / bytes_of(bases)).min(COPIES[1]);
        let in_g2 = &bases[Sum::B2 as usize];
        let best = in_g2.curve.best_copies(in_g2.len() as u32, most as u32);
        if u64::from(best) >= COPIES[0] && copies.set(best).is_ok() {
            let making = make(Arc::downgrade(&self.shared), best);
            // A failure only means that proofs go on without tables.
            self.task.get_or_init(|| Background::start(async { _ = making.await }));
        }
    }
}

fn bytes_of(all: &[Bases]) -> u64 {
    all.iter().map(|bases| bases.chunks.chunking.bytes()).sum()
}

impl Shared {
    fn key(&self) -> String {
        format!("bases of {self:p}")
    }

    /// The bases with their copies, in these buffers.
    fn tables_in(&self, mut buffers: Vec<Buffer>) -> Option<Vec<Bases>> {
        let copies = *self.copies.get()?;
        let table = |bases: &Bases| {
            let chunking = bases.curve.chunking(bases.len() as u64, copies).ok()?;
            let buffers = buffers.drain(..chunking.spans().count()).collect();
            Some(Bases { chunks: Chunks { chunking, buffers }, copies, ..bases.clone() })
        };
        self.bases.iter().map(table).collect()
    }

    fn cached(&self) -> Option<Vec<Bases>> {
        self.tables_in(self.gpu.cached_table(&self.key())?)
    }

    /// Puts empty tables in the cache.
    fn allocate(&self, copies: u32) -> Result<()> {
        let mut sizes = Vec::new();
        for bases in &self.bases {
            sizes.extend(bases.curve.chunking(bases.len() as u64, copies)?.sizes());
        }
        self.gpu.cache_table(self.key(), self.gpu.allocate(&sizes)?);
        Ok(())
    }

    /// Queues a piece of one sum's table from an index. Gives the index after it, and the wait for it.
    fn fill(&self, sum: usize, start: u32) -> Option<(u32, impl Future<Output = Result<()>> + use<>)> {
        let table = self.cached()?.swap_remove(sum);
        let end = self.bases[sum].fill_copies(&table, start).ok()?;
        Some((end, self.gpu.confirm(&table.chunks.buffers)))
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.gpu.forget_table(&self.key());
    }
}

/// Goes piece by piece, so that a proof waits for one at most. While it waits it holds nothing, so that the prover can
/// be freed and the tables evicted. Either ends it.
async fn make(shared: Weak<Shared>, copies: u32) -> Option<()> {
    let (programs, lengths) = shared.upgrade().map(|shared| {
        let programs: Vec<_> = shared.bases.iter().map(|bases| bases.curve.ladder_program()).collect();
        (programs, shared.bases.iter().map(|bases| bases.len() as u32).collect::<Vec<_>>())
    })?;
    try_join_all(programs).await.ok()?;
    shared.upgrade()?.allocate(copies).ok()?;
    for (sum, length) in lengths.into_iter().enumerate() {
        let mut start = 0;
        while start < length {
            let (end, done) = shared.upgrade()?.fill(sum, start)?;
            done.await.ok()?;
            start = end;
        }
    }
    shared.upgrade()?.is_complete.store(true, Relaxed);
    Some(())
}
