//! Matrices of mixed heights under one Merkle tree.

use std::cmp::Reverse;
use std::sync::Arc;

use primeshade_host::{Result, ensure};

use super::field::ProofField;
use super::level::{Level, Placement, Recipe, Salts};
use super::polynomials::Polynomials;
use crate::gpu::Chunks;
use crate::stark::Hash;
use crate::stark::nodes::Nodes;

/// Groups of matrices under one Merkle tree, on the GPU. Its clones share its memory, which the last one frees.
#[derive(Clone)]
pub struct Commitment {
    /// Tallest first.
    pub(super) levels: Vec<Arc<Level>>,
    /// Each group's level, and its place there.
    pub(super) groups: Vec<(usize, Placement)>,
    pub(super) nodes: Chunks,
    root: [u8; 32],
}

/// One group of a [`Commitment`].
#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub(super) level: &'a Level,
    pub(super) placement: Placement,
}

/// How a commitment is made.
#[derive(Clone, Copy)]
pub(super) struct Method {
    pub(super) hash: Hash,
    pub(super) log_blowup: u32,
    pub(super) salt: u32,
    pub(super) is_compact: bool,
}

impl Commitment {
    pub(super) async fn new(field: &ProofField, groups: Vec<(Polynomials, Salts)>, method: Method) -> Result<Self> {
        ensure!(!groups.is_empty(), InvalidInput, "the commitment has no matrices; expected at least one");
        let mut heights: Vec<u32> = groups.iter().map(|(polynomials, _)| polynomials.matrix.rows()).collect();
        heights.sort_by_key(|&rows| Reverse(rows));
        heights.dedup();

        let mut recipes: Vec<Vec<Recipe>> = heights.iter().map(|_| Vec::new()).collect();
        let place = |(polynomials, salts): (Polynomials, Salts)| {
            let level = heights.partition_point(|&rows| rows > polynomials.matrix.rows());
            let first_column = recipes[level].last().map_or(0, |recipe| recipe.placement.span().end);
            let placement =
                Placement { first_column, count: polynomials.count, columns: polynomials.columns(), salt: method.salt };
            recipes[level].push(Recipe { placement, polynomials, salts });
            (level, placement)
        };
        let groups = groups.into_iter().map(place).collect();
        let levels =
            recipes.into_iter().map(|recipes| Level::new(field, recipes, method.log_blowup, method.is_compact));
        Self::of_levels(field, levels.collect::<Result<_>>()?, groups, method.hash).await
    }

    pub(super) async fn of_levels(
        field: &ProofField,
        levels: Vec<Level>,
        groups: Vec<(usize, Placement)>,
        hash: Hash,
    ) -> Result<Self> {
        let mut nodes = Nodes::allocate(&field.base, hash, levels[0].rows(), levels[0].columns())?;
        for level in &levels {
            for row in level.window_starts() {
                nodes.hash_rows(&level.window(field, row, 0..level.columns())?.matrix, row, level.rows())?;
            }
        }
        let (nodes, root) = nodes.finish().await?;
        Ok(Self { levels: levels.into_iter().map(Arc::new).collect(), groups, nodes, root })
    }

    /// Poseidon2's plain, little-endian values, or BLAKE3's bytes.
    pub fn root(&self) -> [u8; 32] {
        self.root
    }

    /// The logarithm of the count of its leaves, which is that of the rows of its tallest extended matrix.
    pub fn log_height(&self) -> u32 {
        self.levels[0].rows().ilog2()
    }

    /// Its groups, in the order that they were given.
    pub fn groups(&self) -> impl Iterator<Item = Group<'_>> {
        self.groups.iter().map(|&(level, placement)| Group { level: &self.levels[level], placement })
    }
}

impl Group<'_> {
    /// The logarithm of the count of its extended rows.
    pub fn log_height(&self) -> u32 {
        self.level.rows().ilog2()
    }
}
