//! The verifiers' public face. None needs a GPU.

use std::fmt;

use p3_air::Air;
use p3_air::symbolic::SymbolicAirBuilder;
use p3_fri::FriParameters;
use primeshade_host::Result;

use crate::checker::{Checker, Rows};
use crate::settings::Protocol;
use crate::statement::about_table;
use crate::symbolic::TableBuilder;
use crate::{DataAir, GpuConfig, StarkOptions, TableAir};

/// Whether postcard's bytes of a proof pass Plonky3's verifier, for a trace of so many rows. The proof must be bound to
/// its AIR, as it is by default. Each call commits to any preprocessed columns, which a [`Verifier`] does once.
pub fn verify_stark<SC: GpuConfig>(
    air: &impl Air<SymbolicAirBuilder<SC::Val>>,
    fri: &FriParameters<()>,
    proof: &[u8],
    public_values: &[SC::Val],
    rows: impl Into<Rows>,
) -> Result<bool> {
    verify_stark_with::<SC>(air, fri, proof, public_values, rows, &StarkOptions::new())
}

/// Like [`verify_stark`], with the prover's options.
pub fn verify_stark_with<SC: GpuConfig>(
    air: &impl Air<SymbolicAirBuilder<SC::Val>>,
    fri: &FriParameters<()>,
    proof: &[u8],
    public_values: &[SC::Val],
    rows: impl Into<Rows>,
    options: &StarkOptions,
) -> Result<bool> {
    Verifier::<SC>(Checker::of_air(air, fri, options)?).verify(proof, public_values, rows)
}

/// One AIR, ready to verify any number of proofs.
pub struct Verifier<SC: GpuConfig>(Checker<SC>);

impl<SC: GpuConfig> Verifier<SC> {
    /// Commits to any preprocessed columns. Proofs must be bound to the AIR.
    pub fn new(air: &impl Air<SymbolicAirBuilder<SC::Val>>, fri: &FriParameters<()>) -> Result<Self> {
        Self::with_options(air, fri, &StarkOptions::new())
    }

    /// Like [`Verifier::new`], with the prover's options.
    pub fn with_options(
        air: &impl Air<SymbolicAirBuilder<SC::Val>>,
        fri: &FriParameters<()>,
        options: &StarkOptions,
    ) -> Result<Self> {
        let checker = Checker::of_air(air, fri, options)?;
        checker.prepare().map(|()| Self(checker))
    }

    /// See [`verify_stark`].
    pub fn verify(&self, proof: &[u8], public_values: &[SC::Val], rows: impl Into<Rows>) -> Result<bool> {
        self.0.verify_slice(proof, &[public_values.into()], &[rows.into()])
    }
}

/// A list of AIRs, ready to verify any number of proofs from a [`BatchProver`](crate::BatchProver).
pub struct BatchVerifier<SC: GpuConfig>(Checker<SC>);

impl<SC: GpuConfig> BatchVerifier<SC> {
    /// Commits to any preprocessed columns. Proofs must be bound to the AIRs.
    pub fn new(airs: &[impl Air<TableBuilder<SC::Val>>], fri: &FriParameters<()>) -> Result<Self> {
        Self::with_options(airs, fri, &StarkOptions::new())
    }

    /// Like [`BatchVerifier::new`], with the prover's options.
    pub fn with_options(
        airs: &[impl Air<TableBuilder<SC::Val>>],
        fri: &FriParameters<()>,
        options: &StarkOptions,
    ) -> Result<Self> {
        let checker = Checker::of_airs(airs, fri, options)?;
        checker.prepare().map(|()| Self(checker))
    }

    /// Whether postcard's bytes of a `BatchProof` pass Plonky3's verifier. Each table has its public values and its height.
    pub fn verify(
        &self,
        proof: &[u8],
        public_values: &[Vec<SC::Val>],
        rows: &[impl Into<Rows> + Copy],
    ) -> Result<bool> {
        self.0.verify_slice(proof, public_values, &Vec::from_iter(rows.iter().map(|&rows| rows.into())))
    }
}

impl<SC: GpuConfig> Checker<SC> {
    pub(crate) fn of_air(
        air: &impl Air<SymbolicAirBuilder<SC::Val>>,
        fri: &FriParameters<()>,
        options: &StarkOptions,
    ) -> Result<Self> {
        Self::new(Protocol::Uni, vec![TableAir(DataAir::of_air(air)?)], fri, *options)
    }

    pub(crate) fn of_airs(
        airs: &[impl Air<TableBuilder<SC::Val>>],
        fri: &FriParameters<()>,
        options: &StarkOptions,
    ) -> Result<Self> {
        let airs = airs.iter().enumerate().map(|(table, air)| about_table(Protocol::Batch, table, TableAir::new(air)));
        Self::new(Protocol::Batch, airs.collect::<Result<_>>()?, fri, *options)
    }

    fn verify_slice(&self, proof: &[u8], public_values: &[Vec<SC::Val>], rows: &[Rows]) -> Result<bool> {
        Ok(self.statement.may_have_length(rows, proof.len() as u64)?
            && self.verify_bytes(proof, public_values, rows)?)
    }
}

impl<SC: GpuConfig> fmt::Debug for Verifier<SC> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Verifier of {}", self.0.statement)
    }
}

impl<SC: GpuConfig> fmt::Debug for BatchVerifier<SC> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "BatchVerifier of {}", self.0.statement)
    }
}
