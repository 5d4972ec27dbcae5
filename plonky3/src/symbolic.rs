//! From a Rust AIR's symbolic constraints and lookups to the nodes of a file.

use std::collections::HashMap;
use std::sync::Arc;

use p3_air::symbolic::{
    AirLayout, BaseEntry, BaseLeaf, ExtLeaf, SymbolicAirBuilder, SymbolicExpr, SymbolicExpression,
    get_all_symbolic_constraints,
};
use p3_air::{Air, BaseAir};
use p3_field::BasedVectorSpace;
use p3_lookup::{InteractionSymbolicBuilder, Kind, Lookups};
use primeshade_host::{Result, ensure};

use crate::GpuField;
use crate::air_file::{AirFile, Element, Lookup, Node, Preprocessed, Tuple};

/// The builder that records a table's constraints and lookups. An AIR that is generic over its builder takes this one.
pub type TableBuilder<F> = InteractionSymbolicBuilder<F, <F as GpuField>::Extension>;

/// All that shapes a uni-STARK of the AIR.
pub(crate) fn describe<F: GpuField>(air: &impl Air<SymbolicAirBuilder<F>>) -> Result<AirFile> {
    let mut file = outline(air)?;
    let (constraints, in_extension) = get_all_symbolic_constraints::<F, F, _>(air, AirLayout::from_air(air));
    ensure!(
        in_extension.is_empty(),
        InvalidInput,
        "the AIR uses assert_zero_ext(); expected constraints in the base field, or a BatchProver"
    );
    let mut graph = Graph::default();
    file.constraints = constraints.iter().map(|constraint| graph.add_base(constraint)).collect();
    file.nodes = graph.nodes;
    Ok(file)
}

/// All that shapes the AIR's part of a batch.
pub(crate) fn describe_table<F: GpuField>(air: &impl Air<TableBuilder<F>>) -> Result<AirFile> {
    let mut file = outline(air)?;
    let builder = TableBuilder::<F>::from_air(air, AirLayout::from_air(air));
    ensure!(
        builder.indexed_reads().is_empty() && builder.indexed_tables().is_empty(),
        InvalidInput,
        "the AIR has indexed lookups, which p3-batch-stark would leave unchecked; expected lookups on a bus"
    );
    // Plonky3 would panic at these.
    let locals = builder.local_interactions();
    ensure!(
        locals.iter().all(|local| local.tuples.iter().all(|tuple| tuple.0.len() == local.tuples[0].0.len())),
        InvalidInput,
        "a local lookup of the AIR has tuples of different widths; expected one width"
    );
    let count = locals.len() + builder.global_interactions().len() + builder.exclusive_interactions().len();
    let lookups = if count > 0 { Lookups::from_air::<F::Extension, _>(air) } else { Lookups::default() };

    let (in_base, in_extension) = (builder.base_constraints(), builder.extension_constraints());
    let (order, mut graph) = (builder.constraint_layout(), Graph::default());
    file.constraints = vec![0; order.total_constraints()];
    for (place, constraint) in order.base_indices.into_iter().zip(&in_base) {
        file.constraints[place] = graph.add_base(constraint);
    }
    for (place, constraint) in order.ext_indices.into_iter().zip(&in_extension) {
        file.constraints[place] = graph.add(constraint, Graph::add_extension_leaf::<F>);
    }
    let lookups = graph.add_lookups(lookups.iter());
    file.nodes = graph.nodes;
    file.add_lookups(lookups);
    Ok(file)
}

/// Everything but the expressions.
fn outline<F: GpuField>(air: &impl BaseAir<F>) -> Result<AirFile> {
    ensure!(
        !air.assumes_boolean_trace(),
        InvalidInput,
        "the AIR uses assumes_boolean_trace(), but nothing in a STARK keeps a cell to 0 or 1; expected constraints that do"
    );
    ensure!(
        air.public_boundary_io().is_empty(),
        InvalidInput,
        "the AIR uses public_boundary_io(), but a STARK would leave those cells unbound; expected constraints that \
         tie them to the public values"
    );
    let elements = |values: &[F]| values.iter().map(element).collect();
    let mut file = AirFile::new(F::NAME, air.width(), air.num_public_values(), air.main_next_row_columns());
    file.max_constraint_degree = air.max_constraint_degree();
    file.periodic = air.periodic_columns().iter().map(|column| elements(column)).collect();
    file.preprocessed = air.preprocessed_trace().filter(|table| table.width > 0).map(|table| Preprocessed {
        columns: table.width,
        next_row_columns: air.preprocessed_next_row_columns(),
        values: elements(&table.values),
    });

    let layout = AirLayout::from_air(air);
    let preprocessed = file.preprocessed.as_ref().map_or(0, |table| table.columns);
    for (kind, declared, given) in [
        ("preprocessed", layout.preprocessed_width, preprocessed),
        ("periodic", layout.num_periodic_columns, file.periodic.len()),
    ] {
        ensure!(
            declared == given,
            InvalidInput,
            "the AIR declares {declared} {kind} columns, but gives values for {given}"
        );
    }
    Ok(file)
}

fn element<F: GpuField>(value: &F) -> Element {
    Element(value.as_canonical_u64())
}

/// Each distinct expression once, after its left operand and then its right one. `defineAir` takes the same order.
///
/// It knows expressions by their addresses, so none that it has seen may be dropped before it is.
#[derive(Default)]
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    by_value: HashMap<Node, u32>,
    /// Plonky3 shares operands, and walking each use of them could take exponential time.
    by_address: HashMap<usize, u32>,
}

impl Graph {
    /// A graph whose nodes will follow these.
    pub(crate) fn after(nodes: Vec<Node>) -> Self {
        Self { nodes, ..Self::default() }
    }

    pub(crate) fn add_lookups<'a, F: GpuField>(
        &mut self,
        lookups: impl IntoIterator<Item = &'a p3_lookup::Lookup<F>>,
    ) -> Vec<Lookup> {
        let mut all =
            |expressions: &[SymbolicExpression<F>]| Vec::from_iter(expressions.iter().map(|own| self.add_base(own)));
        let convert = |lookup: &p3_lookup::Lookup<F>| {
            let tuple = |(values, count): (&Vec<_>, _)| Tuple {
                values: all(values),
                count: all(std::slice::from_ref(count))[0],
            };
            Lookup {
                bus: if let Kind::Global(bus) = &lookup.kind { Some(bus.clone()) } else { None },
                tuples: lookup.elements.iter().zip(&lookup.multiplicities).map(tuple).collect(),
                flags: lookup.flags.as_deref().map(&mut all),
                bound: lookup.count_weight,
            }
        };
        lookups.into_iter().map(convert).collect()
    }

    fn add_base<F: GpuField>(&mut self, root: &SymbolicExpression<F>) -> u32 {
        self.add(root, |graph, leaf| {
            graph.intern(match leaf {
                BaseLeaf::IsFirstRow => Node::IsFirstRow,
                BaseLeaf::IsLastRow => Node::IsLastRow,
                BaseLeaf::IsTransition => Node::IsTransition,
                BaseLeaf::Constant(value) => Node::Constant(element(value)),
                BaseLeaf::Variable(variable) => (match variable.entry {
                    BaseEntry::Main { offset: 0 } => Node::Row,
                    BaseEntry::Main { .. } => Node::Next,
                    BaseEntry::Preprocessed { offset: 0 } => Node::Preprocessed,
                    BaseEntry::Preprocessed { .. } => Node::PreprocessedNext,
                    BaseEntry::Periodic => Node::Periodic,
                    BaseEntry::Public => Node::PublicValue,
                })(variable.index as u32),
            })
        })
    }

    fn add_extension_leaf<F: GpuField>(&mut self, leaf: &ExtLeaf<F, F::Extension>) -> u32 {
        let constant = match leaf {
            ExtLeaf::Base(expression) => return self.add_base(expression),
            ExtLeaf::ExtConstant(constant) => constant.as_basis_coefficients_slice(),
            ExtLeaf::ExtVariable(_) => unreachable!("the builder was given no columns or challenges in the extension"),
        };
        // By Horner's rule. A constant of the prime field needs no generator.
        let length = constant.iter().rposition(|coefficient| !coefficient.is_zero()).unwrap_or(0);
        let highest = self.intern(Node::Constant(element(&constant[length])));
        constant[..length].iter().rev().fold(highest, |higher, coefficient| {
            let generator = self.intern(Node::ExtensionGenerator);
            let [product, lower] =
                [Node::Mul(higher, generator), Node::Constant(element(coefficient))].map(|node| self.intern(node));
            self.intern(Node::Add(product, lower))
        })
    }

    fn add<Leaf>(&mut self, root: &SymbolicExpr<Leaf>, add_leaf: fn(&mut Self, &Leaf) -> u32) -> u32 {
        let (mut stack, mut index) = (vec![root], 0);
        while let Some(&expression) = stack.last() {
            index = match (expression, self.operation(expression)) {
                (SymbolicExpr::Leaf(leaf), _) => add_leaf(self, leaf),
                (_, Ok(node)) => self.intern(node),
                (_, Err(operand)) => {
                    stack.push(operand);
                    continue;
                }
            };
            self.by_address.insert(std::ptr::from_ref(expression).addr(), index);
            stack.pop();
        }
        index
    }

    /// Or else the first operand that has no node yet, or the expression itself if it is a leaf.
    fn operation<'a, Leaf>(&self, expression: &'a SymbolicExpr<Leaf>) -> Result<Node, &'a SymbolicExpr<Leaf>> {
        let index = |operand: &'a Arc<SymbolicExpr<Leaf>>| {
            self.by_address.get(&Arc::as_ptr(operand).addr()).copied().ok_or(&**operand)
        };
        Ok(match expression {
            SymbolicExpr::Add { x, y, .. } => Node::Add(index(x)?, index(y)?),
            SymbolicExpr::Sub { x, y, .. } => Node::Sub(index(x)?, index(y)?),
            SymbolicExpr::Mul { x, y, .. } => Node::Mul(index(x)?, index(y)?),
            SymbolicExpr::Neg { x, .. } => Node::Neg(index(x)?),
            SymbolicExpr::Leaf(_) => return Err(expression),
        })
    }

    fn intern(&mut self, node: Node) -> u32 {
        *self.by_value.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() as u32 - 1
        })
    }
}
