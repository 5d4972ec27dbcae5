//! The prover's public face.

use std::fmt;

use p3_air::symbolic::SymbolicAirBuilder;
use p3_air::{Air, BaseAir};
use p3_fri::FriParameters;
use p3_matrix::dense::RowMajorMatrix;
use p3_uni_stark::{PreprocessedVerifierKey, Proof};
use primeshade::stark::scheme::HostMatrix;
use primeshade::{Context, TaskOptions};
use primeshade_host::{Result, ensure};

use crate::challenger::Challenger;
use crate::field::matrix_of;
use crate::instance::Instance;
use crate::protocol;
use crate::size::Settings;
use crate::verifier::check_can_hide;
use crate::{DataAir, GpuConfig, StarkOptions};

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

/// One AIR, ready for any number of proofs, which may overlap.
pub struct Prover<SC: GpuConfig> {
    config: SC,
    instance: Instance<SC::Val>,
}

/// One proof, bound to its AIR and verified. [`Prover`] has options, and keeps its work on the AIR for the next.
pub async fn prove<SC: GpuConfig>(
    context: &Context,
    air: &impl Air<SymbolicAirBuilder<SC::Val>>,
    fri: &FriParameters<()>,
    trace: &RowMajorMatrix<SC::Val>,
    public_values: &[SC::Val],
) -> Result<Proof<SC>> {
    Prover::new(context, air, fri).await?.prove(trace, public_values, &ProveOptions::new()).await
}

impl<SC: GpuConfig> Prover<SC> {
    /// Compiles the constraints, starts to compile the kernels, and commits to any preprocessed columns. The parameters
    /// need no trees: `FriParameters::new_benchmark(())` will do. Its proofs are bound to the AIR.
    pub async fn new(
        context: &Context,
        air: &impl Air<SymbolicAirBuilder<SC::Val>>,
        fri: &FriParameters<()>,
    ) -> Result<Self> {
        Self::with_options(context, air, fri, &StarkOptions::new()).await
    }

    /// Like [`Prover::new`], with options.
    pub async fn with_options(
        context: &Context,
        air: &impl Air<SymbolicAirBuilder<SC::Val>>,
        fri: &FriParameters<()>,
        options: &StarkOptions,
    ) -> Result<Self> {
        Self::load(context, DataAir::of_air(air)?, fri, *options, &TaskOptions::new()).await
    }

    pub(crate) async fn load(
        context: &Context,
        air: DataAir<SC::Val>,
        fri: &FriParameters<()>,
        options: StarkOptions,
        task: &TaskOptions,
    ) -> Result<Self> {
        let config = options.config(&air, fri)?;
        check_can_hide::<SC>(&air)?;
        Ok(Self { config, instance: Instance::load(context, air, fri, Settings::of::<SC>(), task).await? })
    }

    /// For Plonky3's `verify`. Its challenger has observed the AIR's digest, unless the options turned that off.
    pub fn config(&self) -> &SC {
        &self.config
    }

    /// For Plonky3's `verify_with_preprocessed`, if the AIR has such columns. It equals that of `setup_preprocessed`.
    pub fn preprocessed_key(&self) -> Option<PreprocessedVerifierKey<SC>> {
        let Instance { air, preprocessed, .. } = &self.instance;
        Some(SC::key_with_root(air, air.fixed_rows()?.ilog2() as usize, preprocessed.as_ref()?.root()))
    }

    /// Fails with `InvalidProof` if the trace breaks a constraint, and names the first such row and constraint.
    pub async fn prove(
        &self,
        trace: &RowMajorMatrix<SC::Val>,
        public_values: &[SC::Val],
        options: &ProveOptions,
    ) -> Result<Proof<SC>> {
        let (given, expected) = (trace.width, self.columns());
        ensure!(given == expected, InvalidInput, "the trace has {given} columns; expected {expected}, as the AIR has");
        self.prove_table(&matrix_of(&trace.values, given), public_values, options).await
    }

    pub(crate) fn columns(&self) -> usize {
        self.instance.air.width()
    }

    pub(crate) async fn prove_table(
        &self,
        trace: &HostMatrix<'_>,
        public_values: &[SC::Val],
        options: &ProveOptions,
    ) -> Result<Proof<SC>> {
        let Self { config, instance } = self;
        let shape = instance.shape_of(trace, public_values)?;
        let mut job = instance.scheme.begin(&instance.plan(&shape), &options.task).await?;
        let challenger = Challenger::new(config.sponge());
        let (contents, challenges) =
            protocol::prove((&mut job, challenger), instance, &shape, (trace, public_values)).await?;

        job.report("verify", 0.5);
        let cause = {
            let proof = SC::assemble(contents);
            let outcome = match options.verify {
                true => config.verify(&instance.air, &proof, public_values, self.preprocessed_key().as_ref()),
                false if config.satisfies(&instance.air, &proof, public_values, challenges) => Ok(()),
                false => Err("its quotient does not match the constraints".into()),
            };
            let Err(cause) = outcome else {
                job.report("verify", 1.0);
                return Ok(proof);
            };
            cause
        };
        Err(instance.explain(&mut job, (trace, public_values), challenges.alpha, &cause).await?)
    }
}

impl<SC: GpuConfig> fmt::Debug for Prover<SC> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Prover of an AIR with {} columns in {}", self.columns(), self.instance.air.file.field)
    }
}
