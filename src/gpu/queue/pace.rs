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
/// The time that a probe should take, at the speed that is known so far.
const PROBE_MILLISECONDS: f64 = 12.0;
/// Where a round trip to the GPU is slow, a probe must take several times as long to show anything, but at most this.
/// The queue cuts it into submits like any other work.
const LONGEST_PROBE_MILLISECONDS: f64 = 400.0;
/// A busy page can make the GPU seem slow. So it is probed again after this many submits' work, which is a few seconds' if
/// the bound is right, and far less if it is much too low. Each later gap between probes is about twice as long.
const SUBMITS_BETWEEN_PROBES: u64 = 32;

/// All the queues of a device share one.
pub(crate) struct Pace {
    work_per_submit: AtomicU64,
    submitted_work: AtomicU64,
    submitted_at_last_probe: AtomicU64,
    /// How many measurements in a row have ended at about this bound.
    agreeing_measurements: AtomicU64,
}

impl Pace {
    pub(super) fn new() -> Self {
        Self {
            work_per_submit: LEAST_WORK.into(),
            submitted_work: 0.into(),
            submitted_at_last_probe: 0.into(),
            agreeing_measurements: 0.into(),
        }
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

    fn can_grow(&self) -> bool {
        self.work_per_submit() < MOST_WORK
    }

    /// Any one measurement may have been disturbed, so it takes two to trust a bound.
    pub(crate) fn is_in_doubt(&self) -> bool {
        self.can_grow() && self.agreeing_measurements.load(Relaxed) < 2
    }

    /// Raises the bound by ever larger probes, for as long as each adds at least half to it. `time` runs a probe of so much
    /// work, and gives its milliseconds. Those include every delay, so the device is at least as fast as they show.
    pub(crate) async fn grow<F: Future<Output = f64>>(&self, time: impl Fn(u64) -> F) {
        let mut aim = PROBE_MILLISECONDS;
        let mut knows_round_trip = false;
        while self.can_grow() {
            let bound = self.work_per_submit();
            let work = (bound as f64 * aim / SUBMIT_MILLISECONDS) as u64;
            let milliseconds = time(work).await;
            let shown = (work as f64 * SUBMIT_MILLISECONDS / milliseconds) as u64;
            self.work_per_submit.fetch_max(shown.min(MOST_WORK), Relaxed);
            if shown >= bound + bound / 2 {
                self.agreeing_measurements.store(0, Relaxed);
            } else if knows_round_trip {
                break;
            } else {
                // A delay may have hidden the GPU's speed, so this times a round trip with no work. It takes two, since
                // the first may wait behind other work.
                let round_trip = time(0).await.min(time(0).await);
                if milliseconds < 2.0 * round_trip {
                    aim = (4.0 * round_trip).clamp(PROBE_MILLISECONDS, LONGEST_PROBE_MILLISECONDS);
                }
                knows_round_trip = true;
            }
        }
        self.agreeing_measurements.fetch_add(1, Relaxed);
        self.submitted_at_last_probe.store(self.submitted_work.load(Relaxed), Relaxed);
    }

    pub(crate) fn record_submit(&self, work: u64) {
        self.submitted_work.fetch_add(work, Relaxed);
    }

    pub(crate) fn is_probe_due(&self) -> bool {
        let due = 2 * self.submitted_at_last_probe.load(Relaxed) + SUBMITS_BETWEEN_PROBES * self.work_per_submit();
        self.can_grow() && self.submitted_work.load(Relaxed) >= due
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::future::ready;

    use super::*;

    /// Work in a millisecond.
    const H100: f64 = 2e10;

    /// Probes a GPU whose round trips take these milliseconds in turn, and then the last. Gives each probe's time.
    fn probe(pace: &Pace, speed: f64, round_trips: &[f64]) -> Vec<f64> {
        let times = RefCell::new(Vec::new());
        pollster::block_on(pace.grow(|work| {
            let mut times = times.borrow_mut();
            let time = round_trips[times.len().min(round_trips.len() - 1)] + work as f64 / speed + 1.0;
            times.push(time);
            ready(time)
        }));
        times.into_inner()
    }

    #[test]
    fn a_few_probes_bring_a_submit_near_its_time_and_never_past_it() {
        for speed in (23..=31).map(|log| f64::from(1u32 << log)) {
            for (round_trip, longest) in [(0.5, 70.0), (3.0, 120.0), (10.0, 350.0)] {
                let pace = Pace::new();
                let times = probe(&pace, speed, &[round_trip]);
                assert!(times.iter().sum::<f64>() <= longest, "{times:?} at {speed}");
                let milliseconds = pace.work_per_submit() as f64 / speed;
                assert!((50.0..=SUBMIT_MILLISECONDS).contains(&milliseconds), "{milliseconds} ms at {speed}");
                assert!(pace.is_in_doubt());
                for _ in 0..2 {
                    probe(&pace, speed, &[round_trip]);
                }
                assert!(!pace.is_in_doubt());
            }
        }
    }

    #[test]
    fn probes_do_not_grow_on_an_adapter_that_is_slower_than_the_least_bound() {
        let times = probe(&Pace::new(), 1e6, &[12.0]);
        assert!(times.iter().sum::<f64>() < 200.0, "{times:?}");
    }

    #[test]
    fn a_fast_gpu_reaches_the_most_work_after_a_delay_or_with_slow_round_trips() {
        for round_trips in [&[0.5][..], &[80.0, 1.0], &[80.0, 30.0, 1.0], &[1.0, 1.0, 40.0, 1.0], &[8.0], &[100.0]] {
            let pace = Pace::new();
            probe(&pace, H100, round_trips);
            assert_eq!((pace.work_per_submit(), pace.planned_work()), (MOST_WORK, MOST_WORK), "{round_trips:?}");
        }
    }

    #[test]
    fn a_long_delay_never_lowers_the_bound_and_a_later_probe_makes_up_for_it() {
        let pace = Pace::new();
        for _ in 0..2 {
            probe(&pace, H100, &[500.0]);
            assert_eq!((pace.work_per_submit(), pace.planned_work()), (LEAST_WORK, LEAST_PLANNED_WORK));
            assert!(!pace.is_probe_due());
            pace.record_submit(1 << 34);
        }
        // The second wait is the longer.
        assert!(!pace.is_probe_due());
        pace.record_submit(1 << 34);
        assert!(pace.is_probe_due());
        probe(&pace, H100, &[0.5]);
        pace.record_submit(1 << 50);
        assert_eq!((pace.work_per_submit(), pace.is_probe_due()), (MOST_WORK, false));
    }
}
