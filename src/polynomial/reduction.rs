//! Sums, dot products and evaluations.
//!
//! On a level of T runs, run t has the values t, t + T, t + 2·T and so on, so that neighbouring threads read together. The
//! chunks of a vector all add to the same runs. An evaluation at z takes each run as a polynomial in z^T, which leaves the
//! coefficients of one in z.

use std::ops::Range;

use futures_util::TryFutureExt;
use num_bigint::BigUint;
use primeshade_host::Result;

use super::kernels::Operation;
use super::{RUN, levels_above};
use crate::field::{Element, Field, Plain, Value, Vector};
use crate::gpu::kernels::polynomial::{FoldProducts, FoldScaled, FoldValues, Runs};
use crate::gpu::{Buffer, Chunking, Overlap, kernels};

impl Vector {
    /// The sum of the elements.
    pub async fn sum<V: Value>(&self) -> Result<V> {
        V::from_element(self.queue_sum()?.read().await?)
    }

    /// The sum of each element times the other vector's, which may be in an extension's base field.
    pub async fn dot<V: Value>(&self, other: &Self) -> Result<V> {
        V::from_element(self.queue_dot(other)?.read().await?)
    }

    /// The value at a point of the polynomial with these coefficients, lowest first. The point may be in the field's
    /// extension.
    pub async fn evaluate<V: Value>(&self, point: &impl Value) -> Result<V> {
        V::from_element(self.queue_evaluation(&point.to_plain())?.read().await?)
    }

    pub(crate) fn queue_sum(&self) -> Result<Total> {
        Ok(Reduction::new(&self.field, self.chunks.chunking, None)?.of_values(self))
    }

    pub(crate) fn queue_dot(&self, other: &Self) -> Result<Total> {
        self.check_operand(other)?;
        let is_scaled = other.field.degree < self.field.degree;
        let reduction = Reduction::new(&self.field, self.chunks.chunking, None)?;
        for (index, Overlap { own, other, count }) in self.chunks.zip(&other.chunks).enumerate() {
            let input = if is_scaled { Input::Scaled([own, other]) } else { Input::Products([own, other]) };
            reduction.fold(0, input, 0..count, index > 0);
        }
        Ok(Total { factor: self.field.load_ratio(), ..reduction.finish() })
    }

    pub(crate) fn queue_evaluation(&self, point: &Plain) -> Result<Total> {
        let is_outside = matches!(point, Plain::Coefficients(_)) && self.field.degree == 1;
        let field = if is_outside { self.field.extension()? } else { self.field.clone() };
        let reduction = Reduction::new(&field, self.chunks.chunking, Some(field.element("the point", point)?))?;
        if is_outside { reduction.of_scalars(self) } else { Ok(reduction.of_values(self)) }
    }
}

/// The result of a reduction, on the GPU.
pub(crate) struct Total {
    field: Field,
    buffer: Buffer,
    /// What the kernels' products have divided it by.
    factor: BigUint,
}

impl Total {
    /// Starts the read at once, which frees the buffer for the next reduction.
    pub(crate) fn read(self) -> impl Future<Output = Result<Element>> {
        let Self { field, buffer, factor } = self;
        field.gpu.read_short(&buffer, field.arithmetic().words() as usize).map_ok(move |words| {
            let stored: Element = words.chunks(field.prime.words as usize).map(BigUint::from_slice).collect();
            field.arithmetic().scale(&stored, &(factor * &field.encoding_factor()[1]))
        })
    }
}

/// What a level folds.
enum Input<'a> {
    Values(&'a Buffer),
    /// The products of two arrays. Each is a buffer, and the index of the first element there.
    Products([(&'a Buffer, u32); 2]),
    /// The same, where the second array is in the base field.
    Scaled([(&'a Buffer, u32); 2]),
    /// Scalars of the base field. Each is multiplied by the weight of its turn in its run.
    Weighted {
        weights: &'a Buffer,
        scalars: &'a Buffer,
    },
}

struct Reduction {
    field: Field,
    /// For an evaluation at z: z^T for each level, where T is the count of its runs.
    stride_powers: Option<Vec<Element>>,
    /// Each level's states, and the count of its runs.
    levels: Vec<(Buffer, u32)>,
}

impl Reduction {
    fn new(field: &Field, input: Chunking, point: Option<Element>) -> Result<Self> {
        let counts: Vec<u32> = levels_above(input.length.min(input.per_chunk), |_| RUN).collect();
        let sizes: Vec<u64> = counts.iter().map(|&runs| u64::from(runs) * field.element_bytes()).collect();
        let buffers = field.gpu.allocate(&sizes)?;
        if input.length == 0 {
            field.gpu.queue().clear(&buffers[0], sizes[0]);
        }
        let strides: Vec<BigUint> = counts.iter().map(|&runs| runs.into()).collect();
        let stride_powers = point.map(|point| field.arithmetic().pow_each(&point, &strides));
        Ok(Self { field: field.clone(), stride_powers, levels: buffers.into_iter().zip(counts).collect() })
    }

    fn operation(&self) -> Operation {
        if self.stride_powers.is_some() { Operation::Evaluate } else { Operation::Sum }
    }

    fn of_values(self, Vector { chunks, .. }: &Vector) -> Total {
        let pieces: Vec<_> = chunks.pieces(0..chunks.chunking.length).collect();
        for (index, ((values, _), span)) in pieces.into_iter().rev().enumerate() {
            self.fold(0, Input::Values(values), span, index > 0);
        }
        self.finish()
    }

    /// Evaluates a polynomial over the base field. Horner's rule would take a whole product in the extension for each
    /// coefficient, so the first level weighs them by the few powers of z^T instead.
    fn of_scalars(self, Vector { chunks, .. }: &Vector) -> Result<Total> {
        let (arithmetic, runs, stride_power) = (self.field.arithmetic(), self.levels[0].1, self.stride_power(0));
        for (index, ((scalars, _), span)) in chunks.pieces(0..chunks.chunking.length).enumerate() {
            let lowest = arithmetic.pow(stride_power, span.start / runs);
            let powers = std::iter::successors(Some(lowest), |power| Some(arithmetic.mul(power, stride_power)));
            let mut weights: Vec<_> =
                powers.take(turns(&span, runs) as usize).map(|power| arithmetic.kernel_factor(&power)).collect();
            weights.reverse();
            let weights = self.field.gpu.upload_words(&weights.concat())?;
            self.fold(0, Input::Weighted { weights: &weights, scalars }, span, index > 0);
        }
        Ok(self.finish())
    }

    /// It is empty unless this is an evaluation.
    fn stride_power(&self, level: usize) -> &[BigUint] {
        self.stride_powers.as_ref().map_or(&[], |powers| &powers[level])
    }

    /// Queues the folding of some values into a level's states, the highest first. `span` is their place among all.
    fn fold(&self, level: usize, input: Input<'_>, span: Range<u32>, resumes: bool) {
        let (field, &(ref states, count)) = (&self.field, &self.levels[level]);
        let turns = turns(&span, count);
        let runs = Runs {
            runs: count,
            turns,
            count: span.end - span.start,
            start: ((turns - 1) * count).wrapping_sub(span.start % count),
            run_stride: 1,
            turn_stride: count.wrapping_neg(),
            resumes: resumes.into(),
            initial: &[],
            factor: &field.arithmetic().kernel_factor(self.stride_power(level)),
            is_inclusive: 0,
            first_value: 0,
            first_operand: 0,
            values_are_weights: 0,
            states,
        };
        let (operation, arguments): (_, kernels::Arguments<'_>) = match input {
            Input::Values(values) => (self.operation(), FoldValues { runs, values }.into()),
            Input::Products([(values, first_value), (operands, first_operand)]) => (
                Operation::Dot,
                FoldProducts { runs: Runs { first_value, first_operand, ..runs }, values, operands }.into(),
            ),
            Input::Scaled([(values, first_value), (operands, first_operand)]) => (
                Operation::ScaledDot,
                FoldScaled { runs: Runs { first_value, first_operand, ..runs }, values, operands }.into(),
            ),
            Input::Weighted { weights, scalars } => (
                Operation::ScaledDot,
                FoldScaled { runs: Runs { values_are_weights: 1, ..runs }, values: weights, operands: scalars }.into(),
            ),
        };
        field.gpu.dispatch(&field.polynomials(operation), arguments).threads(count, field.run_work());
    }

    /// Queues the levels above the first.
    fn finish(mut self) -> Total {
        for level in 1..self.levels.len() {
            let (below, count) = &self.levels[level - 1];
            self.fold(level, Input::Values(below), 0..*count, false);
        }
        let (buffer, _) = self.levels.pop().expect("there is a level");
        Total { field: self.field, buffer, factor: 1u32.into() }
    }
}

/// The most values that one run has in a span. For a span of at most RUN·runs it is at most RUN + 1.
fn turns(span: &Range<u32>, runs: u32) -> u32 {
    span.end.div_ceil(runs) - span.start / runs
}
