//! Compiles sums of expressions for the machine in `constraints.wgsl`. This needs no device.

use std::collections::BTreeSet;
use std::ops::Range;

use primeshade_host::{Result, ensure};

/// The operations of `constraints.wgsl`.
const LOAD: u32 = 0;
const ADD: u32 = 1;
const SUBTRACT: u32 = 2;
const SUBTRACT_FROM: u32 = 3;
const MULTIPLY: u32 = 4;
const STORE: u32 = 5;
const ADD_TERM: u32 = 6;
const IS_CONSTANT: u32 = 8;
const OPERAND_SHIFT: u32 = 4;

/// The slots that `selectors.wgsl` fills.
const SELECTORS: u32 = 3;

/// The nodes of a sum that one thread computes, as far as it can be cut between its terms. Wide traces are short, so their
/// rows alone are too few threads.
pub(super) const SEGMENT_NODES: usize = 1024;

/// An instruction has 28 bits for its operand.
const MOST_OPERANDS: usize = 1 << 25;

/// How many rows after the current one a cell lies. The first row follows the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rotation(pub u32);

/// One expression in the prime field, over a row of some matrices and the rows after it. A list of nodes is a graph with
/// shared subexpressions, in which an operation names two earlier nodes by their indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    /// The polynomial (Xⁿ − 1)/(X − 1) for n rows, which is zero on every row but the first.
    IsFirstRow,
    /// The polynomial (Xⁿ − 1)/(X − 1/ω) for the rows' root of unity ω, which is zero on every row but the last.
    IsLastRow,
    /// The polynomial X − 1/ω, which is zero on the last row alone.
    IsTransition,
    /// A cell of a matrix.
    Column {
        /// The matrix's place among those that the evaluation is given.
        matrix: u32,
        /// The cell's row.
        rotation: Rotation,
        /// The cell's column.
        column: u32,
    },
    /// The value at this place in [`Values::constants`](super::Values::constants).
    Constant(u32),
    /// A sum.
    Add(u32, u32),
    /// A difference.
    Sub(u32, u32),
    /// A product.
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

/// The slots that hold one row of one matrix.
pub(super) struct Inputs {
    pub(super) matrix: u32,
    pub(super) rotation: Rotation,
    pub(super) slots: Range<u32>,
}

/// The program is cut into segments, which share only their inputs and so run side by side. Each leaves a sum.
pub(super) struct Bytecode {
    /// The column for each input's slot, the instructions, and then where each segment starts and the last one ends.
    pub(super) words: Vec<u32>,
    pub(super) inputs: Vec<Inputs>,
    pub(super) has_selectors: bool,
    /// The counts of constants and of weights that it takes. In the machine's table, the weights follow the constants.
    pub(super) constants: usize,
    pub(super) terms: usize,
    pub(super) segments: u32,
    /// In instructions.
    pub(super) longest_segment: u32,
    /// After the selectors, the inputs and each segment's temporaries.
    pub(super) first_state_slot: u32,
}

impl Bytecode {
    /// Each sum is a list of nodes, and starts a segment. A segment also ends once it has computed `segment_nodes` new
    /// nodes. A weight has `degree` coefficients.
    pub(super) fn compile(nodes: &[Node], sums: &[&[u32]], degree: u32, segment_nodes: usize) -> Result<Self> {
        let terms = sums.concat();
        let constant = |node: &Node| if let Node::Constant(index) = *node { index as u64 + 1 } else { 0 };
        let constants = nodes.iter().map(constant).max().unwrap_or(0);
        let most = constants.max(nodes.len().max(terms.len()) as u64);
        ensure!(
            most <= MOST_OPERANDS as u64,
            TooLarge,
            "there are {most} nodes, terms or constants; expected at most 2^25"
        );

        let used = used_nodes(nodes, &terms)?;
        let mut compiler = Compiler::new(nodes, &used);
        let (mut starts, mut weight) = (vec![compiler.words.len() as u32], constants as u32);
        for &sum in sums {
            for &term in sum {
                // A segment computes again what it shares with earlier ones. That at most doubles the program.
                if compiler.new_nodes >= segment_nodes.max(compiler.repeated_nodes) {
                    starts.push(compiler.end_segment());
                }
                compiler.compute(term, starts.len());
                compiler.load(term);
                compiler.steps.push((ADD_TERM, weight));
                compiler.new_nodes += 1;
                weight += degree;
            }
            starts.push(compiler.end_segment());
        }

        let is_selector = |node: &Node| matches!(node, Node::IsFirstRow | Node::IsLastRow | Node::IsTransition);
        Ok(Self {
            has_selectors: used.iter().any(is_selector),
            constants: constants as usize,
            terms: terms.len(),
            segments: starts.len() as u32 - 1,
            longest_segment: starts.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0),
            first_state_slot: compiler.slots,
            inputs: compiler.inputs,
            words: [compiler.words, starts].concat(),
        })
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

/// The nodes that these terms depend on. Fails if any node names one that does not come before it.
fn used_nodes(nodes: &[Node], terms: &[u32]) -> Result<Vec<Node>> {
    let mut is_used = vec![false; nodes.len()];
    for &term in terms {
        ensure!(
            (term as usize) < nodes.len(),
            InvalidInput,
            "a term is node {term}; expected one below {}",
            nodes.len()
        );
        is_used[term as usize] = true;
    }
    for (place, node) in nodes.iter().enumerate().rev() {
        for operand in node.operation().into_iter().flat_map(|(operands, _)| operands) {
            ensure!(
                (operand as usize) < place,
                InvalidInput,
                "node {place} uses node {operand}; expected an earlier one"
            );
            is_used[operand as usize] |= is_used[place];
        }
    }
    Ok(nodes.iter().zip(is_used).filter(|(_, is_used)| *is_used).map(|(&node, _)| node).collect())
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
    /// The open segment's operations, each with its node or, for a term, its weight.
    steps: Vec<(u32, u32)>,
    accumulator: Option<u32>,
    new_nodes: usize,
    repeated_nodes: usize,
}

impl<'a> Compiler<'a> {
    /// Gives each column that is used a slot.
    fn new(nodes: &'a [Node], used: &[Node]) -> Self {
        let column = |node: &Node| match *node {
            Node::Column { matrix, rotation, column } => Some((matrix, rotation, column)),
            _ => None,
        };
        let columns = Vec::from_iter(used.iter().filter_map(column).collect::<BTreeSet<_>>());
        let (mut inputs, mut slots) = (Vec::new(), SELECTORS);
        for row in columns.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            inputs.push(Inputs { matrix: row[0].0, rotation: row[0].1, slots: slots..slots + row.len() as u32 });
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
                ADD_TERM => Some(node << OPERAND_SHIFT),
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
        (0..count).map(|column| Node::Column { matrix: 0, rotation: Rotation(0), column }).collect()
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
            let bytecode = Bytecode::compile(&nodes, &[&[nodes.len() as u32 - 1]], 2, 1000).unwrap();
            assert_eq!(bytecode.first_state_slot, SELECTORS + 100 + 1);
        }
    }

    #[test]
    fn segments_that_share_a_chain_stay_linear_in_all() {
        let mut nodes = columns(1);
        nodes.extend((0..10_000).map(|link| Node::Add(link, 0)));
        let bytecode = Bytecode::compile(&nodes, &[&Vec::from_iter(1..=10_000)], 2, 16).unwrap();
        assert!(bytecode.segments > 1 && bytecode.words.len() < 3 * 2 * 10_000, "{}", bytecode.words.len());
    }
}
