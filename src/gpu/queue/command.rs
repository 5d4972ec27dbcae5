//! Commands as plain data.

use std::sync::{Arc, OnceLock};

use super::program::Program;
use crate::gpu::memory::{Allocation, Buffer, Contents};
use crate::gpu::shader::{Kernel, PARAMS_BYTES};

pub(crate) type Params = [u32; PARAMS_BYTES as usize / 4];

/// A buffer as a command sees it. This is no lease: the buffer may go to later commands meanwhile.
#[derive(Clone)]
pub(crate) struct Operand {
    pub(crate) allocation: Arc<Allocation>,
    pub(crate) contents: Arc<Contents>,
    pub(crate) written: bool,
}

impl Operand {
    pub(crate) fn new(buffer: &Buffer, written: bool) -> Self {
        Self { allocation: buffer.allocation().clone(), contents: buffer.contents().clone(), written }
    }
}

pub(crate) struct Command {
    pub(crate) action: Action,
    pub(crate) operands: Vec<Operand>,
    /// A rough count of 32-bit operations, which bounds the time of one submit.
    pub(crate) work: u64,
}

impl Command {
    /// Cuts a dispatch into even parts of about so much work at most, down to one workgroup each.
    pub(super) fn into_parts(self, most_work: u64) -> Vec<Self> {
        let Action::Dispatch { program, kernel, params, groups: all } = &self.action else { return vec![self] };
        if self.work <= most_work {
            return vec![self];
        }
        let length = u64::from(*all).div_ceil(self.work.div_ceil(most_work)) as u32;
        let part = |first_group| {
            let (mut params, groups) = (params.clone(), length.min(all - first_group));
            params[0] += first_group;
            let action = Action::Dispatch { program: program.clone(), kernel, params, groups };
            Self { action, operands: self.operands.clone(), work: self.work / u64::from(*all) * u64::from(groups) }
        };
        (0..*all).step_by(length as usize).map(part).collect()
    }
}

pub(crate) enum Action {
    Dispatch {
        program: Program,
        kernel: &'static Kernel,
        /// The words of the kernel's `Params`, without the zeros at their end.
        params: Box<[u32]>,
        groups: u32,
    },
    /// Copies bytes from the first operand to the second.
    Copy { offsets: [u64; 2], size: u64 },
    /// Copies bytes to a staging buffer, and the queue's checksum after them.
    Readback {
        offsets: [u64; 2],
        size: u64,
        /// Set once this submit and all before it have settled.
        expected_checksum: Arc<OnceLock<u32>>,
    },
    /// Zeroes a part of the operand.
    Clear { offset: u64, size: u64 },
}
