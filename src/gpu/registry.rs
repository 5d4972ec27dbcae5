//! The kernel registry. A family of kernels compiles when it is first asked for, and once for each context.

use std::any::Any;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::device::Pending;
use super::kernel::Kernel;
use super::pipeline::Pipelines;
use super::prelude::Prelude;
use super::self_test::Trial;
use super::{Gpu, Limits, lock, platform};
use crate::error::Result;

/// A family's pipelines, once they have passed its self-test. Work on them can be queued at once.
pub(crate) type Program = Pending<Arc<Pipelines>>;

/// What a shader is fitted to.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub(crate) limits: Limits,
    /// Whether the adapter is emulated on the CPU.
    pub(crate) software: bool,
}

/// Kernels that run together, and how to tell that they work. A value is its own key in the registry, so it
/// holds all that its source is made from.
pub(crate) trait Family: Any + Send + Sync {
    /// What is under test, for diagnostics and errors.
    fn subject(&self) -> String;

    fn kernels(&self) -> Vec<&'static Kernel>;

    /// The variants, fastest first. All store data in the same form, so work can be queued before one is chosen.
    fn preludes(&self, target: Target) -> Vec<Prelude>;

    /// Runs real operations on the `Gpu` that it is given, and says whether the answers are right. It
    /// must work under any limits that a context accepts.
    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>>;
}

/// A family, and its program.
#[derive(Clone)]
pub(crate) struct Registration {
    pub(super) family: Arc<dyn Family>,
    pub(super) program: Program,
}

#[derive(Default)]
pub(super) struct Registry(Mutex<Vec<Registration>>);

impl Registry {
    pub(super) fn holding(registrations: Vec<Registration>) -> Self {
        Self(Mutex::new(registrations))
    }

    /// Lets the next call that needs this family try it again.
    pub(super) fn forget(&self, family: &Arc<dyn Family>) {
        lock(&self.0).retain(|known| !Arc::ptr_eq(&known.family, family));
    }
}

impl Gpu {
    /// The family's program. On first use it starts to compile, beside any others.
    pub(crate) fn program<F: Family + PartialEq>(&self, family: F) -> Program {
        let mut registrations = lock(&self.0.registry.0);
        let is_same = |known: &&Registration| (&*known.family as &dyn Any).downcast_ref() == Some(&family);
        if let Some(known) = registrations.iter().find(is_same) {
            return known.program.clone();
        }
        let family: Arc<dyn Family> = Arc::new(family);
        let program = Trial::new(self, family.clone()).choose().boxed().shared();
        registrations.push(Registration { family, program: program.clone() });
        platform::start_early(program.clone().map(drop));
        program
    }
}
