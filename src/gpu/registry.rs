//! The programs that a context has been asked for, and the outcomes of their self-tests.

use std::any::Any;
use std::sync::{Arc, Mutex};

use super::lock::lock;
use super::queue::Program;

/// The outcome of one self-test.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The family of kernels, such as `bucket sums on the curve bn254.g1`.
    pub subject: String,
    /// `float` for kernels that multiply on the float units too, and `integer` for their slower twins and all others.
    pub variant: &'static str,
    /// Whether the kernels compiled and got their known answers right.
    pub passed: bool,
    /// From the start of their compilation to the outcome. Natively, a test runs only once something awaits it.
    pub milliseconds: f64,
}

/// A family of kernels, and its program.
#[derive(Clone)]
pub(crate) struct Registration {
    pub(super) family: Arc<dyn Any + Send + Sync>,
    pub(super) program: Program,
}

#[derive(Default)]
pub(super) struct Registry {
    registrations: Mutex<Vec<Registration>>,
    diagnostics: Mutex<Vec<Diagnostic>>,
}

impl Registry {
    pub(super) fn holding(registrations: Vec<Registration>) -> Self {
        Self { registrations: registrations.into(), ..Self::default() }
    }

    /// The registration of the wanted family, which `register` makes if there is none yet.
    pub(super) fn find_or(
        &self,
        is_wanted: &dyn Fn(&dyn Any) -> bool,
        register: &dyn Fn() -> Registration,
    ) -> Registration {
        let find = |all: &[Registration]| all.iter().find(|known| is_wanted(&*known.family)).cloned();
        if let Some(known) = find(&lock(&self.registrations)) {
            return known;
        }
        // This registers the prerequisites, so the lock is not held, and another thread may get there first.
        let registration = register();
        let mut registrations = lock(&self.registrations);
        if let Some(known) = find(&registrations) {
            return known;
        }
        registrations.push(registration.clone());
        registration
    }

    /// Lets the next call that needs this family try it again. Programs that have not started go too, since they may
    /// have this one as a prerequisite.
    pub(super) fn forget(&self, family: Arc<dyn Any + Send + Sync>) {
        lock(&self.registrations).retain(|known| known.program.has_started() && !Arc::ptr_eq(&known.family, &family));
    }

    pub(super) fn record(&self, diagnostic: Diagnostic) {
        lock(&self.diagnostics).push(diagnostic);
    }

    pub(super) fn diagnostics(&self) -> Vec<Diagnostic> {
        lock(&self.diagnostics).clone()
    }
}
