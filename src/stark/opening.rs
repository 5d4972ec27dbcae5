//! Rows of a committed matrix, with their Merkle paths.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join};
use num_bigint::BigUint;

use super::self_test::sample_matrix;
use super::tree::{DIGEST_BYTES, converting};
use super::{Hash, Tree};
use crate::error::{Result, ensure};
use crate::field::{Field, Prime, field_preludes, to_words};
use crate::gpu::{Buffer, Chunking, Chunks, Family, Gpu, Kernel, Matrix, Prelude, Target, kernel};

static OPEN: Kernel = kernel!("stark/open", "stark/convert");

/// One row, and what proves that it is in the tree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Opening {
    /// Plain, canonical values, whatever the field's encoding. An extension's are its elements' coefficients.
    pub row: Vec<u64>,
    /// From the leaf up.
    pub siblings: Vec<[u8; 32]>,
}

pub(super) fn opening_bytes(rows: u32, columns: u32) -> u64 {
    8 * u64::from(columns) + DIGEST_BYTES * u64::from(rows.ilog2())
}

impl Tree {
    /// The rows at these indices of [`Tree::evaluations`], with their paths.
    pub async fn open(&self, indices: &[usize]) -> Result<Vec<Opening>> {
        let parts = self.gather(indices)?;
        let size = opening_bytes(self.rows(), self.matrix.columns()) as usize;
        let mut bytes = vec![0; indices.len() * size];
        self.evaluations.field.gpu.read(&parts, bytes.as_mut_slice()).await?;
        let opening = |bytes: &[u8]| {
            let (row, path) = bytes.split_at(8 * self.matrix.columns() as usize);
            Opening { row: to_words(row), siblings: path.as_chunks().0.into() }
        };
        Ok(bytes.chunks(size).map(opening).collect())
    }

    /// Queues the copying of openings, as `open.wgsl` lays them out. Gives each buffer with its length.
    pub(crate) fn gather(&self, indices: &[usize]) -> Result<Vec<(Buffer, u64)>> {
        let (field, rows) = (&self.evaluations.field, self.rows());
        for (place, &index) in indices.iter().enumerate() {
            ensure!(index < rows as usize, InvalidInput, "indices[{place}] is {index}; expected a row below {rows}");
        }
        let (gpu, program) = (&field.gpu, field.gpu.program(Openings(field.prime.clone())));
        let batches = Chunking::new(indices.len() as u64, opening_bytes(rows, self.matrix.columns()), gpu.limits())?;
        let outputs = gpu.allocate(&batches.sizes())?;
        for (output, batch) in outputs.iter().zip(indices.chunks(batches.per_chunk as usize)) {
            let indices = gpu.upload_words(&batch.iter().map(|&index| index as u32).collect::<Vec<_>>())?;
            let count = batch.len() as u32 * (batches.item_bytes / 8) as u32;
            for (source, is_tree) in [(self.matrix.chunks(), false), (&self.nodes, true)] {
                let units = source.chunking.item_bytes.div_ceil(8) as u32;
                for (chunk, (start, length)) in source.buffers.iter().zip(source.chunking.spans()) {
                    converting(gpu.dispatch(&program, &OPEN), field, &field.encoding_factor()[1])
                        .set("count", count)
                        .set("columns", self.matrix.columns())
                        .set("log_rows", rows.ilog2())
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
}

#[derive(PartialEq)]
pub(crate) struct Openings(pub(crate) Arc<Prime>);

impl Family for Openings {
    fn subject(&self) -> String {
        format!("Merkle openings in the field {}", self.0.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&OPEN]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        field_preludes(&self.0, target)
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        let plain = Field::plain(gpu, &self.0);
        let montgomery = Field { montgomery: true, ..plain.clone() };
        try_join(opens_known_rows(plain), opens_known_rows(montgomery)).map(|both| Ok(both? == (true, true))).boxed()
    }
}

/// The self-test, on a tree of made-up nodes that lie in two chunks.
async fn opens_known_rows(field: Field) -> Result<bool> {
    const ROWS: usize = 4;
    const COLUMNS: usize = 13;
    let stored = sample_matrix(&field, (ROWS * COLUMNS) as u32);
    let digests: Vec<u8> = (0..=255).collect();
    let chunking = Chunking { length: 2 * ROWS as u32, item_bytes: DIGEST_BYTES, per_chunk: ROWS as u32 };
    let nodes = Chunks { chunking, buffers: field.gpu.upload(digests.as_slice(), &chunking.sizes())? };
    let evaluations = field.upload(&stored)?;
    let tree = Tree {
        matrix: Matrix::new(evaluations.chunks.clone(), COLUMNS as u32),
        evaluations,
        hash: Hash::default(),
        nodes,
        root: [0; 32],
    };
    let values = field.decode(&stored)?;
    let is_right = |(index, Opening { row, siblings }): (usize, Opening)| {
        let path = (0..ROWS.ilog2()).map(|level| digests.as_chunks::<32>().0[((ROWS + index) >> level) ^ 1]);
        path.eq(siblings) && row.into_iter().map(BigUint::from).eq(values[index * COLUMNS..][..COLUMNS].iter().cloned())
    };
    let indices = [2, 1];
    Ok(indices.into_iter().zip(tree.open(&indices).await?).all(is_right))
}
