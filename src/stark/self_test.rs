//! Known roots for the hashes.

use futures_util::future::try_join_all;
use primeshade_host::Result;

use super::hash::Hashing;
use super::nodes::{Nodes, opening_bytes};
use crate::field::{Field, FieldOptions};
use crate::gpu::{Chunks, Gpu, Matrix};

/// For each tree: its matrices' heights, the 8-byte units that a row starts, and whether it is in Montgomery form. Rows
/// end in the middle of a block, and of BLAKE3's first, second and third chunks.
const TREES: [(&[u32], u32, bool); 3] = [(&[4, 2], 13, false), (&[1], 129, false), (&[4], 259, true)];

/// The stored bytes of a matrix, from which the known roots follow.
pub(super) fn sample_matrix(field: &Field, length: u32) -> Vec<u8> {
    let units = (0u64..).map(|index| !index.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    units.flat_map(u64::to_le_bytes).take(length as usize * field.byte_length()).collect()
}

/// Checks every known tree whose rows a binding has room for.
pub(super) async fn commits_known_matrices(hashing: &Hashing, gpu: Gpu) -> Result<bool> {
    let checks =
        TREES.into_iter().zip(hashing.config().known_roots).map(async |((heights, units, montgomery), roots)| {
            let columns = (2 * units - 1).div_ceil(hashing.prime.words);
            if opening_bytes(heights[0], columns) > gpu.limits().binding_bytes() {
                return Ok(true);
            }
            let field = Field::new(gpu.clone(), hashing.prime.clone(), &FieldOptions::new().montgomery(montgomery))?;
            let mut nodes = Nodes::allocate(&field, hashing.hash, heights[0], columns)?;
            for &rows in heights {
                let chunking = field.chunking((rows * columns).into())?.in_whole_rows(columns);
                let buffers = gpu.upload(sample_matrix(&field, chunking.length).as_slice(), &chunking.sizes())?;
                nodes.hash_rows(&Matrix::new(Chunks { chunking, buffers }, columns), 0, rows)?;
            }
            Ok(nodes.finish().await?.1.starts_with(&roots[hashing.hash as usize].to_le_bytes()))
        });
    Ok(try_join_all(checks).await?.into_iter().all(|is_right| is_right))
}
