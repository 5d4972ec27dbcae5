//! Prefix sums, prefix products, and division by a linear factor.
//!
//! Each thread folds a run of neighbours to its total. An exclusive scan of the totals, by the same method, gives each run
//! its first state, and a second pass writes the states. Chunks go in turn, and each hands its last state to the next.

use num_bigint::BigUint;
use primeshade_host::Result;

use super::kernels::Operation;
use super::{RUN, levels_above};
use crate::field::{Element, Field, Plain, Value, Vector};
use crate::gpu::kernels::polynomial::{FoldValues, Runs};
use crate::gpu::{Buffer, kernels};

impl Vector {
    /// Replaces each element by the sum of itself and all before it.
    pub fn prefix_sum(&mut self) -> Result<&mut Self> {
        self.scan(Operation::PrefixSum, Vec::new())
    }

    /// Replaces each element by the product of itself and all before it.
    pub fn prefix_product(&mut self) -> Result<&mut Self> {
        self.scan(Operation::PrefixProduct, Vec::new())
    }

    /// Replaces the coefficients of f, lowest first, by those of (f(x) − f(point))/(x − point) and a last zero.
    pub fn divide_by_linear(&mut self, point: &impl Value) -> Result<&mut Self> {
        self.divide_at(&point.to_plain())
    }

    /// The quotient's coefficients are the states of Horner's rule, each before it takes f's coefficient in that place.
    pub(crate) fn divide_at(&mut self, point: &Plain) -> Result<&mut Self> {
        self.scan(Operation::Divide, self.field.element("the point", point)?)
    }

    fn scan(&mut self, operation: Operation, point: Element) -> Result<&mut Self> {
        let Self { field, chunks } = self;
        let size = field.element_bytes();
        let longest = chunks.chunking.length.min(chunks.chunking.per_chunk);
        let sizes = levels_above(longest, |count| run_length(count, size)).map(|runs| u64::from(runs) * size);
        let levels = chunks.make_writable(&field.gpu, &sizes.collect::<Vec<_>>())?;
        let (carry, totals) = levels.split_last().expect("there is a level");

        let mut pieces: Vec<_> = chunks.iter().collect();
        if operation == Operation::Divide {
            pieces.reverse();
        }
        for (index, &(values, count)) in pieces.iter().enumerate() {
            Scan { field, operation, totals, carry, has_carry: index > 0 }.level(0, values, count, &point);
            // A short last run has no true total, so of all levels only the first ends in the right state.
            let run = run_length(count, size);
            if count > run && index + 1 < pieces.len() {
                let end = u64::from(count.div_ceil(run)) * size;
                field.gpu.queue().copy_range(&totals[0], end - size..end, carry, 0);
            }
        }
        Ok(self)
    }
}

/// The values in each run of a level. A thread reads its run piece by piece, so a cache must hold the runs of all threads at
/// once. On a long level, whole runs would overflow it, and take up to twice as long. A wide element fills
/// a sector of the cache alone, so it gains nothing from shorter runs.
fn run_length(count: u32, element_bytes: u64) -> u32 {
    const LONGEST_LEVEL_OF_WHOLE_RUNS: u32 = 1 << 18;
    const SECTOR_BYTES: u64 = 32;
    if count > LONGEST_LEVEL_OF_WHOLE_RUNS && element_bytes < SECTOR_BYTES { RUN / 2 } else { RUN }
}

/// The scan of one chunk.
struct Scan<'a> {
    field: &'a Field,
    operation: Operation,
    /// For each level that has more than one run.
    totals: &'a [Buffer],
    /// The state of the top level's only run.
    carry: &'a Buffer,
    has_carry: bool,
}

impl Scan<'_> {
    /// Queues a level and all above it. Only a division has a point.
    fn level(&self, level: usize, values: &Buffer, count: u32, point: &[BigUint]) {
        let Self { field, operation, .. } = *self;
        let (arithmetic, run) = (field.arithmetic(), run_length(count, field.element_bytes()));
        let runs = count.div_ceil(run);
        let is_product = operation == Operation::PrefixProduct;
        let factor = if is_product { field.load_factor() } else { arithmetic.kernel_factor(point) };
        let states = if runs > 1 { &self.totals[level] } else { self.carry };
        // The totals are in the order of their runs, whichever way those go.
        let is_backwards = operation == Operation::Divide && level == 0;
        let (start, direction) = if is_backwards { (count - 1, u32::MAX) } else { (0, 1) };
        let initial = |product: BigUint| if is_product { field.stored_words(&[product]) } else { Vec::new() };
        let scan = Runs {
            runs,
            turns: run,
            count,
            start,
            run_stride: direction.wrapping_mul(run),
            turn_stride: direction,
            resumes: (runs > 1 || self.has_carry).into(),
            initial: &initial(1u32.into()),
            factor: &factor,
            is_inclusive: (level == 0 && operation != Operation::Divide).into(),
            first_value: 0,
            first_operand: 0,
            values_are_weights: 0,
            states,
        };

        if runs > 1 {
            // Each product with a stored value leaves a factor of E/ρ.
            let correction = if is_product { field.prime.pow(&field.load_ratio(), run) } else { BigUint::ZERO };
            let fold = Runs { resumes: 0, is_inclusive: 0, initial: &initial(correction), ..scan };
            field
                .gpu
                .dispatch(&field.polynomials(operation.folded_by()), FoldValues { runs: fold, values })
                .threads(runs, field.run_work());
            let point = if point.is_empty() { Vec::new() } else { arithmetic.pow(point, run) };
            self.level(level + 1, states, runs, &point);
        }
        field
            .gpu
            .dispatch(&field.polynomials(operation), kernels::polynomial::Scan { runs: scan, values })
            .threads(runs, field.run_work());
    }
}
