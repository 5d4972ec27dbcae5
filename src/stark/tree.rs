//! A Merkle tree over a matrix's rows.

use std::fmt;

use super::Hash;
use crate::error::{Result, ensure};
use crate::field::{Field, Vector, to_words};
use crate::gpu::{Buffer, Chunking, Chunks, Kernel, kernel};

static LEAVES: Kernel = kernel!("stark/leaves", "stark/plain_value");
static NODES: Kernel = kernel!("stark/nodes");
static OPEN: Kernel = kernel!("stark/open", "stark/plain_value");
pub(super) static KERNELS: [&Kernel; 3] = [&LEAVES, &NODES, &OPEN];

const DIGEST_BYTES: u64 = 32;
/// A rough count of the 32-bit operations in absorbing four values, or in hashing one pair.
const HASH_WORK: u64 = 30_000;

/// A committed matrix and its Merkle tree, on the GPU. Dropping it frees both.
pub struct Tree {
    pub(crate) evaluations: Vector,
    columns: u32,
    hash: Hash,
    /// Node i has children 2·i and 2·i + 1. The root is node 1, and the leaves are the second half.
    pub(super) nodes: Chunks,
    root: [u8; 32],
}

/// One row, and what proves that it is in the tree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Opening {
    /// Plain, canonical values, whatever the field's encoding.
    pub row: Vec<u64>,
    /// From the leaf up.
    pub siblings: Vec<[u8; 32]>,
}

/// How a tree's nodes are split, and the buffers that building it takes: the nodes', one row's, and one for
/// the hash's states between passes.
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
    let row_bytes = 8 * u64::from(columns);
    let rows_at_once = u64::from(rows).min(limits.binding_bytes() / row_bytes);
    let states_bytes = rows_at_once * u64::from(hash.state_digests(columns, limits)) * DIGEST_BYTES;
    Ok((chunking, [chunking.sizes(), vec![row_bytes, states_bytes.max(DIGEST_BYTES)]].concat()))
}

pub(super) fn opening_bytes(rows: u32, columns: u32) -> u64 {
    8 * u64::from(columns) + DIGEST_BYTES * u64::from(rows.ilog2())
}

impl Tree {
    /// Takes a matrix whose count of rows is a power of two.
    pub(super) async fn build(evaluations: Vector, columns: u32, hash: Hash) -> Result<Self> {
        let gpu = evaluations.field.gpu.clone();
        let (chunking, sizes) = layout(&evaluations.field, evaluations.len() as u32 / columns, columns, hash)?;
        let mut buffers = gpu.allocate(&sizes)?;
        let scratch = buffers.split_off(sizes.len() - 2);
        let mut tree = Self { evaluations, columns, hash, nodes: Chunks { chunking, buffers }, root: [0; 32] };
        tree.hash_leaves(&scratch[0], &scratch[1]);
        tree.hash_nodes();
        tree.root.copy_from_slice(bytemuck::cast_slice(&gpu.read_words(&tree.nodes.buffers[0], 16).await?[8..]));
        Ok(tree)
    }

    /// The commitment: four little-endian values for Poseidon2, or BLAKE3's bytes.
    pub fn root(&self) -> [u8; 32] {
        self.root
    }

    /// The extended matrix, with its rows bit-reversed.
    pub fn evaluations(&self) -> &Vector {
        &self.evaluations
    }

    /// The rows at these indices of [`Tree::evaluations`], with their paths.
    pub async fn open(&self, indices: &[usize]) -> Result<Vec<Opening>> {
        let parts = self.gather(indices)?;
        let size = opening_bytes(self.rows(), self.columns) as usize;
        let mut bytes = vec![0; indices.len() * size];
        self.evaluations.field.gpu.read(&parts, bytes.as_mut_slice()).await?;
        let opening = |bytes: &[u8]| {
            let (row, path) = bytes.split_at(8 * self.columns as usize);
            Opening { row: to_words(row), siblings: path.as_chunks().0.into() }
        };
        Ok(bytes.chunks(size).map(opening).collect())
    }

    fn rows(&self) -> u32 {
        self.nodes.chunking.length / 2
    }

    /// Queues the copying of openings, as `open.wgsl` lays them out. Gives each buffer with its length.
    pub(crate) fn gather(&self, indices: &[usize]) -> Result<Vec<(Buffer, u64)>> {
        let (field, rows) = (&self.evaluations.field, self.rows());
        for (place, &index) in indices.iter().enumerate() {
            ensure!(index < rows as usize, InvalidInput, "indices[{place}] is {index}; expected a row below {rows}");
        }
        let (gpu, program) = (&field.gpu, self.hash.program(field));
        let batches = Chunking::new(indices.len() as u64, opening_bytes(rows, self.columns), gpu.limits())?;
        let outputs = gpu.allocate(&batches.sizes())?;
        for (output, batch) in outputs.iter().zip(indices.chunks(batches.per_chunk as usize)) {
            let indices = gpu.upload_words(&batch.iter().map(|&index| index as u32).collect::<Vec<_>>())?;
            let count = batch.len() as u32 * (batches.item_bytes / 8) as u32;
            for (source, is_tree) in [(&self.evaluations.chunks, false), (&self.nodes, true)] {
                let units = (source.chunking.item_bytes / 8) as u32;
                for (chunk, (start, length)) in source.buffers.iter().zip(source.chunking.spans()) {
                    gpu.dispatch(&program, &OPEN)
                        .set("count", count)
                        .set("columns", self.columns)
                        .set("log_rows", rows.ilog2())
                        .set("is_montgomery", field.montgomery)
                        .set("is_tree", is_tree)
                        .set("chunk_start", start * units)
                        .set("chunk_length", length * units)
                        .bind("indices", &indices)
                        .bind("chunk", chunk)
                        .bind("openings", output)
                        .threads(count, 300);
                }
            }
        }
        Ok(outputs.into_iter().zip(batches.sizes()).collect())
    }

    /// A row that starts in one chunk of the matrix and ends in the next is put together in `spare_row`.
    fn hash_leaves(&self, spare_row: &Buffer, states: &Buffer) {
        let Self { evaluations: Vector { field, chunks: matrix }, columns, .. } = self;
        let (gpu, program) = (&field.gpu, self.hash.program(field));
        let mut row = 0;
        while row < self.rows() {
            let (mut values, values_left) = matrix.locate(row * columns);
            let (digests, digests_left) = self.nodes.locate(self.rows() + row);
            if values_left < *columns {
                let (start, front) = (8 * u64::from(values.1), 8 * u64::from(values_left));
                let ((next, _), _) = matrix.locate(row * columns + values_left);
                gpu.copy_range(values.0, start..start + front, spare_row, 0);
                gpu.copy_range(next, 0..8 * u64::from(*columns) - front, spare_row, front);
                values = (spare_row, 0);
            }
            let count = (values_left / columns).clamp(1, digests_left);
            for pass in self.hash.passes(*columns, gpu.limits()) {
                gpu.dispatch(&program, &LEAVES)
                    .set("count", count)
                    .set("columns", *columns)
                    .set("first_column", pass.start)
                    .set("end_column", pass.end)
                    .set("first_value", values.1)
                    .set("first_digest", digests.1)
                    .set("is_montgomery", field.montgomery)
                    .set("state_digests", self.hash.state_digests(*columns, gpu.limits()))
                    .bind("matrix", values.0)
                    .bind("digests", digests.0)
                    .bind("states", states)
                    .threads(count, pass.len().div_ceil(4) as u64 * HASH_WORK);
            }
            row += count;
        }
    }

    fn hash_nodes(&self) {
        let field = &self.evaluations.field;
        let (program, per_chunk) = (self.hash.program(field), self.nodes.chunking.per_chunk);
        for level_start in (0..self.rows().ilog2()).rev().map(|level| 1 << level) {
            let count = (per_chunk / 2).min(level_start);
            for parent in (level_start..2 * level_start).step_by(count as usize) {
                let ((parents, _), (children, _)) = (self.nodes.locate(parent), self.nodes.locate(2 * parent));
                let is_one_chunk = 2 * parent < per_chunk;
                let dispatch = field.gpu.dispatch(&program, &NODES).bind("parents", parents.0);
                let dispatch = if is_one_chunk { dispatch } else { dispatch.bind("children", children.0) };
                dispatch
                    .set("count", count)
                    .set("first_parent", parents.1)
                    .set("first_child", children.1)
                    .set("children_are_with_parents", is_one_chunk)
                    .threads(count, HASH_WORK);
            }
        }
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} tree of {} rows and {} columns", self.hash, self.rows(), self.columns)
    }
}
