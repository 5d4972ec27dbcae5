//! A handle to kernels that may still be compiling.

use std::pin::Pin;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use futures_util::FutureExt;
use futures_util::future::try_join_all;
use primeshade_host::{Result, error};

use crate::gpu::device::{Device, Pending, Pipeline, Source, platform};
use crate::gpu::lock::lock;
use crate::gpu::shader::{Kernel, Prelude};

/// Kernels that were compiled with one prelude.
pub(crate) struct Pipelines(Vec<(&'static Kernel, Pipeline)>);

impl Pipelines {
    /// Compiles them side by side.
    pub(crate) async fn compile(
        device: &Device,
        prelude: &Prelude,
        kernels: Vec<&'static Kernel>,
    ) -> Result<Arc<Self>> {
        let compiling = kernels.iter().map(|&kernel| {
            let prelude = prelude.clone();
            device.compile(move || source(&prelude, kernel))
        });
        let pipelines = try_join_all(compiling).await?;
        Ok(Arc::new(Self(kernels.into_iter().zip(pipelines).collect())))
    }

    pub(super) fn of(&self, kernel: &Kernel) -> Result<Pipeline> {
        let found = self.0.iter().find(|(own, _)| std::ptr::eq(*own, kernel));
        found
            .map(|(_, pipeline)| pipeline.clone())
            .ok_or_else(|| error!(Internal, "the kernel {} is not in its program's family", kernel.name))
    }
}

pub(super) fn source(prelude: &Prelude, kernel: &Kernel) -> Source {
    Source { name: kernel.name, wgsl: prelude.complete(kernel), writes: kernel.writes, tables: prelude.tables.clone() }
}

/// A family's pipelines, once they have passed its self-test. Work on them can be queued at once, and any number of
/// clones can await them. They start to compile when they are first started, dispatched or awaited.
#[derive(Clone)]
pub(crate) struct Program {
    outcome: Pending<Arc<Pipelines>>,
    /// A shared future ignores a thread that polls it during another's poll, and counts on that other to come back.
    /// Here the other often does not, so threads take turns.
    polling: Arc<Mutex<()>>,
    has_started: Arc<AtomicBool>,
}

impl Program {
    pub(crate) fn new(choosing: impl Future<Output = Result<Arc<Pipelines>>> + Send + 'static) -> Self {
        Self { outcome: choosing.boxed().shared(), polling: Arc::default(), has_started: Arc::default() }
    }

    /// Takes the first step at once, so that the driver is at work during whatever the caller does next.
    pub(crate) fn start(&self) {
        if !self.has_started() {
            self.clone().now_or_never();
        }
    }

    pub(crate) fn has_started(&self) -> bool {
        self.has_started.load(Relaxed)
    }

    /// Whether it has yet to finish compiling and to pass or fail its self-test.
    pub(crate) fn is_cold(&self) -> bool {
        self.outcome.peek().is_none()
    }

    pub(crate) fn has_passed(&self) -> bool {
        matches!(self.outcome(), Some(Ok(_)))
    }

    /// Starts kernels that a call can do without. A browser gets them ready in the background. Native wgpu has no event
    /// loop to do that, so there this waits for them.
    pub(crate) async fn finish_unless_in_background(self) {
        self.start();
        if !platform::HAS_EVENT_LOOP {
            let _ = self.await;
        }
    }

    pub(super) fn outcome(&self) -> Option<&Result<Arc<Pipelines>>> {
        self.outcome.peek()
    }
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.polling, &other.polling)
    }
}

impl Future for Program {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        // The first poll also leaves the rest to the event loop, so that it goes on if this caller stops waiting.
        if !self.has_started.swap(true, Relaxed) {
            platform::start_early(self.clone().map(drop));
        }
        let Self { outcome, polling, .. } = self.get_mut();
        let _turn = lock(polling);
        outcome.poll_unpin(context).map_ok(drop)
    }
}
