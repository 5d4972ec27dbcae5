//! The runner of long calls, which are those that report progress and can be aborted.
//!
//! A call describes itself as a list of [`Stage`]s. Each operation builds its stage next to the code that does the
//! work, so that the two stay in step. From that list, [`Call::begin`] derives three things:
//!
//! - **Admission.** The call waits for its turn if it must, and is refused if any stage would pass the memory budget. That
//!   happens before it uploads or compiles anything.
//! - **Warm-up.** All its kernels start to compile at once, and do so while its first stages upload.
//! - **Progress.** Each stage gets a share of the whole, in proportion to its expected time.

use futures_util::future::select_all;
use futures_util::lock::MutexGuard;
use primeshade_host::Result;

use crate::gpu::{Gpu, Program};
use crate::task::TaskOptions;

// The times here are rough figures for a middling machine. They only weigh one stage against another.

/// Kernels compile side by side, so their count matters less than whether any has yet to compile.
const COMPILE_MILLISECONDS: f64 = 300.0;
/// From the end of some work on the GPU until the host has its result.
const WAIT_MILLISECONDS: f64 = 2.0;
const OPERATIONS_PER_MILLISECOND: f64 = 4e9;
const UPLOADED_BYTES_PER_MILLISECOND: f64 = 4e6;
/// At 100 megabits a second.
const DOWNLOADED_BYTES_PER_MILLISECOND: f64 = 12e3;

/// The time, programs and memory that one stage of a call needs. The default is a stage that is skipped.
#[derive(Clone, Default)]
pub(crate) struct Stage {
    milliseconds: f64,
    /// Whether it moves data to the GPU, which can go on while the kernels compile.
    is_transfer: bool,
    programs: Vec<Program>,
    /// The sizes of the buffers that it makes, and that stay until the call ends.
    results: Vec<u64>,
    /// The sizes of any others that exist while it runs.
    scratch: Vec<u64>,
    fills_spare_memory: bool,
}

impl Stage {
    pub(crate) fn upload(bytes: u64) -> Self {
        Self { is_transfer: true, ..Self::lasting(bytes as f64 / UPLOADED_BYTES_PER_MILLISECOND) }
    }

    pub(crate) fn download(bytes: u64) -> Self {
        Self { is_transfer: true, ..Self::lasting(bytes as f64 / DOWNLOADED_BYTES_PER_MILLISECOND) }
    }

    /// So many 32-bit operations on the GPU, and the wait for their result.
    pub(crate) fn compute(work: u64) -> Self {
        Self::lasting(WAIT_MILLISECONDS + work as f64 / OPERATIONS_PER_MILLISECOND)
    }

    /// For work whose time does not follow from a count, such as the host's.
    pub(crate) fn lasting(milliseconds: f64) -> Self {
        Self { milliseconds, ..Self::default() }
    }

    /// For a stage that also waits for so many short results, each of which takes a quarter of the usual wait.
    pub(crate) fn with_waits(self, count: u32) -> Self {
        Self { milliseconds: self.milliseconds + f64::from(count) * WAIT_MILLISECONDS / 4.0, ..self }
    }

    pub(crate) fn dispatching(mut self, programs: impl IntoIterator<Item = Program>) -> Self {
        self.programs.extend(programs);
        self
    }

    pub(crate) fn with_results(mut self, sizes: &[u64]) -> Self {
        self.results.extend(sizes);
        self
    }

    pub(crate) fn with_scratch(mut self, sizes: &[u64]) -> Self {
        self.scratch.extend(sizes);
        self
    }

    /// For a stage that plans its scratch by what the budget has left. Under a budget, calls with such a stage run one
    /// at a time. So such a call must not begin and await another like it, which would deadlock.
    pub(crate) fn filling_spare_memory(self) -> Self {
        Self { fills_spare_memory: true, ..self }
    }
}

/// A call that has been admitted. It keeps its turn until it is dropped.
pub(crate) struct Call<'a> {
    /// The progress of each stage that has not been taken yet.
    stages: std::vec::IntoIter<TaskOptions>,
    programs: Vec<Program>,
    compile: TaskOptions,
    _turn: Option<MutexGuard<'a, ()>>,
}

impl<'a> Call<'a> {
    pub(crate) async fn begin(gpu: &'a Gpu, stages: Vec<Stage>, task: &TaskOptions) -> Result<Self> {
        let must_take_turn = stages.iter().any(|stage| stage.fills_spare_memory);
        let turn = if must_take_turn { gpu.memory().take_turn().await } else { None };
        gpu.queue().check_room(&peak_memory(&stages))?;

        let programs: Vec<_> = stages.iter().flat_map(|stage| &stage.programs).cloned().collect();
        warm_up(&programs);
        gpu.probe().measure_if_due().await;

        // The wait for the kernels is one more stage, which follows the transfers at the call's start.
        let mut times: Vec<_> = stages.iter().map(|stage| stage.milliseconds).collect();
        let transfers = stages.iter().take_while(|stage| stage.is_transfer).count();
        times.insert(transfers, if programs.iter().any(Program::is_cold) { COMPILE_MILLISECONDS } else { 0.0 });
        let mut shares = shares(task, &times);
        let compile = shares.remove(transfers);
        Ok(Self { stages: shares.into_iter(), programs, compile, _turn: turn })
    }

    /// Takes the progress reporters of the next stages, in the order that [`Call::begin`] was given them. Each goes
    /// from 0 to 1.
    pub(crate) fn next_stages<const N: usize>(&mut self) -> [TaskOptions; N] {
        std::array::from_fn(|_| self.stages.next().expect("a call runs only the stages that it declared"))
    }

    /// The `compile` stage, which waits until all of the call's kernels have passed their self-tests.
    pub(crate) async fn compiled(&self) -> Result<()> {
        let mut cold = Vec::new();
        for program in &self.programs {
            if !program.is_cold() {
                program.clone().await?;
            } else if !cold.contains(program) {
                cold.push(program.clone());
            }
        }
        let count = cold.len();
        while !cold.is_empty() {
            self.compile.report("compile", 1.0 - cold.len() as f64 / count as f64);
            let outcome;
            (outcome, _, cold) = select_all(cold).await;
            outcome?;
        }
        Ok(())
    }
}

/// Starts to compile these programs, in this order.
pub(crate) fn warm_up(programs: &[Program]) {
    programs.iter().for_each(Program::start);
}

/// The buffers that exist during the stage that needs the most memory.
fn peak_memory(stages: &[Stage]) -> Vec<u64> {
    let mut results = Vec::new();
    let needs = stages.iter().map(|stage| {
        results.extend(&stage.results);
        [results.as_slice(), &stage.scratch].concat()
    });
    needs.max_by_key(|sizes| sizes.iter().sum::<u64>()).unwrap_or_default()
}

/// Consecutive shares of a call's progress, in proportion to these times.
fn shares(task: &TaskOptions, times: &[f64]) -> Vec<TaskOptions> {
    let (whole, mut elapsed) = (times.iter().sum::<f64>(), 0.0);
    let share = |time| {
        let start = elapsed;
        elapsed += time;
        task.within(start / whole..elapsed / whole)
    };
    times.iter().map(share).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use super::*;

    #[test]
    fn results_outlast_their_stage_and_scratch_does_not() {
        let stage = |results, scratch| Stage::default().with_results(&[results]).with_scratch(&[scratch]);
        assert_eq!(peak_memory(&[stage(1, 30), stage(2, 10), stage(4, 20)]), [1, 30]);
        assert_eq!(peak_memory(&[stage(1, 30), stage(20, 10), stage(4, 7)]), [1, 20, 4, 7]);
    }

    #[test]
    fn shares_follow_the_times_and_end_at_one() {
        let fractions = Arc::new(Mutex::new(Vec::new()));
        let log = fractions.clone();
        let task = TaskOptions::new().on_progress(move |progress| log.lock().unwrap().push(progress.fraction));
        for share in shares(&task, &[1.0, 0.0, 3.0]) {
            [0.5, 1.0].into_iter().for_each(|fraction| share.report("any", fraction));
        }
        assert_eq!(*fractions.lock().unwrap(), [0.125, 0.25, 0.25, 0.25, 0.625, 1.0]);
    }
}
