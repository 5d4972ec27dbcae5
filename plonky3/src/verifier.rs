//! Plonky3's verifier, behind checks of what a proof merely claims.

use p3_air::symbolic::SymbolicAirBuilder;
use p3_air::{Air, BaseAir};
use p3_commit::{Pcs, PeriodicColumns, PolynomialSpace};
use p3_field::{PrimeCharacteristicRing, TwoAdicField};
use p3_fri::FriParameters;
use p3_uni_stark::{PcsError, Proof, StarkGenericConfig, Val, recompose_quotient_from_chunks, verify_constraints};
use primeshade::Result;

use crate::config::MOST_BITS;
use crate::error::ensure;
use crate::protocol::Challenges;
use crate::{DataAir, GpuConfig, GpuField};

const MOST_PROOF_BYTES: u64 = 64 << 20;
/// For the extended preprocessed columns and their tree. Wasm has 4 GiB, and traps when that runs out.
const MOST_KEY_BYTES: u64 = 1 << 30;

/// Whether postcard's bytes of a proof pass Plonky3's verifier. It needs no GPU, and commits to any preprocessed columns
/// itself. A proof names its own height, so give `rows` unless the statement holds for any.
pub fn verify_stark<SC: GpuConfig>(
    air: &impl Air<SymbolicAirBuilder<SC::Val>>,
    fri: &FriParameters<()>,
    proof: &[u8],
    public_values: &[SC::Val],
    rows: Option<usize>,
) -> Result<bool> {
    verify_bytes::<SC>(&DataAir::of_air(air)?, fri, proof, public_values, rows)
}

pub(crate) fn verify_bytes<SC: GpuConfig>(
    air: &DataAir<SC::Val>,
    fri: &FriParameters<()>,
    bytes: &[u8],
    public_values: &[SC::Val],
    rows: Option<usize>,
) -> Result<bool> {
    let config = SC::with_fri(fri)?;
    check_can_hide::<SC>(air)?;
    check_proof_size(bytes.len() as u64)?;
    check_key_size(air, fri.log_blowup)?;
    // Postcard also reads longer forms of a number, and ignores what follows the proof.
    let is_canonical = |proof: &Proof<SC>| postcard::to_allocvec(proof).is_ok_and(|again| again == bytes);
    let Some(proof) = postcard::from_bytes(bytes).ok().filter(is_canonical) else { return Ok(false) };

    let most_bits = SC::Val::TWO_ADICITY.min(MOST_BITS).checked_sub(fri.log_blowup);
    let log_rows = proof.degree_bits.checked_sub(config.is_zk()).filter(|_| Some(proof.degree_bits) <= most_bits);
    let has_rows = |log_rows: &usize| rows.into_iter().chain(air.fixed_rows()).all(|rows| rows == 1 << log_rows);
    let Some(log_rows) = log_rows.filter(has_rows) else { return Ok(false) };
    Ok(config.verify(air, &proof, public_values, config.key(air, log_rows).as_ref()).is_ok())
}

pub(crate) fn check_proof_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= MOST_PROOF_BYTES, TooLarge, "the proof has {bytes} bytes; expected at most 64 MiB");
    Ok(())
}

fn check_key_size<F: GpuField>(air: &DataAir<F>, log_blowup: usize) -> Result<()> {
    // A row also has a leaf and a parent, of 32 bytes each.
    let row_bytes = (air.preprocessed_width() * size_of::<F::Word>() + 64) as u64;
    let bytes = (air.fixed_rows().unwrap_or(0) as u64 * row_bytes).saturating_mul(1 << log_blowup);
    ensure!(
        bytes <= MOST_KEY_BYTES,
        TooLarge,
        "the extended preprocessed columns and their tree take {bytes} bytes; expected at most 1 GiB, so keep their key \
         in Rust, for verify_with_preprocessed"
    );
    Ok(())
}

pub(crate) fn check_can_hide<SC: GpuConfig>(air: &DataAir<SC::Val>) -> Result<()> {
    ensure!(
        SC::SALT == 0 || air.preprocessed_width() == 0,
        InvalidInput,
        "the AIR has preprocessed columns, whose tree hiding would salt so that no verifier could rebuild it; expected no \
         hiding, or periodic columns in their place"
    );
    Ok(())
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
