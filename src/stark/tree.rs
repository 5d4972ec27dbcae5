//! A Merkle tree over one matrix's rows.

use std::fmt;

use primeshade_host::Result;

use super::Hash;
use super::nodes::Nodes;
use super::opening::{Opening, Request, open_together};
use crate::field::{Field, Vector};
use crate::gpu::{Chunks, Matrix};

/// A committed matrix and its Merkle tree, on the GPU. Dropping it frees both.
pub struct Tree {
    evaluations: Vector,
    /// The same buffers, with a column for each coefficient of an extension's elements.
    matrix: Matrix,
    hash: Hash,
    nodes: Chunks,
    root: [u8; 32],
}

impl Tree {
    /// Takes a matrix whose count of rows is a power of two.
    pub(super) async fn build(field: Field, matrix: Matrix, hash: Hash) -> Result<Self> {
        let mut nodes = Nodes::allocate(&field, hash, matrix.rows(), matrix.columns())?;
        nodes.hash_rows(&matrix, 0, matrix.rows())?;
        let (nodes, root) = nodes.finish().await?;
        Ok(Self { evaluations: Vector::reinterpreted(matrix.chunks().clone(), field), matrix, hash, nodes, root })
    }

    /// The commitment: Poseidon2's plain, little-endian values, or BLAKE3's bytes.
    pub fn root(&self) -> [u8; 32] {
        self.root
    }

    /// The extended matrix, with its rows bit-reversed.
    pub fn evaluations(&self) -> &Vector {
        &self.evaluations
    }

    /// The rows at these indices of [`Tree::evaluations`], with their paths.
    pub async fn open(&self, indices: &[usize]) -> Result<Vec<Opening>> {
        open_together(&self.evaluations.field, &[self.request(indices)]).await
    }

    pub(crate) fn request<'a>(&'a self, indices: &'a [usize]) -> Request<'a> {
        Request { matrix: Some(&self.matrix), nodes: Some(&self.nodes), indices }
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} tree of {} rows and {} columns", self.hash, self.matrix.rows(), self.matrix.columns())
    }
}
