//! The nodes of a Merkle tree over the rows of matrices, as in Plonky3's `MerkleTreeMmcs`.

use num_bigint::BigUint;
use primeshade_host::{Result, ensure};

use super::Hash;
use super::hash::{BLOCK_WORK, Hashing};
use crate::field::Field;
use crate::gpu::{Chunking, Chunks, Matrix, kernels};

pub(super) const DIGEST_BYTES: u64 = 32;

/// Node i has children 2·i and 2·i + 1. The root is node 1, and the leaves are the second half.
pub(super) struct Nodes<'a> {
    field: &'a Field,
    hash: Hash,
    chunks: Chunks,
    /// The sum of the heights of the matrices that have been hashed. Each is a power of two.
    heights: u32,
}

/// The size of a row and its path, as `open.wgsl` lays them out.
pub(super) fn opening_bytes(rows: u32, columns: u32) -> u64 {
    8 * u64::from(columns) + DIGEST_BYTES * u64::from(rows.ilog2())
}

/// How the nodes over one matrix are split, and the buffers that hashing it takes: the nodes', and then one for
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
    Ok((chunking, [chunking.sizes(), vec![states_bytes(field, rows, columns, hash)]].concat()))
}

fn states_bytes(field: &Field, rows: u32, columns: u32, hash: Hash) -> u64 {
    let row_bytes = field.prime.byte_length() * u64::from(columns);
    let rows_at_once = u64::from(rows).min(field.gpu.limits().binding_bytes() / row_bytes);
    (rows_at_once * u64::from(Hashing::new(hash, field).state_digests(columns))).max(1) * DIGEST_BYTES
}

/// The `has_factor` and `factor` with which `convert.wgsl` multiplies stored values by this ratio.
pub(super) fn conversion(field: &Field, ratio: &BigUint) -> (u32, Vec<u32>) {
    ((ratio.bits() > 1).into(), field.prime.kernel_factor(ratio))
}

impl<'a> Nodes<'a> {
    /// For a tallest matrix of this shape, whose count of rows is a power of two.
    pub(super) fn allocate(field: &'a Field, hash: Hash, rows: u32, columns: u32) -> Result<Self> {
        let chunks = Chunks::new(&field.gpu, layout(field, rows, columns, hash)?.0)?;
        Ok(Self { field, hash, chunks, heights: 0 })
    }

    /// Queues the hashing of `rows`, which are those from `first_row` of the tree's matrix of this height.
    pub(super) fn hash_rows(&mut self, rows: &Matrix, first_row: u32, height: u32) -> Result<()> {
        let (field, columns) = (self.field, rows.columns());
        let (gpu, hashing) = (&field.gpu, Hashing::new(self.hash, field));
        let states = &gpu.allocate(&[states_bytes(field, rows.rows(), columns, self.hash)])?[0];
        let program = gpu.program(Hashing::new(self.hash, field));
        let (has_factor, factor) = conversion(field, &field.load_ratio());
        let mut row = 0;
        while row < rows.rows() {
            let (values, rows_left) = rows.locate_row(row);
            let (digests, digests_left) = self.chunks.locate(height + first_row + row);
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
        self.heights |= height;
        Ok(())
    }

    /// Hashes every level above the leaves, once all rows are hashed. Gives the nodes and the root.
    pub(super) async fn finish(self) -> Result<(Chunks, [u8; 32])> {
        let Self { field: Field { gpu, .. }, chunks, heights, .. } = self;
        let (program, per_chunk) = (gpu.program(Hashing::new(self.hash, self.field)), chunks.chunking.per_chunk);
        for level_start in (0..heights.ilog2()).rev().map(|level| 1 << level) {
            let (count, has_rows) = ((per_chunk / 2).min(level_start), heights & level_start != 0);
            for parent in (level_start..2 * level_start).step_by(count as usize) {
                let ((parents, _), (children, _)) = (chunks.locate(parent), chunks.locate(2 * parent));
                let is_one_chunk = 2 * parent < per_chunk;
                let arguments = kernels::stark::Nodes {
                    count,
                    first_parent: parents.1,
                    first_child: children.1,
                    children_are_with_parents: is_one_chunk.into(),
                    has_rows: has_rows.into(),
                    parents: parents.0,
                    children: (!is_one_chunk).then_some(children.0),
                };
                gpu.dispatch(&program, arguments).threads(count, BLOCK_WORK << u32::from(has_rows));
            }
        }
        let mut root = [0; 32];
        root.copy_from_slice(bytemuck::cast_slice(&gpu.read_short(&chunks.buffers[0], 16).await?[8..]));
        Ok((chunks, root))
    }
}
