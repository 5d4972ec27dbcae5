//! Commands as plain data.

use std::sync::{Arc, OnceLock};

use super::fault::Contents;
use super::kernel::{Kernel, PARAMS_BYTES};
use super::memory::{Allocation, Buffer};
use super::program::Program;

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
    /// The same, with the checksum after the last word.
    Readback {
        offsets: [u64; 2],
        size: u64,
        /// Set once this submit and all before it have settled.
        expected_checksum: Arc<OnceLock<u32>>,
    },
    /// Zeroes a part of the operand.
    Clear { offset: u64, size: u64 },
}
