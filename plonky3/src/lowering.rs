//! Turns a table's constraints in the extension, and those of its lookups, into sums that the GPU's machine can run.
//!
//! That machine computes Σ w·e, where each expression e is in the prime field and each weight w is a constant of the
//! extension. Here every value of the extension is held as such a sum. Adding two, or multiplying one by a challenge, then
//! costs the GPU nothing. Only a product of two sums needs their coefficients, which become new nodes.
//!
//! The nodes never depend on the challenges. So they are compiled once, and each proof lowers again for its weights.

use std::collections::HashMap;

use p3_field::{BasedVectorSpace, PrimeCharacteristicRing};

use crate::GpuField;
use crate::air_file::{AirFile, Element, Lookup, Node, Tuple};
use crate::field::{degree, generator};

/// A longer sum is replaced by its coefficients, so that shared subexpressions cannot make sums grow without bound.
const MOST_TERMS: usize = 32;

/// A node times a weight.
#[derive(Clone, Copy)]
pub(crate) struct Term<F: GpuField> {
    pub(crate) node: u32,
    pub(crate) weight: F::Extension,
    /// Whether the weight is the same in every proof, so that its zeros and ones can be left out of the nodes.
    is_fixed: bool,
}

pub(crate) type Sum<F> = Vec<Term<F>>;

/// A table's constraints and fractions, for one proof's challenges.
pub(crate) struct Lowered<F: GpuField> {
    /// They follow the table's own. A `Row` or `Next` past the trace's columns reads the lookups' columns, with one for
    /// each coefficient. A `PublicValue` past the table's own reads `parameters`.
    pub(crate) nodes: Vec<Node>,
    pub(crate) parameters: Vec<F>,
    /// In Plonky3's order: the AIR's own, and then those of its lookups.
    pub(crate) constraints: Vec<Sum<F>>,
    /// The numerator and denominator of each lookup.
    pub(crate) fractions: Vec<[Sum<F>; 2]>,
}

/// What the lookups' constraints take from a transcript.
pub(crate) struct LookupValues<'a, F: GpuField> {
    /// For each lookup, its bus's α and then β.
    pub(crate) challenges: &'a [F::Extension],
    /// The sum of all the table's fractions.
    pub(crate) total: F::Extension,
}

/// `lookups` name nodes that follow the AIR's, and `node_count` is that of both together.
pub(crate) fn lower<F: GpuField>(
    file: &AirFile,
    lookups: &[Lookup],
    node_count: usize,
    values: LookupValues<'_, F>,
) -> Lowered<F> {
    let nodes = vec![Node::Constant(Element(1))];
    let lowered = Lowered { nodes, parameters: Vec::new(), constraints: Vec::new(), fractions: Vec::new() };
    let mut lowering = Lowering { lowered, one: node_count as u32, file };
    lowering.add_own_constraints();
    if !lookups.is_empty() {
        lowering.add_lookups(lookups, values);
    }
    lowering.lowered
}

struct Lowering<'a, F: GpuField> {
    lowered: Lowered<F>,
    /// The first new node, which is the constant 1.
    one: u32,
    file: &'a AirFile,
}

fn fixed<F: GpuField>(node: u32, weight: F::Extension) -> Term<F> {
    Term { node, weight, is_fixed: true }
}

fn of_node<F: GpuField>(node: u32) -> Sum<F> {
    vec![fixed(node, F::Extension::ONE)]
}

/// A sum times the weight of `factor`.
fn scaled<F: GpuField>(sum: &[Term<F>], factor: Term<F>) -> Sum<F> {
    let scale = |term: &Term<F>| Term {
        weight: term.weight * factor.weight,
        is_fixed: term.is_fixed && factor.is_fixed,
        ..*term
    };
    sum.iter().map(scale).collect()
}

fn negated<F: GpuField>(sum: &[Term<F>]) -> Sum<F> {
    scaled(sum, fixed(0, F::Extension::NEG_ONE))
}

/// The sum of each coefficient times its power of the generator.
fn of_coefficients<F: GpuField>(coefficients: impl IntoIterator<Item = Option<u32>>) -> Sum<F> {
    let terms = coefficients.into_iter().zip(generator::<F>().powers());
    terms.filter_map(|(node, power)| Some(fixed(node?, power))).collect()
}

/// The constraints.
impl<F: GpuField> Lowering<'_, F> {
    fn add_own_constraints(&mut self) {
        let (file, mut in_extension) = (self.file, HashMap::new());
        let at = |known: &HashMap<u32, Sum<F>>, node: u32| known.get(&node).cloned().unwrap_or_else(|| of_node(node));
        let first = file.nodes.iter().position(|&node| node == Node::ExtensionGenerator).unwrap_or(file.nodes.len());
        for (index, &node) in (0..).zip(&file.nodes).skip(first) {
            let of = |node: u32| at(&in_extension, node);
            let sum = match node {
                Node::ExtensionGenerator => vec![fixed(self.one, generator::<F>())],
                _ if node.operands().all(|operand| !in_extension.contains_key(&operand)) => continue,
                Node::Add(left, right) => self.add(of(left), &of(right)),
                Node::Sub(left, right) => self.add(of(left), &negated(&of(right))),
                Node::Mul(left, right) => self.mul(&of(left), &of(right)),
                Node::Neg(operand) => negated(&of(operand)),
                _ => continue,
            };
            in_extension.insert(index, sum);
        }
        self.lowered.constraints = file.constraints.iter().map(|&root| at(&in_extension, root)).collect();
    }

    /// `LogUpGadget`'s constraints. Column 0 is the running sum, and each lookup has a column for its fraction.
    fn add_lookups(&mut self, lookups: &[Lookup], LookupValues { challenges, total }: LookupValues<'_, F>) {
        let sum_so_far = self.column(Node::Row, 0);
        let mut sum_with_row = sum_so_far.clone();
        for (place, (lookup, &[alpha, beta])) in lookups.iter().zip(challenges.as_chunks().0).enumerate() {
            let ([numerator, denominator], fraction) =
                (self.fraction(lookup, alpha, beta), self.column(Node::Row, place + 1));
            let product = self.mul(&denominator, &fraction);
            let constraint = self.add(product, &negated(&numerator));
            self.lowered.constraints.push(constraint);
            self.lowered.fractions.push([numerator, denominator]);
            sum_with_row = self.add(sum_with_row, &fraction);
        }
        let minus_sum = negated(&self.settled(&sum_with_row));
        let (next_sum, total) = (self.column(Node::Next, 0), self.challenge(total));
        let differences = [sum_so_far, self.add(next_sum, &minus_sum), self.add(vec![total], &minus_sum)];
        for (selector, difference) in
            [Node::IsFirstRow, Node::IsTransition, Node::IsLastRow].into_iter().zip(differences)
        {
            let selector = of_node(self.push(selector));
            let constraint = self.mul(&selector, &difference);
            self.lowered.constraints.push(constraint);
        }
    }

    /// The numerator and denominator of Σ count/(α − tuple) over a lookup's tuples.
    fn fraction(
        &mut self,
        Lookup { tuples, flags, .. }: &Lookup,
        alpha: F::Extension,
        beta: F::Extension,
    ) -> [Sum<F>; 2] {
        let [mut numerator, mut denominator] = [Vec::new(), of_node(self.one)];
        for (place, Tuple { values, count }) in tuples.iter().enumerate() {
            // A tuple is a polynomial in β, whose last value is its constant term.
            let (mut own, count) = (vec![self.challenge(alpha)], of_node(*count));
            for (exponent, (&node, power)) in values.iter().rev().zip(beta.powers()).enumerate() {
                own = self.add(own, &[Term { node, weight: -power, is_fixed: exponent == 0 }]);
            }
            if let Some(flags) = flags {
                // Where no flag is 1, the fraction is 0/1.
                let (flag, excess) = (of_node(flags[place]), self.add(own, &negated(&of_node(self.one))));
                let [count, excess] = [count, excess].map(|sum| self.mul(&flag, &sum));
                [numerator, denominator] = [self.add(numerator, &count), self.add(denominator, &excess)];
            } else if place == 0 {
                [numerator, denominator] = [count, own];
            } else {
                let [own, earlier] = [own, denominator].map(|sum| self.settled(&sum));
                let [left, right] = [self.mul(&numerator, &own), self.mul(&count, &earlier)];
                [numerator, denominator] = [self.add(left, &right), self.mul(&earlier, &own)];
            }
        }
        [numerator, denominator]
    }

    /// One of the lookups' columns, in this row or the next.
    fn column(&mut self, row: fn(u32) -> Node, column: usize) -> Sum<F> {
        let first = (self.file.columns + column * degree::<F>()) as u32;
        of_coefficients(Vec::from_iter((first..).take(degree::<F>()).map(|column| Some(self.push(row(column))))))
    }

    fn challenge(&self, weight: F::Extension) -> Term<F> {
        Term { node: self.one, weight, is_fixed: false }
    }
}

/// Arithmetic on sums.
impl<F: GpuField> Lowering<'_, F> {
    fn add(&mut self, mut sum: Sum<F>, other: &[Term<F>]) -> Sum<F> {
        for term in other {
            match sum.iter_mut().find(|own| own.node == term.node) {
                Some(own) => (own.weight, own.is_fixed) = (own.weight + term.weight, own.is_fixed && term.is_fixed),
                None => sum.push(*term),
            }
        }
        if sum.len() > MOST_TERMS { self.settled(&sum) } else { sum }
    }

    fn mul(&mut self, left: &[Term<F>], right: &[Term<F>]) -> Sum<F> {
        match (left, right) {
            (&[constant], other) | (other, &[constant]) if constant.node == self.one => scaled(other, constant),
            _ => {
                let (left, right) = (self.coefficients(left), self.coefficients(right));
                let mut product = vec![None; 2 * degree::<F>() - 1];
                for (i, j) in (0..left.len()).flat_map(|i| (0..right.len()).map(move |j| (i, j))) {
                    if let (Some(left), Some(right)) = (left[i], right[j]) {
                        let term = self.times(left, right);
                        product[i + j] = Some(self.plus(product[i + j], term));
                    }
                }
                of_coefficients(product)
            }
        }
    }

    /// The same value, as a sum whose coefficients take no more nodes to find.
    fn settled(&mut self, sum: &[Term<F>]) -> Sum<F> {
        of_coefficients(self.coefficients(sum))
    }

    /// A node for each coefficient, unless that is zero.
    fn coefficients(&mut self, sum: &[Term<F>]) -> Vec<Option<u32>> {
        let mut coefficients = vec![None; degree::<F>()];
        for (place, coefficient) in coefficients.iter_mut().enumerate() {
            for &Term { node, weight, is_fixed } in sum {
                let factor: F = weight.as_basis_coefficients_slice()[place];
                *coefficient = match *coefficient {
                    earlier if is_fixed && factor.is_zero() => earlier,
                    earlier if is_fixed && factor.is_one() => Some(self.plus(earlier, node)),
                    Some(earlier) if is_fixed && factor == F::NEG_ONE => Some(self.push(Node::Sub(earlier, node))),
                    earlier => {
                        let index = self.file.public_values + self.lowered.parameters.len();
                        self.lowered.parameters.push(factor);
                        let factor = self.push(Node::PublicValue(index as u32));
                        let term = self.times(node, factor);
                        Some(self.plus(earlier, term))
                    }
                };
            }
        }
        coefficients
    }

    fn plus(&mut self, earlier: Option<u32>, node: u32) -> u32 {
        earlier.map_or(node, |earlier| self.push(Node::Add(earlier, node)))
    }

    fn times(&mut self, left: u32, right: u32) -> u32 {
        match (left, right) {
            (one, other) | (other, one) if one == self.one => other,
            _ => self.push(Node::Mul(left, right)),
        }
    }

    fn push(&mut self, node: Node) -> u32 {
        self.lowered.nodes.push(node);
        self.one + self.lowered.nodes.len() as u32 - 1
    }
}
