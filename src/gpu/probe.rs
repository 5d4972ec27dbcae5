//! Measures the device's speed, for the bound on a submit's work in `queue/pace.rs`.
//!
//! Users' own work cannot show that speed. An MSM whose scalars are mostly zero takes a hundredth of the time that its count
//! of work suggests, so a bound that grew from it would let the next MSM reset the GPU.

use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use primeshade_host::Result;

use super::device::platform::now_in_milliseconds;
use super::kernels::gpu::{PROBE, Probe as Arguments};
use super::lock::lock;
use super::memory::Filled;
use super::queue::{Dispatch, Pipelines, Program, Queue, QueueFactory};
use super::shader::Prelude;
use super::transfer::readback::read_words;

/// Of the loop in `probe.wgsl`, for each thread.
const TURNS: u32 = 256;
const WORK_PER_TURN: u64 = 16;
/// One caller measures at a time, and its claim to do so runs out after this long. A lock would not serve, since natively a
/// future that nobody awaits any more would keep it for ever.
const CLAIM_MILLISECONDS: f64 = 2000.0;

/// Clones share one kernel and one claim.
#[derive(Clone)]
pub(crate) struct Probe {
    queues: QueueFactory,
    program: Program,
    claimed_until: Arc<Mutex<f64>>,
}

impl Probe {
    pub(super) fn new(queues: QueueFactory) -> Self {
        let device = queues.device.clone();
        let program = Program::new(async move {
            Pipelines::compile(&device, &Prelude::new(device.info.limits.workgroup_size()), vec![&PROBE]).await
        });
        Self { queues, program, claimed_until: Arc::default() }
    }

    pub(super) fn start_compiling(&self) {
        self.program.start();
    }

    /// Raises the bound on a submit as far as probes allow. If another caller is doing so, this leaves it to that one.
    /// A failure only leaves the bound as it is, which is safe.
    async fn measure(&self) {
        if self.program.clone().await.is_err() || !self.claim() {
            return;
        }
        // It has its own queue and memory, so it neither waits for held commands nor counts against the budget.
        let queue = Arc::new(self.queues.queue(self.queues.device.info.limits, u64::MAX));
        let time = |work| self.time(&queue, work).map(|time| time.ok().flatten().unwrap_or(f64::INFINITY));
        self.queues.pace.grow(time).await;
        *lock(&self.claimed_until) = 0.0;
    }

    fn claim(&self) -> bool {
        let (mut until, now) = (lock(&self.claimed_until), now_in_milliseconds());
        let is_free = now >= *until;
        if is_free {
            *until = now + CLAIM_MILLISECONDS;
        }
        is_free
    }

    pub(super) async fn measure_if_in_doubt(&self) {
        if self.queues.pace.is_in_doubt() {
            self.measure().await;
        }
    }

    /// Measures again if much work has run since the last time.
    pub(crate) async fn measure_if_due(&self) {
        if self.queues.pace.is_probe_due() {
            // It is seldom needed, so it does not make every read's future larger.
            Box::pin(self.measure()).await;
        }
    }

    /// Waits for the GPU. It is then usually idle, which is the time for a probe that is due.
    pub(super) async fn after<T>(self, waiting: impl Future<Output = T>) -> T {
        let outcome = waiting.await;
        self.measure_if_due().await;
        outcome
    }

    /// The most milliseconds that so much work takes, or `None` if the kernel's answer was wrong. It runs at most as many
    /// workgroups as one dispatch allows, and scales their time up to the whole.
    async fn time(&self, queue: &Arc<Queue>, work: u64) -> Result<Option<f64>> {
        let thread_work = u64::from(TURNS) * WORK_PER_TURN;
        let most_threads =
            queue.limits.max_compute_workgroups_per_dimension.min(1 << 16) * u64::from(queue.limits.workgroup_size());
        let wanted_threads = (work / thread_work).max(1);
        let threads = wanted_threads.min(most_threads) as u32;
        let expected =
            (0..TURNS).fold(threads - 1, |word, turn| (word & 0xff_ffff).wrapping_mul(0x9e_3779).wrapping_add(turn));
        let (result, start) = (queue.allocate(&[16], Filled::InOrder)?.remove(0), now_in_milliseconds());
        let arguments = Arguments { turns: TURNS, expected, result: &result };
        Dispatch::new(queue, &self.program, arguments.into()).threads(threads, thread_work);
        let stored = read_words(queue, &result, 1).await?;
        // Browsers may round their clocks to a millisecond.
        let milliseconds = now_in_milliseconds() - start + 1.0;
        Ok((stored == [expected]).then(|| milliseconds * wanted_threads as f64 / f64::from(threads)))
    }
}
