//! An AIR whose constraints are data.

use std::borrow::Cow;

use p3_air::symbolic::SymbolicAirBuilder;
use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_field::PrimeCharacteristicRing;
use p3_matrix::dense::RowMajorMatrix;
use primeshade::stark::scheme::HostMatrix;
use primeshade_host::{Result, ensure};

use crate::GpuField;
use crate::air_file::{AirFile, Element, Node};
use crate::expressions::{Frame, evaluate};
use crate::symbolic::{TableBuilder, describe, describe_table};

/// An AIR from [`import_air`]. It works wherever Plonky3 takes one.
#[derive(Clone, Debug)]
pub struct DataAir<F> {
    pub(crate) file: AirFile,
    /// No constraint has a higher degree, and nor does the AIR's own hint.
    pub(crate) degree_bound: usize,
    periodic: Vec<Vec<F>>,
}

/// Writes an AIR as JSON with a version, for the npm package's `loadStark` and `verifyStark`. A proof from that file
/// verifies against the AIR itself. It is version 2 if the AIR has lookups or constraints in the extension, and otherwise 1.
pub fn export_air<F: GpuField>(air: &impl Air<TableBuilder<F>>) -> Result<String> {
    DataAir::<F>::of_file(describe_table(air)?)?.file.to_text()
}

/// Reads the JSON of [`export_air`], or of the npm package's `defineAir`. An AIR with lookups or constraints in the
/// extension needs [`import_table`](crate::import_table) instead.
pub fn import_air<F: GpuField>(text: &str) -> Result<DataAir<F>> {
    let air = DataAir::of_file(AirFile::parse(text)?)?;
    air.check_stands_alone("import_table").map(|()| air)
}

impl<F: GpuField> DataAir<F> {
    pub(crate) fn of_air(air: &impl Air<SymbolicAirBuilder<F>>) -> Result<Self> {
        Self::of_description(describe(air)?)
    }

    /// For an AIR that stays in Rust, and so has fewer limits than a file.
    pub(crate) fn of_description(file: AirFile) -> Result<Self> {
        Ok(Self::new(file.check(F::ORDER_U64)?, file))
    }

    pub(crate) fn of_file(file: AirFile) -> Result<Self> {
        ensure!(file.field == F::NAME, InvalidInput, "the AIR's field is {:.40}; expected {}", file.field, F::NAME);
        Ok(Self::new(file.check_as_file(F::ORDER_U64)?, file))
    }

    fn new(degree_bound: usize, file: AirFile) -> Self {
        Self { degree_bound, periodic: file.periodic.iter().map(|column| values_of(column)).collect(), file }
    }

    /// Fails if it has anything that a uni-STARK would leave out.
    pub(crate) fn check_stands_alone(&self, remedy: &str) -> Result<()> {
        ensure!(
            self.file.lookups().is_empty() && !self.file.uses_extension(),
            InvalidInput,
            "the AIR has lookups or constraints in the extension, which only a batch proves; expected {remedy}"
        );
        Ok(())
    }

    /// The only height that its preprocessed columns allow.
    pub(crate) fn fixed_rows(&self) -> Option<usize> {
        self.file.preprocessed.as_ref().map(|table| table.values.len() / table.columns)
    }

    pub(crate) fn preprocessed_matrix(&self) -> Option<HostMatrix<'_>> {
        let table = self.file.preprocessed.as_ref()?;
        Some(HostMatrix::of_slice(&table.values, table.columns, size_of::<F::Word>(), |element| element.0))
    }

    /// The value of each node in a builder's rows, where `lift` gives that of a leaf from its value in the prime field.
    pub(crate) fn evaluate_in<Builder: AirBuilder<F = F>, Value: PrimeCharacteristicRing>(
        &self,
        builder: &Builder,
        lift: impl Fn(Node, Builder::Expr) -> Value,
    ) -> Vec<Value> {
        let (trace, preprocessed) = (builder.main(), builder.preprocessed());
        // A window with no columns cannot be split into rows.
        let has_preprocessed = self.file.preprocessed.is_some();
        let frame = Frame {
            trace: [trace.current_slice(), trace.next_slice()],
            preprocessed: if has_preprocessed {
                [preprocessed.current_slice(), preprocessed.next_slice()]
            } else {
                [&[]; 2]
            },
            periodic: builder.periodic_values(),
            public_values: builder.public_values(),
            selectors: [builder.is_first_row(), builder.is_last_row(), builder.is_transition()],
        };
        evaluate(&self.file.nodes, |node| lift(node, frame.leaf::<F>(node)))
    }
}

fn values_of<F: GpuField>(elements: &[Element]) -> Vec<F> {
    elements.iter().map(|element| F::from_u64(element.0)).collect()
}

impl<F: GpuField> BaseAir<F> for DataAir<F> {
    fn width(&self) -> usize {
        self.file.columns
    }

    fn num_public_values(&self) -> usize {
        self.file.public_values
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        self.file.next_row_columns.clone()
    }

    fn max_constraint_degree(&self) -> Option<usize> {
        self.file.max_constraint_degree
    }

    fn preprocessed_trace(&self) -> Option<RowMajorMatrix<F>> {
        self.file.preprocessed.as_ref().map(|table| RowMajorMatrix::new(values_of(&table.values), table.columns))
    }

    fn preprocessed_width(&self) -> usize {
        self.file.preprocessed.as_ref().map_or(0, |table| table.columns)
    }

    fn preprocessed_next_row_columns(&self) -> Vec<usize> {
        self.file.preprocessed.as_ref().map_or_else(Vec::new, |table| table.next_row_columns.clone())
    }

    fn num_periodic_columns(&self) -> usize {
        self.periodic.len()
    }

    fn periodic_columns(&self) -> Cow<'_, [Vec<F>]> {
        Cow::Borrowed(&self.periodic)
    }
}

impl<F: GpuField, Builder: AirBuilder<F = F>> Air<Builder> for DataAir<F> {
    fn eval(&self, builder: &mut Builder) {
        let values = self.evaluate_in(builder, |_, value| value);
        self.file.constraints.iter().for_each(|&root| builder.assert_zero(values[root as usize].clone()));
    }
}
