//! The provers' public face.

use std::borrow::Borrow;
use std::fmt;

use p3_air::Air;
use p3_air::symbolic::SymbolicAirBuilder;
use p3_batch_stark::{BatchProof, CommonData};
use p3_fri::FriParameters;
use p3_matrix::dense::RowMajorMatrix;
use p3_uni_stark::{PreprocessedVerifierKey, Proof};
use primeshade::{Context, TaskOptions};
use primeshade_host::{Result, ensure};

use crate::any_proof::AnyProof;
use crate::checker::Checker;
use crate::engine::{Engine, ProveOptions};
use crate::field::matrix_of;
use crate::symbolic::TableBuilder;
use crate::{GpuConfig, StarkOptions, TableAir};

/// One AIR, ready for any number of proofs, which may overlap.
pub struct Prover<SC: GpuConfig>(Engine<SC>);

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
        Engine::load(context, Checker::of_air(air, fri, options)?.into(), &TaskOptions::new()).await.map(Self)
    }

    /// For Plonky3's `verify`. Its challenger has observed the AIR's digest, unless the options turned that off.
    pub fn config(&self) -> &SC {
        &self.0.checker.config
    }

    /// For Plonky3's `verify_with_preprocessed`, if the AIR has such columns. It equals that of `setup_preprocessed`, which
    /// with hiding must take its salts from [`PREPROCESSED_SALT_SEED`](crate::PREPROCESSED_SALT_SEED).
    pub fn preprocessed_key(&self) -> Option<PreprocessedVerifierKey<SC>> {
        self.0.checker.key()
    }

    /// Fails with `InvalidProof` if the trace breaks a constraint, and names the first such row and constraint.
    pub async fn prove(
        &self,
        trace: &RowMajorMatrix<SC::Val>,
        public_values: &[SC::Val],
        options: &ProveOptions,
    ) -> Result<Proof<SC>> {
        match self.0.prove_matrices(&[trace], &[public_values.into()], options).await? {
            AnyProof::Uni(proof) => Ok(proof),
            AnyProof::Batch(_) => unreachable!("the statement is a uni-STARK's"),
        }
    }
}

/// A list of AIRs with lookups between them, ready for any number of proofs by `p3-batch-stark`'s protocol.
pub struct BatchProver<SC: GpuConfig>(Engine<SC>);

impl<SC: GpuConfig> BatchProver<SC> {
    /// As [`Prover::new`]. AIRs of different types can share a list as [`TableAir`]s.
    pub async fn new(
        context: &Context,
        airs: &[impl Air<TableBuilder<SC::Val>>],
        fri: &FriParameters<()>,
    ) -> Result<Self> {
        Self::with_options(context, airs, fri, &StarkOptions::new()).await
    }

    /// Like [`BatchProver::new`], with options.
    pub async fn with_options(
        context: &Context,
        airs: &[impl Air<TableBuilder<SC::Val>>],
        fri: &FriParameters<()>,
        options: &StarkOptions,
    ) -> Result<Self> {
        Engine::load(context, Checker::of_airs(airs, fri, options)?.into(), &TaskOptions::new()).await.map(Self)
    }

    /// For Plonky3's `verify_batch`. Its challenger has observed the batch's digest, unless the options turned that off.
    pub fn config(&self) -> &SC {
        &self.0.checker.config
    }

    /// The AIRs for `verify_batch`. Without hiding they equal those that were given. With it, tables that share a bus also
    /// have the columns and the bus that mask their sums.
    pub fn airs(&self) -> &[TableAir<SC::Val>] {
        &self.0.checker.statement.airs
    }

    /// For `verify_batch`, with tables of so many rows.
    pub fn common_data(&self, rows: &[usize]) -> Result<CommonData<SC>> {
        ensure!(
            rows.len() == self.airs().len() && rows.iter().all(|rows| rows.is_power_of_two()),
            InvalidInput,
            "rows is {rows:?}; expected a power of two for each AIR"
        );
        Ok(self.0.checker.common_data(rows))
    }

    /// Takes a trace and a list of public values for each AIR. Fails with `InvalidProof` if a trace breaks a constraint or a
    /// bus does not balance, and names a table and a row.
    pub async fn prove(
        &self,
        traces: &[impl Borrow<RowMajorMatrix<SC::Val>>],
        public_values: &[Vec<SC::Val>],
        options: &ProveOptions,
    ) -> Result<BatchProof<SC>> {
        match self.0.prove_matrices(&Vec::from_iter(traces.iter().map(Borrow::borrow)), public_values, options).await? {
            AnyProof::Batch(proof) => Ok(proof),
            AnyProof::Uni(_) => unreachable!("the statement is a batch's"),
        }
    }
}

impl<SC: GpuConfig> Engine<SC> {
    async fn prove_matrices(
        &self,
        traces: &[&RowMajorMatrix<SC::Val>],
        public_values: &[Vec<SC::Val>],
        options: &ProveOptions,
    ) -> Result<AnyProof<SC>> {
        let mut matrices = Vec::new();
        for (table, (trace, expected)) in traces.iter().zip(self.columns(traces.len())?).enumerate() {
            let checked = || {
                let given = trace.width;
                ensure!(
                    given == expected,
                    InvalidInput,
                    "the trace has {given} columns; expected {expected}, as the AIR has"
                );
                Ok(matrix_of(&trace.values, given))
            };
            matrices.push(self.checker.statement.about(table, checked())?);
        }
        self.prove(&matrices, public_values, options).await
    }
}

impl<SC: GpuConfig> fmt::Debug for Prover<SC> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Prover of {}", self.0.checker.statement)
    }
}

impl<SC: GpuConfig> fmt::Debug for BatchProver<SC> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "BatchProver of {}", self.0.checker.statement)
    }
}
