//! No program runs users' work until it has computed known answers on this device.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};

use super::device::{Device, Pending};
use super::kernel::{Kernel, Prelude};
use super::program::Program;
use super::{Gpu, lock, platform};
use crate::error::{Error, ErrorCode, Result};

/// The binding size in a self-test: small, so that small data takes the paths that large data does.
const TEST_BINDING_BYTES: u64 = 1 << 16;

/// The first candidate program that passes its self-test. Work on it can be queued at once.
pub(crate) type Trusted = Pending<Arc<Program>>;

/// A family of kernels: the preludes that it can be built with, and how to tell that it works.
pub(crate) struct Candidates {
    /// What is under test, for the error message.
    pub(crate) subject: String,
    pub(crate) kernels: Vec<&'static Kernel>,
    /// Fastest first. All store data in the same form, so work can be queued before one is chosen.
    pub(crate) preludes: Vec<Prelude>,
    /// Runs real operations on the `Gpu` that it is given, and says whether the answers are right.
    pub(crate) test: Box<dyn Fn(Gpu) -> BoxFuture<'static, Result<bool>> + Send + Sync>,
}

impl Gpu {
    /// The program with this key, which is tested on first use.
    pub(crate) fn program(&self, key: &str, candidates: impl FnOnce() -> Candidates) -> Trusted {
        let mut programs = lock(&self.0.programs);
        if let Some(known) = programs.get(key).filter(|known| known.peek().is_none_or(is_decisive)) {
            return known.clone();
        }
        let trusted = choose(self.0.device.clone(), key.to_owned(), candidates()).boxed().shared();
        programs.insert(key.to_owned(), trusted.clone());
        // Programs that are asked for together then compile together.
        platform::start_early(trusted.clone().map(drop));
        trusted
    }
}

/// A test that could not run, say for want of memory, says nothing about the program and runs again.
fn is_decisive(outcome: &Result<Arc<Program>>) -> bool {
    outcome.as_ref().err().is_none_or(|error| error.code() == ErrorCode::SelfTest)
}

async fn choose(device: Arc<Device>, key: String, candidates: Candidates) -> Result<Arc<Program>> {
    let mut refusal = None;
    for prelude in &candidates.preludes {
        refusal = match try_out(&device, &key, &candidates, prelude).await {
            Ok(Some(program)) => return Ok(program),
            Ok(None) => None,
            // A driver that cannot compile one candidate may manage the next.
            Err(error) if error.code() == ErrorCode::Internal => Some(error),
            Err(error) => return Err(error),
        };
    }
    let subject = candidates.subject;
    let message = format!("this GPU got known answers wrong for {subject}; update its driver, or use the CPU");
    Err(refusal.unwrap_or_else(|| Error::new(ErrorCode::SelfTest, message)))
}

/// The program, if it gets the known answers right.
async fn try_out(
    device: &Arc<Device>,
    key: &str,
    candidates: &Candidates,
    prelude: &Prelude,
) -> Result<Option<Arc<Program>>> {
    let program = Arc::new(Program::compile(device, prelude, &candidates.kernels).await?);
    let mut limits = device.info.limits;
    limits.max_buffer_size = TEST_BINDING_BYTES;
    limits.max_storage_buffer_binding_size = TEST_BINDING_BYTES;
    // The test has its own memory, and its own queue, since users' work waits for it. There the
    // candidate is already trusted, so that the real code paths reach it.
    let trial = Gpu::with_limits(device.clone(), limits, u64::MAX);
    lock(&trial.0.programs).insert(key.to_owned(), ready(Ok(program.clone())).boxed().shared());
    Ok((candidates.test)(trial).await?.then_some(program))
}
