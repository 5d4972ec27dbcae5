//! Whether a proof's opened values satisfy the constraints. It takes far less time than a whole verification.

use p3_air::BaseAir;
use p3_commit::{PeriodicColumns, PolynomialSpace};
use p3_field::coset::TwoAdicMultiplicativeCoset;
use p3_field::{ExtensionField, PrimeCharacteristicRing};

use crate::GpuField;
use crate::expressions::{Frame, evaluate};
use crate::program::value_of;
use crate::proof::TableContents;
use crate::steps::Proving;

impl<F: GpuField> Proving<'_, F> {
    /// The verifier's last step alone. It fails if a trace breaks a constraint.
    pub(crate) fn satisfies_constraints(
        &self,
        tables: &[TableContents<F::Extension>],
        alpha: F::Extension,
        zeta: F::Extension,
    ) -> bool {
        self.tables.iter().zip(tables).enumerate().all(|(index, (table, TableContents { values, .. }))| {
            let (air, opened, lowered) = (table.air, &values.base_opened_values, self.lowered(index));
            let domain =
                TwoAdicMultiplicativeCoset::new(F::ONE, table.log_rows).expect("the prover has checked the height");
            let (columns, selectors) = (air.periodic_columns(), domain.selectors_at_point(zeta));
            let periodic = PeriodicColumns::new(&columns, domain.size()).expect("the prover has checked the periods");
            let next = opened.trace_next.clone().unwrap_or_else(|| F::Extension::zero_vec(air.width()));
            let rows = [
                [&opened.trace_local[..], &values.permutation_local].concat(),
                [&next[..], &values.permutation_next].concat(),
            ];
            let frame = Frame {
                trace: rows.each_ref().map(Vec::as_slice),
                preprocessed: [opened.preprocessed_local(), opened.preprocessed_next()].map(Option::unwrap_or_default),
                periodic: &domain.evaluate_periodic_columns_at(periodic, zeta),
                public_values: &[table.public_values, &lowered.parameters].concat(),
                selectors: [selectors.is_first_row, selectors.is_last_row, selectors.is_transition],
            };
            let values = evaluate(&table.program.nodes, |node| frame.leaf::<F>(node));
            let horner = |sum, constraint| sum * alpha + value_of::<F>(constraint, &values);
            let combined = lowered.constraints.iter().fold(F::Extension::ZERO, horner);
            combined * selectors.inv_vanishing == quotient_at::<F>(domain, &opened.quotient_chunks, zeta)
        })
    }
}

/// The quotient's value from those of its chunks. Chunk i agrees with it on a coset where Xⁿ is some cᵢ, for n rows. So the
/// quotient is the chunks' Lagrange interpolation in Xⁿ.
fn quotient_at<F: GpuField>(
    domain: TwoAdicMultiplicativeCoset<F>,
    chunks: &[Vec<F::Extension>],
    zeta: F::Extension,
) -> F::Extension {
    let (power, root) = (zeta.exp_power_of_2(domain.log_size()), F::two_adic_generator(chunks.len().ilog2() as usize));
    let places = root.shifted_powers(F::GENERATOR.exp_power_of_2(domain.log_size())).collect_n(chunks.len());
    let term = |(chunk, &own): (&Vec<F::Extension>, &F)| {
        let others = places.iter().filter(|&&place| place != own);
        let (numerator, denominator) = others.fold((F::Extension::ONE, F::ONE), |(above, below), &place| {
            (above * (power - place), below * (own - place))
        });
        let value =
            F::Extension::from_ext_basis_coefficients(chunk).expect("a chunk has a column for each coefficient");
        value * numerator * denominator.inverse()
    };
    chunks.iter().zip(&places).map(term).sum()
}
