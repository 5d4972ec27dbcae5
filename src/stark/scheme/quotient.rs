//! An AIR's constraints as one weighted sum, and the chunks of its quotient by the vanishing polynomial.

use primeshade_host::{Result, ensure};

use super::bytecode::Bytecode;
use super::commitment::Group;
use super::field::{ProofField, reversed};
use super::machine::{Batch, Domain, Interpreting, Machine, View};
use super::matrix::GpuMatrix;
use super::polynomials::{Basis, Columns, Polynomials};
use crate::gpu::{Matrix, kernels};

/// Σ w·e over some expressions e, compiled. Each *term* e gets its weight w, in the extension, when the sum is evaluated.
pub struct WeightedSum(pub(super) Bytecode);

/// A matrix that a quotient's expressions read.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// The first matrix of a committed group.
    Committed(Group<'a>),
    /// One period of columns that repeat, which need no commitment.
    Periodic(&'a GpuMatrix),
}

impl Machine<'_> {
    /// Queues the sum's quotient by the vanishing polynomial, on the generator's coset of 2^log_cosets times as many
    /// points as the trace has rows. The result has a bit-reversed row for each of the trace's, in which each coset of
    /// its subgroup has a column for each coefficient.
    pub(super) fn quotient(&self, sources: &[Option<Source<'_>>], log_cosets: u32) -> Result<Matrix> {
        let Self { field, log_rows, .. } = *self;
        let output = field.allocate(1 << log_rows, field.degree << log_cosets)?;
        let mut views: Vec<Option<View>> = vec![None; sources.len()];
        for block in 0..1 << log_cosets {
            let (first_row, coset) = (block << log_rows, reversed(block, log_cosets));
            for (source, view) in sources.iter().zip(&mut views) {
                // A compact level's window makes way before the next one is extended.
                view.take_if(|view| (view.first_row + view.matrix.rows()) << view.log_repeat <= first_row);
                if let (Some(source), None) = (source, &view) {
                    *view = Some(self.view_of(*source, first_row, log_cosets)?);
                }
            }
            let shift = field.mul(field.generator, field.pow(field.root(log_rows + log_cosets), coset));
            let inverse_vanishing = field.inverse(field.sub(field.pow(shift, 1u32 << log_rows), 1));
            let finish = |batch: Batch<'_>| self.store_sums(batch, inverse_vanishing, &output, coset * field.degree);
            self.run(Domain::Coset { shift, first_row }, &views, &output, &finish)?;
        }
        Ok(output)
    }

    /// Queues the sum's value on each of the trace's rows.
    pub(super) fn sums(&self, views: &[Option<View>]) -> Result<Matrix> {
        let output = self.field.allocate(1 << self.log_rows, self.field.degree)?;
        self.run(Domain::Rows, views, &output, &|batch| self.store_sums(batch, 1, &output, 0))?;
        Ok(output)
    }

    /// A view that has this row of the quotient's coset.
    fn view_of(&self, source: Source<'_>, row: u32, log_cosets: u32) -> Result<View> {
        let (field, log_rows) = (self.field, self.log_rows);
        match source {
            Source::Committed(Group { level, placement }) => {
                let columns = placement.first_column..placement.first_column + placement.columns;
                let window = level.window(field, row, columns.clone())?;
                let (first_row, first_column) = (window.first_row, columns.start - window.first_column);
                Ok(View { matrix: window.matrix, first_row, first_column, columns: placement.columns, log_repeat: 0 })
            }
            Source::Periodic(GpuMatrix(period)) => {
                let (rows, count) = (period.rows(), period.columns());
                ensure!(rows <= 1 << log_rows, InvalidInput, "a period is {rows} rows; expected at most 2^{log_rows}");
                // A column with a period of m rows is a polynomial in X^(n/m).
                let (log_repeat, extended) = (log_rows - rows.ilog2(), field.allocate(rows << log_cosets, count)?);
                let (shift, all) = (field.pow(field.generator, 1u32 << log_repeat), Columns { from: 0, to: 0, count });
                let polynomials = Polynomials { matrix: period.clone(), count: 1, basis: Basis::Values };
                polynomials.extend(field, shift, &[all], &extended)?;
                Ok(View::whole(extended, log_repeat))
            }
        }
    }

    /// Queues the adding up of a batch's segments, times a factor, into some columns of `output`.
    pub(super) fn store_sums(&self, batch: Batch<'_>, factor: u64, output: &Matrix, first_column: u32) {
        let (Self { field, bytecode, .. }, ((matrix, first_value), _)) = (self, output.locate_row(batch.first_row));
        let arguments = kernels::scheme::Quotient {
            log_batch: batch.log_batch,
            segments: bytecode.segments,
            first_state_slot: bytecode.first_state_slot,
            first_value: first_value + first_column,
            columns: output.columns(),
            inverse_vanishing: &field.factor(factor),
            slots: batch.slots,
            matrix,
        };
        let threads = field.degree << batch.log_batch;
        field.gpu().dispatch(&self.program, arguments).threads(threads, field.work(bytecode.segments));
    }
}

/// Queues `chunks.wgsl`, which says what the two matrices hold.
pub(super) fn finish_chunks(field: &ProofField, input: &Matrix, output: &Matrix) {
    let (gpu, log_rows, chunks) = (field.gpu(), input.rows().ilog2(), input.columns() / field.degree);
    let (chunk_columns, rows_for_each) = (output.columns() / chunks, output.rows() / input.rows());
    let inverse_root = field.inverse(field.root(log_rows + chunks.ilog2()));
    let batch = input.rows().min(input.rows_per_chunk()).min(output.rows_per_chunk() / rows_for_each);
    for row in (0..input.rows()).step_by(batch as usize) {
        let ((from, _), (to, _)) = (input.locate_row(row), output.locate_row(row * rows_for_each));
        let arguments = kernels::scheme::Chunks {
            count: batch * chunk_columns,
            first_row: row,
            log_rows,
            chunks,
            chunk_columns,
            first_input: from.1,
            first_output: to.1,
            inverse_root: &field.factor(inverse_root),
            inverse_root_power: &field.factor(field.pow(inverse_root, input.rows())),
            input: from.0,
            output: to.0,
        };
        gpu.dispatch(&gpu.program(Interpreting(field.prime())), arguments)
            .threads(batch * chunk_columns, field.work(2 * log_rows + 4 * chunks));
    }
}
