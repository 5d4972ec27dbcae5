//! An AIR whose constraints are data.

use std::borrow::Cow;

use p3_air::symbolic::SymbolicAirBuilder;
use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_field::{Algebra, PrimeCharacteristicRing};
use p3_matrix::dense::RowMajorMatrix;
use primeshade::stark::scheme::{self as gpu, HostMatrix, Rotation};
use primeshade_host::{Result, ensure};

use crate::GpuField;
use crate::air_file::{AirFile, Element, Measures, Node};
use crate::symbolic::describe;

/// An AIR from [`import_air`]. It works wherever Plonky3 takes one.
#[derive(Clone, Debug)]
pub struct DataAir<F> {
    pub(crate) file: AirFile,
    /// No constraint has a higher degree, and nor does the AIR's own hint.
    pub(crate) degree_bound: usize,
    periodic: Vec<Vec<F>>,
}

/// Writes an AIR as JSON with a version, for the npm package's `loadStark` and `verifyStark`. A proof from that file
/// verifies against the AIR itself.
pub fn export_air<F: GpuField>(air: &impl Air<SymbolicAirBuilder<F>>) -> Result<String> {
    DataAir::<F>::of_file(describe(air)?)?.file.to_text()
}

/// Reads the JSON of [`export_air`], or of the npm package's `defineAir`.
pub fn import_air<F: GpuField>(text: &str) -> Result<DataAir<F>> {
    DataAir::of_file(AirFile::parse(text)?)
}

/// Two rows of a trace, and all else that constraints read there.
pub(crate) struct Frame<'a, Cell, Periodic, Public, Value> {
    pub(crate) trace: [&'a [Cell]; 2],
    pub(crate) preprocessed: [&'a [Cell]; 2],
    pub(crate) periodic: &'a [Periodic],
    pub(crate) public_values: &'a [Public],
    /// For the first row, the last row and transitions.
    pub(crate) selectors: [Value; 3],
}

impl<F: GpuField> DataAir<F> {
    pub(crate) fn of_air(air: &impl Air<SymbolicAirBuilder<F>>) -> Result<Self> {
        let file = describe(air)?;
        Ok(Self::new(file.check(F::ORDER_U64)?, file))
    }

    pub(crate) fn of_file(file: AirFile) -> Result<Self> {
        ensure!(file.field == F::NAME, InvalidInput, "the AIR's field is {:.40}; expected {}", file.field, F::NAME);
        Ok(Self::new(file.check_as_file(F::ORDER_U64)?, file))
    }

    fn new(Measures { degree, .. }: Measures, file: AirFile) -> Self {
        let degree_bound = file.max_constraint_degree.unwrap_or(0).max(degree as usize);
        Self { degree_bound, periodic: file.periodic.iter().map(|column| values_of(column)).collect(), file }
    }

    /// The only height that its preprocessed columns allow.
    pub(crate) fn fixed_rows(&self) -> Option<usize> {
        self.file.preprocessed.as_ref().map(|table| table.values.len() / table.columns)
    }

    pub(crate) fn preprocessed_table(&self) -> Option<HostMatrix<'_>> {
        let table = self.file.preprocessed.as_ref()?;
        Some(HostMatrix::of_slice(&table.values, table.columns, size_of::<F::Word>(), |element| element.0))
    }

    /// For the GPU: nodes, the constraints among them, and the constants that follow the public values there.
    pub(crate) fn compile(&self) -> (Vec<gpu::Node>, Vec<u32>, Vec<u64>) {
        let public_values = self.file.public_values as u32;
        // Node 0 is a zero, from which a negation subtracts.
        let (mut nodes, mut constants) = (vec![gpu::Node::Constant(public_values)], vec![0]);
        let column = |matrix, rotation, column| gpu::Node::Column { matrix, rotation: Rotation(rotation), column };
        nodes.extend(self.file.nodes.iter().map(|node| match *node {
            Node::IsFirstRow => gpu::Node::IsFirstRow,
            Node::IsLastRow => gpu::Node::IsLastRow,
            Node::IsTransition => gpu::Node::IsTransition,
            Node::Row(index) => column(0, 0, index),
            Node::Next(index) => column(0, 1, index),
            Node::Preprocessed(index) => column(1, 0, index),
            Node::PreprocessedNext(index) => column(1, 1, index),
            Node::Periodic(index) => column(2, 0, index),
            Node::PublicValue(index) => gpu::Node::Constant(index),
            Node::Constant(Element(value)) => {
                constants.push(value);
                gpu::Node::Constant(public_values + constants.len() as u32 - 1)
            }
            Node::Add(left, right) => gpu::Node::Add(left + 1, right + 1),
            Node::Sub(left, right) => gpu::Node::Sub(left + 1, right + 1),
            Node::Mul(left, right) => gpu::Node::Mul(left + 1, right + 1),
            Node::Neg(operand) => gpu::Node::Sub(0, operand + 1),
        }));
        let roots = self.file.constraints.iter().map(|root| root + 1).collect();
        (nodes, roots, constants)
    }

    /// The value of each constraint.
    pub(crate) fn evaluate<Cell, Periodic, Public, Value>(
        &self,
        frame: &Frame<'_, Cell, Periodic, Public, Value>,
    ) -> Vec<Value>
    where
        Cell: Into<Value> + Copy,
        Periodic: Into<Value> + Copy,
        Public: Into<Value> + Copy,
        Value: Algebra<F> + PrimeCharacteristicRing,
    {
        let mut values: Vec<Value> = Vec::with_capacity(self.file.nodes.len());
        for &node in &self.file.nodes {
            let at = |index: u32| values[index as usize].clone();
            values.push(match node {
                Node::IsFirstRow => frame.selectors[0].clone(),
                Node::IsLastRow => frame.selectors[1].clone(),
                Node::IsTransition => frame.selectors[2].clone(),
                Node::Row(index) => frame.trace[0][index as usize].into(),
                Node::Next(index) => frame.trace[1][index as usize].into(),
                Node::Preprocessed(index) => frame.preprocessed[0][index as usize].into(),
                Node::PreprocessedNext(index) => frame.preprocessed[1][index as usize].into(),
                Node::Periodic(index) => frame.periodic[index as usize].into(),
                Node::PublicValue(index) => frame.public_values[index as usize].into(),
                Node::Constant(Element(value)) => F::from_u64(value).into(),
                Node::Add(left, right) => at(left) + at(right),
                Node::Sub(left, right) => at(left) - at(right),
                Node::Mul(left, right) => at(left) * at(right),
                Node::Neg(operand) => -at(operand),
            });
        }
        self.file.constraints.iter().map(|&root| values[root as usize].clone()).collect()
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
        let (trace, preprocessed) = (builder.main(), builder.preprocessed());
        // A window with no columns cannot be split into rows.
        let has_preprocessed = self.file.preprocessed.is_some();
        let constraints = self.evaluate(&Frame {
            trace: [trace.current_slice(), trace.next_slice()],
            preprocessed: if has_preprocessed {
                [preprocessed.current_slice(), preprocessed.next_slice()]
            } else {
                [&[]; 2]
            },
            periodic: builder.periodic_values(),
            public_values: builder.public_values(),
            selectors: [builder.is_first_row(), builder.is_last_row(), builder.is_transition()],
        });
        constraints.into_iter().for_each(|constraint| builder.assert_zero(constraint));
    }
}
