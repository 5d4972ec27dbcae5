//! An AIR of a batch, whose constraints and lookups are data.

use std::borrow::Cow;

use p3_air::{Air, BaseAir, ExtensionBuilder};
use p3_lookup::{Count, InteractionBuilder};
use p3_matrix::dense::RowMajorMatrix;
use primeshade_host::Result;

use crate::air_file::{AirFile, Lookup, Node, Tuple};
use crate::field::generator;
use crate::symbolic::{TableBuilder, describe_table};
use crate::{DataAir, GpuField};

/// One table of a batch, with its lookups. It works wherever `p3-batch-stark` takes an AIR, and lets AIRs of different
/// types share a list.
#[derive(Clone, Debug)]
pub struct TableAir<F>(pub(crate) DataAir<F>);

/// Reads the JSON of [`export_air`](crate::export_air) or of the npm package's `defineAir`, of either version.
pub fn import_table<F: GpuField>(text: &str) -> Result<TableAir<F>> {
    DataAir::of_file(AirFile::parse(text)?).map(TableAir)
}

impl<F: GpuField> TableAir<F> {
    /// Records an AIR's constraints and lookups.
    pub fn new(air: &impl Air<TableBuilder<F>>) -> Result<Self> {
        DataAir::of_description(describe_table(air)?).map(Self)
    }
}

impl<F: GpuField> BaseAir<F> for TableAir<F> {
    fn width(&self) -> usize {
        self.0.width()
    }

    fn num_public_values(&self) -> usize {
        self.0.num_public_values()
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        self.0.main_next_row_columns()
    }

    fn max_constraint_degree(&self) -> Option<usize> {
        self.0.max_constraint_degree()
    }

    fn preprocessed_trace(&self) -> Option<RowMajorMatrix<F>> {
        self.0.preprocessed_trace()
    }

    fn preprocessed_width(&self) -> usize {
        self.0.preprocessed_width()
    }

    fn preprocessed_next_row_columns(&self) -> Vec<usize> {
        self.0.preprocessed_next_row_columns()
    }

    fn num_periodic_columns(&self) -> usize {
        self.0.num_periodic_columns()
    }

    fn periodic_columns(&self) -> Cow<'_, [Vec<F>]> {
        self.0.periodic_columns()
    }
}

impl<F: GpuField, Builder> Air<Builder> for TableAir<F>
where
    Builder: InteractionBuilder<F = F> + ExtensionBuilder<EF = F::Extension>,
{
    fn eval(&self, builder: &mut Builder) {
        let (file, values) = (&self.0.file, self.0.evaluate_in(builder, |_, value| value));
        let at = |node: &u32| values[*node as usize].clone();
        if file.uses_extension() {
            // Plonky3 combines constraints of both kinds in their order, so any can be asserted in the extension.
            let lift = |node, value: Builder::Expr| match node {
                Node::ExtensionGenerator => Builder::ExprEF::from(generator::<F>()),
                _ => Builder::ExprEF::from(value),
            };
            let lifted = self.0.evaluate_in(builder, lift);
            file.constraints.iter().for_each(|&root| builder.assert_zero_ext(lifted[root as usize].clone()));
        } else {
            file.constraints.iter().for_each(|root| builder.assert_zero(at(root)));
        }

        for Lookup { bus, tuples, flags, bound } in file.lookups() {
            // Plonky3 keeps one bound for a whole lookup, so the first tuple can carry it.
            let mut bounds = [*bound].into_iter();
            let tuples = tuples.iter().map(|Tuple { values, count }| {
                (Vec::from_iter(values.iter().map(at)), Count::bounded(at(count), bounds.next().unwrap_or(0)))
            });
            match (bus, flags) {
                (None, _) => builder.push_local_interaction(tuples),
                (Some(bus), None) => tuples.for_each(|(values, count)| builder.push_interaction(bus, values, count)),
                (Some(bus), Some(flags)) => {
                    let branches = flags.iter().zip(tuples).map(|(flag, (values, count))| (at(flag), count, values));
                    builder.push_exclusive_interaction(bus, branches);
                }
            }
        }
    }
}
