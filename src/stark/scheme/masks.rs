//! The randomness that hides a trace.

use std::ops::Range;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use primeshade_host::Result;
use primeshade_host::random::random_bytes;

use super::field::ProofField;
use super::self_test;
use crate::field::{Prime, field_preludes, to_words};
use crate::gpu::{Family, Gpu, Kernel, Matrix, Prelude, Target, kernels};

/// A rough count of the 32-bit operations in a block of ChaCha20.
const BLOCK_WORK: u64 = 1200;

#[derive(PartialEq)]
pub(crate) struct Masking(pub(crate) Arc<Prime>);

impl Family for Masking {
    fn subject(&self) -> String {
        format!("random masks in the field {}", self.0.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&kernels::scheme::RANDOM]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        let mask = u32::MAX >> (u64::from(32 * self.0.words) - self.0.modulus.bits());
        vec![field_preludes(&self.0, target).remove(0).word("TOP_WORD_MASK", mask)]
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        async { self_test::masks_with_known_stream(&ProofField::for_self_test(gpu, &self.0)?).await }.boxed()
    }
}

/// One proof's generator. It cannot be cloned, so no stream has two uses.
pub(super) struct Masks {
    field: ProofField,
    key: Vec<u32>,
    streams: u32,
}

/// The salts of some matrices, as a stream for each. They can be made again at any time, so they need no memory.
pub(super) struct SaltStreams {
    key: Vec<u32>,
    first_stream: u32,
}

/// Where [`SaltStreams::fill`] puts its salts.
pub(super) struct SaltPlaces<'a> {
    pub(super) matrix: &'a Matrix,
    /// The row of the extended matrices at which `matrix` starts.
    pub(super) first_row: u32,
    /// Where the first salt of a row starts, the distance from each to the next, and their length.
    pub(super) first_column: u32,
    pub(super) stride: u32,
    pub(super) salt: u32,
}

impl Masks {
    pub(super) fn fresh(field: &ProofField) -> Result<Self> {
        Ok(Self::with_key(field, to_words(&random_bytes(32)?)))
    }

    pub(super) fn with_key(field: &ProofField, key: Vec<u32>) -> Self {
        Self { field: field.clone(), key, streams: 0 }
    }

    /// The values that a thread makes for a whole matrix. One block nearly always has enough.
    pub(super) fn run_length(&self) -> u32 {
        if self.field.value_bytes() == 8 { 8 } else { 12 }
    }

    pub(super) fn random_matrix(&mut self, rows: u32, columns: u32) -> Result<Matrix> {
        let (matrix, run) = (self.field.allocate(rows, columns)?, self.run_length());
        for (buffer, values) in matrix.chunks().iter() {
            let arguments = kernels::scheme::Random {
                count: values.div_ceil(run),
                streams: 1,
                first_stream: self.take_streams(1),
                first_row: 0,
                first_value: 0,
                row_length: run,
                stride: 0,
                run,
                end_value: values,
                key: &self.key,
                values: buffer,
            };
            dispatch(&self.field, arguments);
        }
        Ok(matrix)
    }

    /// For so many matrices.
    pub(super) fn salts(&mut self, count: u32) -> SaltStreams {
        SaltStreams { key: self.key.clone(), first_stream: self.take_streams(count) }
    }

    fn take_streams(&mut self, count: u32) -> u32 {
        self.streams += count;
        self.streams - count
    }
}

impl SaltStreams {
    /// Queues the salts of some of its matrices.
    pub(super) fn fill(&self, field: &ProofField, matrices: Range<u32>, places: SaltPlaces<'_>) {
        let SaltPlaces { matrix, mut first_row, first_column, stride, salt } = places;
        for (buffer, values) in matrix.chunks().iter() {
            let (rows, streams) = (values / matrix.columns(), matrices.len() as u32);
            let arguments = kernels::scheme::Random {
                count: rows * streams,
                streams,
                first_stream: self.first_stream + matrices.start,
                first_row,
                first_value: first_column,
                row_length: matrix.columns(),
                stride,
                run: salt,
                end_value: values,
                key: &self.key,
                values: buffer,
            };
            dispatch(field, arguments);
            first_row += rows;
        }
    }
}

fn dispatch(field: &ProofField, arguments: kernels::scheme::Random<'_>) {
    let (gpu, count) = (field.gpu(), arguments.count);
    gpu.dispatch(&gpu.program(Masking(field.prime())), arguments).threads(count, BLOCK_WORK);
}
