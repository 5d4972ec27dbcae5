//! A Merkle tree over a matrix's rows.

use std::fmt;

use num_bigint::BigUint;
use primeshade_host::{Result, ensure};

use super::Hash;
use super::hash::{BLOCK_WORK, Hashing};
use super::opening::opening_bytes;
use crate::field::{Field, Vector};
use crate::gpu::{Buffer, Chunking, Chunks, Matrix, Program, kernels};

pub(super) const DIGEST_BYTES: u64 = 32;

/// A committed matrix and its Merkle tree, on the GPU. Dropping it frees both.
pub struct Tree {
    pub(super) evaluations: Vector,
    /// The same buffers, with a column for each coefficient of an extension's elements.
    pub(super) matrix: Matrix,
    pub(super) hash: Hash,
    /// Node i has children 2·i and 2·i + 1. The root is node 1, and the leaves are the second half.
    pub(super) nodes: Chunks,
    pub(super) root: [u8; 32],
}

/// How a tree's nodes are split, and the buffers that building it takes: the nodes', and one for
/// the hash's states.
pub(super) fn layout(field: &Field, rows: u32, columns: u32, hash: Hash) -> Result<(Chunking, Vec<u64>)> {
    let limits = field.gpu.limits();
    let opening_bytes = opening_bytes(rows, columns);
    ensure!(
        opening_bytes <= limits.binding_bytes(),
        TooLarge,
        "one row and its path take {opening_bytes} bytes; expected at most {}, the size of a storage binding",
        limits.binding_bytes()
    );
    // A power of two, so that a chunk's nodes all have their parents in one chunk.
    let whole = Chunking::new(2 * u64::from(rows), DIGEST_BYTES, limits)?;
    let chunking = Chunking { per_chunk: 1 << whole.per_chunk.ilog2(), ..whole };
    let row_bytes = field.prime.byte_length() * u64::from(columns);
    let rows_at_once = u64::from(rows).min(limits.binding_bytes() / row_bytes);
    let states_bytes = rows_at_once * u64::from(Hashing::new(hash, field).state_digests(columns)) * DIGEST_BYTES;
    Ok((chunking, [chunking.sizes(), vec![states_bytes.max(DIGEST_BYTES)]].concat()))
}

/// The `has_factor` and `factor` with which `convert.wgsl` multiplies stored values by this ratio.
pub(super) fn conversion(field: &Field, ratio: &BigUint) -> (u32, Vec<u32>) {
    ((ratio.bits() > 1).into(), field.prime.kernel_factor(ratio))
}

impl Tree {
    /// Takes a matrix whose count of rows is a power of two.
    pub(super) async fn build(field: Field, matrix: Matrix, hash: Hash) -> Result<Self> {
        let gpu = field.gpu.clone();
        let (chunking, sizes) = layout(&field, matrix.rows(), matrix.columns(), hash)?;
        let mut buffers = gpu.allocate(&sizes)?;
        let states = buffers.pop().expect("one buffer for each size");
        let evaluations = Vector::reinterpreted(matrix.chunks().clone(), field);
        let mut tree = Self { evaluations, matrix, hash, nodes: Chunks { chunking, buffers }, root: [0; 32] };
        tree.hash_leaves(&states);
        tree.hash_nodes();
        tree.root.copy_from_slice(bytemuck::cast_slice(&gpu.read_short(&tree.nodes.buffers[0], 16).await?[8..]));
        Ok(tree)
    }

    /// The commitment: Poseidon2's plain, little-endian values, or BLAKE3's bytes.
    pub fn root(&self) -> [u8; 32] {
        self.root
    }

    /// The extended matrix, with its rows bit-reversed.
    pub fn evaluations(&self) -> &Vector {
        &self.evaluations
    }

    pub(super) fn rows(&self) -> u32 {
        self.matrix.rows()
    }

    fn program(&self) -> Program {
        let field = &self.evaluations.field;
        field.gpu.program(Hashing::new(self.hash, field))
    }

    fn hash_leaves(&self, states: &Buffer) {
        let (field, columns) = (&self.evaluations.field, self.matrix.columns());
        let (gpu, hashing) = (&field.gpu, Hashing::new(self.hash, field));
        let (program, (has_factor, factor)) = (self.program(), conversion(field, &field.load_ratio()));
        let mut row = 0;
        while row < self.rows() {
            let (values, rows_left) = self.matrix.locate_row(row);
            let (digests, digests_left) = self.nodes.locate(self.rows() + row);
            let count = rows_left.min(digests_left);
            for pass in hashing.passes(columns, gpu.limits()) {
                let arguments = kernels::stark::Leaves {
                    has_factor,
                    factor: &factor,
                    count,
                    columns,
                    first_column: pass.start,
                    end_column: pass.end,
                    first_value: values.1,
                    first_digest: digests.1,
                    state_digests: hashing.state_digests(columns),
                    matrix: values.0,
                    digests: digests.0,
                    states,
                };
                gpu.dispatch(&program, arguments).threads(count, hashing.work(pass.len() as u64));
            }
            row += count;
        }
    }

    fn hash_nodes(&self) {
        let field = &self.evaluations.field;
        let (program, per_chunk) = (self.program(), self.nodes.chunking.per_chunk);
        for level_start in (0..self.rows().ilog2()).rev().map(|level| 1 << level) {
            let count = (per_chunk / 2).min(level_start);
            for parent in (level_start..2 * level_start).step_by(count as usize) {
                let ((parents, _), (children, _)) = (self.nodes.locate(parent), self.nodes.locate(2 * parent));
                let is_one_chunk = 2 * parent < per_chunk;
                let arguments = kernels::stark::Nodes {
                    count,
                    first_parent: parents.1,
                    first_child: children.1,
                    children_are_with_parents: is_one_chunk.into(),
                    parents: parents.0,
                    children: (!is_one_chunk).then_some(children.0),
                };
                field.gpu.dispatch(&program, arguments).threads(count, BLOCK_WORK);
            }
        }
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} tree of {} rows and {} columns", self.hash, self.rows(), self.matrix.columns())
    }
}
