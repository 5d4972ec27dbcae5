//! The manual's table of security levels, against Plonky3's own bounds.

use p3_air::Air;
use p3_air::symbolic::{AirLayout, SymbolicAirBuilder};
use p3_baby_bear::BabyBear;
use p3_field::coset::TwoAdicMultiplicativeCoset;
use p3_field::extension::BinomialExtensionField;
use p3_field::{ExtensionField, TwoAdicField};
use p3_fri::FriParameters;
use p3_goldilocks::Goldilocks;
use p3_keccak_air::KeccakAir;
use p3_koala_bear::KoalaBear;
use p3_uni_stark::{ConjecturedSecurity, OpeningShape, ProvenSecurity, StarkSecurityParams};

use crate::airs::Sample;

/// What `Proof::conjectured_security` and `proven_security` give for a proof of this height, with the defaults.
fn levels<F: TwoAdicField, EF: ExtensionField<F>>(
    air: &impl Air<SymbolicAirBuilder<F, EF>>,
    log_rows: usize,
    is_hiding: bool,
) -> String {
    let (fri, openings) = match is_hiding {
        true => (FriParameters::new_benchmark_zk(()), OpeningShape::hiding(4)),
        false => (FriParameters::new_benchmark(()), OpeningShape::new()),
    };
    let (domain, bits) = (TwoAdicMultiplicativeCoset::new(F::ONE, log_rows).unwrap(), EF::bits() - 1);
    let (regime, layout) = (fri.security_regime(), AirLayout::from_air(air));
    let parameters =
        StarkSecurityParams::from_air(regime, air, layout, domain, bits, bits, 2, openings, fri.grinding_sites());
    let degree_bits = log_rows + usize::from(is_hiding);
    let conjectured = ConjecturedSecurity::compute_from_params(&parameters, degree_bits).security_bits;
    format!("{conjectured} / {}", ProvenSecurity::compute_from_proof(degree_bits, &parameters).security_bits())
}

#[test]
fn the_manual_states_plonky3s_security_levels() {
    fn row<F: TwoAdicField, EF: ExtensionField<F>>(field: &str, is_hiding: bool) -> String {
        let [short, long] = [10, 20].map(|log_rows| levels::<F, EF>(&Sample::Chain, log_rows, is_hiding));
        format!("| {field} | `{is_hiding}` | {short} | {long} | {} |", levels::<F, EF>(&KeccakAir {}, 14, is_hiding))
    }
    let rows = [false, true].map(|is_hiding| {
        [
            row::<Goldilocks, BinomialExtensionField<_, 2>>("Goldilocks", is_hiding),
            row::<BabyBear, BinomialExtensionField<_, 4>>("BabyBear", is_hiding),
            row::<KoalaBear, BinomialExtensionField<_, 4>>("KoalaBear", is_hiding),
        ]
    });
    let (page, rows) = (include_str!("../../../docs/reference/plonky3.md"), rows.as_flattened());
    assert!(rows.iter().all(|row| page.contains(row)), "expected\n{}", rows.join("\n"));
}
