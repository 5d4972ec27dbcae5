//! The handle through which the rest of the crate reaches the layers below.

use std::sync::Arc;

use primeshade_host::bytes::ByteSource;
use primeshade_host::{Error, Result};

use super::device::{Device, Info, Limits};
use super::kernels::Arguments;
use super::memory::{Buffer, Filled, Memory};
use super::probe::Probe;
use super::queue::{Dispatch, Program, Queue, QueueFactory};
use super::registry::{Diagnostic, Registry};
use super::transfer::readback::{self, Conversion};
use super::transfer::short_reads::ShortReads;
use super::transfer::sink::ByteSink;
use super::transfer::upload::{self, Piece};

/// One device, with a queue, memory and programs. Clones share them.
#[derive(Clone)]
pub(crate) struct Gpu(Arc<Layers>);

struct Layers {
    queue: Arc<Queue>,
    short_reads: ShortReads,
    registry: Arc<Registry>,
    probe: Probe,
}

impl PartialEq for Gpu {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Gpu {
    pub(crate) fn new(device: Device) -> Self {
        let (limits, budget) = (device.info.limits, device.info.memory_budget.unwrap_or(u64::MAX));
        let queues = QueueFactory::new(device);
        Self::of_queue(queues.queue(limits, budget), Registry::default(), Probe::new(queues))
    }

    pub(super) fn of_queue(queue: Queue, registry: Registry, probe: Probe) -> Self {
        let queue = Arc::new(queue);
        Self(Arc::new(Layers { short_reads: ShortReads::new(&queue), queue, registry: registry.into(), probe }))
    }

    pub(crate) fn queue(&self) -> &Arc<Queue> {
        &self.0.queue
    }

    pub(crate) fn memory(&self) -> &Memory {
        &self.queue().memory
    }

    pub(super) fn registry(&self) -> &Arc<Registry> {
        &self.0.registry
    }

    pub(crate) fn probe(&self) -> &Probe {
        &self.0.probe
    }

    pub(crate) fn info(&self) -> &Info {
        &self.queue().device.info
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.queue().limits
    }

    pub(crate) fn diagnostics(&self) -> Vec<Diagnostic> {
        self.registry().diagnostics()
    }

    /// Fails once the device is lost or disposed.
    pub(crate) fn check(&self) -> Result<()> {
        self.queue().device.check()
    }

    /// Resolves with what [`Gpu::check`] then fails with.
    pub(crate) fn lost(&self) -> impl Future<Output = Error> + Send + use<> {
        self.queue().device.ended()
    }

    pub(crate) fn dispose(&self) {
        self.queue().device.dispose();
        self.memory().release_spare();
    }

    /// Buffers for queued commands to fill: one of each size, or none.
    pub(crate) fn allocate(&self, sizes: &[u64]) -> Result<Vec<Buffer>> {
        self.queue().allocate(sizes, Filled::InOrder)
    }

    pub(crate) fn dispatch<'a>(&'a self, program: &'a Program, arguments: impl Into<Arguments<'a>>) -> Dispatch<'a> {
        Dispatch::new(self.queue(), program, arguments.into())
    }
}

/// Transfers. The functions that these call say what each does.
impl Gpu {
    pub(crate) fn upload(&self, source: &(impl ByteSource + ?Sized), sizes: &[u64]) -> Result<Vec<Buffer>> {
        upload::upload(self.queue(), source, sizes)
    }

    pub(crate) fn upload_words(&self, words: &[u32]) -> Result<Buffer> {
        upload::upload_words(self.queue(), words)
    }

    pub(crate) fn upload_borrowed(
        &self,
        source: &dyn ByteSource,
        sizes: &[u64],
        on_piece: &mut (dyn FnMut(Piece<'_>) + Send),
    ) -> impl Future<Output = Result<Vec<Buffer>>> {
        upload::upload_borrowed(self.queue(), source, sizes, on_piece)
    }

    pub(crate) fn read(
        &self,
        parts: &[(Buffer, u64)],
        sink: &mut (impl ByteSink + ?Sized),
    ) -> impl Future<Output = Result<()>> {
        self.read_converted(parts, None, sink)
    }

    pub(crate) fn read_converted(
        &self,
        parts: &[(Buffer, u64)],
        conversion: Option<Conversion<'_>>,
        sink: &mut (impl ByteSink + ?Sized),
    ) -> impl Future<Output = Result<()>> {
        self.probe().clone().after(readback::read(self.queue(), parts, conversion, sink))
    }

    pub(crate) fn read_words(&self, buffer: &Buffer, count: usize) -> impl Future<Output = Result<Vec<u32>>> {
        readback::read_words(self.queue(), buffer, count)
    }

    pub(crate) fn read_short(&self, buffer: &Buffer, count: usize) -> impl Future<Output = Result<Vec<u32>>> + use<> {
        self.probe().clone().after(self.0.short_reads.read(buffer, count))
    }

    pub(crate) fn confirm(&self, buffers: &[Buffer]) -> impl Future<Output = Result<()>> + Send + use<> {
        readback::confirm(self.queue(), buffers)
    }

    pub(crate) fn wait_for_queue(&self) -> impl Future<Output = Result<()>> {
        readback::wait_for_queue(self.queue())
    }

    pub(crate) fn sync(&self) -> impl Future<Output = Result<()>> {
        self.probe().clone().after(readback::sync(self.queue()))
    }
}

#[test]
fn each_wait_that_ends_a_short_call_runs_a_probe_that_is_due() {
    use pollster::block_on;

    use crate::{Context, ContextOptions};

    type Wait = fn(&Gpu, Buffer) -> Result<()>;
    let waits: [(&str, Wait); 4] = [
        ("read", |gpu, buffer| block_on(gpu.read(&[(buffer, 4)], [0; 4].as_mut_slice()))),
        ("read_converted", |gpu, buffer| block_on(gpu.read_converted(&[(buffer, 4)], None, [0; 4].as_mut_slice()))),
        ("read_short", |gpu, buffer| block_on(gpu.read_short(&buffer, 1)).map(drop)),
        ("sync", |gpu, _| block_on(gpu.sync())),
    ];
    for (name, wait) in waits {
        // A new context has not probed yet, so its bound is the least, as after a first probe that was disturbed.
        let gpu = block_on(Context::new(&ContextOptions::new())).unwrap().gpu;
        let pace = gpu.queue().factory().pace;
        pace.record_submit(1 << 40);
        assert!(pace.is_probe_due());
        wait(&gpu, gpu.upload_words(&[0]).unwrap()).unwrap();
        assert!(!pace.is_probe_due(), "{name}");
    }
}
