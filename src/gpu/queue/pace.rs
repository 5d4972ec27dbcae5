//! How much work one submit may have on this device.
//!
//! *Work* is a rough count of 32-bit operations. Windows and Android reset a GPU that spends about 2 s in one submit, and
//! the fastest GPUs are a thousand times as fast as the slowest. So the bound starts small, and grows only as
//! [probes](crate::gpu::probe) show that the device does more in [`SUBMIT_MILLISECONDS`].

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const SUBMIT_MILLISECONDS: f64 = 100.0;
/// Even a software adapter does this in a fraction of a second.
const LEAST_WORK: u64 = 1 << 29;
/// This fills any GPU, so more would gain nothing.
const MOST_WORK: u64 = 1 << 38;
/// A smaller block of an MSM would take more products for each point. A slow phone does this much in about a second.
const LEAST_PLANNED_WORK: u64 = 1 << 35;
/// A probe has this share of a submit's work, so that it takes about 12 ms at most.
const PROBE_SHARE: u64 = 8;
/// A busy page can make the GPU seem slow. So it is probed again after this many submits' work, which is a few seconds' if
/// the bound is right, and far less if it is much too low.
const SUBMITS_BETWEEN_PROBES: u64 = 32;

/// All the queues of a device share one.
pub(crate) struct Pace {
    work_per_submit: AtomicU64,
    work_since_probe: AtomicU64,
}

impl Pace {
    pub(super) fn new() -> Self {
        Self { work_per_submit: LEAST_WORK.into(), work_since_probe: 0.into() }
    }

    pub(super) fn work_per_submit(&self) -> u64 {
        self.work_per_submit.load(Relaxed)
    }

    /// The work that a long call plans as one piece, which sizes its scratch and its counts of threads. It is a power of
    /// two, so that a plan, and the sizes of its buffers, seldom change from one call to the next.
    pub(super) fn planned_work(&self) -> u64 {
        let work = self.work_per_submit().max(LEAST_PLANNED_WORK);
        1 << (work + work / 2).ilog2()
    }

    /// The work of the next probe, unless the bound can grow no more.
    pub(crate) fn probe_work(&self) -> Option<u64> {
        (self.work_per_submit() < MOST_WORK).then(|| self.work_per_submit() / PROBE_SHARE)
    }

    /// Takes a probe's time, and says whether the bound has doubled. That time includes every delay, so the device is at
    /// least as fast as it shows.
    pub(crate) fn record_probe(&self, work: u64, milliseconds: f64) -> bool {
        // Browsers may round their clocks to a millisecond.
        let shown = (work as f64 * SUBMIT_MILLISECONDS / (milliseconds + 1.0)) as u64;
        self.work_since_probe.store(0, Relaxed);
        shown >= 2 * self.work_per_submit.fetch_max(shown.min(MOST_WORK), Relaxed)
    }

    pub(super) fn record_submit(&self, work: u64) {
        self.work_since_probe.fetch_add(work, Relaxed);
    }

    pub(crate) fn is_probe_due(&self) -> bool {
        self.work_since_probe.load(Relaxed) >= SUBMITS_BETWEEN_PROBES * self.work_per_submit()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Probes a GPU that does so much work in a millisecond, and gives the count of probes.
    fn probe(pace: &Pace, speed: f64, latency: f64) -> usize {
        let probes = std::iter::from_fn(|| pace.probe_work());
        probes.take_while(|&work| pace.record_probe(work, latency + work as f64 / speed)).count()
    }

    #[test]
    fn a_few_probes_bring_a_submit_near_its_time_and_never_past_it() {
        for speed in (23..=31).map(|log| f64::from(1u32 << log)) {
            let pace = Pace::new();
            assert!(probe(&pace, speed, 0.5) <= 4);
            let milliseconds = pace.work_per_submit() as f64 / speed;
            assert!((60.0..=SUBMIT_MILLISECONDS).contains(&milliseconds), "{milliseconds} ms at {speed}");
        }
    }

    #[test]
    fn a_delay_never_lowers_the_bound_and_a_later_probe_makes_up_for_it() {
        let pace = Pace::new();
        probe(&pace, 2e10, 500.0);
        assert_eq!((pace.work_per_submit(), pace.planned_work()), (LEAST_WORK, LEAST_PLANNED_WORK));
        assert!(!pace.is_probe_due());
        pace.record_submit(1 << 34);
        assert!(pace.is_probe_due());
        probe(&pace, 2e10, 0.5);
        assert_eq!((pace.work_per_submit(), pace.planned_work(), pace.probe_work()), (MOST_WORK, MOST_WORK, None));
    }
}
