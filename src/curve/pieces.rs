//! Long work on an array of points, in pieces that keep progress and aborts prompt.

use std::ops::Range;

use primeshade_host::Result;

use crate::gpu::{Chunking, Gpu};
use crate::task::TaskOptions;

/// Ranges that cover an array. None has more than the queue's planned work, or crosses a chunk of any array that it touches.
pub(super) struct Pieces {
    length: u32,
    pub(super) longest: u32,
    chunk_lengths: Vec<u32>,
}

impl Pieces {
    pub(super) fn new(gpu: &Gpu, length: u32, work_per_item: u64, arrays: &[Chunking]) -> Self {
        Self {
            length,
            longest: (gpu.queue().planned_work() / work_per_item).clamp(1, length.max(1).into()) as u32,
            chunk_lengths: arrays.iter().map(|array| array.per_chunk).collect(),
        }
    }

    pub(super) fn starting_at(&self, start: u32) -> Range<u32> {
        let chunk_ends = self.chunk_lengths.iter().map(|length| (start / length + 1) * length);
        start..chunk_ends.fold(self.length.min(start + self.longest), u32::min)
    }

    /// Queues each piece, and waits for the GPU after each full piece's worth but the last.
    pub(super) async fn run(
        self,
        gpu: &Gpu,
        stage: &'static str,
        task: &TaskOptions,
        queue: &mut (dyn FnMut(Range<u32>) + Send),
    ) -> Result<()> {
        let (mut queued, mut done) = (0, 0);
        task.report(stage, 0.0);
        while queued < self.length {
            let piece = self.starting_at(queued);
            if piece.end - done > self.longest {
                gpu.wait_for_queue().await?;
                done = queued;
                task.report(stage, f64::from(done) / f64::from(self.length));
            }
            queued = piece.end;
            queue(piece);
        }
        Ok(())
    }
}
