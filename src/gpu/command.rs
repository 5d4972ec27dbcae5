//! Commands as plain data.

use std::sync::{Arc, OnceLock};

use super::fault::Contents;
use super::kernel::{Kernel, PARAMS_BYTES};
use super::memory::{Allocation, Buffer};
use super::{Gpu, Program};

pub(super) type Params = [u32; PARAMS_BYTES as usize / 4];

/// A buffer as a command sees it. This is no lease: the buffer may go to later commands meanwhile.
#[derive(Clone)]
pub(super) struct Operand {
    pub(super) allocation: Arc<Allocation>,
    pub(super) contents: Arc<Contents>,
    pub(super) written: bool,
}

impl Operand {
    pub(super) fn new(buffer: &Buffer, written: bool) -> Self {
        Self { allocation: buffer.allocation().clone(), contents: buffer.contents().clone(), written }
    }
}

pub(super) struct Command {
    pub(super) action: Action,
    pub(super) operands: Vec<Operand>,
    /// A rough count of 32-bit operations, which bounds the time of one submit.
    pub(super) work: u64,
}

pub(super) enum Action {
    Dispatch {
        program: Program,
        kernel: &'static Kernel,
        /// Without the zeros at their end.
        params: Box<[u32]>,
        groups: u32,
    },
    /// From the first operand to the second.
    Copy { offsets: [u64; 2], size: u64 },
    /// From the first operand to the start of the second, with the checksum after the last word.
    Readback {
        offset: u64,
        size: u64,
        /// Set once this submit and all before it have settled.
        expected_checksum: Arc<OnceLock<u32>>,
    },
    /// Zeroes the start of the operand.
    Clear { size: u64 },
}

/// A kernel run that is being described. Parameters that are not set are zero.
#[must_use = "nothing is queued until `threads` or `groups` is called"]
pub(crate) struct Dispatch<'a> {
    gpu: &'a Gpu,
    program: &'a Program,
    kernel: &'static Kernel,
    params: Params,
    operands: Vec<Option<Operand>>,
}

impl<'a> Dispatch<'a> {
    pub(super) fn new(gpu: &'a Gpu, program: &'a Program, kernel: &'static Kernel) -> Self {
        let operands = vec![None; kernel.interface().bindings.len()];
        Self { gpu, program, kernel, params: [0; _], operands }
    }

    /// Sets a `u32` parameter.
    pub(crate) fn set(self, name: &str, value: impl Into<u32>) -> Self {
        self.set_words(name, &[value.into()])
    }

    /// Sets a `vec4u` parameter, or a `Number` from its little-endian words.
    pub(crate) fn set_words(mut self, name: &str, words: &[u32]) -> Self {
        let found = self.kernel.interface().params.iter().find(|param| param.0 == name);
        let &(_, offset) = found.expect("the kernel declares this parameter");
        self.params[offset..offset + words.len()].copy_from_slice(words);
        self
    }

    /// Binds a buffer. A read-only binding that this run does not read may go without.
    pub(crate) fn bind(mut self, name: &str, buffer: &Buffer) -> Self {
        let bindings = &self.kernel.interface().bindings;
        let index = bindings.iter().position(|binding| binding.0 == name).expect("the kernel declares this binding");
        self.operands[index] = Some(Operand::new(buffer, bindings[index].1));
        self
    }

    /// Queues at least `count` threads, of roughly `work` operations each.
    pub(crate) fn threads(self, count: u32, work: u64) {
        let size = self.gpu.limits().workgroup_size();
        self.groups(count.div_ceil(size), work * u64::from(size));
    }

    /// Queues `count` workgroups of roughly `work` operations each, in as many dispatches as needed.
    pub(crate) fn groups(self, count: u32, work: u64) {
        let Self { gpu, program, kernel, mut params, operands } = self;
        let queue = &gpu.0.queue;
        let operands: Vec<_> = operands.into_iter().map(|bound| bound.unwrap_or_else(|| queue.placeholder())).collect();
        let most = (queue.work_per_submit / work).clamp(1, gpu.limits().max_compute_workgroups_per_dimension) as u32;
        let used_words = params.iter().rposition(|&word| word != 0).unwrap_or(0) + 1;
        for first_group in (0..count).step_by(most as usize) {
            params[0] = first_group;
            let groups = most.min(count - first_group);
            let action =
                Action::Dispatch { program: program.clone(), kernel, params: params[..used_words].into(), groups };
            gpu.enqueue(Command { action, operands: operands.clone(), work: work * u64::from(groups) });
        }
    }
}
