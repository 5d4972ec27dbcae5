//! Whether a proof's opened values satisfy the constraints. It takes far less time than a whole verification.

use p3_air::BaseAir;
use p3_commit::{Pcs, PeriodicColumns, PolynomialSpace};
use p3_field::PrimeCharacteristicRing;
use p3_uni_stark::{PcsError, Proof, StarkGenericConfig, Val, recompose_quotient_from_chunks, verify_constraints};

use crate::{DataAir, GpuField};

/// The challenges at which the opened values must satisfy the constraints.
#[derive(Clone, Copy)]
pub struct Challenges<EF> {
    pub(crate) alpha: EF,
    pub(crate) zeta: EF,
}

/// The verifier's last step alone, on a proof from this prover. It fails if the trace breaks a constraint.
pub(crate) fn satisfies_constraints<SC: StarkGenericConfig>(
    config: &SC,
    air: &DataAir<Val<SC>>,
    proof: &Proof<SC>,
    public_values: &[Val<SC>],
    Challenges { alpha, zeta }: Challenges<SC::Challenge>,
) -> bool
where
    Val<SC>: GpuField,
{
    let (opened, rows) = (&proof.opened_values, 1 << (proof.degree_bits - config.is_zk()));
    let (domain, chunks) = (config.pcs().natural_domain_for_degree(rows), opened.quotient_chunks.len());
    let chunk_domains = domain.create_disjoint_domain(rows * chunks).split_domains(chunks);
    let columns = air.periodic_columns();
    let periodic = PeriodicColumns::new(&columns, rows).expect("the prover has checked the periods");
    let zeros = SC::Challenge::zero_vec(air.width().max(air.preprocessed_width()));
    let outcome = verify_constraints::<SC, _, PcsError<SC>>(
        air,
        &opened.trace_local,
        opened.trace_next.as_deref().unwrap_or(&zeros[..air.width()]),
        opened.preprocessed_local(),
        opened.preprocessed_local().map(|row| opened.preprocessed_next().unwrap_or(&zeros[..row.len()])),
        &domain.evaluate_periodic_columns_at(periodic, zeta),
        public_values,
        domain,
        zeta,
        alpha,
        recompose_quotient_from_chunks::<SC>(&chunk_domains, &opened.quotient_chunks, zeta),
    );
    outcome.is_ok()
}
