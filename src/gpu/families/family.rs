//! What a family of kernels says about itself.

use std::any::Any;

use futures_util::future::BoxFuture;
use primeshade_host::Result;

use crate::gpu::device::{Info, Limits, Profile};
use crate::gpu::handle::Gpu;
use crate::gpu::registry::Registration;
use crate::gpu::shader::{Kernel, Prelude};

/// What a shader is fitted to.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub(crate) limits: Limits,
    /// Whether the adapter is emulated on the CPU.
    pub(crate) software: bool,
    pub(crate) profile: Profile,
}

impl Target {
    pub(super) fn of(info: &Info) -> Self {
        Self { limits: info.limits, software: info.software, profile: Profile::of_vendor(&info.vendor) }
    }
}

/// Kernels that every job dispatches together, and how to tell that they work. A value is its own key in the
/// registry, so it holds all that its source is made from.
pub(crate) trait Family: Any + Send + Sync {
    /// What is under test, for diagnostics and errors.
    fn subject(&self) -> String;

    fn kernels(&self) -> Vec<&'static Kernel>;

    /// The variants, fastest first. All store data in the same form, so work can be queued before one is chosen.
    fn preludes(&self, target: Target) -> Vec<Prelude>;

    /// The other families that the self-test dispatches. They compile beside this one, and are tested before it.
    fn prerequisites(&self, _gpu: &Gpu) -> Vec<Registration> {
        Vec::new()
    }

    /// Runs real operations on the `Gpu` that it is given, and says whether the answers are right. It
    /// must work under any limits that a context accepts.
    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>>;
}
