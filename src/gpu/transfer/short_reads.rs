//! Reads of a few words, which share one staging buffer and one wait if they start together.
//!
//! Each read has contents of its own in that buffer, so a fault in one does not reach the others.

use std::sync::{Arc, Mutex, Weak};

use futures_lite::future::yield_now;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use primeshade_host::Result;

use super::mapping::Mapping;
use super::readback::{failed_readback, queue_readback};
use crate::gpu::lock::lock;
use crate::gpu::memory::{Buffer, Filled, Usage};
use crate::gpu::queue::{CHECKSUM_BYTES, Operand, Queue};

const BATCH_BYTES: u64 = 4096;

/// The short reads of one queue.
#[derive(Clone)]
pub(crate) struct ShortReads {
    queue: Arc<Queue>,
    open_batch: Arc<Mutex<OpenBatch>>,
}

/// The batch that a new read may join, until any batch is awaited.
#[derive(Default)]
struct OpenBatch {
    batch: Weak<Batch>,
    used_bytes: u64,
}

struct Batch {
    staging: Buffer,
    /// All of the staging buffer, unless it could not be mapped.
    words: Shared<BoxFuture<'static, Option<Arc<[u32]>>>>,
}

impl ShortReads {
    pub(crate) fn new(queue: &Arc<Queue>) -> Self {
        Self { queue: queue.clone(), open_batch: Arc::default() }
    }

    /// The first words of a buffer, up to 64. The copy is queued at once, so the buffer need not outlive this call.
    pub(crate) fn read(&self, buffer: &Buffer, count: usize) -> impl Future<Output = Result<Vec<u32>>> + use<> {
        let (queue, size) = (self.queue.clone(), 4 * count as u64);
        let mut open = lock(&self.open_batch);
        let fitting =
            open.batch.upgrade().filter(|batch| open.used_bytes + size + CHECKSUM_BYTES <= batch.staging.size());
        let batch = fitting.unwrap_or_else(|| {
            let batch = self.new_batch();
            *open = OpenBatch { batch: Arc::downgrade(&batch), used_bytes: 0 };
            batch
        });
        let start = open.used_bytes;
        open.used_bytes += size + CHECKSUM_BYTES;
        let place = Operand { contents: Arc::default(), ..Operand::new(&batch.staging, true) };
        let receipt = queue_readback(&queue, [Operand::new(buffer, false), place], [0, start], size);

        async move {
            let words = batch.words.clone().await;
            receipt.settle(&queue).await?;
            let own = &words.ok_or_else(|| failed_readback(&queue))?[start as usize / 4..];
            receipt.check(&queue, own[count])?;
            Ok(own[..count].to_vec())
        }
    }

    fn new_batch(&self) -> Arc<Batch> {
        let size = BATCH_BYTES.min(self.queue.limits.binding_bytes());
        let staging = self.queue.lease(size, Usage::Readback, Filled::AtOnce);
        Arc::new(Batch { words: self.clone().fetch_batch(staging.clone()).boxed().shared(), staging })
    }

    async fn fetch_batch(self, staging: Buffer) -> Option<Arc<[u32]>> {
        let queue = &self.queue;
        // Futures that are awaited together start one by one.
        yield_now().await;
        *lock(&self.open_batch) = OpenBatch::default();
        queue.flush_for(std::slice::from_ref(&staging)).await;
        let mut mapping = Mapping::start(&queue.device, staging, wgpu::MapMode::Read);
        mapping.wait(&queue.device).await.then_some(())?;
        let view = mapping.staging.allocation().raw.get_mapped_range(..).ok()?;
        let words = bytemuck::pod_collect_to_vec::<u8, u32>(&view).into();
        drop(view);
        mapping.unmap();
        Some(words)
    }
}
