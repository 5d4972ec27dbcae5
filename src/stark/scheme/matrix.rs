//! Matrices of values on the host and on the GPU, and copies between them.

use std::ops::Range;

use primeshade_host::bytes::ByteSource;
use primeshade_host::{Result, ensure};

use super::field::ProofField;
use crate::TaskOptions;
use crate::gpu::{Chunks, Matrix, Piece, kernels};

/// A row-major matrix on the host, with a power of two of rows. Its values are plain, which is not in Montgomery form.
pub struct HostMatrix<'a> {
    source: Box<dyn ByteSource + Send + 'a>,
    columns: u32,
}

impl<'a> HostMatrix<'a> {
    /// Takes values of any type, and converts them with `plain` a piece at a time as they are uploaded. `value_bytes` is
    /// the field's [`byte_length`](crate::Field::byte_length).
    pub fn of_slice<T: Sync>(
        values: &'a [T],
        columns: usize,
        value_bytes: usize,
        plain: impl Fn(&T) -> u64 + Send + Sync + 'a,
    ) -> Self {
        Self { source: Box::new(Converted { values, value_bytes, plain }), columns: columns as u32 }
    }

    /// Takes little-endian values in JavaScript's memory, which then do not pass through wasm's.
    #[cfg(all(target_arch = "wasm32", feature = "npm-context"))]
    pub fn of_array(array: js_sys::Uint8Array, columns: usize) -> Self {
        Self { source: Box::new(primeshade_host::bytes::JsBytes::from(array)), columns: columns as u32 }
    }

    /// The bytes of all its values.
    pub fn byte_length(&self) -> u64 {
        self.source.byte_length()
    }

    pub(super) fn columns(&self) -> u32 {
        self.columns
    }

    pub(super) fn rows(&self, field: &ProofField) -> Result<u32> {
        let (bytes, row_bytes) = (self.byte_length(), field.value_bytes() * u64::from(self.columns));
        let rows = bytes.checked_div(row_bytes).filter(|rows| rows * row_bytes == bytes).unwrap_or(0);
        ensure!(
            rows.is_power_of_two() && rows <= u32::MAX.into(),
            InvalidInput,
            "the matrix has {bytes} bytes; expected a power of two of rows, each of {row_bytes} bytes"
        );
        Ok(rows as u32)
    }

    pub(super) fn read_rows(&self, field: &ProofField, rows: Range<u32>) -> Result<Vec<u64>> {
        let (count, row_bytes) = (self.rows(field)?, field.value_bytes() * u64::from(self.columns));
        ensure!(rows.end <= count, InvalidInput, "the rows end at {}; expected at most {count}", rows.end);
        let mut bytes = vec![0; rows.len() * row_bytes as usize];
        self.source.copy_to(u64::from(rows.start) * row_bytes, &mut bytes)?;
        Ok(field.values_of(&bytes))
    }

    pub(super) async fn upload(&self, field: &ProofField, task: &TaskOptions) -> Result<GpuMatrix> {
        let chunking = field.chunking(self.rows(field)?, self.columns)?;
        task.report("upload", 0.0);
        let report = &mut |piece: Piece<'_>| task.report("upload", piece.fraction);
        let buffers = field.gpu().upload_borrowed(&*self.source, &chunking.sizes(), report).await?;
        Ok(GpuMatrix(Matrix::new(Chunks { chunking, buffers }, self.columns)))
    }
}

/// Uploads matrices in turn, each with a share of the progress that follows its size.
pub(super) async fn upload_all(
    field: &ProofField,
    matrices: &[&HostMatrix<'_>],
    task: &TaskOptions,
) -> Result<Vec<GpuMatrix>> {
    let (whole, mut done) = (matrices.iter().map(|matrix| matrix.byte_length()).sum::<u64>() as f64, 0.0);
    let mut uploaded = Vec::new();
    for matrix in matrices {
        let start = done;
        done += matrix.byte_length() as f64;
        uploaded.push(matrix.upload(field, &task.within(start / whole..done / whole)).await?);
    }
    Ok(uploaded)
}

/// A matrix of values on the GPU, such as a trace. Its clones share its memory, which the last one frees.
#[derive(Clone)]
pub struct GpuMatrix(pub(super) Matrix);

/// Where [`copy_rows`] puts its rows.
#[derive(Clone, Copy)]
pub(super) struct Destination<'a> {
    pub(super) matrix: &'a Matrix,
    pub(super) first_row: u32,
    /// The distance between the rows that are written.
    pub(super) step: u32,
    pub(super) first_column: u32,
}

impl<'a> Destination<'a> {
    /// Every row from the first, at this column.
    pub(super) fn at_column(matrix: &'a Matrix, first_column: u32) -> Self {
        Self { matrix, first_row: 0, step: 1, first_column }
    }
}

/// Queues a copy of some whole rows into a wider matrix.
pub(super) fn copy_rows(field: &ProofField, from: &Matrix, rows: Range<u32>, to: Destination<'_>) {
    let (mut row, stride) = (rows.start, to.matrix.columns() * to.step);
    while row < rows.end {
        let ((input, first_input), input_rows) = from.locate_row(row);
        let ((output, first_output), output_rows) = to.matrix.locate_row(to.first_row + (row - rows.start) * to.step);
        let count = (rows.end - row).min(input_rows).min(output_rows.div_ceil(to.step));
        let arguments = kernels::field::Columns {
            first: first_input,
            count: count * from.columns(),
            columns: stride,
            first_column: to.first_column,
            group_columns: from.columns(),
            // The kernel subtracts this from each place, and wraps around.
            chunk_start: (first_input / from.columns()).wrapping_mul(stride).wrapping_sub(first_output),
            chunk_length: u32::MAX,
            from_chunk: 0,
            input,
            output,
        };
        let base = &field.base;
        base.gpu.dispatch(&base.column_program(), arguments).threads(count * from.columns(), base.move_work());
        row += count;
    }
}

/// Takes ranges of whole values.
struct Converted<'a, T, F> {
    values: &'a [T],
    value_bytes: usize,
    plain: F,
}

impl<T: Sync, F: Fn(&T) -> u64 + Sync> ByteSource for Converted<'_, T, F> {
    fn byte_length(&self) -> u64 {
        self.values.len() as u64 * self.value_bytes as u64
    }

    fn copy_to(&self, start: u64, into: &mut [u8]) -> Result<()> {
        let values = self.values[(start / self.value_bytes as u64) as usize..].iter().map(&self.plain);
        // With the size known, each copy is one store.
        if self.value_bytes == 8 {
            into.as_chunks_mut().0.iter_mut().zip(values).for_each(|(word, value)| *word = value.to_le_bytes());
        } else {
            into.as_chunks_mut()
                .0
                .iter_mut()
                .zip(values)
                .for_each(|(word, value)| *word = (value as u32).to_le_bytes());
        }
        Ok(())
    }
}
