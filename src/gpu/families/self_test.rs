//! No program runs users' work until it has computed known answers on this device.

use std::sync::{Arc, Weak};

use futures_util::TryFutureExt;
use futures_util::future::{join, ready, try_join, try_join_all};
use primeshade_host::{Error, ErrorCode, Result};

use super::family::{Family, Target};
use crate::gpu::device::platform;
use crate::gpu::handle::Gpu;
use crate::gpu::probe::Probe;
use crate::gpu::queue::{Pipelines, Program, QueueFactory};
use crate::gpu::registry::{Diagnostic, Registration, Registry};
use crate::gpu::shader::Prelude;

/// The largest binding in a self-test: small, so that small data takes the paths that large data does.
const TEST_BINDING_BYTES: u64 = 1 << 16;

/// The search for a family's first variant that works.
pub(super) struct Trial {
    /// The registry holds this search, so a strong handle would keep both alive.
    registry: Weak<Registry>,
    /// The tests have memory of their own, and a queue of their own, since users' work waits for them.
    queues: QueueFactory,
    probe: Probe,
    family: Arc<dyn Family>,
    prerequisites: Vec<Registration>,
}

/// Why a variant was not chosen.
enum Failure {
    /// It does not compile, WebGPU refuses to run it, or it gives wrong answers. That is remembered for good.
    Faulty(Error),
    /// Its test could not run, for want of memory or of a prerequisite. The next call tries again.
    Untested(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        if error.code() == ErrorCode::Internal { Self::Faulty(error) } else { Self::Untested(error) }
    }
}

impl Trial {
    pub(super) fn new(gpu: &Gpu, family: Arc<dyn Family>) -> Self {
        let prerequisites = family.prerequisites(gpu);
        Self {
            registry: Arc::downgrade(gpu.registry()),
            queues: gpu.queue().factory(),
            probe: gpu.probe().clone(),
            family,
            prerequisites,
        }
    }

    pub(super) async fn choose(self) -> Result<Arc<Pipelines>> {
        let mut last_error = None;
        for prelude in &self.family.preludes(Target::of(&self.queues.device.info)) {
            let start = platform::now_in_milliseconds();
            let outcome = self.try_out(prelude).await;
            let milliseconds = platform::now_in_milliseconds() - start;
            match outcome {
                Ok(program) => {
                    self.record(prelude, true, milliseconds);
                    return Ok(program);
                }
                Err(Failure::Faulty(error)) => {
                    self.record(prelude, false, milliseconds);
                    last_error = Some(error);
                }
                Err(Failure::Untested(error)) => {
                    self.registry.upgrade().inspect(|registry| registry.forget(self.family.clone()));
                    return Err(error);
                }
            }
        }
        Err(last_error.expect("a family has a variant"))
    }

    async fn try_out(&self, prelude: &Prelude) -> Result<Arc<Pipelines>, Failure> {
        let family = &self.family;
        let programs = || self.prerequisites.iter().map(|other| other.program.clone());
        // Nothing compiles once a prerequisite has failed. Otherwise this family goes first, as it is usually the slower.
        try_join_all(programs().filter(|program| !program.is_cold())).await.map_err(Failure::Untested)?;
        let compiling = Pipelines::compile(&self.queues.device, prelude, family.kernels());
        let others = async {
            self.probe.start_compiling();
            try_join_all(programs()).await.map_err(Failure::Untested)
        };
        let (pipelines, _) = try_join(compiling.err_into(), others).await?;
        let mut limits = self.queues.device.info.limits;
        limits.max_storage_buffer_binding_size = limits.max_storage_buffer_binding_size.min(TEST_BINDING_BYTES);
        // In the test's registry this variant has already passed, so that the real code paths reach it.
        let variant = Registration { family: family.clone(), program: Program::new(ready(Ok(pipelines.clone()))) };
        variant.program.start();
        let registry = Registry::holding(self.prerequisites.iter().cloned().chain([variant]).collect());
        let gpu = Gpu::of_queue(self.queues.queue(limits, u64::MAX), registry, self.probe.clone());
        // Users' work waits for this test anyway, and the browser is done with this family's shaders. So it is a quiet time.
        if join(self.probe.measure_if_in_doubt(), family.self_test(gpu)).await.1? {
            return Ok(pipelines);
        }
        let subject = family.subject();
        let message = format!("this GPU got known answers wrong for {subject}; update its driver, or use the CPU");
        Err(Failure::Faulty(Error::new(ErrorCode::SelfTest, message)))
    }

    fn record(&self, prelude: &Prelude, passed: bool, milliseconds: f64) {
        if let Some(registry) = self.registry.upgrade() {
            let (subject, variant) = (self.family.subject(), prelude.variant);
            registry.record(Diagnostic { subject, variant, passed, milliseconds });
        }
    }
}
