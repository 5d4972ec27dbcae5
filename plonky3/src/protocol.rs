//! The protocols of `p3-uni-stark` and `p3-batch-stark`: their transcripts, in turn with the GPU's steps.
//!
//! Each transcript has a guard, for the reason that `openings.rs` gives.

use p3_air::BaseAir;
use p3_batch_stark::{BatchProverTranscript, BatchShape};
use p3_field::Field;
use p3_lookup::LogUpGadget;
use p3_uni_stark::{StarkProverTranscript, StarkShape};
use primeshade_host::Result;
use scopeguard::{ScopeGuard, guard};

use crate::GpuField;
use crate::challenger::Root;
use crate::instance::Table;
use crate::proof::Contents;
use crate::settings::Protocol;
use crate::steps::{Commitments, Proving};

/// The challenge that combines each table's constraints, and the point at which they are checked.
type Challenges<F> = [<F as GpuField>::Extension; 2];

impl<F: GpuField> Proving<'_, F> {
    /// Fails with `InvalidProof` if the traces break a constraint or a bus. Also gives the constraints' challenge.
    pub(crate) async fn prove(&mut self) -> Result<(Contents<F, F::Extension>, F::Extension)> {
        let (commitments, [alpha, zeta]) = match self.instance.statement.protocol {
            Protocol::Uni => self.commit_uni().await?,
            Protocol::Batch => self.commit_batch().await?,
        };
        let contents = self.open(commitments, zeta).await?;
        if !self.satisfies_constraints(&contents.tables, alpha, zeta) {
            return Err(self.explain(alpha, "its quotient does not match the constraints").await?);
        }
        Ok((contents, alpha))
    }

    async fn commit_uni(&mut self) -> Result<(Commitments, Challenges<F>)> {
        let (&Table { air, log_rows, log_chunks, public_values, .. }, instance) = (&self.tables[0], self.instance);
        let (hiding, mut challenger) = (instance.statement.settings.hiding(), self.challenger.clone());
        let shape =
            StarkShape::new(air, air.preprocessed_width(), log_rows + hiding, log_rows, 1 << log_chunks, hiding > 0, 0);
        let transcript = StarkProverTranscript::<_, F, F::Extension>::new(&mut challenger, shape);
        let mut transcript = guard(transcript, |mut transcript| transcript.abort());

        let (trace, _) = self.commit_traces().await?;
        let alpha =
            transcript.constraint_phase(Root::of(&trace), instance.preprocessed.as_ref().map(Root::of), public_values);
        let commitments = self.commit_quotients(trace, None, alpha).await?;
        let (zeta, _) =
            transcript.ood_phase(Root::of(&commitments.quotients), commitments.random.as_ref().map(Root::of));
        transcript.delegate(|_| ());
        ScopeGuard::into_inner(transcript).finish();
        Ok((commitments, [alpha, zeta]))
    }

    async fn commit_batch(&mut self) -> Result<(Commitments, Challenges<F>)> {
        let (tables, instance, mut challenger) = (self.tables, self.instance, self.challenger.clone());
        let hiding = instance.statement.settings.hiding();
        let shape = BatchShape {
            trace_widths: tables.iter().map(|table| table.air.width()).collect(),
            public_value_counts: tables.iter().map(|table| table.public_values.len()).collect(),
            preprocessed_widths: tables.iter().map(|table| table.air.preprocessed_width()).collect(),
            has_preprocessed_commitment: instance.preprocessed.is_some(),
            num_lookup_instances: tables.iter().filter(|table| table.lookups() > 0).count(),
            lookup_pow_bits: 0,
            has_randomization_commitment: hiding > 0,
            ood_pow_bits: 0,
        };
        let transcript = BatchProverTranscript::<_, F, F::Extension, Root>::new(&mut challenger, shape);
        let mut transcript = guard(transcript, |mut transcript| transcript.abort());
        transcript.instance_bindings(&Vec::from_iter(tables.iter().map(|table| table.log_rows + hiding)));

        let (traces, on_gpu) = self.commit_traces().await?;
        transcript.main_phase(Root::of(&traces), &Vec::from_iter(tables.iter().map(|table| table.public_values)));
        transcript.preprocessed_phase(instance.preprocessed.as_ref().map(Root::of));
        let buses: Vec<_> = tables.iter().map(|table| &table.program.layout.lookups).collect();
        (self.challenges, _) = transcript.lookup_phase(&buses, &LogUpGadget::new());

        let lookups = self.commit_lookups(on_gpu).await?;
        let totals: Vec<F::Extension> = self.totals.iter().flatten().copied().collect();
        let alpha = transcript.permutation_phase(lookups.as_ref().map(Root::of), &totals);
        if !totals.into_iter().sum::<F::Extension>().is_zero() {
            drop((traces, lookups));
            return Err(self.explain(alpha, "its lookups do not add up to zero").await?);
        }

        let commitments = self.commit_quotients(traces, lookups, alpha).await?;
        transcript.quotient_phase(Root::of(&commitments.quotients), commitments.random.as_ref().map(Root::of));
        let (zeta, _) = transcript.ood_phase();
        transcript.delegate(|_| ());
        ScopeGuard::into_inner(transcript).finish();
        Ok((commitments, [alpha, zeta]))
    }
}
