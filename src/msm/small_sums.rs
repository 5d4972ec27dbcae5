//! Many small MSMs at once, whose sums stay on the GPU.
//!
//! Each base has a copy for every digit of its scalar. So a sum has one set of buckets, and needs no long chain of doublings.

use num_bigint::BigUint;
use primeshade_host::Result;

use super::buckets::Slots;
use super::plan::{Plan, Shape};
use super::schedule::{Block, Entries, Step, scratch_sizes};
use super::sort::Sort;
use super::terms::Terms;
use crate::curve::Curve;
use crate::gpu::{Buffer, Chunks};

pub(crate) const DIGIT_BITS: u32 = 8;
pub(crate) const DIGITS: u32 = 256 / DIGIT_BITS;
/// About one thread for each of an H100's lanes. Each slice takes memory and a merge.
const MOST_SLICES: u32 = 1 << 14;

/// One sum for each column of a matrix of scalars.
#[derive(Clone, Copy)]
pub(crate) struct SmallSums<'a> {
    /// Each base is `DIGITS` affine points, by which its scalar's signed digits are multiplied, lowest first.
    pub(crate) bases: &'a Buffer,
    pub(crate) first_base: u32,
    /// How far each column's bases lie after those of the one before: zero if all have the same.
    pub(crate) column_stride: u32,
    /// A row-major matrix of 256-bit integers in two's complement.
    pub(crate) scalars: &'a Chunks,
    pub(crate) columns: u32,
}

impl Curve {
    /// Queues the sums, and gives them in order, in XYZZ coordinates. Neighbours with the same scalars share a sort.
    pub(crate) fn small_sums(&self, batch: &[SmallSums<'_>]) -> Result<Buffer> {
        let mut blocks: Vec<Block<'_>> = Vec::new();
        for &SmallSums { bases, first_base, column_stride, scalars, columns } in batch {
            let plan = Plan {
                shape: Shape { rows: scalars.chunking.length / columns, columns, copies: DIGITS },
                piece_bits: DIGIT_BITS,
                window_bits: DIGIT_BITS,
                windows: 1,
                rounds: 0,
                filling_threads: self.filling_threads(),
                most_slices: MOST_SLICES,
            };
            let sort = Sort { column_stride, ..Sort::whole(scalars, plan) };
            let shared = blocks.last().and_then(|last| last.sort.rows_before(&sort));
            let entries = shared.map_or(Entries::OfAll, |skipped_rows| Entries::Shared { skipped_rows });
            blocks.push(Block { owner: 0, curve: self, bases: (bases, first_base * DIGITS), sort, entries });
        }
        let (gpu, steps) = (&self.base.gpu, [Step { blocks }]);
        let terms = Terms { term_bits: DIGIT_BITS, ..steps[0].terms() };
        let sums = gpu.allocate(&[u64::from(terms.count()) * self.sum_bytes()])?.remove(0);
        let (scratch, slots) = (scratch_sizes(&steps).allocate(gpu)?, Slots::of(&steps[0]));

        gpu.queue().clear(&scratch.slots, u64::from(slots.first_head) * self.sum_bytes());
        let (mut next, range) = (slots, BigUint::from(1u32) << 256);
        for block in &steps[0].blocks {
            block.queue(&range, &scratch, next);
            next = next.after(block.sort.plan);
        }
        steps[0].reduce(&scratch.slots, slots, terms, &sums);
        Ok(sums)
    }
}
