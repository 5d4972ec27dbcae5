//! The opening of committed matrices at two points, FRI's first codeword, and its folds.
//!
//! FRI is the test that a list of values, the *codeword*, is close to a polynomial of low degree. Applied to the
//! quotients (p(z) − p(x))/(z − x), it also proves each value p(z). That is the method of Ben-Sasson, Goldberg,
//! Kopparty and Saraf, "DEEP-FRI: Sampling Outside the Box Improves Soundness" (2019).

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use primeshade_host::Result;

use super::field::{Challenge, ProofField, lift, prover_prelude, reversed};
use super::self_test;
use crate::field::Prime;
use crate::gpu::{Buffer, Family, Gpu, Kernel, Matrix, Prelude, Program, Target, kernels};

/// A value of the extension for each of the two points.
pub(super) const PAIR_BYTES: u64 = 32;
/// `roots` in `reciprocals.wgsl` serves runs of up to 16 rows.
const LOG_RUN: u32 = 4;
const MOST_ROWS_PER_THREAD: u32 = 4096;

#[derive(PartialEq)]
pub(crate) struct DeepFri(pub(crate) Arc<Prime>);

impl Family for DeepFri {
    fn subject(&self) -> String {
        format!("openings and FRI's folds in the field {}", self.0.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![
            &kernels::prover::RECIPROCALS,
            &kernels::prover::BARYCENTRIC,
            &kernels::prover::COLUMN_TOTALS,
            &kernels::prover::DEEP,
            &kernels::prover::FOLD,
        ]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        vec![prover_prelude(&self.0, target)]
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        async { self_test::opens_and_folds_known_polynomials(&ProofField::for_self_test(gpu, &self.0)?).await }.boxed()
    }
}

fn program(field: &ProofField) -> Program {
    field.gpu().program(DeepFri(field.prime()))
}

/// Two points, ready to open matrices whose columns are extended to the same bit-reversed coset of the generator.
pub(super) struct Points {
    field: ProofField,
    points: [Challenge; 2],
    inverses: [Challenge; 2],
    /// See `reciprocals.wgsl`.
    reciprocals: Matrix,
}

/// A matrix with its claimed values at the points. `deep.wgsl` turns it into a summand of the DEEP quotient.
pub(super) struct OpenedMatrix<'a> {
    pub(super) matrix: &'a Matrix,
    /// α^k for each column at the first point.
    pub(super) weights: Vec<Challenge>,
    /// Σ α^k·p(z), for one point or for both.
    pub(super) claims: Vec<Challenge>,
    /// Of the second point's weights to the first's.
    pub(super) ratio: Challenge,
}

impl Points {
    /// The second point is the first times `step`, whose order divides the count of rows.
    pub(super) fn new(field: &ProofField, first: Challenge, step: u64, log_rows: u32) -> Result<Self> {
        let (gpu, rows, log_run) = (field.gpu(), 1u32 << log_rows, LOG_RUN.min(log_rows));
        let points = [first, field.scale(first, step)];
        let vanishing = field.minus_scalar(field.extension_pow(first, rows), field.pow(field.generator, rows));
        let (inverse_vanishing, inverse) = (field.extension_inverse(vanishing), field.extension_inverse(first));
        let squares = points.into_iter().flat_map(|point| {
            let squares = std::iter::successors(Some(point), |&power| Some(field.extension_mul(power, power)));
            squares.take(31).chain([field.extension_mul(point, inverse_vanishing)])
        });
        let roots = (0..1 << LOG_RUN).map(|index| lift(field.pow(field.root(LOG_RUN), reversed(index, LOG_RUN))));
        let powers: Vec<u32> = squares.chain(roots).flat_map(|power| field.extension_factor(power)).collect();
        let powers = gpu.upload_words(&powers)?;

        let reciprocals = field.allocate(rows, 2 * field.degree)?;
        let batch = rows.min(reciprocals.rows_per_chunk());
        for row in (0..rows).step_by(batch as usize) {
            let arguments = kernels::prover::Reciprocals {
                count: 2 * (batch >> log_run),
                first_row: row,
                log_rows,
                log_run,
                shift: &field.factor(field.generator),
                root: &field.factor(field.root(log_rows)),
                powers: &powers,
                table: reciprocals.chunk_with_row(row).0,
            };
            gpu.dispatch(&program(field), arguments)
                .threads(2 * (batch >> log_run), field.work((log_rows + 24) * (field.degree.pow(2) + 3)));
        }
        let inverses = [inverse, field.scale(inverse, field.inverse(step))];
        Ok(Self { field: field.clone(), points, inverses, reciprocals })
    }

    /// Queues each column's values at both points, from the first `rows` rows, which bound its degree. Gives their
    /// buffer, with its length.
    pub(super) fn evaluate(&self, matrix: &Matrix, rows: u32) -> Result<(Buffer, u64)> {
        let (field, gpu, columns) = (&self.field, self.field.gpu(), matrix.columns());
        let value_bytes = u64::from(columns) * PAIR_BYTES;
        // A thread then adds about as many terms in either kernel.
        let strides = 1u32 << rows.ilog2().div_ceil(2).min((gpu.limits().binding_bytes() / value_bytes).ilog2());
        let mut buffers = gpu.allocate(&[u64::from(strides) * value_bytes, value_bytes])?;
        gpu.queue().clear(&buffers[0], buffers[0].size());
        let batch = self.batch(matrix).min(rows).min(strides * MOST_ROWS_PER_THREAD);
        for row in (0..rows).step_by(batch as usize) {
            let ((values, _), (reciprocals, _)) = (matrix.locate_row(row), self.reciprocals.locate_row(row));
            let arguments = kernels::prover::Barycentric {
                rows: batch,
                columns,
                strides,
                first_value: values.1,
                first_reciprocal: reciprocals.1 / field.degree,
                matrix: values.0,
                reciprocals: reciprocals.0,
                totals: &buffers[0],
            };
            gpu.dispatch(&program(field), arguments)
                .threads(strides * columns, field.work(2 * field.degree * batch.div_ceil(strides)));
        }

        // p(z) = (zⁿ − gⁿ)/(n·gⁿ) · Σ p(x)·x/(z − x), over the n points x of the coset g·⟨ω⟩.
        let shift_power = field.pow(field.generator, rows);
        let inverse = field.inverse(field.mul(shift_power, rows.into()));
        let factor = |point| field.scale(field.minus_scalar(field.extension_pow(point, rows), shift_power), inverse);
        let factors = self.points.map(|point| field.extension_factor(factor(point)));
        let arguments = kernels::prover::ColumnTotals {
            count: 2 * columns,
            strides,
            factors: factors.as_flattened(),
            totals: &buffers[0],
            values: &buffers[1],
        };
        gpu.dispatch(&program(field), arguments).threads(2 * columns, field.work(strides));
        Ok((buffers.remove(1), value_bytes))
    }

    /// Queues the adding of one matrix's DEEP quotient to a codeword.
    pub(super) fn add_quotient(&self, opening: &OpenedMatrix<'_>, codeword: &Codeword) -> Result<()> {
        let (field, gpu, matrix) = (&self.field, self.field.gpu(), opening.matrix);
        let over_point = |value, point: usize| field.extension_mul(value, self.inverses[point]);
        let weights = opening.weights.iter().flat_map(|&weight| field.extension_factor(over_point(weight, 0)));
        let weights = gpu.upload_words(&weights.collect::<Vec<_>>())?;
        let claim = |point| field.lane(over_point(opening.claims.get(point).copied().unwrap_or_default(), point));
        let ratio = over_point(field.extension_mul(opening.ratio, self.points[0]), 1);
        let claims = [claim(0), claim(1), field.extension_factor(ratio)];

        let batch = self.batch(matrix).min(codeword.values_per_chunk());
        for row in (0..matrix.rows()).step_by(batch as usize) {
            let ((values, _), (reciprocals, _)) = (matrix.locate_row(row), self.reciprocals.locate_row(row));
            let (output, shape) = codeword.locate(row);
            let arguments = kernels::prover::Deep {
                count: batch,
                first_row: row,
                columns: matrix.columns(),
                points: opening.claims.len() as u32,
                first_value: values.1,
                first_reciprocal: reciprocals.1 / field.degree,
                codeword_shape: &shape,
                claims: claims.as_flattened(),
                matrix: values.0,
                weights: &weights,
                reciprocals: reciprocals.0,
                codeword: output,
            };
            gpu.dispatch(&program(field), arguments)
                .threads(batch, field.work(field.degree * (matrix.columns() + 4 * field.degree)));
        }
        Ok(())
    }

    fn batch(&self, matrix: &Matrix) -> u32 {
        matrix.rows().min(matrix.rows_per_chunk()).min(self.reciprocals.rows_per_chunk())
    }
}

/// Bit-reversed values in the extension, laid out as the leaves of their tree: see `codeword.wgsl`.
pub struct Codeword {
    pub(super) matrix: Matrix,
    pub(super) log_arity: u32,
}

impl Codeword {
    pub(super) fn allocate(field: &ProofField, length: u32, log_arity: u32, salt: u32) -> Result<Self> {
        Ok(Self { matrix: field.allocate(length >> log_arity, (field.degree << log_arity) + salt)?, log_arity })
    }

    pub fn length(&self) -> u32 {
        self.matrix.rows() << self.log_arity
    }

    fn values_per_chunk(&self) -> u32 {
        self.matrix.rows().min(self.matrix.rows_per_chunk()) << self.log_arity
    }

    fn locate(&self, index: u32) -> (&Buffer, [u32; 3]) {
        let (buffer, first_row) = self.matrix.chunk_with_row(index >> self.log_arity);
        (buffer, [self.log_arity, self.matrix.columns(), first_row])
    }

    /// Queues a fold into a codeword of half the length.
    pub(super) fn fold(&self, field: &ProofField, beta: Challenge, output: &Self) {
        let (half, log_length) = (field.modulus.div_ceil(2), output.length().ilog2());
        let inverse_root = field.inverse(field.root(log_length + 1));
        let batch = output.values_per_chunk().min(self.values_per_chunk() / 2);
        for index in (0..output.length()).step_by(batch as usize) {
            let ((from, input_shape), (to, output_shape)) = (self.locate(2 * index), output.locate(index));
            let arguments = kernels::prover::Fold {
                count: batch,
                first_index: index,
                log_length,
                input_shape: &input_shape,
                output_shape: &output_shape,
                inverse_root: &field.factor(inverse_root),
                half: &field.factor(half),
                half_beta: &field.extension_factor(field.scale(beta, half)),
                input: from,
                output: to,
            };
            field
                .gpu()
                .dispatch(&program(field), arguments)
                .threads(batch, field.work(2 * log_length + 2 * field.degree.pow(2)));
        }
    }
}
