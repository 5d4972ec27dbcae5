//! Runs [`Bytecode`] on the rows of matrices, a batch at a time.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use primeshade_host::{Result, ensure, error};

use super::bytecode::{Bytecode, Inputs};
use super::field::{Challenge, ProofField, reversed, scheme_prelude};
use super::matrix::GpuMatrix;
use super::self_test;
use crate::field::Prime;
use crate::gpu::{Buffer, Family, Gpu, Kernel, Matrix, Prelude, Program, Target, kernels};

const INPUTS_PER_THREAD: u32 = 8;
/// This bounds a thread's time, and keeps its loop below 65,535 turns, where Mesa's software driver silently ends it.
const MOST_STEPS_IN_A_PASS: u64 = 8192;
/// The slots may take a quarter of the size of the matrices, or this much.
const LEAST_SLOT_BYTES: u64 = 1 << 20;

#[derive(PartialEq)]
pub(crate) struct Interpreting(pub(crate) Arc<Prime>);

impl Family for Interpreting {
    fn subject(&self) -> String {
        format!("an AIR's constraints in the field {}", self.0.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![
            &kernels::scheme::INPUTS,
            &kernels::scheme::SELECTORS,
            &kernels::scheme::CONSTRAINTS,
            &kernels::scheme::QUOTIENT,
            &kernels::scheme::CHUNKS,
        ]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        vec![scheme_prelude(&self.0, target).constant("INPUTS_PER_THREAD", INPUTS_PER_THREAD)]
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        async { self_test::finds_known_quotient(&ProofField::for_self_test(gpu, &self.0)?).await }.boxed()
    }
}

/// What compiled expressions take anew each time that they are evaluated.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    /// The plain values that [`Node::Constant`](super::Node::Constant) reads.
    pub constants: &'a [u64],
    /// The weight of each term, in the order that the terms were given.
    pub weights: &'a [Challenge],
}

/// The points at which a program runs.
#[derive(Clone, Copy)]
pub(super) enum Domain {
    /// The trace's own subgroup, in natural order.
    Rows,
    /// A coset of it, bit-reversed. It starts at this row of the extended matrices.
    Coset { shift: u64, first_row: u32 },
}

/// One of the matrices that a program reads.
#[derive(Clone)]
pub(super) struct View {
    pub(super) matrix: Matrix,
    /// The row at which `matrix` starts, among all that the program runs on.
    pub(super) first_row: u32,
    /// The columns of `matrix` that the program calls its own.
    pub(super) first_column: u32,
    pub(super) columns: u32,
    /// A periodic table is repeated 2^log_repeat times.
    pub(super) log_repeat: u32,
}

impl View {
    pub(super) fn whole(matrix: Matrix, log_repeat: u32) -> Self {
        Self { first_row: 0, first_column: 0, columns: matrix.columns(), log_repeat, matrix }
    }

    /// For [`Domain::Rows`], with the logarithm of the tallest one's height. Shorter ones are repeated.
    pub(super) fn of_rows(matrices: &[Option<&GpuMatrix>]) -> (Vec<Option<Self>>, u32) {
        let log_rows = matrices.iter().flatten().map(|matrix| matrix.0.rows().ilog2()).max().unwrap_or(0);
        let view = |GpuMatrix(matrix): &GpuMatrix| Self::whole(matrix.clone(), log_rows - matrix.rows().ilog2());
        (matrices.iter().map(|matrix| matrix.map(view)).collect(), log_rows)
    }
}

/// Some aligned rows of a domain, whose segments have left their sums in slots.
#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    /// Within the domain.
    pub(super) first_row: u32,
    pub(super) log_batch: u32,
    pub(super) slots: &'a Buffer,
}

/// A program with its values, on the GPU.
pub(super) struct Machine<'a> {
    pub(super) field: &'a ProofField,
    pub(super) bytecode: &'a Bytecode,
    pub(super) program: Program,
    pub(super) log_rows: u32,
    code: Buffer,
    constants: Buffer,
}

impl<'a> Machine<'a> {
    pub(super) fn new(
        field: &'a ProofField,
        bytecode: &'a Bytecode,
        values: Values<'_>,
        log_rows: u32,
    ) -> Result<Self> {
        let (Values { constants, weights }, expected) = (values, (bytecode.constants, bytecode.terms));
        ensure!(
            constants.len() >= expected.0 && weights.len() == expected.1,
            InvalidInput,
            "there are {} constants and {} weights; expected {} and {}",
            constants.len(),
            weights.len(),
            expected.0,
            expected.1
        );
        field.check_canonical("the constants", constants)?;
        field.check_canonical("the weights' coefficients", weights.as_flattened())?;
        let constants = field.words(constants[..expected.0].iter().map(|&constant| field.mul(constant, field.radix)));
        let table: Vec<u32> = constants.chain(weights.iter().flat_map(|&weight| field.lane(weight))).collect();
        Ok(Self {
            field,
            bytecode,
            program: field.gpu().program(Interpreting(field.prime())),
            log_rows,
            code: field.upload_table("the AIR's program", &bytecode.words)?,
            constants: field.upload_table("the AIR's constants", &table)?,
        })
    }

    /// Queues the program on a whole domain. `finish` takes each batch's sums to `output`, which has a row for each point.
    pub(super) fn run(
        &self,
        domain: Domain,
        views: &[Option<View>],
        output: &Matrix,
        finish: &dyn Fn(Batch<'_>),
    ) -> Result<()> {
        let views =
            self.bytecode.inputs.iter().map(|inputs| self.view_for(inputs, views)).collect::<Result<Vec<_>>>()?;
        let log_batch = self.log_batch(&views, output)?;
        let slots = &self.field.gpu().allocate(&[self.row_bytes() << log_batch])?[0];
        for first_row in (0..1 << self.log_rows).step_by(1 << log_batch) {
            let batch = Batch { first_row, log_batch, slots };
            self.bytecode.inputs.iter().zip(&views).for_each(|(inputs, view)| self.load(inputs, view, domain, batch));
            if self.bytecode.has_selectors {
                self.load_selectors(domain, batch);
            }
            self.interpret(batch);
            finish(batch);
        }
        Ok(())
    }

    fn view_for<'v>(&self, inputs: &Inputs, views: &'v [Option<View>]) -> Result<&'v View> {
        let (matrix, last_column) = (inputs.matrix, self.bytecode.words[inputs.slots.end as usize - 1]);
        let view = views.get(matrix as usize).and_then(Option::as_ref).filter(|view| last_column < view.columns);
        view.ok_or_else(|| {
            error!(InvalidInput, "a node reads column {last_column} of matrix {matrix}, which is not given")
        })
    }

    fn row_bytes(&self) -> u64 {
        u64::from(self.bytecode.slots(self.field.degree)) * self.field.value_bytes()
    }

    fn log_batch(&self, views: &[&View], output: &Matrix) -> Result<u32> {
        let (gpu, row_bytes) = (self.field.gpu(), self.row_bytes());
        self.field.check_fits("the constraints' values for one row", row_bytes)?;
        let matrices = || views.iter().map(|view| &view.matrix).chain([output]);
        let largest = matrices().map(|matrix| matrix.chunks().chunking.bytes()).max().unwrap_or(0);
        let allowance = LEAST_SLOT_BYTES.max(largest / 4).min(gpu.memory().spare() / 2);
        let fitting = (allowance.min(gpu.limits().binding_bytes()) / row_bytes).max(1).ilog2();
        // A batch must lie in one buffer of each matrix that has several.
        let split = matrices().filter(|matrix| matrix.rows_per_chunk() < matrix.rows());
        Ok(split.map(|matrix| matrix.rows_per_chunk().ilog2()).fold(fitting.min(self.log_rows), u32::min))
    }

    fn load(&self, inputs: &Inputs, view: &View, domain: Domain, batch: Batch<'_>) {
        let (field, log_rows, matrix) = (self.field, self.log_rows, &view.matrix);
        let rotation = inputs.rotation.0 % (1 << log_rows);
        // The rows of `matrix` that the first and the last point of the batch read.
        let (first_row, ends) = match domain {
            Domain::Rows => {
                let ends = [batch.first_row, batch.first_row + (1 << batch.log_batch) - 1];
                (batch.first_row, ends.map(|row| (row + rotation) % matrix.rows()))
            }
            Domain::Coset { first_row, .. } => {
                let within = reversed(reversed(batch.first_row, log_rows) + rotation, log_rows);
                (first_row + batch.first_row, [((first_row + within) >> view.log_repeat) - view.first_row; 2])
            }
        };
        let buffers = ends.map(|row| matrix.chunk_with_row(row));
        let count = (inputs.slots.len() as u32).div_ceil(INPUTS_PER_THREAD) << batch.log_batch;
        for &(buffer, matrix_row) in &buffers[..if buffers[0].1 == buffers[1].1 { 1 } else { 2 }] {
            let arguments = kernels::scheme::Inputs {
                log_batch: batch.log_batch,
                count,
                first_row,
                log_rows,
                is_reversed: matches!(domain, Domain::Coset { .. }).into(),
                rotation,
                log_repeat: view.log_repeat,
                matrix_row: view.first_row + matrix_row,
                matrix_rows: matrix.rows_per_chunk(),
                first_column: view.first_column,
                row_length: matrix.columns(),
                first_slot: inputs.slots.start,
                end_slot: inputs.slots.end,
                factor: &field.factor(field.radix),
                slots: batch.slots,
                program: &self.code,
                matrix: buffer,
            };
            field.gpu().dispatch(&self.program, arguments).threads(count, field.work(2 * INPUTS_PER_THREAD));
        }
    }

    fn load_selectors(&self, domain: Domain, batch: Batch<'_>) {
        let (field, log_rows, root) = (self.field, self.log_rows, self.field.root(self.log_rows));
        let shift = if let Domain::Coset { shift, .. } = domain { Some(shift) } else { None };
        let arguments = kernels::scheme::Selectors {
            log_batch: batch.log_batch,
            first_row: batch.first_row,
            log_rows,
            is_reversed: shift.is_some().into(),
            shift: &field.factor(shift.unwrap_or(1)),
            root: &field.factor(root),
            inverse_root: &field.factor(field.inverse(root)),
            slots: batch.slots,
        };
        field.gpu().dispatch(&self.program, arguments).threads(1 << batch.log_batch, field.work(6 * log_rows));
    }

    /// Passes shrink with the binding size, so that the self-test has several.
    fn interpret(&self, batch: Batch<'_>) {
        let Self { field, bytecode, .. } = *self;
        let pass = (field.gpu().limits().binding_bytes() / 4096).clamp(16, MOST_STEPS_IN_A_PASS) as u32;
        let count = bytecode.segments << batch.log_batch;
        for first_step in (0..bytecode.longest_segment.max(1)).step_by(pass as usize) {
            let arguments = kernels::scheme::Constraints {
                log_batch: batch.log_batch,
                count,
                segment_starts: bytecode.segment_starts(),
                first_state_slot: bytecode.first_state_slot,
                first_step,
                end_step: first_step + pass,
                slots: batch.slots,
                constants: &self.constants,
                program: &self.code,
            };
            let work = field.work(pass.min(bytecode.longest_segment));
            field.gpu().dispatch(&self.program, arguments).threads(count, work);
        }
    }
}
