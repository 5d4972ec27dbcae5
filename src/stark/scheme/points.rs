//! The values of committed polynomials at two points, and the DEEP quotients that prove them.

use std::ops::Range;

use primeshade_host::{Result, ensure};

use super::codeword::Codeword;
use super::combination::combine;
use super::commitment::Group;
use super::field::{Challenge, ProofField};
use super::fri::program;
use super::level::Window;
use crate::gpu::{Buffer, Matrix, kernels};

/// A value of the extension for each of the two points.
pub(super) const PAIR_BYTES: u64 = 32;
/// A thread of `reciprocals.wgsl` shares one inversion among so many rows.
const LOG_RUN: u32 = 4;
const MOST_ROWS_PER_THREAD: u32 = 4096;

/// Two points, ready to open the matrices of one height.
pub struct Points {
    field: ProofField,
    /// In the multiplier's form.
    points: [[u32; 4]; 2],
    /// See `reciprocals.wgsl`.
    reciprocals: Matrix,
}

/// What a prover has claimed about a group's polynomials p, combined by a weight w for each.
pub struct Claim<'a> {
    /// w at the first point, for each column of each matrix in turn.
    pub weights: &'a [Challenge],
    /// Σ w·p(z) at the first point.
    pub first_sum: Challenge,
    /// If the group is opened at the second point too: the ratio of the weights there to the first, and their sum there.
    pub second: Option<(Challenge, Challenge)>,
}

impl Points {
    /// For matrices that are extended to 2^log_rows rows.
    pub(super) fn new(field: &ProofField, points: [Challenge; 2], log_rows: u32) -> Result<Self> {
        let (rows, log_run) = (1u32 << log_rows, LOG_RUN.min(log_rows));
        field.check_canonical("the points' coefficients", points.as_flattened())?;
        let is_on_coset = |&[first, ref rest @ ..]: &Challenge| {
            *rest == [0; 3] && field.pow(first, rows) == field.pow(field.generator, rows)
        };
        ensure!(
            !points.iter().any(is_on_coset),
            InvalidInput,
            "a point lies on the extended coset; expected one outside"
        );

        let points = points.map(|point| field.extension_factor(point));
        let reciprocals = field.allocate(rows, 2 * field.degree)?;
        let batch = rows.min(reciprocals.rows_per_chunk());
        let work = field.work(2 * log_rows + 64 * field.base.prime.words + 32 * (field.degree.pow(2) + 6));
        for row in (0..rows).step_by(batch as usize) {
            let arguments = kernels::scheme::Reciprocals {
                count: 2 * (batch >> log_run),
                first_row: row,
                log_rows,
                log_run,
                shift: &field.factor(field.generator),
                root: &field.factor(field.root(log_rows)),
                run_root: &field.factor(field.root(log_run)),
                points: points.as_flattened(),
                table: reciprocals.chunk_with_row(row).0,
            };
            field.gpu().dispatch(&program(field), arguments).threads(2 * (batch >> log_run), work);
        }
        Ok(Self { field: field.clone(), points, reciprocals })
    }

    /// Queues the values at both points of each of a group's columns and salts. Gives buffers with their lengths.
    pub(super) fn evaluate(&self, group: Group<'_>, log_blowup: u32) -> Result<Vec<(Buffer, u64)>> {
        self.check_height(group.level.rows())?;
        let of_slab = |slab: Range<u32>| {
            let window = group.level.window(&self.field, 0, slab.clone())?;
            self.evaluate_columns(&window, slab, group.level.rows() >> log_blowup)
        };
        group.level.slabs(group.placement).into_iter().map(of_slab).collect()
    }

    /// Uses the window's first `rows` rows, which bound each column's degree.
    fn evaluate_columns(&self, window: &Window, columns: Range<u32>, rows: u32) -> Result<(Buffer, u64)> {
        let (field, gpu, matrix) = (&self.field, self.field.gpu(), &window.matrix);
        let (first_column, columns) = (columns.start - window.first_column, columns.len() as u32);
        let value_bytes = u64::from(columns) * PAIR_BYTES;
        field.check_fits("a row's values at the opening points", value_bytes)?;
        // A thread then adds about as many terms in either kernel.
        let strides = 1u32 << rows.ilog2().div_ceil(2).min((gpu.limits().binding_bytes() / value_bytes).ilog2());
        let mut buffers = gpu.allocate(&[u64::from(strides) * value_bytes, value_bytes])?;
        gpu.queue().clear(&buffers[0], buffers[0].size());
        let batch = self.batch(matrix).min(rows).min(strides * MOST_ROWS_PER_THREAD);
        for row in (0..rows).step_by(batch as usize) {
            let ((values, _), (reciprocals, _)) = (matrix.locate_row(row), self.reciprocals.locate_row(row));
            let arguments = kernels::scheme::Barycentric {
                rows: batch,
                columns,
                row_length: matrix.columns(),
                strides,
                first_value: values.1 + first_column,
                first_reciprocal: reciprocals.1 / field.degree,
                points: self.points.as_flattened(),
                matrix: values.0,
                reciprocals: reciprocals.0,
                totals: &buffers[0],
            };
            gpu.dispatch(&program(field), arguments)
                .threads(strides * columns, field.work(2 * field.degree * (batch.div_ceil(strides) + field.degree)));
        }

        let shift_power = field.pow(field.generator, rows);
        let arguments = kernels::scheme::ColumnTotals {
            count: 2 * columns,
            strides,
            log_rows: rows.ilog2(),
            shift_power: &field.factor(shift_power),
            inverse: &field.factor(field.inverse(field.mul(shift_power, rows.into()))),
            points: self.points.as_flattened(),
            totals: &buffers[0],
            values: &buffers[1],
        };
        gpu.dispatch(&program(field), arguments)
            .threads(2 * columns, field.work(strides + rows.ilog2() * field.degree.pow(2)));
        Ok((buffers.remove(1), value_bytes))
    }

    /// Queues the adding of a group's DEEP quotient to a codeword.
    pub(super) fn add_quotient(&self, group: Group<'_>, claim: &Claim<'_>, codeword: &Codeword) -> Result<()> {
        let (field, Group { level, placement }) = (&self.field, group);
        [level.rows(), codeword.length()].into_iter().try_for_each(|rows| self.check_height(rows))?;
        let (given, expected) = (claim.weights.len(), (placement.count * placement.columns) as usize);
        ensure!(
            given == expected,
            InvalidInput,
            "the claim has {given} weights; expected {expected}, one for each column"
        );
        let (ratio, second_sum) = claim.second.unwrap_or_default();
        field.check_canonical("the weights' coefficients", claim.weights.as_flattened())?;
        field.check_canonical("the claim's coefficients", [claim.first_sum, ratio, second_sum].as_flattened())?;

        let claims = [field.lane(claim.first_sum), field.lane(second_sum), field.extension_factor(ratio)];
        let points = 1 + u32::from(claim.second.is_some());
        let Some((level, placement)) = combine(field, group, claim.weights)? else {
            return self.add_columns(group, claim.weights, (claims, points), codeword);
        };
        // The weights that join its columns into one element again.
        let basis = |place| std::array::from_fn(|index| u64::from(index == place));
        let weights = Vec::from_iter((0..field.degree as usize).map(basis));
        self.add_columns(Group { level: &level, placement }, &weights, (claims, points), codeword)
    }

    /// Queues `deep.wgsl`, which says what `claims` and `points` are.
    fn add_columns(
        &self,
        Group { level, placement }: Group<'_>,
        weights: &[Challenge],
        (claims, points): ([[u32; 4]; 3], u32),
        codeword: &Codeword,
    ) -> Result<()> {
        let (field, span) = (&self.field, placement.span());
        let salted = weights.chunks(placement.columns as usize).flat_map(|weights| {
            let of_salt = std::iter::repeat_n([0; 4], placement.salt as usize);
            weights.iter().map(|&weight| field.extension_factor(weight)).chain(of_salt)
        });
        let weights = field.upload_table("a row's weights", Vec::from_iter(salted).as_flattened())?;
        for start in level.window_starts() {
            let window = level.window(field, start, span.clone())?;
            let (matrix, columns) = (&window.matrix, span.len() as u32);
            let batch = self.batch(matrix).min(codeword.values_per_chunk());
            for row in window.rows().step_by(batch as usize) {
                let ((values, _), (reciprocals, _)) =
                    (matrix.locate_row(row - start), self.reciprocals.locate_row(row));
                let (output, shape) = codeword.locate(row);
                let arguments = kernels::scheme::Deep {
                    count: batch,
                    first_row: row,
                    columns,
                    row_length: matrix.columns(),
                    points,
                    first_value: values.1 + span.start - window.first_column,
                    first_reciprocal: reciprocals.1 / field.degree,
                    codeword_shape: &shape,
                    claims: claims.as_flattened(),
                    matrix: values.0,
                    weights: &weights,
                    reciprocals: reciprocals.0,
                    codeword: output,
                };
                let work = field.work(field.degree * (columns + 4 * field.degree));
                field.gpu().dispatch(&program(field), arguments).threads(batch, work);
            }
        }
        Ok(())
    }

    fn check_height(&self, rows: u32) -> Result<()> {
        let expected = self.reciprocals.rows();
        ensure!(rows == expected, InvalidInput, "the height is {rows}; expected {expected}, which the points are for");
        Ok(())
    }

    fn batch(&self, matrix: &Matrix) -> u32 {
        matrix.rows().min(matrix.rows_per_chunk()).min(self.reciprocals.rows_per_chunk())
    }
}
