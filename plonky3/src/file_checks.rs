//! The limits on an AIR, and the checks that everything in it is in range.

use std::collections::HashMap;

use primeshade_host::{Result, ensure, error};

use crate::air_file::{AirFile, Element, Lookup, Node, Preprocessed};

/// Plonky3's verifier walks an expression by recursion, and a browser's stack is small.
const MOST_DEPTH: u32 = 2048;
/// For nodes, and for constraints.
const MOST_NODES: usize = 1 << 21;
/// For each kind of column, and for public values. A thread of the prover loops over a row.
const MOST_COLUMNS: usize = 1 << 15;
/// Once each column is repeated to the longest period.
const MOST_PERIODIC_VALUES: u64 = 1 << 24;
const MOST_DEGREE: u32 = 257;
/// With periodic columns, Plonky3 walks each constraint afresh to find its degree, at some 5 million nodes a second in wasm.
const MOST_NODES_WALKED: usize = 1 << 24;
/// In all an AIR's lookups.
const MOST_TUPLES: usize = 1 << 12;
/// All the tuples on a bus may share a column, and each makes that column's constraint deeper. With these two limits, such
/// a constraint takes about as much of the stack as one of `MOST_DEPTH`.
const MOST_TUPLES_ON_A_BUS: usize = 1 << 10;
const MOST_LOOKUP_DEPTH: u32 = 256;
const MOST_TUPLE_VALUES: usize = 256;
const MOST_BUS_NAME_BYTES: usize = 256;
/// Plonky3 evaluates each expression of a lookup as a tree, and so repeats whatever it shares.
const MOST_LOOKUP_NODES_WALKED: u32 = 1 << 16;

/// What follows from a node and all those below it.
#[derive(Clone, Copy, Default)]
struct Measure {
    depth: u32,
    /// A bound.
    degree: u32,
    /// Its nodes if none were shared.
    tree_size: u32,
    /// Whether it has a selector or the extension's generator, which no lookup can.
    is_only_for_constraints: bool,
}

impl AirFile {
    /// Fails unless everything is in range. Gives a bound on the degree of any constraint, with those of its lookups.
    pub(crate) fn check(&self, modulus: u64) -> Result<usize> {
        Ok(self.degree_bound(&self.measures(modulus)?))
    }

    fn measures(&self, modulus: u64) -> Result<Vec<Measure>> {
        let preprocessed_columns = self.preprocessed.as_ref().map_or(0, |table| table.columns);
        let counts = [
            ("columns", self.columns, MOST_COLUMNS),
            ("preprocessed columns", preprocessed_columns, MOST_COLUMNS),
            ("periodic columns", self.periodic.len(), MOST_COLUMNS),
            ("public values", self.public_values, MOST_COLUMNS),
            ("nodes", self.nodes.len(), MOST_NODES),
            ("constraints", self.constraints.len(), MOST_NODES),
            ("tuples in its lookups", self.lookups().iter().map(|lookup| lookup.tuples.len()).sum(), MOST_TUPLES),
            ("as its maxConstraintDegree", self.max_constraint_degree.unwrap_or(0), MOST_DEGREE as usize),
        ];
        for (things, count, most) in counts {
            ensure!(count <= most, TooLarge, "the AIR has {count} {things}; expected at most {most}");
        }
        ensure!(self.columns > 0, InvalidInput, "the AIR has no columns; expected at least 1");
        check_indices("nextRowColumns", self.next_row_columns.iter().copied(), self.columns)?;
        check_indices("constraints", self.constraints.iter().map(|&node| node as usize), self.nodes.len())?;
        self.check_tables(modulus)?;
        let measures = self.check_nodes(modulus)?;
        self.lookups().iter().enumerate().try_for_each(|(place, lookup)| check_lookup(place, lookup, &measures))?;
        let bounds: u64 = self.lookups().iter().map(|lookup| u64::from(lookup.bound)).sum();
        ensure!(
            bounds < 1 << 32,
            TooLarge,
            "the bounds of the AIR's lookups add up to {bounds}; expected less than 2^32"
        );
        Ok(measures)
    }

    fn degree_bound(&self, measures: &[Measure]) -> usize {
        let degree = measures.iter().map(|measure| measure.degree as usize).max().unwrap_or(0);
        // A lookup's constraint multiplies its column by a denominator, which has a factor for each tuple or a flag.
        let of_lookups = self.lookups().iter().map(|lookup| 1 + lookup.tuples.len().max(2) * degree.max(1));
        of_lookups.chain([degree]).chain(self.max_constraint_degree).max().unwrap_or(0)
    }

    /// Also checks the limits on a file, which an AIR that stays in Rust does not have.
    pub(crate) fn check_as_file(&self, modulus: u64) -> Result<usize> {
        let measures = self.measures(modulus)?;
        let depth = measures.iter().map(|measure| measure.depth).max().unwrap_or(0);
        ensure!(
            depth <= MOST_DEPTH,
            TooLarge,
            "the AIR has an expression {depth} operations deep; expected at most {MOST_DEPTH}, so add a long sum in halves"
        );
        self.check_lookup_sizes(&measures)?;
        if !self.periodic.is_empty() {
            self.check_walks()?;
        }
        Ok(self.degree_bound(&measures))
    }

    fn check_lookup_sizes(&self, measures: &[Measure]) -> Result<()> {
        let roots = || self.lookups().iter().flat_map(Lookup::roots).map(|root| measures[root as usize]);
        ensure!(
            roots().map(|root| root.tree_size).fold(0, u32::saturating_add) <= MOST_LOOKUP_NODES_WALKED,
            TooLarge,
            "the AIR's lookups use over {MOST_LOOKUP_NODES_WALKED} nodes when each use counts; expected fewer, so give a \
             large expression a column"
        );
        let depth = roots().map(|root| root.depth).max().unwrap_or(0);
        ensure!(
            depth <= MOST_LOOKUP_DEPTH,
            TooLarge,
            "the AIR has a lookup {depth} operations deep; expected at most {MOST_LOOKUP_DEPTH}, so add a long sum in halves"
        );
        // A local lookup is a bus of its own.
        let mut counts = HashMap::new();
        for (place, Lookup { bus, tuples, .. }) in self.lookups().iter().enumerate() {
            *counts.entry(bus.as_ref().ok_or(place)).or_default() += tuples.len();
        }
        let count: usize = counts.into_values().max().unwrap_or(0);
        ensure!(
            count <= MOST_TUPLES_ON_A_BUS,
            TooLarge,
            "the AIR puts {count} tuples on one bus; expected at most {MOST_TUPLES_ON_A_BUS}"
        );
        Ok(())
    }

    fn check_walks(&self) -> Result<()> {
        let (mut last_walk, mut walked, mut stack) = (vec![usize::MAX; self.nodes.len()], 0, Vec::new());
        for (walk, &root) in self.constraints.iter().enumerate() {
            stack.push(root);
            while let Some(index) = stack.pop() {
                if std::mem::replace(&mut last_walk[index as usize], walk) == walk {
                    continue;
                }
                walked += 1;
                stack.extend(self.nodes[index as usize].operands());
            }
            ensure!(
                walked <= MOST_NODES_WALKED,
                TooLarge,
                "the AIR has periodic columns, and its constraints use over {MOST_NODES_WALKED} nodes when each counts \
                 its own; expected fewer, so give a large shared expression a column"
            );
        }
        Ok(())
    }

    fn check_tables(&self, modulus: u64) -> Result<()> {
        if let Some(Preprocessed { columns, next_row_columns, values }) = &self.preprocessed {
            let count = values.len();
            ensure!(
                count.checked_div(*columns).is_some_and(|rows| rows.is_power_of_two() && rows * columns == count),
                InvalidInput,
                "the AIR has {count} preprocessed values in {columns} columns; expected a power of two of whole rows"
            );
            check_indices("preprocessed.nextRowColumns", next_row_columns.iter().copied(), *columns)?;
            values.iter().try_for_each(|&value| check_element("a preprocessed value", value, modulus))?;
        }
        for (column, values) in self.periodic.iter().enumerate() {
            let period = values.len();
            ensure!(
                period.is_power_of_two(),
                InvalidInput,
                "the AIR's periodic column {column} has {period} values; expected a power of two"
            );
            values.iter().try_for_each(|&value| check_element("a periodic value", value, modulus))?;
        }
        let values = self.periodic.len() as u64 * self.longest_period() as u64;
        ensure!(
            values <= MOST_PERIODIC_VALUES,
            TooLarge,
            "the AIR's periodic columns have {values} values over their longest period; expected at most {MOST_PERIODIC_VALUES}"
        );
        Ok(())
    }

    fn check_nodes(&self, modulus: u64) -> Result<Vec<Measure>> {
        let table = self.preprocessed.as_ref();
        let preprocessed = table.map_or(0, |table| table.columns);
        // A proof opens the whole of the next row, or none of it.
        let next = if self.next_row_columns.is_empty() { 0 } else { self.columns };
        let preprocessed_next = table.filter(|table| !table.next_row_columns.is_empty()).map_or(0, |_| preprocessed);

        let simple = |degree| Measure { degree, tree_size: 1, ..Measure::default() };
        let mut measures: Vec<Measure> = Vec::with_capacity(self.nodes.len());
        for (place, &node) in self.nodes.iter().enumerate() {
            let leaf = |what: &str, index: u32, count: usize, degree| {
                ensure!(
                    (index as usize) < count,
                    InvalidInput,
                    "the AIR's node {place} reads {what} {index}, but it declares {count}"
                );
                Ok(simple(degree))
            };
            let operand = |index: u32| {
                let refusal =
                    || error!(InvalidInput, "the AIR's node {place} uses node {index}; expected an earlier one");
                measures.get(index as usize).copied().ok_or_else(refusal)
            };
            let operation = |left, right, degree: fn(u32, u32) -> u32| {
                let (left, right) = (operand(left)?, operand(right)?);
                Result::Ok(Measure {
                    depth: 1 + left.depth.max(right.depth),
                    degree: degree(left.degree, right.degree),
                    tree_size: node
                        .operands()
                        .map(|index| measures[index as usize].tree_size)
                        .fold(1, u32::saturating_add),
                    is_only_for_constraints: left.is_only_for_constraints || right.is_only_for_constraints,
                })
            };
            let measure @ Measure { degree, .. } = match node {
                Node::IsFirstRow | Node::IsLastRow | Node::IsTransition => {
                    Measure { is_only_for_constraints: true, ..simple(1) }
                }
                Node::ExtensionGenerator => Measure { is_only_for_constraints: true, ..simple(0) },
                Node::Row(column) => leaf("column", column, self.columns, 1)?,
                Node::Next(column) => leaf("the next row's column", column, next, 1)?,
                Node::Preprocessed(column) => leaf("preprocessed column", column, preprocessed, 1)?,
                Node::PreprocessedNext(column) => {
                    leaf("the next row's preprocessed column", column, preprocessed_next, 1)?
                }
                Node::Periodic(column) => leaf("periodic column", column, self.periodic.len(), 1)?,
                Node::PublicValue(index) => leaf("public value", index, self.public_values, 0)?,
                Node::Constant(value) => check_element("a constant", value, modulus).map(|()| simple(0))?,
                Node::Add(left, right) | Node::Sub(left, right) => operation(left, right, u32::max)?,
                Node::Mul(left, right) => operation(left, right, u32::saturating_add)?,
                Node::Neg(operand) => operation(operand, operand, u32::max)?,
            };
            ensure!(
                degree <= MOST_DEGREE,
                TooLarge,
                "the AIR's node {place} has degree {degree}; expected at most {MOST_DEGREE}"
            );
            measures.push(measure);
        }
        Ok(measures)
    }
}

fn check_lookup(place: usize, lookup: &Lookup, measures: &[Measure]) -> Result<()> {
    let Lookup { bus, tuples, flags, .. } = lookup;
    check_indices("lookups", lookup.roots().map(|root| root as usize), measures.len())?;
    let (count, width) = (tuples.len(), tuples.first().map_or(0, |tuple| tuple.values.len()));
    let faults = [
        (count == 0, "has no tuples; expected at least one"),
        (
            bus.is_some() && flags.is_none() && count > 1,
            "has a bus and several tuples; expected one, or a flag for each",
        ),
        (bus.is_none() && flags.is_some(), "has flags and no bus; expected an exclusive lookup to name its bus"),
        (
            flags.as_ref().is_some_and(|flags| flags.len() != count),
            "has too few or too many flags; expected one for each tuple",
        ),
        (
            tuples.iter().any(|tuple| tuple.values.len() != width),
            "has tuples of different widths; expected one width, since a shorter tuple could pass for a longer one",
        ),
        (
            lookup.roots().any(|root| measures[root as usize].is_only_for_constraints),
            "uses isFirstRow, isLastRow, isTransition or the extension; expected columns and constants, since a selector \
             is not 1 where it selects",
        ),
    ];
    if let Some((_, fault)) = faults.iter().find(|(is_present, _)| *is_present) {
        return Err(error!(InvalidInput, "the AIR's lookup {place} {fault}"));
    }
    let sizes = [
        ("values in a tuple", width, MOST_TUPLE_VALUES),
        ("bytes in its bus's name", bus.as_ref().map_or(0, String::len), MOST_BUS_NAME_BYTES),
    ];
    for (things, count, most) in sizes {
        ensure!(count <= most, TooLarge, "the AIR's lookup {place} has {count} {things}; expected at most {most}");
    }
    Ok(())
}

fn check_indices(name: &str, mut indices: impl Iterator<Item = usize>, count: usize) -> Result<()> {
    match indices.find(|&index| index >= count) {
        Some(index) => Err(error!(InvalidInput, "the AIR has {index} in {name}; expected an index below {count}")),
        None => Ok(()),
    }
}

fn check_element(what: &str, Element(value): Element, modulus: u64) -> Result<()> {
    ensure!(value < modulus, InvalidInput, "the AIR has {value} as {what}; expected less than the modulus, {modulus}");
    Ok(())
}
