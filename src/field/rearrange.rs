//! Operations that move a vector's elements, and only reduce them on the way.

use std::ops::{Bound, Range, RangeBounds};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join};
use primeshade_host::{Result, ensure};

use super::{Arithmetic, Field, Multiplier, Plain, Value, Vector};
use crate::gpu::{Family, Gpu, Kernel, Prelude, Program, Target, kernels};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pattern {
    Strided,
    BitReversed,
    /// One value in every place.
    Constant,
}

#[derive(PartialEq)]
pub(crate) struct Rearrangement {
    pub(crate) arithmetic: Arithmetic,
    pub(crate) pattern: Pattern,
}

impl Family for Rearrangement {
    fn subject(&self) -> String {
        let what = match self.pattern {
            Pattern::Strided => "strided copies",
            Pattern::BitReversed => "bit reversals",
            Pattern::Constant => "fills",
        };
        format!("{what} in the field {}", self.arithmetic.name())
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![match self.pattern {
            Pattern::Strided => &kernels::field::GATHER,
            Pattern::BitReversed => &kernels::field::BIT_REVERSE,
            Pattern::Constant => &kernels::field::FILL,
        }]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        self.arithmetic.preludes(Multiplier::Looped { terms: 1 }, target)
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        moves_known_elements(Field::for_self_test(gpu, &self.arithmetic), self.pattern).boxed()
    }
}

/// The elements at first, first + step and so on, of which there are `count`, each `repeat` times.
#[derive(Clone, Copy)]
struct Stride {
    first: u32,
    step: i64,
    count: u32,
    repeat: u32,
}

impl From<Range<u32>> for Stride {
    fn from(range: Range<u32>) -> Self {
        Self { first: range.start, step: 1, count: range.end - range.start, repeat: 1 }
    }
}

impl Field {
    /// A new vector, in which every element is this plain value.
    pub fn fill(&self, length: usize, value: &impl Value) -> Result<Vector> {
        self.filled(length as u64, &value.to_plain())
    }

    pub(crate) fn filled(&self, length: u64, value: &Plain) -> Result<Vector> {
        let value = &self.stored_words(&self.element("the value", value)?);
        let result = self.allocate(length)?;
        for (output, count) in result.chunks.iter() {
            let arguments = kernels::field::Fill { count, value, output };
            self.gpu.dispatch(&self.rearrangement(Pattern::Constant), arguments).threads(count, self.move_work());
        }
        Ok(result)
    }

    fn rearrangement(&self, pattern: Pattern) -> Program {
        self.gpu.program(Rearrangement { arithmetic: self.arithmetic(), pattern })
    }
}

impl Vector {
    /// A new vector of every `step`th element of a range. A negative step starts from the range's last element.
    pub fn slice(&self, range: impl RangeBounds<usize>, step: isize) -> Result<Self> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len(),
        };
        ensure!(step != 0, InvalidInput, "step is 0; expected a positive or a negative count of elements");
        let length = self.len();
        ensure!(
            start <= end && end <= length,
            InvalidInput,
            "the range is {start}..{end}; expected one within 0..{length}"
        );
        let count = (end - start).div_ceil(step.unsigned_abs()) as u32;
        let first = if step > 0 { start } else { end.saturating_sub(1) } as u32;
        let result = self.field.allocate(count.into())?;
        result.gather(0, self, Stride { first, step: if count > 1 { step as i64 } else { 1 }, count, repeat: 1 });
        Ok(result)
    }

    /// A new vector of this length: these elements, cut or padded with zeros.
    pub fn resize(&self, length: usize) -> Result<Self> {
        self.resized(length as u64)
    }

    /// Makes element i the old element (i + offset) mod length.
    pub fn rotate(&mut self, offset: i64) -> Result<&mut Self> {
        let length = self.chunks.chunking.length;
        let offset = offset.rem_euclid(length.max(1).into()) as u32;
        let result = self.field.allocate(length.into())?;
        result.gather(0, self, (offset..length).into());
        result.gather(length - offset, self, (0..offset).into());
        *self = result;
        Ok(self)
    }

    /// Takes these as a row-major matrix with a power of two of rows, and moves each row to the index whose bits are
    /// those of its own, reversed.
    pub fn bit_reverse(&mut self, columns: usize) -> Result<&mut Self> {
        let Self { field, chunks } = &*self;
        // An empty vector passes as one row does.
        let log_rows = count_rows(if self.is_empty() { columns } else { self.len() } as u64, columns as u64)?.ilog2();
        let (result, program) = (field.allocate(self.len() as u64)?, field.rearrangement(Pattern::BitReversed));
        for (output, (output_start, output_length)) in result.chunks.buffers.iter().zip(result.chunks.chunking.spans())
        {
            for (input, (input_start, input_length)) in chunks.buffers.iter().zip(chunks.chunking.spans()) {
                let arguments = kernels::field::BitReverse {
                    columns: columns as u32,
                    log_rows,
                    output_start,
                    output_length,
                    input_start,
                    input_length,
                    is_whole: (result.chunks.buffers.len() == 1).into(),
                    input,
                    output,
                };
                field
                    .gpu
                    .dispatch(&program, arguments)
                    .threads(output_length, field.move_work() + field.prime.multiplication_work());
            }
        }
        *self = result;
        Ok(self)
    }

    pub(crate) fn resized(&self, length: u64) -> Result<Self> {
        let (result, gpu) = (self.field.allocate(length)?, &self.field.gpu);
        let kept = self.chunks.chunking.length.min(length as u32);
        result.gather(0, self, (0..kept).into());
        result.chunks.clear_from(gpu, kept);
        Ok(result)
    }

    /// Each element so many times in a row, from 1.
    pub(crate) fn with_each_repeated(self, times: u32) -> Result<Self> {
        if times == 1 {
            return Ok(self);
        }
        let result = self.field.allocate(self.len() as u64 * u64::from(times))?;
        result.gather(0, &self, Stride { repeat: times, ..(0..self.chunks.chunking.length).into() });
        Ok(result)
    }

    /// Queues the filling of a new vector's elements from `start` on.
    fn gather(&self, start: u32, source: &Self, Stride { first, step, count, repeat }: Stride) {
        let Self { field, chunks } = source;
        let mut taken = 0;
        while taken < count {
            let index = (i64::from(first) + i64::from(taken) * step) as u32;
            let ((input, within), left) = chunks.locate(index);
            let room = if step > 0 { left - 1 } else { within };
            let end = count.min(taken + 1 + room / step.unsigned_abs() as u32);
            for ((output, first_output), piece) in self.chunks.pieces(start + taken * repeat..start + end * repeat) {
                let arguments = kernels::field::Gather {
                    first: piece.start - start,
                    count: piece.end - piece.start,
                    first_output,
                    start: first.wrapping_sub(index - within),
                    step: step as u32,
                    repeat,
                    input,
                    output,
                };
                field
                    .gpu
                    .dispatch(&field.rearrangement(Pattern::Strided), arguments)
                    .threads(piece.end - piece.start, field.move_work() + field.prime.multiplication_work());
            }
            taken = end;
        }
    }
}

/// An index with its bits reversed. Takes one below a length that is a power of two, from 2.
pub(crate) fn bit_reversed(index: usize, length: usize) -> usize {
    index.reverse_bits() >> (usize::BITS - length.ilog2())
}

/// The rows of a matrix that must have a power of two of them.
pub(crate) fn count_rows(length: u64, columns: u64) -> Result<u64> {
    ensure!(columns > 0, InvalidInput, "columns is 0; expected at least 1");
    ensure!(
        length.is_multiple_of(columns),
        InvalidInput,
        "the data has {length} elements, which do not fill {columns} columns; expected a multiple of columns"
    );
    let rows = length / columns;
    ensure!(rows.is_power_of_two(), InvalidInput, "the data has {rows} rows; expected a power of two, from 1");
    Ok(rows)
}

/// The self-test, on a matrix in two chunks that has several tiles, if a binding has room for those.
async fn moves_known_elements(field: Field, pattern: Pattern) -> Result<bool> {
    const COLUMNS: usize = 3;
    let size = field.byte_length();
    let log_rows = (field.gpu.limits().binding_bytes() as usize / (COLUMNS * size)).ilog2().clamp(2, 8);
    let length = COLUMNS << log_rows;
    let bytes: Vec<u8> = (0..length * size).map(|index| (index % 251) as u8).collect();
    let mut vector = field.upload_in_chunks(&bytes, length as u32 - 2)?;
    let bytes = field.encode(&field.decode(&bytes)?);
    let has_elements = async |vector: Vector, indices: Vec<usize>| {
        let expected = indices.into_iter().flat_map(|index| &bytes[index * size..][..size]);
        Ok(vector.read::<u8>().await?.iter().eq(expected))
    };
    if pattern == Pattern::Constant {
        let value = field.decode(&bytes[..size])?;
        let value = if field.degree == 1 { Plain::Scalar(value[0].clone()) } else { Plain::Coefficients(value) };
        return has_elements(field.filled(length as u64, &value)?, vec![0; length]).await;
    }
    if pattern == Pattern::BitReversed {
        let source = |index: usize| bit_reversed(index / COLUMNS, 1 << log_rows) * COLUMNS + index % COLUMNS;
        vector.bit_reverse(COLUMNS)?;
        return has_elements(vector, (0..length).map(source).collect()).await;
    }
    let backwards = has_elements(vector.slice(.., -3)?, (0..length).rev().step_by(3).collect());
    let twice = has_elements(vector.with_each_repeated(2)?, (0..2 * length).map(|index| index / 2).collect());
    Ok(try_join(backwards, twice).await? == (true, true))
}
