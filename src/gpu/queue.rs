//! The ordered queue: commands wait here for their program's self-test, go to the device in
//! batches, and pass any fault on to the buffers that depend on them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::command::{self, Action, Command, Operand, Ready};
use super::device::{Device, ScopeResult, started};
use super::kernel::PARAMS_BYTES;
use super::memory::{Allocation, Fault, Usage};
use super::{Trusted, lock};
use crate::error::{Error, Result};

const COMMANDS_PER_SUBMIT: usize = 64;

pub(super) struct Queue {
    /// Windows and Android reset a GPU after about 2 s in one submit, so each has a bound on its work.
    pub(super) work_per_submit: u64,
    device: Arc<Device>,
    params: Arc<Allocation>,
    placeholder: Arc<Allocation>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Command>,
    waiting_work: u64,
    /// Batches whose results have not been applied to their buffers yet, oldest first.
    unsettled: VecDeque<Batch>,
    settled_count: u64,
    /// The first fault that no call has reported.
    unreported: Option<Error>,
}

struct Batch {
    result: ScopeResult,
    /// For each command, its buffers' faults and whether it writes to each.
    effects: Vec<Vec<(Fault, bool)>>,
}

impl Queue {
    pub(super) fn new(device: Arc<Device>) -> Self {
        // 2^35 operations take a phone about 0.2 s. They would not fill a discrete NVIDIA GPU.
        let work_per_submit = if device.info.vendor == "nvidia" { 1 << 38 } else { 1 << 35 };
        let params = Allocation::new(&device, COMMANDS_PER_SUBMIT as u64 * PARAMS_BYTES, Usage::Params);
        let placeholder = Allocation::new(&device, 512, Usage::Storage);
        Self { work_per_submit, device, params, placeholder, state: Mutex::default() }
    }

    /// What fills a read-only binding that a dispatch does not read.
    pub(super) fn placeholder(&self) -> Operand {
        Operand { allocation: self.placeholder.clone(), fault: Fault::default(), written: false }
    }

    /// Adds a command, and says whether it is the only one waiting.
    pub(super) fn push(&self, command: Command) -> bool {
        let mut state = lock(&self.state);
        state.waiting_work += command.work;
        state.waiting.push_back(command);
        let (count, work) = (state.waiting.len(), state.waiting_work);
        drop(state);
        if count >= COMMANDS_PER_SUBMIT || work >= self.work_per_submit {
            self.submit_ready();
        }
        count == 1
    }

    /// Submits commands up to the first whose self-test has not finished, and returns that test.
    pub(super) fn submit_ready(&self) -> Option<Trusted> {
        let mut state = lock(&self.state);
        let mut batch: Vec<Ready> = Vec::new();
        let mut batch_unconfirmed: Vec<ScopeResult> = Vec::new();
        let mut batch_work = 0;
        let mut blocker = None;
        while let Some(next) = state.waiting.front() {
            let pipeline = match &next.action {
                Action::Copy { .. } | Action::Clear { .. } => Ok(None),
                Action::Dispatch { program, kernel, .. } => match program.peek() {
                    Some(outcome) => outcome.clone().map(|program| Some(program.pipeline(kernel))),
                    None => {
                        blocker = Some(program.clone());
                        break;
                    }
                },
            };
            let Some(command) = state.waiting.pop_front() else { break };
            state.waiting_work -= command.work;
            let pipeline = match self.device.check().and(pipeline) {
                Ok(pipeline) => pipeline,
                Err(error) => {
                    self.submit(&mut state, &mut batch, &batch_unconfirmed);
                    state.record(started(async { Err(error) }), [command.operands.as_slice()]);
                    continue;
                }
            };

            // One refused buffer voids a whole submit. So commands share a submit only if they
            // depend on the same unconfirmed buffers, and a refusal harms nothing else.
            let objects = command.operands.iter().map(|operand| &operand.allocation.result);
            let objects = objects.chain([&self.params.result]);
            let unconfirmed: Vec<ScopeResult> =
                objects.filter(|result| result.peek() != Some(&Ok(()))).cloned().collect();
            let is_full = batch.len() == COMMANDS_PER_SUBMIT || batch_work + command.work > self.work_per_submit;
            if is_full || !same_results(&unconfirmed, &batch_unconfirmed) {
                self.submit(&mut state, &mut batch, &batch_unconfirmed);
                (batch_unconfirmed, batch_work) = (unconfirmed, 0);
            }
            batch_work += command.work;
            batch.push((command, pipeline));
        }
        self.submit(&mut state, &mut batch, &batch_unconfirmed);
        blocker
    }

    fn submit(&self, state: &mut State, batch: &mut Vec<Ready>, unconfirmed: &[ScopeResult]) {
        if batch.is_empty() {
            return;
        }
        let ((), result) = self.device.scoped(|| command::submit(&self.device, &self.params.raw, batch));
        let operands = batch.iter().map(|(command, _)| command.operands.as_slice());
        state.record(first_failure([unconfirmed, &[result]].concat()), operands);
        batch.clear();
    }

    /// Notes an upload, which went to the device outside the queue.
    pub(super) fn record_upload(&self, target: Operand, result: ScopeResult) {
        let result = first_failure(vec![target.allocation.result.clone(), result]);
        lock(&self.state).record(result, [[target].as_slice()]);
    }

    /// Waits until the faults of all that has been submitted have reached their buffers.
    pub(super) async fn settle(&self) {
        let goal = {
            let state = lock(&self.state);
            state.settled_count + state.unsettled.len() as u64
        };
        loop {
            let oldest = {
                let mut state = lock(&self.state);
                state.apply_results();
                state.unsettled.front().filter(|_| state.settled_count < goal).map(|batch| batch.result.clone())
            };
            let Some(result) = oldest else { return };
            let _ = result.await;
        }
    }

    /// Fails with the first fault that no call has reported yet.
    pub(super) fn report_any(&self) -> Result<()> {
        lock(&self.state).unreported.take().map_or(Ok(()), Err)
    }

    pub(super) fn mark_reported(&self, fault: &Error) {
        lock(&self.state).unreported.take_if(|unreported| unreported == fault);
    }
}

impl State {
    fn record<'a>(&mut self, result: ScopeResult, commands: impl IntoIterator<Item = &'a [Operand]>) {
        let effect = |operands: &[Operand]| operands.iter().map(|used| (used.fault.clone(), used.written)).collect();
        self.unsettled.push_back(Batch { result, effects: commands.into_iter().map(effect).collect() });
        self.apply_results();
    }

    /// Spoils what each command wrote if it read a spoilt buffer, or if its batch failed.
    fn apply_results(&mut self) {
        while let Some(outcome) = self.unsettled.front().and_then(|batch| batch.result.peek().cloned()) {
            for buffers in self.unsettled.pop_front().into_iter().flat_map(|batch| batch.effects) {
                let inherited = buffers.iter().find_map(|(fault, _)| fault.get());
                if let (None, Err(error)) = (inherited, &outcome) {
                    self.unreported.get_or_insert_with(|| error.clone());
                }
                if let Some(error) = inherited.or(outcome.as_ref().err()) {
                    for (fault, _) in buffers.iter().filter(|(_, written)| *written) {
                        fault.get_or_init(|| error.clone());
                    }
                }
            }
            self.settled_count += 1;
        }
    }
}

fn same_results(left: &[ScopeResult], right: &[ScopeResult]) -> bool {
    let within =
        |some: &[ScopeResult], all: &[ScopeResult]| some.iter().all(|one| all.iter().any(|other| one.ptr_eq(other)));
    within(left, right) && within(right, left)
}

fn first_failure(results: Vec<ScopeResult>) -> ScopeResult {
    started(async {
        for result in results {
            result.await?;
        }
        Ok(())
    })
}
