//! Uploads.
//!
//! A browser passes `writeBuffer`'s bytes to its GPU process through shared memory, and maps more of that for all
//! that has not been submitted. Small pieces, each with a submit, reuse the same memory and take less than half the
//! time. A ring of mapped staging buffers saves one more copy, but has to wait for each of them in turn.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use primeshade_host::Result;
use primeshade_host::bytes::{ByteSource, Excerpt, PIECE_BYTES};

use super::mapping::Mapping;
use crate::gpu::device::platform::WRITE_BYTES;
use crate::gpu::device::{ScopeResult, platform};
use crate::gpu::memory::{Buffer, Filled, Usage};
use crate::gpu::queue::{Operand, Queue};

/// Looking at one waiting command takes about as long as uploading this many bytes.
const BYTES_PER_COMMAND_SEARCHED: u64 = 256;
/// The staging buffers of a long upload, each of which takes one piece.
const RING_LENGTH: u64 = 4;
/// An upload lets the event loop turn after so many bytes, which take `writeBuffer` about 2 ms.
const MOST_BYTES_WITHOUT_A_WAIT: u64 = 4 << 20;

/// A part of an upload whose bytes are now on their way, so that commands on them can be queued.
pub(crate) struct Piece<'a> {
    pub(crate) buffer: &'a Buffer,
    /// Its buffer's place among the upload's.
    pub(crate) buffer_index: usize,
    /// The bytes of that buffer that are filled so far.
    pub(crate) filled_bytes: u64,
    /// How much of the whole upload is done.
    pub(crate) fraction: f64,
}

/// Makes a buffer of each size, and fills them in turn from the source. The source may be
/// changed as soon as this returns.
pub(crate) fn upload(queue: &Arc<Queue>, source: &(impl ByteSource + ?Sized), sizes: &[u64]) -> Result<Vec<Buffer>> {
    let (buffers, mut start) = (lease_for_upload(queue, sizes)?, 0);
    for (buffer, &size) in buffers.iter().zip(sizes) {
        drop(write(queue, source, start..start + size, buffer, 0)?);
        start += size;
    }
    Ok(buffers)
}

/// One new buffer that holds these words.
pub(crate) fn upload_words(queue: &Arc<Queue>, words: &[u32]) -> Result<Buffer> {
    let bytes: &[u8] = bytemuck::cast_slice(words);
    Ok(upload(queue, bytes, &[bytes.len() as u64])?.remove(0))
}

/// Like [`upload`], but faster, and it lets other work run meanwhile.
/// `on_piece` must not leave a held command on a buffer that is not full, since the next piece's copy would be held too.
pub(crate) async fn upload_borrowed(
    queue: &Arc<Queue>,
    source: &dyn ByteSource,
    sizes: &[u64],
    on_piece: &mut (dyn FnMut(Piece<'_>) + Send),
) -> Result<Vec<Buffer>> {
    let (buffers, total) = (lease_for_upload(queue, sizes)?, sizes.iter().sum::<u64>());
    let (mut uploader, mut done) = (Uploader::new(queue, total), 0);
    for (buffer_index, (buffer, &size)) in buffers.iter().zip(sizes).enumerate() {
        for offset in (0..size).step_by(PIECE_BYTES as usize) {
            let length = PIECE_BYTES.min(size - offset);
            let bytes = Excerpt::new(source, done..done + length);
            done += length;
            let piece =
                Piece { buffer, buffer_index, filled_bytes: offset + length, fraction: done as f64 / total as f64 };
            uploader.send(&bytes, buffer, offset, || on_piece(piece)).await?;
        }
    }
    Ok(buffers)
}

pub(crate) fn lease_for_upload(queue: &Arc<Queue>, sizes: &[u64]) -> Result<Vec<Buffer>> {
    // Buffers that only waiting commands still use become free for this upload.
    queue.submitter.submit_ready();
    if sizes.iter().sum::<u64>() >= BYTES_PER_COMMAND_SEARCHED * queue.submitter.waiting_count() as u64 {
        queue.drop_dead_commands();
    }
    queue.allocate(sizes, Filled::AtOnce)
}

/// Writes a range of the source to an offset, outside the queue. Gives whether the device accepts that.
fn write(
    queue: &Arc<Queue>,
    source: &(impl ByteSource + ?Sized),
    range: Range<u64>,
    buffer: &Buffer,
    offset: u64,
) -> Result<ScopeResult> {
    let device = &queue.device;
    let (raw, place) = (&buffer.allocation().raw, |start: u64| offset + start - range.start);
    let words_end = range.end - (range.end - range.start) % 4;
    let (written, result) = device.scoped(|| {
        if words_end < range.end {
            let mut last_word = [0; 4];
            source.copy_to(words_end, &mut last_word[..(range.end - words_end) as usize])?;
            platform::write_buffer(&device.queue, raw, place(words_end), last_word.view(0..4)?)?;
        }
        for start in (range.start..words_end).step_by(WRITE_BYTES as usize) {
            let end = words_end.min(start + WRITE_BYTES);
            platform::write_buffer(&device.queue, raw, place(start), source.view(start..end)?)?;
            if end - start == WRITE_BYTES {
                device.queue.submit([]);
            }
        }
        Ok(())
    });
    queue.submitter.record_upload(Operand::new(buffer, true), result.clone());
    written.map(|()| result)
}

/// Sends the pieces of one long upload.
pub(crate) struct Uploader {
    queue: Arc<Queue>,
    ring: VecDeque<Mapping>,
    bytes_left: u64,
    bytes_since_wait: u64,
}

impl Uploader {
    /// Starts an upload of so many bytes. It uses the ring of staging buffers, except for an upload too short to repay
    /// a wait, under very low limits, or under a budget. There, staging could take the room that an overlapping call
    /// needs.
    pub(crate) fn new(queue: &Arc<Queue>, total: u64) -> Self {
        let is_worthwhile = total > MOST_BYTES_WITHOUT_A_WAIT && queue.limits.binding_bytes() >= PIECE_BYTES;
        let count =
            if is_worthwhile && !queue.memory.has_budget() { RING_LENGTH.min(total.div_ceil(PIECE_BYTES)) } else { 0 };
        let device = &queue.device;
        let staging = |_| queue.lease(PIECE_BYTES, Usage::Upload, Filled::AtOnce);
        let ring = (0..count).map(staging).map(|staging| Mapping::start(device, staging, wgpu::MapMode::Write));
        Self { queue: queue.clone(), ring: ring.collect(), bytes_left: total, bytes_since_wait: 0 }
    }

    /// Takes at most [`PIECE_BYTES`]. Commands that `on_sent` queues are submitted with the piece.
    pub(crate) async fn send(
        &mut self,
        piece: &dyn ByteSource,
        buffer: &Buffer,
        offset: u64,
        on_sent: impl FnOnce(),
    ) -> Result<()> {
        let (length, staging) = (piece.byte_length(), self.fill_staging(piece).await?);
        if let Some(staging) = &staging {
            self.queue.copy_range(staging, 0..length, buffer, offset);
        } else {
            let accepted = write(&self.queue, piece, 0..length, buffer, offset)?;
            self.bytes_since_wait += length;
            // This wait is not for the GPU. It lets the event loop turn, and any fault shows in a later read.
            if self.bytes_since_wait > MOST_BYTES_WITHOUT_A_WAIT {
                let _ = accepted.await;
                self.bytes_since_wait = 0;
            }
        }
        self.bytes_left -= length;
        on_sent();
        self.queue.submitter.submit_ready();
        // A staging buffer goes round again unless those ahead of it can take the rest.
        if let Some(staging) = staging.filter(|_| self.bytes_left > self.ring.len() as u64 * PIECE_BYTES) {
            assert!(!staging.allocation().hold.is_used(), "a staging buffer is refilled only after its copy");
            self.ring.push_back(Mapping::start(&self.queue.device, staging, wgpu::MapMode::Write));
        }
        Ok(())
    }

    /// The ring's next buffer, with the piece at its start. One that the device refused leaves the ring.
    async fn fill_staging(&mut self, piece: &dyn ByteSource) -> Result<Option<Buffer>> {
        let device = &self.queue.device;
        while let Some(mut mapping) = self.ring.pop_front() {
            if mapping.wait(device).await {
                self.queue.device.check()?;
                let (raw, bytes) = (&mapping.staging.allocation().raw, piece.view(0..piece.byte_length())?);
                platform::write_mapped(raw, bytes).ok_or_else(|| device.mark_lost("an upload failed"))?;
                return Ok(Some(mapping.unmap()));
            }
        }
        self.queue.device.check().map(|()| None)
    }
}

#[test]
fn both_routes_give_the_same_bytes_at_every_boundary() {
    use crate::{Context, ContextOptions};

    let mut random = fastrand::Rng::with_seed(1);
    let mut bytes = vec![0; 13 << 20];
    random.fill(&mut bytes);
    let ring_bytes = RING_LENGTH * PIECE_BYTES;
    for options in [ContextOptions::new(), ContextOptions::new().memory_budget(13 << 20)] {
        let gpu = pollster::block_on(Context::new(&options)).unwrap().gpu;
        let boundaries = [WRITE_BYTES, PIECE_BYTES, MOST_BYTES_WITHOUT_A_WAIT, ring_bytes, ring_bytes + PIECE_BYTES];
        for size in boundaries.into_iter().flat_map(|boundary| [boundary - 4, boundary, boundary + 4]) {
            for (sizes, is_borrowed) in [
                (vec![size], true),
                (vec![size, 4, PIECE_BYTES + 8], true),
                (vec![size + 3, 5], true),
                (vec![size + 3, 5], false),
            ] {
                let source = &bytes[random.usize(..64)..][..sizes.iter().sum::<u64>() as usize];
                let buffers = match is_borrowed {
                    true => pollster::block_on(gpu.upload_borrowed(&source, &sizes, &mut |_| ())),
                    false => gpu.upload(source, &sizes),
                };
                let parts: Vec<_> = buffers.unwrap().into_iter().zip(sizes.clone()).collect();
                let mut actual = vec![0; source.len()];
                pollster::block_on(gpu.read(&parts, actual.as_mut_slice())).unwrap();
                assert!(actual == source, "{sizes:?} with {options:?}");
            }
        }
    }
}
