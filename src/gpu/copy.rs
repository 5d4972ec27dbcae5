//! Copies between buffers, and the zeroing of one.

use std::ops::Range;

use super::Gpu;
use super::command::{Action, Command, Operand};
use super::memory::Buffer;

impl Gpu {
    /// Queues a copy of one buffer into another of the same size.
    pub(crate) fn copy(&self, from: &Buffer, to: &Buffer) {
        self.copy_range(from, 0..from.size(), to, 0);
    }

    /// Queues the zeroing of a buffer's first bytes, a multiple of 4.
    pub(crate) fn clear(&self, buffer: &Buffer, size: u64) {
        self.clear_range(buffer, 0..size);
    }

    /// Queues the zeroing of a range of whole words.
    pub(crate) fn clear_range(&self, buffer: &Buffer, range: Range<u64>) {
        let size = range.end - range.start;
        self.enqueue(Command {
            action: Action::Clear { offset: range.start, size },
            operands: vec![Operand::new(buffer, true)],
            work: 4 * size,
        });
    }

    /// Queues a copy of a range to an offset. Both start on a word.
    pub(crate) fn copy_range(&self, from: &Buffer, range: Range<u64>, to: &Buffer, to_offset: u64) {
        let size = (range.end - range.start).next_multiple_of(4);
        let operands = vec![Operand::new(from, false), Operand::new(to, true)];
        self.enqueue(Command {
            action: Action::Copy { offsets: [range.start, to_offset], size },
            operands,
            work: 8 * size,
        });
    }
}
