//! Fractions on each row of a trace, and their running sum. These are the auxiliary columns of a lookup argument by
//! logarithmic derivatives: see Haböck, "Multivariate lookups based on logarithmic derivatives" (2022).

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use primeshade_host::Result;

use super::bytecode::Bytecode;
use super::field::{ProofField, scheme_prelude};
use super::machine::{Batch, Domain, Machine, View};
use super::matrix::{Destination, copy_rows};
use super::self_test;
use crate::field::{Field, Prime, Vector};
use crate::gpu::{Buffer, Family, Gpu, Kernel, Matrix, Prelude, Program, Target, kernels};
use crate::polynomial::Operation;

/// Each takes an inversion, so this bounds a thread's time.
const MOST_FRACTIONS_IN_A_PASS: u32 = 32;

/// Fractions whose numerators and denominators are weighted sums of expressions, compiled.
pub struct Fractions(pub(super) Bytecode);

#[derive(PartialEq)]
pub(crate) struct Dividing(pub(crate) Arc<Prime>);

impl Family for Dividing {
    fn subject(&self) -> String {
        format!("the fractions of lookups in the field {}", self.0.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&kernels::scheme::FRACTIONS]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        vec![scheme_prelude(&self.0, target)]
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        async { self_test::divides_known_sums(&ProofField::for_self_test(gpu, &self.0)?).await }.boxed()
    }
}

fn extension(field: &ProofField) -> Field {
    Field { degree: field.degree, ..field.base.clone() }
}

/// All that [`Machine::running_sum`] dispatches, beside the machine's own kernels.
pub(super) fn programs(field: &ProofField) -> [Program; 3] {
    let [totals, scan] = [Operation::Sum, Operation::PrefixSum].map(|step| extension(field).polynomials(step));
    [field.gpu().program(Dividing(field.prime())), totals, scan]
}

impl Machine<'_> {
    /// Queues a matrix whose first element in each row is the sum of all earlier rows' fractions, and whose others are that
    /// row's fractions. Also gives a buffer with the sum over all rows.
    pub(super) fn running_sum(&self, views: &[Option<View>]) -> Result<(Matrix, Buffer)> {
        let (Self { field, bytecode, .. }, rows) = (self, 1 << self.log_rows);
        let output = field.allocate(rows, (1 + bytecode.segments / 2) * field.degree)?;
        // It is narrower, so a batch that lies in one buffer of `output` does here too.
        let totals = field.allocate(rows, field.degree)?;
        let finish = |batch: Batch<'_>| {
            divide(field, batch, bytecode.first_state_slot, MOST_FRACTIONS_IN_A_PASS, &output, &totals);
        };
        self.run(Domain::Rows, views, &output, &finish)?;

        let mut sums = Vector::reinterpreted(totals.into_chunks(), extension(field));
        sums.prefix_sum()?;
        let sums = Matrix::new(sums.chunks.with_item_bytes(field.value_bytes()), field.degree);
        copy_rows(field, &sums, 0..rows - 1, Destination { first_row: 1, ..Destination::at_column(&output, 0) });
        let total = field.allocate(1, field.degree)?;
        copy_rows(field, &sums, rows - 1..rows, Destination::at_column(&total, 0));
        Ok((output, total.into_chunks().buffers.remove(0)))
    }
}

/// Queues `fractions.wgsl`, in passes of so many fractions.
pub(super) fn divide(
    field: &ProofField,
    batch: Batch<'_>,
    first_state_slot: u32,
    pass: u32,
    output: &Matrix,
    totals: &Matrix,
) {
    let (gpu, count) = (field.gpu(), output.columns() / field.degree - 1);
    let ((matrix, first_value), _) = output.locate_row(batch.first_row);
    let ((totals, first_total), _) = totals.locate_row(batch.first_row);
    for first_fraction in (0..count).step_by(pass as usize) {
        let end_fraction = count.min(first_fraction + pass);
        let arguments = kernels::scheme::Fractions {
            log_batch: batch.log_batch,
            first_state_slot,
            first_fraction,
            end_fraction,
            first_value,
            row_length: output.columns(),
            first_total: first_total / field.degree,
            factor: &field.factor(field.radix),
            slots: batch.slots,
            matrix,
            totals,
        };
        let products = (end_fraction - first_fraction) * (64 * field.base.prime.words + 6 * field.degree.pow(2));
        gpu.dispatch(&gpu.program(Dividing(field.prime())), arguments)
            .threads(1 << batch.log_batch, field.work(products));
    }
}
