//! Compiles an AIR's constraints for the machine in `constraints.wgsl`. This needs no device.

use std::collections::BTreeSet;
use std::ops::Range;

/// The operations of `constraints.wgsl`.
const LOAD: u32 = 0;
const ADD: u32 = 1;
const SUBTRACT: u32 = 2;
const SUBTRACT_FROM: u32 = 3;
const MULTIPLY: u32 = 4;
const STORE: u32 = 5;
const ASSERT: u32 = 6;
const IS_CONSTANT: u32 = 8;
const OPERAND_SHIFT: u32 = 4;

/// The slots that `selectors.wgsl` fills.
const SELECTORS: u32 = 3;

/// A matrix that constraints read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Trace,
    Preprocessed,
    Periodic,
}

/// One value in an AIR's constraints. Its operands are earlier nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    IsFirstRow,
    IsLastRow,
    IsTransition,
    Column {
        source: Source,
        is_next: bool,
        column: u32,
    },
    /// One of the constants that each proof is given, among which are its public values.
    Constant(u32),
    Add(u32, u32),
    Sub(u32, u32),
    Mul(u32, u32),
}

impl Node {
    /// The operands, with the operation for an accumulator that holds the left one, and for one that holds the right.
    fn operation(self) -> Option<([u32; 2], [u32; 2])> {
        match self {
            Self::Add(left, right) => Some(([left, right], [ADD, ADD])),
            Self::Sub(left, right) => Some(([left, right], [SUBTRACT, SUBTRACT_FROM])),
            Self::Mul(left, right) => Some(([left, right], [MULTIPLY, MULTIPLY])),
            _ => None,
        }
    }
}

/// An AIR's constraints, as a graph with shared subexpressions.
pub struct Constraints {
    pub nodes: Vec<Node>,
    /// The nodes that must be zero.
    pub roots: Vec<u32>,
    /// The count of constants.
    pub constants: u32,
}

/// The slots that hold one row of one matrix.
pub(super) struct Inputs {
    pub(super) source: Source,
    pub(super) is_next: bool,
    pub(super) slots: Range<u32>,
}

/// The program is cut into segments, which share only their inputs and so run side by side.
pub(super) struct Bytecode {
    /// The column for each input's slot, the instructions, and then where each segment starts and the last one ends.
    pub(super) words: Vec<u32>,
    pub(super) inputs: Vec<Inputs>,
    pub(super) has_selectors: bool,
    pub(super) constraints: usize,
    pub(super) segments: u32,
    /// In instructions.
    pub(super) longest_segment: u32,
    /// After the selectors, the inputs and each segment's temporaries.
    pub(super) first_state_slot: u32,
}

impl Bytecode {
    /// A segment ends once it has computed `segment_nodes` new nodes. The constants are followed by each constraint's
    /// power of α, in `degree` coefficients.
    pub(super) fn compile(constraints: &Constraints, degree: u32, segment_nodes: usize) -> Self {
        let mut compiler = Compiler::new(&constraints.nodes);
        let mut starts = vec![compiler.words.len() as u32];
        for (index, &root) in constraints.roots.iter().enumerate() {
            // A segment computes again what it shares with earlier ones. That at most doubles the program.
            if compiler.new_nodes >= segment_nodes.max(compiler.repeated_nodes) {
                starts.push(compiler.end_segment());
            }
            compiler.compute(root, starts.len());
            compiler.load(root);
            compiler.steps.push((ASSERT, constraints.constants + index as u32 * degree));
            compiler.new_nodes += 1;
        }
        starts.push(compiler.end_segment());

        let is_selector = |node: &Node| matches!(node, Node::IsFirstRow | Node::IsLastRow | Node::IsTransition);
        Self {
            has_selectors: constraints.nodes.iter().any(is_selector),
            constraints: constraints.roots.len(),
            segments: starts.len() as u32 - 1,
            longest_segment: starts.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0),
            first_state_slot: compiler.slots,
            inputs: compiler.inputs,
            words: [compiler.words, starts].concat(),
        }
    }

    /// Where `words` lists the segments.
    pub(super) fn segment_starts(&self) -> u32 {
        self.words.len() as u32 - self.segments - 1
    }

    /// For each row of a batch.
    pub(super) fn slots(&self, degree: u32) -> u32 {
        self.first_state_slot + self.segments * (degree + 1)
    }
}

struct Compiler<'a> {
    nodes: &'a [Node],
    /// The longest chain of operations below each node.
    heights: Vec<u32>,
    /// Each leaf's operand, as an instruction holds it. Other nodes have one while they are in a slot.
    operands: Vec<Option<u32>>,
    /// The last segment that computed each node, counted from 1.
    computed_in: Vec<usize>,
    inputs: Vec<Inputs>,
    words: Vec<u32>,
    slots: u32,
    /// The open segment's operations, each with its node or, for an assertion, its operand.
    steps: Vec<(u32, u32)>,
    accumulator: Option<u32>,
    new_nodes: usize,
    repeated_nodes: usize,
}

impl<'a> Compiler<'a> {
    /// Gives each column that is read a slot.
    fn new(nodes: &'a [Node]) -> Self {
        let column = |node: &Node| match *node {
            Node::Column { source, is_next, column } => Some((source, is_next, column)),
            _ => None,
        };
        let columns = Vec::from_iter(nodes.iter().filter_map(column).collect::<BTreeSet<_>>());
        let (mut inputs, mut slots) = (Vec::new(), SELECTORS);
        for row in columns.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            inputs.push(Inputs { source: row[0].0, is_next: row[0].1, slots: slots..slots + row.len() as u32 });
            slots += row.len() as u32;
        }
        let operand = |node: &Node| match *node {
            Node::IsFirstRow => Some(0),
            Node::IsLastRow => Some(1 << OPERAND_SHIFT),
            Node::IsTransition => Some(2 << OPERAND_SHIFT),
            Node::Constant(index) => Some(index << OPERAND_SHIFT | IS_CONSTANT),
            _ => Some((SELECTORS + columns.binary_search(&column(node)?).ok()? as u32) << OPERAND_SHIFT),
        };
        let mut heights: Vec<u32> = Vec::with_capacity(nodes.len());
        for node in nodes {
            let above = |([left, right], _): ([u32; 2], _)| 1 + heights[left as usize].max(heights[right as usize]);
            heights.push(node.operation().map_or(0, above));
        }
        Self {
            nodes,
            heights,
            operands: nodes.iter().map(operand).collect(),
            computed_in: vec![0; nodes.len()],
            inputs,
            words: [0; SELECTORS as usize].into_iter().chain(columns.iter().map(|column| column.2)).collect(),
            slots,
            steps: Vec::new(),
            accumulator: None,
            new_nodes: 0,
            repeated_nodes: 0,
        }
    }

    /// Adds the steps for a node and all below it that this segment lacks. The taller operand goes first, so that few
    /// values wait in slots.
    fn compute(&mut self, root: u32, segment: usize) {
        let mut stack = vec![root];
        while let Some(&node) = stack.last() {
            let is_missing =
                |node: &u32| self.heights[*node as usize] > 0 && self.computed_in[*node as usize] != segment;
            let Some(([left, right], operations)) = self.nodes[node as usize].operation().filter(|_| is_missing(&node))
            else {
                stack.pop();
                continue;
            };
            if let Some(operand) =
                [right, left].into_iter().filter(is_missing).max_by_key(|&node| self.heights[node as usize])
            {
                stack.push(operand);
                continue;
            }
            if self.accumulator == Some(right) {
                self.steps.push((operations[1], left));
            } else {
                self.load(left);
                self.steps.push((operations[0], right));
            }
            self.steps.push((STORE, node));
            self.accumulator = Some(node);
            let was_computed = std::mem::replace(&mut self.computed_in[node as usize], segment) > 0;
            *(if was_computed { &mut self.repeated_nodes } else { &mut self.new_nodes }) += 1;
        }
    }

    fn load(&mut self, node: u32) {
        if self.accumulator.replace(node) != Some(node) {
            self.steps.push((LOAD, node));
        }
    }

    /// Writes out the open segment, and gives its end. Going backwards, a node takes a slot at its last use and frees it
    /// where it is stored. One that only the accumulator holds is never stored.
    fn end_segment(&mut self) -> u32 {
        let (start, mut free) = (self.words.len(), Vec::new());
        for (operation, node) in self.steps.drain(..).rev() {
            let operand = match operation {
                ASSERT => Some(node << OPERAND_SHIFT),
                STORE => self.operands[node as usize].take().inspect(|&slot| free.push(slot)),
                _ => Some(*self.operands[node as usize].get_or_insert_with(|| {
                    free.pop().unwrap_or_else(|| {
                        self.slots += 1;
                        (self.slots - 1) << OPERAND_SHIFT
                    })
                })),
            };
            self.words.extend(operand.map(|operand| operand | operation));
        }
        self.words[start..].reverse();
        (self.accumulator, self.new_nodes, self.repeated_nodes) = (None, 0, 0);
        self.words.len() as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn columns(count: u32) -> Vec<Node> {
        (0..count).map(|column| Node::Column { source: Source::Trace, is_next: false, column }).collect()
    }

    #[test]
    fn a_long_sum_of_products_takes_one_temporary_from_either_side() {
        for is_left_deep in [true, false] {
            let mut nodes = columns(100);
            for column in 1..100 {
                let sum = nodes.len() as u32 - 1;
                nodes.push(Node::Mul(column - 1, column));
                nodes.push(if is_left_deep { Node::Add(sum, sum + 1) } else { Node::Add(sum + 1, sum) });
            }
            let roots = vec![nodes.len() as u32 - 1];
            let bytecode = Bytecode::compile(&Constraints { nodes, roots, constants: 0 }, 2, 1000);
            assert_eq!(bytecode.first_state_slot, SELECTORS + 100 + 1);
        }
    }

    #[test]
    fn segments_that_share_a_chain_stay_linear_in_all() {
        let mut nodes = columns(1);
        nodes.extend((0..10_000).map(|link| Node::Add(link, 0)));
        let bytecode = Bytecode::compile(&Constraints { nodes, roots: (1..=10_000).collect(), constants: 0 }, 2, 16);
        assert!(bytecode.segments > 1 && bytecode.words.len() < 3 * 2 * 10_000, "{}", bytecode.words.len());
    }
}
