//! Rows of a committed matrix, with their Merkle paths.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join};
use num_bigint::BigUint;
use primeshade_host::{Result, ensure};

use super::nodes::{DIGEST_BYTES, conversion, opening_bytes};
use super::self_test::sample_matrix;
use crate::field::{Field, Prime, field_preludes, to_words};
use crate::gpu::{Buffer, Chunking, Chunks, Family, Gpu, Kernel, Matrix, Prelude, Target, kernels};

/// One row, and what proves that it is in the tree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Opening {
    /// Plain, canonical values, whatever the field's encoding. An extension's are its elements' coefficients.
    pub row: Vec<u64>,
    /// From the leaf up.
    pub siblings: Vec<[u8; 32]>,
}

/// The rows of a matrix at some indices, or the paths of a tree there, or both.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(super) matrix: Option<&'a Matrix>,
    pub(super) nodes: Option<&'a Chunks>,
    pub(super) indices: &'a [usize],
}

impl Request<'_> {
    fn columns(&self) -> u32 {
        self.matrix.map_or(0, Matrix::columns)
    }

    fn leaves(&self) -> u32 {
        self.nodes.map_or(1, |nodes| nodes.chunking.length / 2)
    }

    fn opening_bytes(&self) -> u64 {
        opening_bytes(self.leaves(), self.columns())
    }

    /// Queues its openings, from a place in `indices` to a place in `output`.
    fn copy(&self, field: &Field, (indices, first_index): (&Buffer, u32), (output, first_unit): (&Buffer, u32)) {
        let program = field.gpu.program(Openings(field.prime.clone()));
        let count = self.indices.len() as u32 * (self.opening_bytes() / 8) as u32;
        let (has_factor, factor) = conversion(field, &field.encoding_factor()[1]);
        for (source, is_tree) in [(self.matrix.map(Matrix::chunks), false), (self.nodes, true)] {
            let Some(source) = source else { continue };
            let units = source.chunking.item_bytes.div_ceil(8) as u32;
            for (chunk, (start, length)) in source.buffers.iter().zip(source.chunking.spans()) {
                let arguments = kernels::stark::Open {
                    has_factor,
                    factor: &factor,
                    count,
                    first_index,
                    first_unit,
                    columns: self.columns(),
                    log_rows: self.leaves().ilog2(),
                    is_tree: is_tree.into(),
                    chunk_start: start * units,
                    chunk_length: length * units,
                    indices,
                    chunk,
                    openings: output,
                };
                field.gpu.dispatch(&program, arguments).threads(count, 300);
            }
        }
    }
}

/// Openings whose copying has been queued. They need their matrices and trees no longer.
#[derive(Default)]
pub(crate) struct Gathered {
    /// Buffers with their lengths, in which the openings follow one another as `open.wgsl` lays them out.
    pub(crate) parts: Vec<(Buffer, u64)>,
    /// Each opening's columns and bytes.
    shapes: Vec<(u32, u64)>,
}

impl Gathered {
    /// Queues more openings, none of which is empty.
    pub(crate) fn add(&mut self, field: &Field, requests: &[Request<'_>]) -> Result<()> {
        let gpu = &field.gpu;
        for request in requests {
            let rows = request.matrix.map_or(request.leaves(), Matrix::rows);
            for (place, &index) in request.indices.iter().enumerate() {
                ensure!(
                    index < rows as usize,
                    InvalidInput,
                    "indices[{place}] is {index}; expected a row below {rows}"
                );
            }
            // This fails if they are too many for one array.
            Chunking::new(request.indices.len() as u64, request.opening_bytes(), gpu.limits())?;
        }
        let (batches, sizes): (Vec<_>, Vec<_>) = in_batches(requests, gpu.limits().binding_bytes()).into_iter().unzip();
        let outputs = gpu.allocate(&sizes)?;
        for (output, batch) in outputs.iter().zip(batches) {
            let indices: Vec<_> = batch.iter().flat_map(|request| request.indices).map(|&index| index as u32).collect();
            let (buffer, mut first_index, mut first_unit) = (gpu.upload_words(&indices)?, 0, 0);
            for request in batch {
                let (count, bytes) = (request.indices.len(), request.opening_bytes());
                request.copy(field, (&buffer, first_index), (output, first_unit));
                self.shapes.extend(std::iter::repeat_n((request.columns(), bytes), count));
                first_index += count as u32;
                first_unit += count as u32 * (bytes / 8) as u32;
            }
        }
        self.parts.extend(outputs.into_iter().zip(sizes));
        Ok(())
    }

    /// All of them in order, with one read.
    pub(super) async fn read(self, gpu: &Gpu) -> Result<Vec<Opening>> {
        let mut bytes = vec![0; self.parts.iter().map(|part| part.1 as usize).sum()];
        gpu.read(&self.parts, bytes.as_mut_slice()).await?;
        let mut rest = bytes.as_slice();
        let next = |(columns, size): (u32, u64)| {
            let opening = rest.split_off(..size as usize).expect("every opening was read");
            let (row, path) = opening.split_at(8 * columns as usize);
            Opening { row: to_words(row), siblings: path.as_chunks().0.into() }
        };
        Ok(self.shapes.into_iter().map(next).collect())
    }
}

pub(super) async fn open_together(field: &Field, requests: &[Request<'_>]) -> Result<Vec<Opening>> {
    let mut gathered = Gathered::default();
    gathered.add(field, requests)?;
    gathered.read(&field.gpu).await
}

/// The same openings in order, cut into batches of at most so many bytes, which any one fits. Gives each with its bytes.
fn in_batches<'a>(requests: &[Request<'a>], most_bytes: u64) -> Vec<(Vec<Request<'a>>, u64)> {
    let mut batches: Vec<(Vec<_>, u64)> = Vec::new();
    for &request in requests {
        let (size, mut indices) = (request.opening_bytes(), request.indices);
        while !indices.is_empty() {
            let (mut batch, bytes) = batches.pop_if(|last| last.1 + size <= most_bytes).unwrap_or_default();
            let (taken, rest) = indices.split_at(indices.len().min(((most_bytes - bytes) / size) as usize));
            batch.push(Request { indices: taken, ..request });
            batches.push((batch, bytes + taken.len() as u64 * size));
            indices = rest;
        }
    }
    batches
}

#[derive(PartialEq)]
pub(crate) struct Openings(pub(crate) Arc<Prime>);

impl Family for Openings {
    fn subject(&self) -> String {
        format!("Merkle openings in the field {}", self.0.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&kernels::stark::OPEN]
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
    let matrix = Matrix::new(field.upload(&stored)?.chunks, COLUMNS as u32);
    let values = field.decode(&stored)?;
    let is_right = |(index, Opening { row, siblings }): (usize, Opening)| {
        let path = (0..ROWS.ilog2()).map(|level| digests.as_chunks::<32>().0[((ROWS + index) >> level) ^ 1]);
        path.eq(siblings) && row.into_iter().map(BigUint::from).eq(values[index * COLUMNS..][..COLUMNS].iter().cloned())
    };
    // The second request starts part of the way through the buffers that they share.
    let indices = [2, 1, 3];
    let request = |indices| Request { matrix: Some(&matrix), nodes: Some(&nodes), indices };
    let openings = open_together(&field, &[request(&indices[..2]), request(&indices[2..])]).await?;
    Ok(indices.into_iter().zip(openings).all(is_right))
}
