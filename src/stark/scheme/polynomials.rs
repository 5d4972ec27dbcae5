//! The polynomials that a proof commits to, and the transforms between their forms.

use primeshade_host::Result;

use super::field::ProofField;
use crate::field::ColumnGroup;
use crate::gpu::Matrix;
use crate::ntt::{Kind, Transform};
use crate::{NttOptions, Order};

/// A transform takes columns that cover at least a sector of memory in each row.
const LEAST_TRANSFORMED_BYTES: u64 = 32;
/// Scratch of this size is too small to be worth the dispatches of more transforms.
const SMALL_SCRATCH_BYTES: u64 = 2 << 20;

/// A *group* of matrices of one shape, ready for [`Job::commit`](super::Job::commit). Each column is a polynomial.
pub struct Polynomials {
    /// The matrices, side by side.
    pub(super) matrix: Matrix,
    pub(super) count: u32,
    pub(super) basis: Basis,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Basis {
    /// Values on a subgroup, in natural order.
    Values,
    /// Bit-reversed coefficients, as a polynomial in X/g for the field's generator g.
    Coefficients,
}

/// Adjacent columns of one matrix, and where their transform goes in another.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    pub(super) from: u32,
    pub(super) to: u32,
    pub(super) count: u32,
}

impl Polynomials {
    /// Of each matrix.
    pub(super) fn columns(&self) -> u32 {
        self.matrix.columns() / self.count
    }

    pub(super) fn into_coefficients(self, field: &ProofField) -> Result<Self> {
        if self.basis == Basis::Coefficients {
            return Ok(self);
        }
        // As a polynomial in X/g, it has these values on the coset of 1/g.
        let matrix = interpolate(field, &self.matrix, NttOptions::new().shift(field.inverse(field.generator)))?;
        Ok(Self { matrix, basis: Basis::Coefficients, ..self })
    }

    /// Queues some columns' bit-reversed values on a coset: `shift` times the subgroup with as many points as `output`
    /// has rows.
    pub(super) fn extend(&self, field: &ProofField, shift: u64, columns: &[Columns], output: &Matrix) -> Result<()> {
        let kind = Kind::Extend { log_blowup: (output.rows() / self.matrix.rows()).ilog2() };
        transform(field, &self.matrix, columns, output, |count| match self.basis {
            Basis::Values => plan(field, &self.matrix, count, kind, NttOptions::new().shift(shift)),
            Basis::Coefficients => {
                let shift = field.mul(shift, field.inverse(field.generator));
                let options = NttOptions::new().shift(shift).input_order(Order::BitReversed);
                Ok(plan(field, &self.matrix, count, kind, options)?.of_coefficients())
            }
        })
    }
}

/// Queues each column's bit-reversed coefficients. The options give the coset and the order of its values.
pub(super) fn interpolate(field: &ProofField, values: &Matrix, options: NttOptions) -> Result<Matrix> {
    let output = field.allocate(values.rows(), values.columns())?;
    let all = [Columns { from: 0, to: 0, count: values.columns() }];
    transform(field, values, &all, &output, |count| plan(field, values, count, Kind::Inverse, options))?;
    Ok(output)
}

/// The transform of so many of a matrix's columns, with its result bit-reversed.
fn plan(field: &ProofField, input: &Matrix, columns: u32, kind: Kind, options: NttOptions) -> Result<Transform> {
    let options = options.columns(columns as usize).output_order(Order::BitReversed);
    Transform::new(&field.base, u64::from(input.rows()) * u64::from(columns), kind, &options)
}

/// Queues a transform that `plan` gives for so many columns. It takes about a sixteenth of the input's at a time, so that
/// its scratch is an eighth of all their results.
fn transform(
    field: &ProofField,
    input: &Matrix,
    columns: &[Columns],
    output: &Matrix,
    plan: impl FnOnce(u32) -> Result<Transform>,
) -> Result<()> {
    let Some(widest) = columns.iter().map(|columns| columns.count).max() else { return Ok(()) };
    let rows = u64::from(output.rows());
    let fitting = field.gpu().limits().binding_bytes() / field.value_bytes() / rows;
    let small_scratch = SMALL_SCRATCH_BYTES.min(field.gpu().memory().spare() / 16);
    let least_bytes = LEAST_TRANSFORMED_BYTES.max(small_scratch / rows);
    let wanted = (u64::from(input.columns()) / 16).max(least_bytes / field.value_bytes());
    let at_once = widest.div_ceil(widest.div_ceil(wanted.min(fitting).max(1) as u32));

    let groups = columns.iter().flat_map(|&Columns { from, to, count }| {
        (0..count).step_by(at_once as usize).map(move |done| {
            let group = |matrix: &Matrix, first: u32| ColumnGroup {
                matrix_columns: matrix.columns(),
                first: first + done,
                count: at_once.min(count - done),
            };
            (group(input, from), group(output, to))
        })
    });
    plan(at_once)?.run_between(input.chunks(), groups, output.chunks())
}
