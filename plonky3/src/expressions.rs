//! The values of a list of nodes on the host, and the same list for the GPU.

use p3_field::PrimeCharacteristicRing;
use primeshade::stark::scheme::{self as gpu, Rotation};

use crate::GpuField;
use crate::air_file::{Element, Node};

/// Two rows of a trace, and all else that expressions read there.
pub(crate) struct Frame<'a, Cell, Periodic, Public, Value> {
    pub(crate) trace: [&'a [Cell]; 2],
    pub(crate) preprocessed: [&'a [Cell]; 2],
    pub(crate) periodic: &'a [Periodic],
    pub(crate) public_values: &'a [Public],
    /// For the first row, the last row and transitions.
    pub(crate) selectors: [Value; 3],
}

impl<Cell, Periodic, Public, Value> Frame<'_, Cell, Periodic, Public, Value>
where
    Cell: Into<Value> + Copy,
    Periodic: Into<Value> + Copy,
    Public: Into<Value> + Copy,
    Value: PrimeCharacteristicRing,
{
    /// The value of a node that is not an operation. The extension's generator counts as zero.
    pub(crate) fn leaf<F: GpuField + Into<Value>>(&self, node: Node) -> Value {
        match node {
            Node::IsFirstRow => self.selectors[0].clone(),
            Node::IsLastRow => self.selectors[1].clone(),
            Node::IsTransition => self.selectors[2].clone(),
            Node::Row(index) => self.trace[0][index as usize].into(),
            Node::Next(index) => self.trace[1][index as usize].into(),
            Node::Preprocessed(index) => self.preprocessed[0][index as usize].into(),
            Node::PreprocessedNext(index) => self.preprocessed[1][index as usize].into(),
            Node::Periodic(index) => self.periodic[index as usize].into(),
            Node::PublicValue(index) => self.public_values[index as usize].into(),
            Node::Constant(Element(value)) => F::from_u64(value).into(),
            _ => Value::ZERO,
        }
    }
}

/// The value of each node.
pub(crate) fn evaluate<Value: PrimeCharacteristicRing>(nodes: &[Node], leaf: impl Fn(Node) -> Value) -> Vec<Value> {
    let mut values: Vec<Value> = Vec::with_capacity(nodes.len());
    for &node in nodes {
        let at = |index: u32| values[index as usize].clone();
        values.push(match node {
            Node::Add(left, right) => at(left) + at(right),
            Node::Sub(left, right) => at(left) - at(right),
            Node::Mul(left, right) => at(left) * at(right),
            Node::Neg(operand) => -at(operand),
            _ => leaf(node),
        });
    }
    values
}

/// Nodes as the commitment scheme takes them. They read four matrices: the trace, the preprocessed columns, the periodic
/// ones and the lookups' columns. Their constants are the public values, and then `constants`.
pub(crate) struct GpuNodes {
    pub(crate) nodes: Vec<gpu::Node>,
    pub(crate) constants: Vec<u64>,
}

impl GpuNodes {
    /// A row has so many of the trace's columns, and then those of the lookups.
    pub(crate) fn new(nodes: &[Node], trace_columns: u32, public_values: u32) -> Self {
        // Node 0 is a zero, from which a negation subtracts.
        let (zero, mut constants) = (gpu::Node::Constant(public_values), vec![0]);
        let cell = |matrix, rotation, column| gpu::Node::Column { matrix, rotation: Rotation(rotation), column };
        let in_row = |rotation, column: u32| match column.checked_sub(trace_columns) {
            None => cell(0, rotation, column),
            Some(column) => cell(3, rotation, column),
        };
        let converted = nodes.iter().map(|node| match *node {
            Node::IsFirstRow => gpu::Node::IsFirstRow,
            Node::IsLastRow => gpu::Node::IsLastRow,
            Node::IsTransition => gpu::Node::IsTransition,
            Node::Row(column) => in_row(0, column),
            Node::Next(column) => in_row(1, column),
            Node::Preprocessed(column) => cell(1, 0, column),
            Node::PreprocessedNext(column) => cell(1, 1, column),
            Node::Periodic(column) => cell(2, 0, column),
            Node::PublicValue(index) => gpu::Node::Constant(index),
            Node::Constant(Element(value)) => {
                constants.push(value);
                gpu::Node::Constant(public_values + constants.len() as u32 - 1)
            }
            // Lowering has replaced all that depends on it.
            Node::ExtensionGenerator => zero,
            Node::Add(left, right) => gpu::Node::Add(Self::index(left), Self::index(right)),
            Node::Sub(left, right) => gpu::Node::Sub(Self::index(left), Self::index(right)),
            Node::Mul(left, right) => gpu::Node::Mul(Self::index(left), Self::index(right)),
            Node::Neg(operand) => gpu::Node::Sub(0, Self::index(operand)),
        });
        Self { nodes: [zero].into_iter().chain(converted).collect(), constants }
    }

    /// Where a node goes.
    pub(crate) fn index(node: u32) -> u32 {
        node + 1
    }
}
