//! An upload whose length is only claimed, so that its buffers are made as its bytes arrive.

use std::collections::VecDeque;

use primeshade_host::Result;
use primeshade_host::bytes::{ByteSource, PIECE_BYTES};

use super::chunks::{Chunking, Chunks};
use crate::gpu::handle::Gpu;
use crate::gpu::memory::Buffer;
use crate::gpu::transfer::upload::{Uploader, lease_for_upload};

/// An array that is being filled. It lies in segments, none of which straddles two of the chunks that it is expected
/// to have.
pub(crate) struct Spool {
    gpu: Gpu,
    length: u64,
    chunk_bytes: u64,
    /// Each buffer, and the bytes that it is to hold.
    segments: VecDeque<(Buffer, u64)>,
    filled: u64,
    allocated: u64,
    uploader: Option<Uploader>,
}

impl Spool {
    /// Both sizes are multiples of 4. `item_bytes` may be a guess: a wrong one only costs a copy.
    pub(crate) fn new(gpu: &Gpu, length: u64, item_bytes: u64) -> Self {
        let chunk_bytes = gpu.limits().binding_bytes() / item_bytes * item_bytes;
        let (gpu, segments) = (gpu.clone(), VecDeque::new());
        Self { gpu, length, chunk_bytes, segments, filled: 0, allocated: 0, uploader: None }
    }

    /// The most bytes that the next piece may have, unless the array is full.
    pub(crate) fn room(&self) -> Option<u64> {
        let in_segment = Some(self.allocated - self.filled).filter(|&room| room > 0);
        (self.filled < self.length).then(|| in_segment.unwrap_or(self.rest_of_chunk()).min(PIECE_BYTES))
    }

    /// Sends the next piece. A new segment is no larger than `seen_bytes`, the bytes that its file has shown so far.
    pub(crate) async fn push(&mut self, piece: &dyn ByteSource, seen_bytes: u64) -> Result<()> {
        if self.filled == self.allocated {
            // Whole pieces keep later ones long.
            let (rest, in_whole_pieces) = (self.rest_of_chunk(), seen_bytes / PIECE_BYTES * PIECE_BYTES);
            let size = if rest <= seen_bytes { rest } else { in_whole_pieces.max(piece.byte_length()) };
            self.segments.push_back((lease_for_upload(self.gpu.queue(), &[size])?.remove(0), size));
            self.allocated += size;
        }
        let (buffer, size) = self.segments.back().expect("a segment has room");
        let uploader = self.uploader.get_or_insert_with(|| Uploader::new(self.gpu.queue(), self.length));
        uploader.send(piece, buffer, size - (self.allocated - self.filled), || ()).await?;
        self.filled += piece.byte_length();
        // This frees the staging buffers for the next upload.
        self.uploader.take_if(|_| self.filled == self.length);
        Ok(())
    }

    /// Adds zeros for a kernel to write over, in place of a piece. They have a buffer of their own, which holds so many bytes or
    /// else ends with its chunk. An array takes either such buffers or pieces.
    pub(crate) fn push_zeros(&mut self, most_bytes: u64) -> Result<(Buffer, u64)> {
        let size = self.rest_of_chunk().min(most_bytes);
        let buffer = self.gpu.allocate(&[size])?.remove(0);
        self.gpu.queue().clear(&buffer, size);
        self.segments.push_back((buffer.clone(), size));
        (self.filled, self.allocated) = (self.filled + size, self.allocated + size);
        Ok((buffer, size))
    }

    /// The full array. A segment that is a whole chunk stays, and the others are copied together, one chunk at a time.
    pub(crate) fn into_chunks(mut self, item_bytes: u64) -> Result<Chunks> {
        let chunking = Chunking::new(self.length / item_bytes, item_bytes, self.gpu.limits())?;
        // The first `taken` bytes of the first segment are already in a chunk.
        let (mut buffers, mut taken) = (Vec::new(), 0);
        for size in chunking.sizes() {
            if taken == 0 && self.segments[0].1 == size {
                buffers.extend(self.segments.pop_front().map(|(buffer, _)| buffer));
                continue;
            }
            let (chunk, mut offset) = (self.gpu.allocate(&[size])?.remove(0), 0);
            while offset < size {
                let (segment, segment_size) = &self.segments[0];
                let length = (segment_size - taken).min(size - offset);
                self.gpu.queue().copy_range(segment, taken..taken + length, &chunk, offset);
                (offset, taken) = (offset + length, (taken + length) % segment_size);
                if taken == 0 {
                    self.segments.pop_front();
                }
            }
            buffers.push(chunk);
        }
        Ok(Chunks { chunking, buffers })
    }

    fn rest_of_chunk(&self) -> u64 {
        (self.length - self.filled).min(self.chunk_bytes - self.filled % self.chunk_bytes)
    }
}

#[test]
fn any_guess_of_the_item_size_gives_the_same_chunks_in_memory_that_follows_the_bytes() {
    use pollster::block_on;

    use crate::{Context, ContextOptions};

    let mut bytes = vec![0; 44 * 96 * 3100];
    fastrand::Rng::with_seed(2).fill(&mut bytes);
    for (binding, length) in [(1 << 27, bytes.len()), (5 << 20, bytes.len()), (1000, 44 * 96), (1000, 0)] {
        let options = ContextOptions::new().limit("maxStorageBufferBindingSize", binding);
        let gpu = block_on(Context::new(&options)).unwrap().gpu;
        for (guess, item_bytes) in [(44, 44), (96, 96), (4, 96), (64, 96)] {
            let (mut spool, mut seen) = (Spool::new(&gpu, length as u64, guess), 0);
            while let Some(piece) = spool.room() {
                seen += piece;
                block_on(spool.push(&&bytes[(seen - piece) as usize..seen as usize], seen)).unwrap();
                assert!(spool.allocated <= 2 * seen);
            }
            let chunks = spool.into_chunks(item_bytes).unwrap();
            assert_eq!(chunks.chunking, Chunking::new(length as u64 / item_bytes, item_bytes, gpu.limits()).unwrap());
            let mut actual = vec![0; length];
            block_on(chunks.read(&gpu, actual.as_mut_slice())).unwrap();
            assert!(actual == bytes[..length], "{guess} for {item_bytes}, in bindings of {binding}");
        }
    }
}
