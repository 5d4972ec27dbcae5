//! Uploads, and copies between buffers.

use std::ops::Range;

use super::Gpu;
use super::bytes::{ByteSource, UploadTarget};
use super::command::{Action, Command, Operand};
use super::memory::{Buffer, Filled};
use crate::error::Result;

/// Looking at one waiting command takes about as long as uploading this many bytes.
const BYTES_PER_COMMAND_SEARCHED: u64 = 256;

impl Gpu {
    /// Makes a buffer of each size, and fills them in turn from the source. The source may be
    /// changed as soon as this returns.
    pub(crate) fn upload(&self, source: &(impl ByteSource + ?Sized), sizes: &[u64]) -> Result<Vec<Buffer>> {
        // Buffers that only waiting commands still use become free for this upload.
        self.0.queue.submit_ready();
        if sizes.iter().sum::<u64>() >= BYTES_PER_COMMAND_SEARCHED * self.0.queue.waiting_count() as u64 {
            self.drop_dead_commands();
        }
        let buffers = self.lease_all(sizes, Filled::AtOnce)?;
        let device = &self.0.device;
        let mut start = 0;
        for (buffer, &size) in buffers.iter().zip(sizes) {
            let target = |offset| UploadTarget { queue: &device.queue, buffer: &buffer.allocation().raw, offset };
            let whole_words = size & !3;
            let (written, result) = device.scoped(|| {
                if whole_words < size {
                    let mut last_word = [0; 4];
                    source.copy_to(start + whole_words, &mut last_word[..size as usize % 4])?;
                    last_word.upload(0..4, &target(whole_words))?;
                }
                source.upload(start..start + whole_words, &target(0))
            });
            written?;
            self.0.queue.record_upload(Operand::new(buffer, true), result);
            start += size;
        }
        Ok(buffers)
    }

    /// One new buffer that holds these words.
    pub(crate) fn upload_words(&self, words: &[u32]) -> Result<Buffer> {
        let bytes: &[u8] = bytemuck::cast_slice(words);
        Ok(self.upload(bytes, &[bytes.len() as u64])?.remove(0))
    }

    /// Queues a copy of one buffer into another of the same size.
    pub(crate) fn copy(&self, from: &Buffer, to: &Buffer) {
        self.copy_range(from, 0..from.size(), to, 0);
    }

    /// Queues the zeroing of a buffer's first bytes, a multiple of 4.
    pub(crate) fn clear(&self, buffer: &Buffer, size: u64) {
        self.enqueue(Command {
            action: Action::Clear { size },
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
