//! A table's constraints and fractions, compiled for the GPU.

use std::sync::Arc;

use p3_field::PrimeCharacteristicRing;
use primeshade::stark::scheme::{Challenge, Fractions, Scheme, WeightedSum};
use primeshade_host::{Result, ensure};

use crate::air_file::{Lookup, Node};
use crate::expressions::GpuNodes;
use crate::field::plain;
use crate::layout::Layout;
use crate::lowering::{LookupValues, Lowered, Sum, lower};
use crate::symbolic::Graph;
use crate::{DataAir, GpuField};

/// A product in the extension takes about 50 nodes, so this is reached only by an AIR with very many of them.
const MOST_LOWERED_NODES: usize = 1 << 22;

pub(crate) struct Program<F: GpuField> {
    pub(crate) layout: Arc<Layout<F>>,
    /// The AIR's nodes, then its lookups', and then those that lowering adds.
    pub(crate) nodes: Vec<Node>,
    /// Of the first two kinds.
    node_count: usize,
    /// As in the layout.
    lookups: Vec<Lookup>,
    constants: Vec<u64>,
    /// All constraints, with those of the lookups.
    pub(crate) constraints: WeightedSum,
    pub(crate) fractions: Option<Fractions>,
}

impl<F: GpuField> Program<F> {
    pub(crate) fn new(scheme: &Scheme, air: &DataAir<F>, layout: Arc<Layout<F>>) -> Result<Self> {
        let mut graph = Graph::after(air.file.nodes.clone());
        let lookups = graph.add_lookups(layout.lookups.iter());
        let (mut nodes, challenges) = (graph.nodes, F::Extension::zero_vec(2 * lookups.len()));
        let (node_count, values) = (nodes.len(), LookupValues { challenges: &challenges, total: F::Extension::ZERO });
        let lowered = lower::<F>(&air.file, &lookups, node_count, values);
        ensure!(
            lowered.nodes.len() <= MOST_LOWERED_NODES,
            TooLarge,
            "the AIR's arithmetic in the extension takes {} operations in the prime field; expected at most 2^22",
            lowered.nodes.len()
        );
        nodes.extend(&lowered.nodes);

        let GpuNodes { nodes: gpu_nodes, constants } = for_gpu(&nodes, air, &lowered);
        let constraints = scheme.compile_sum(&gpu_nodes, &terms(&lowered.constraints))?;
        let parts: Vec<Vec<u32>> = lowered.fractions.as_flattened().chunks(1).map(terms).collect();
        let parts: Vec<&[u32]> = parts.iter().map(Vec::as_slice).collect();
        let fractions =
            (!parts.is_empty()).then(|| scheme.compile_fractions(&gpu_nodes, parts.as_chunks().0)).transpose()?;
        Ok(Self { layout, nodes, node_count, lookups, constants, constraints, fractions })
    }

    pub(crate) fn lower(&self, air: &DataAir<F>, values: LookupValues<'_, F>) -> Lowered<F> {
        lower(&air.file, &self.lookups, self.node_count, values)
    }

    /// The AIR's own constraints alone, which read none of the lookups' columns.
    pub(crate) fn own_constraints(
        &self,
        scheme: &Scheme,
        air: &DataAir<F>,
        lowered: &Lowered<F>,
    ) -> Result<WeightedSum> {
        let own = &lowered.constraints[..air.file.constraints.len()];
        scheme.compile_sum(&for_gpu(&self.nodes, air, lowered).nodes, &terms(own))
    }

    /// All that its nodes read as constants on the GPU.
    pub(crate) fn constants(&self, public_values: &[F], lowered: &Lowered<F>) -> Vec<u64> {
        let varying = public_values.iter().chain(&lowered.parameters).map(F::as_canonical_u64);
        varying.chain(self.constants.iter().copied()).collect()
    }
}

fn for_gpu<F: GpuField>(nodes: &[Node], air: &DataAir<F>, lowered: &Lowered<F>) -> GpuNodes {
    GpuNodes::new(nodes, air.file.columns as u32, (air.file.public_values + lowered.parameters.len()) as u32)
}

fn terms<F: GpuField>(sums: &[Sum<F>]) -> Vec<u32> {
    sums.iter().flatten().map(|term| GpuNodes::index(term.node)).collect()
}

/// The weight of each term once constraints are combined by powers of α. Plonky3 does that by Horner's rule, so the last
/// constraint has the lowest power.
pub(crate) fn combined_weights<F: GpuField>(constraints: &[Sum<F>], alpha: F::Extension) -> Vec<Challenge> {
    let (mut weights, mut power) = (Vec::new(), F::Extension::ONE);
    for constraint in constraints.iter().rev() {
        // Most terms are whole constraints of the prime field, which need no product.
        let weigh = |weight| if weight == F::Extension::ONE { power } else { weight * power };
        weights.extend(constraint.iter().rev().map(|term| plain::<F>(weigh(term.weight))));
        power *= alpha;
    }
    weights.reverse();
    weights
}

/// The value of a sum, from those of the nodes.
pub(crate) fn value_of<F: GpuField>(sum: &Sum<F>, values: &[F::Extension]) -> F::Extension {
    let weigh = |weight, value| if weight == F::Extension::ONE { value } else { weight * value };
    sum.iter().map(|term| weigh(term.weight, values[term.node as usize])).sum()
}
