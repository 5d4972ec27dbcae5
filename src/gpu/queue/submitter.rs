//! Commands go from here to the device, in batches.

use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use primeshade_host::{Error, ErrorCode, Result};

use super::checksum::{self, Stamper};
use super::command::{Action, Command, Operand};
use super::encoder::{Encoder, Ready};
use super::ledger::{COMMANDS_PER_ENTRY, Entry, Ledger, effect};
use super::pace::Pace;
use super::waiting::{Followup, Waiting};
use crate::gpu::device::{Device, ScopeResult, first_failure};
use crate::gpu::lock::lock;
use crate::gpu::memory::{Allocation, Fault, Usage};

/// Commands stay in the host's memory until the device has answered for them, which in a browser takes a
/// turn of the event loop. Past this many, calls are refused.
const MOST_BACKLOG: usize = 1 << 20;
/// Under very low limits, one call can make millions of commands. Past this many, they fail instead.
const MOST_BACKLOG_WITHIN_A_CALL: usize = 4 * MOST_BACKLOG;

pub(crate) struct Submitter {
    pub(super) pace: Arc<Pace>,
    device: Arc<Device>,
    pub(super) encoder: Encoder,
    placeholder: Operand,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    waiting: Waiting,
    submit_count: u32,
    ledger: Ledger,
}

impl State {
    fn backlog(&mut self) -> usize {
        self.waiting.len() + self.ledger.backlog()
    }
}

impl Submitter {
    pub(super) fn new(device: Arc<Device>, stamper: Stamper, pace: Arc<Pace>) -> Self {
        let allocation = Allocation::new(&device, 512, Usage::Storage);
        let placeholder = Operand { allocation, contents: Arc::default(), written: false };
        Self { pace, encoder: Encoder::new(&device, stamper), device, placeholder, state: Mutex::default() }
    }

    /// What fills a read-only binding that a dispatch does not read.
    pub(crate) fn placeholder(&self) -> Operand {
        self.placeholder.clone()
    }

    /// Fails unless the backlog has room for a call that makes so many buffers.
    pub(super) fn check_backlog(&self, new_buffers: usize) -> Result<()> {
        let backlog = lock(&self.state).backlog() + new_buffers.saturating_mul(COMMANDS_PER_ENTRY).min(MOST_BACKLOG);
        if backlog < MOST_BACKLOG { Ok(()) } else { Err(too_much_waiting()) }
    }

    pub(crate) fn waiting_count(&self) -> usize {
        lock(&self.state).waiting.len()
    }

    pub(super) fn push(&self, command: Command) -> Followup {
        let mut state = lock(&self.state);
        if state.backlog() >= MOST_BACKLOG_WITHIN_A_CALL && !matches!(command.action, Action::Readback { .. }) {
            state.ledger.faults.propagate(&effect(command.operands), &Err(too_much_waiting()));
            return Followup::Nothing;
        }
        let followup = state.waiting.push(command);
        let (count, work) = state.waiting.ready_load();
        drop(state);
        if count >= self.encoder.commands_per_submit || work >= self.pace.work_per_submit() {
            self.submit_ready();
        }
        followup
    }

    pub(super) fn drop_dead_commands(&self) {
        lock(&self.state).waiting.drop_dead_commands();
    }

    pub(crate) fn submit_ready(&self) {
        self.submit_ready_and(|_| ());
    }

    /// Submits every command that is not held, and then looks at the rest before another thread can change them.
    pub(super) fn submit_ready_and<T>(&self, inspect: impl FnOnce(&Waiting) -> T) -> T {
        let mut state = lock(&self.state);
        let mut batch: Vec<Ready> = Vec::new();
        let mut batch_unconfirmed: Vec<ScopeResult> = Vec::new();
        let (mut batch_work, most_work) = (0, self.pace.work_per_submit());
        while let Some(command) = state.waiting.pop() {
            let pipeline = match &command.action {
                Action::Copy { .. } | Action::Readback { .. } | Action::Clear { .. } => Ok(None),
                Action::Dispatch { program, kernel, .. } => {
                    let outcome = program.outcome().expect("a command is held while its kernel is cold");
                    outcome.clone().and_then(|pipelines| pipelines.of(kernel).map(Some))
                }
            };
            let pipeline = match self.device.check().and(pipeline) {
                Ok(pipeline) => pipeline,
                Err(error) => {
                    self.submit(&mut state, &mut batch, &batch_unconfirmed);
                    state.ledger.record(Entry::submit(failed(error), [command], 0));
                    continue;
                }
            };

            // One refused buffer voids a whole submit. So commands share a submit only if they
            // depend on the same unconfirmed buffers, and a refusal harms nothing else.
            let of_operation = command.operands.iter().find_map(|operand| operand.contents.operation.get());
            let results = command.operands.iter().map(|operand| of_operation.unwrap_or(&operand.allocation.result));
            let results = results.chain([&self.encoder.result]);
            let unconfirmed: Vec<_> = results.filter(|result| result.peek() != Some(&Ok(()))).cloned().collect();
            self.pace.record_submit(command.work);
            // A command is cut only now, since the bound has grown while it waited for its kernel.
            for part in command.into_parts(most_work) {
                let is_full = batch.len() == self.encoder.commands_per_submit || batch_work + part.work > most_work;
                if is_full || !same_results(&unconfirmed, &batch_unconfirmed) {
                    self.submit(&mut state, &mut batch, &batch_unconfirmed);
                    (batch_unconfirmed, batch_work) = (unconfirmed.clone(), 0);
                }
                batch_work += part.work;
                batch.push((part, pipeline.clone()));
            }
        }
        self.submit(&mut state, &mut batch, &batch_unconfirmed);
        inspect(&state.waiting)
    }

    fn submit(&self, state: &mut State, batch: &mut Vec<Ready>, unconfirmed: &[ScopeResult]) {
        if batch.is_empty() {
            return;
        }
        state.submit_count = state.submit_count.wrapping_add(1);
        let stamp = checksum::stamp(state.submit_count);
        let (checksum_gain, result) = self.device.scoped(|| self.encoder.submit(&self.device, batch, stamp));
        let result = first_failure([unconfirmed, &[result]].concat());
        state.ledger.record(Entry::submit(result, batch.drain(..).map(|(command, _)| command), checksum_gain));
    }

    /// Notes an upload, which went to the device outside the queue.
    pub(crate) fn record_upload(&self, target: Operand, result: ScopeResult) {
        let result = first_failure(vec![target.allocation.result.clone(), result]);
        lock(&self.state).ledger.record(Entry::upload(result, target));
    }

    /// Waits until the faults of all that has been submitted have reached their buffers, or until `is_enough`.
    pub(crate) async fn settle_until(&self, is_enough: impl Fn() -> bool) {
        let count = lock(&self.state).ledger.entry_count();
        let oldest_unsettled = || lock(&self.state).ledger.oldest_unsettled(count).filter(|_| !is_enough());
        while let Some(result) = oldest_unsettled() {
            let _ = result.await;
        }
    }

    /// Fails with the first fault that no call has reported yet.
    pub(crate) fn report_any(&self) -> Result<()> {
        lock(&self.state).ledger.faults.report_oldest()
    }

    pub(crate) fn mark_reported(&self, fault: &Fault) {
        lock(&self.state).ledger.faults.mark_reported(fault);
    }
}

/// A result that can be peeked at once, so that millions of doomed commands leave nothing behind.
fn failed(error: Error) -> ScopeResult {
    let result = futures_util::future::ready(Err(error)).boxed().shared();
    result.clone().now_or_never();
    result
}

fn too_much_waiting() -> Error {
    let message = format!(
        "too much work is waiting for the GPU; expected fewer than {MOST_BACKLOG} commands, so await a read or \
         sync() now and then"
    );
    Error::new(ErrorCode::TooLarge, message)
}

fn same_results(left: &[ScopeResult], right: &[ScopeResult]) -> bool {
    let within =
        |some: &[ScopeResult], all: &[ScopeResult]| some.iter().all(|one| all.iter().any(|other| one.ptr_eq(other)));
    within(left, right) && within(right, left)
}
