//! A prover of either protocol.

use std::sync::Arc;

use primeshade::stark::scheme::{Commitment, HostMatrix};
use primeshade::{Context, TaskOptions};
use primeshade_host::{Result, ensure};

use crate::GpuConfig;
use crate::any_proof::AnyProof;
use crate::challenger::Challenger;
use crate::checker::Checker;
use crate::instance::Instance;
use crate::steps::Proving;

/// How a proof is made. To abort one, drop its future.
#[derive(Clone, Debug)]
pub struct ProveOptions {
    verify: bool,
    task: TaskOptions,
}

impl Default for ProveOptions {
    fn default() -> Self {
        Self { verify: true, task: TaskOptions::new() }
    }
}

impl ProveOptions {
    /// Verifies the proof, and reports no progress.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether Plonky3's verifier checks the proof. A trace that breaks a constraint is found either way.
    pub fn verify(self, verify: bool) -> Self {
        Self { verify, ..self }
    }

    /// Sets how progress is reported.
    pub fn task(self, task: TaskOptions) -> Self {
        Self { task, ..self }
    }
}

pub(crate) struct Engine<SC: GpuConfig> {
    pub(crate) checker: Arc<Checker<SC>>,
    instance: Instance<SC::Val>,
}

impl<SC: GpuConfig> Engine<SC> {
    pub(crate) async fn load(context: &Context, checker: Arc<Checker<SC>>, task: &TaskOptions) -> Result<Self> {
        let instance = Instance::load(context, checker.statement.clone(), task).await?;
        checker.root.get_or_init(|| instance.preprocessed.as_ref().map(Commitment::root));
        Ok(Self { checker, instance })
    }

    /// Each trace's count of columns. Fails unless there are so many AIRs.
    pub(crate) fn columns(&self, traces: usize) -> Result<impl Iterator<Item = usize>> {
        let (statement, expected) = (&self.checker.statement, self.checker.statement.airs.len());
        ensure!(traces == expected, InvalidInput, "there are {traces} traces; expected {expected}, one for each AIR");
        Ok((0..traces).map(|table| statement.given_columns(table)))
    }

    /// Takes a trace for each AIR, with the columns that [`Engine::columns`] gives.
    pub(crate) async fn prove(
        &self,
        traces: &[HostMatrix<'_>],
        public_values: &[Vec<SC::Val>],
        options: &ProveOptions,
    ) -> Result<AnyProof<SC>> {
        let Self { checker, instance } = self;
        let tables = instance.tables(traces, public_values)?;
        let mut proving = Proving {
            job: instance.scheme.begin(&instance.plan(&tables), &options.task).await?,
            challenger: Challenger::new(checker.config.sponge()),
            instance,
            tables: &tables,
            challenges: vec![Vec::new(); tables.len()],
            totals: vec![None; tables.len()],
        };
        let (contents, alpha) = proving.prove().await?;

        proving.job.report("verify", 0.5);
        let cause = {
            let proof = AnyProof::new(checker.statement.protocol, contents);
            let Some(Err(cause)) = options.verify.then(|| checker.verify(&proof, public_values)) else {
                proving.job.report("verify", 1.0);
                return Ok(proof);
            };
            cause
        };
        Err(proving.explain(alpha, &cause).await?)
    }
}
