//! No program runs users' work until it has computed known answers on this device.

use std::sync::{Arc, Weak};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};

use super::device::{Device, Pending};
use super::kernel::{Kernel, Prelude};
use super::program::Program;
use super::{Gpu, Shared, lock, platform};
use crate::error::{Error, ErrorCode, Result};

/// The largest binding in a self-test: small, so that small data takes the paths that large data does.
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
    /// Runs real operations on the `Gpu` that it is given, and says whether the answers are right. It
    /// must work under any limits that a context accepts.
    pub(crate) test: Box<dyn Fn(Gpu) -> BoxFuture<'static, Result<bool>> + Send + Sync>,
}

/// The outcome of one self-test.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The family of kernels, such as `the curve bn254.g1`.
    pub subject: String,
    /// `float` for the fast wide multiplier, and `integer` for its slower twin and for all other kernels.
    pub variant: &'static str,
    /// Whether the kernels compiled and got their known answers right.
    pub passed: bool,
    /// The time to compile and test them.
    pub milliseconds: f64,
}

impl Gpu {
    /// The program with this key, which is tested on first use.
    pub(crate) fn program(&self, key: &str, candidates: impl FnOnce() -> Candidates) -> Trusted {
        let mut programs = lock(&self.0.programs);
        if let Some(known) = programs.get(key) {
            return known.clone();
        }
        let (owner, device) = (Arc::downgrade(&self.0), self.0.device.clone());
        let trusted = Trial { owner, device, key: key.into(), candidates: candidates() }.choose().boxed().shared();
        programs.insert(key.to_owned(), trusted.clone());
        // Programs that are asked for together then compile together.
        platform::start_early(trusted.clone().map(drop));
        trusted
    }

    pub(crate) fn diagnostics(&self) -> Vec<Diagnostic> {
        lock(&self.0.diagnostics).clone()
    }
}

/// The search for a family's first candidate that works.
struct Trial {
    owner: Weak<Shared>,
    device: Arc<Device>,
    key: String,
    candidates: Candidates,
}

/// Why a candidate was not chosen.
enum Failure {
    /// It does not compile, WebGPU refuses to run it, or it gives wrong answers. That is remembered for good.
    Faulty(Error),
    /// Its test could not run, say for want of memory. The next call tries again.
    Untested(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        if error.code() == ErrorCode::Internal { Self::Faulty(error) } else { Self::Untested(error) }
    }
}

impl Trial {
    async fn choose(self) -> Result<Arc<Program>> {
        let mut last_error = None;
        for prelude in &self.candidates.preludes {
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
                    self.owner.upgrade().and_then(|owner| lock(&owner.programs).remove(&self.key));
                    return Err(error);
                }
            }
        }
        Err(last_error.expect("a family has a candidate"))
    }

    async fn try_out(&self, prelude: &Prelude) -> Result<Arc<Program>, Failure> {
        let Candidates { subject, kernels, test, .. } = &self.candidates;
        let program = Arc::new(Program::compile(&self.device, prelude, kernels).await?);
        let mut limits = self.device.info.limits;
        limits.max_storage_buffer_binding_size = limits.max_storage_buffer_binding_size.min(TEST_BINDING_BYTES);
        // The test has its own memory, and its own queue, since users' work waits for it. There the
        // candidate is already trusted, so that the real code paths reach it.
        let gpu = Gpu::with_limits(self.device.clone(), limits, u64::MAX);
        lock(&gpu.0.programs).insert(self.key.clone(), ready(Ok(program.clone())).boxed().shared());
        if test(gpu).await? {
            return Ok(program);
        }
        let message = format!("this GPU got known answers wrong for {subject}; update its driver, or use the CPU");
        Err(Failure::Faulty(Error::new(ErrorCode::SelfTest, message)))
    }

    fn record(&self, prelude: &Prelude, passed: bool, milliseconds: f64) {
        if let Some(owner) = self.owner.upgrade() {
            let (subject, variant) = (self.candidates.subject.clone(), prelude.variant);
            lock(&owner.diagnostics).push(Diagnostic { subject, variant, passed, milliseconds });
        }
    }
}
