//! A kernel's run, cut into dispatches that the device's limits allow.

use std::sync::Arc;

use super::Queue;
use super::command::{Action, Command, Operand};
use super::program::Program;
use crate::gpu::kernels::Arguments;

/// A kernel with its arguments, whose count of threads is yet to be given.
#[must_use = "nothing is queued until `threads` or `groups` is called"]
pub(crate) struct Dispatch<'a> {
    queue: &'a Arc<Queue>,
    program: &'a Program,
    arguments: Arguments<'a>,
}

impl<'a> Dispatch<'a> {
    pub(crate) fn new(queue: &'a Arc<Queue>, program: &'a Program, arguments: Arguments<'a>) -> Self {
        program.start();
        Self { queue, program, arguments }
    }

    /// Queues at least `count` threads, of roughly `work` operations each.
    pub(crate) fn threads(self, count: u32, work: u64) {
        let size = self.queue.limits.workgroup_size();
        self.groups(count.div_ceil(size), work * u64::from(size));
    }

    /// Queues `count` workgroups of roughly `work` operations each, in as many dispatches as needed.
    pub(crate) fn groups(self, count: u32, work: u64) {
        let Self { queue, program, arguments: Arguments { kernel, mut params, buffers } } = self;
        let operand = |(buffer, &is_writable)| match buffer {
            Some(buffer) => Operand::new(buffer, is_writable),
            None => queue.submitter.placeholder(),
        };
        let operands: Vec<_> = buffers.into_iter().zip(kernel.writes).map(operand).collect();
        let most = queue.limits.max_compute_workgroups_per_dimension as u32;
        let used_words = params.iter().rposition(|&word| word != 0).unwrap_or(0) + 1;
        for first_group in (0..count).step_by(most as usize) {
            params[0] = first_group;
            let groups = most.min(count - first_group);
            let action =
                Action::Dispatch { program: program.clone(), kernel, params: params[..used_words].into(), groups };
            queue.enqueue(Command { action, operands: operands.clone(), work: work * u64::from(groups) });
        }
    }
}
