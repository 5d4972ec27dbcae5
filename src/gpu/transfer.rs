//! Uploads, copies and reads.

use std::collections::VecDeque;
use std::ops::Range;

use futures_channel::oneshot;

use super::bytes::{ByteSink, ByteSource, Mapped, UploadTarget};
use super::command::{Action, Command, Operand};
use super::memory::{Buffer, Filled, Usage};
use super::{Gpu, platform};
use crate::error::{Error, ErrorCode, Result};

/// A read streams through a few small staging buffers. That needs no second copy of the data on
/// the GPU, and one piece crosses to the host while the one before it is copied out.
const PIECE_BYTES: u64 = 1 << 20;
const PIECES_IN_FLIGHT: usize = 3;
/// A read may pass the memory budget by pieces of this size, so that data is never trapped.
const LEAST_PIECE_BYTES: u64 = 4096;

/// A part of a read, on its way through a staging buffer.
struct Piece {
    staging: Buffer,
    target: Range<u64>,
    mapped: oneshot::Receiver<Result<(), wgpu::BufferAsyncError>>,
    unmapped: bool,
}

impl Drop for Piece {
    /// A read that is abandoned leaves its staging buffers mapped, so they must not be reused.
    fn drop(&mut self) {
        if !self.unmapped {
            self.staging.fault().get_or_init(|| Error::new(ErrorCode::Internal, "a read was abandoned"));
        }
    }
}

impl Gpu {
    /// Makes a buffer of each size, and fills them in turn from the source. The source may be
    /// changed as soon as this returns.
    pub(crate) fn upload(&self, source: &(impl ByteSource + ?Sized), sizes: &[u64]) -> Result<Vec<Buffer>> {
        // Buffers that only waiting commands still use become free for this upload.
        self.0.queue.submit_ready();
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

    /// The first words of a buffer, as in [`Gpu::read`].
    pub(crate) async fn read_words(&self, buffer: &Buffer, count: usize) -> Result<Vec<u32>> {
        let mut words = vec![0; count];
        self.read(&[(buffer.clone(), 4 * count as u64)], bytemuck::cast_slice_mut::<u32, u8>(&mut words)).await?;
        Ok(words)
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

    /// Gives the sink the first bytes of each buffer, one after another, as they are once the work
    /// queued so far is done. Nobody may write to the buffers meanwhile: see [`Buffer::is_shared`].
    pub(crate) async fn read(&self, parts: &[(Buffer, u64)], sink: &mut (impl ByteSink + ?Sized)) -> Result<()> {
        self.check()?;
        self.flush().await;
        let affordable = (self.0.pool.spare_bytes() / PIECES_IN_FLIGHT as u64).min(self.limits().max_buffer_size);
        let piece_bytes = 1 << affordable.clamp(LEAST_PIECE_BYTES, PIECE_BYTES).ilog2();

        let mut in_flight = VecDeque::new();
        let mut part_start = 0;
        for (buffer, size) in parts {
            for start in (0..*size).step_by(piece_bytes as usize) {
                if let Some(oldest) = (in_flight.len() == PIECES_IN_FLIGHT).then(|| in_flight.pop_front()).flatten() {
                    self.deliver(oldest, sink).await?;
                }
                let end = (start + piece_bytes).min(*size);
                let staging = self.staging((end - start).next_power_of_two());
                self.copy_range(buffer, start..end, &staging, 0);
                in_flight.push_back(self.map(staging, part_start + start..part_start + end).await);
            }
            part_start += size;
        }
        for piece in in_flight {
            self.deliver(piece, sink).await?;
        }
        Ok(())
    }

    /// Waits for all queued work, and fails with the first fault that no call has reported.
    pub(crate) async fn sync(&self) -> Result<()> {
        self.check()?;
        // Only a readback shows that the device is still there.
        let staging = self.staging(4);
        let operands = vec![self.0.queue.placeholder(), Operand::new(&staging, true)];
        self.enqueue(Command { action: Action::Copy { offsets: [0, 0], size: 4 }, operands, work: 0 });
        let piece = self.map(staging, 0..4).await;
        self.deliver(piece, [0; 4].as_mut_slice()).await?;
        self.0.queue.report_any()
    }

    fn staging(&self, size: u64) -> Buffer {
        self.0.pool.lease(&self.0.device, size, Usage::Staging, Filled::AtOnce)
    }

    async fn map(&self, staging: Buffer, target: Range<u64>) -> Piece {
        self.flush().await;
        let (sender, mapped) = oneshot::channel();
        // The callback reports any error; the scope only keeps it from being reported twice.
        let _ = self.0.device.scoped(|| {
            staging.allocation().raw.map_async(wgpu::MapMode::Read, .., |outcome| drop(sender.send(outcome)));
        });
        Piece { staging, target, mapped, unmapped: false }
    }

    async fn deliver(&self, mut piece: Piece, sink: &mut (impl ByteSink + ?Sized)) -> Result<()> {
        let device = &self.0.device;
        let outcome = match piece.mapped.try_recv() {
            Ok(Some(outcome)) => Ok(outcome),
            _ => {
                platform::run_callbacks(&device.raw).await;
                (&mut piece.mapped).await
            }
        };
        self.0.queue.settle().await;
        self.check()?;
        if let Some(fault) = piece.staging.fault().get() {
            self.0.queue.mark_reported(fault);
            self.release_spare_memory_after(fault);
            return Err(fault.clone());
        }
        let raw = &piece.staging.allocation().raw;
        let view = matches!(outcome, Ok(Ok(()))).then(|| raw.get_mapped_range(..).ok()).flatten();
        let view = view.ok_or_else(|| device.mark_lost("a readback failed"))?;
        sink.receive(piece.target.clone(), &Mapped(view))?;
        raw.unmap();
        piece.unmapped = true;
        Ok(())
    }
}
