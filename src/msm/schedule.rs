//! Cuts MSMs into blocks, and finds which blocks can share a sort and which a reduction.

use primeshade_host::Result;

use super::plan::{MIXED_ADDITION, Plan, Resources, Shape};
use super::scratch::Scratch;
use super::sort::Sort;
use super::terms::Terms;
use crate::curve::{Bases, Curve};
use crate::gpu::{Buffer, Chunks};

/// A step is read back as a whole, so this bounds its work and keeps progress and aborts prompt.
const MOST_FULL_BLOCKS_IN_A_STEP: u64 = 3;

/// One sum for each column of a row-major matrix of plain scalars: the bases from `first_base` times the rows from
/// `first_row`, as far as both go.
#[derive(Clone, Copy)]
pub(crate) struct Msm<'a> {
    pub(crate) bases: &'a Bases,
    pub(crate) first_base: u32,
    pub(crate) scalars: &'a Chunks,
    pub(crate) first_row: u32,
    pub(crate) columns: u32,
}

/// A block of an MSM's work that has one sort: some rows and columns of its scalars, through some of their windows. Its
/// bases lie in one buffer.
pub(super) struct Block<'a> {
    /// Which MSM this is part of.
    pub(super) owner: usize,
    pub(super) curve: &'a Curve,
    /// The buffer, and the place in it of the first base's first copy.
    pub(super) bases: (&'a Buffer, u32),
    pub(super) sort: Sort<'a>,
    pub(super) entries: Entries,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entries {
    /// The block runs its sort, without the bases that are infinity.
    OfFiniteBases,
    /// It runs the sort of all its scalars.
    OfAll,
    /// It uses the sort of the block before, whose first rows are not its own.
    Shared { skipped_rows: u32 },
}

/// Blocks whose buckets are reduced together, and read back together. They have one curve, and equal windows.
pub(super) struct Step<'a> {
    pub(super) blocks: Vec<Block<'a>>,
}

/// Steps whose scratch fits. One that serves them all can be larger than any one block's, so blocks are first kept apart,
/// and then get less room.
pub(super) fn schedule<'a>(msms: &[Msm<'a>], spare_bytes: u64, may_pair: bool) -> Result<Vec<Step<'a>>> {
    let (mut share, mut joins) = (spare_bytes, true);
    loop {
        let steps = into_steps(blocks_of(msms, share, may_pair)?, joins);
        let results = steps.iter().map(|step| step.terms().memory(step.curve().sum_bytes())).max();
        if results.is_none_or(|results| scratch_sizes(&steps).bytes() + results <= spare_bytes) {
            return Ok(steps);
        }
        if !std::mem::take(&mut joins) {
            share -= share.div_ceil(4);
        }
    }
}

pub(super) fn scratch_sizes(steps: &[Step<'_>]) -> Scratch<u64> {
    steps.iter().map(Step::scratch_sizes).fold(Scratch::default(), Scratch::union)
}

pub(super) fn into_steps(blocks: Vec<Block<'_>>, joins: bool) -> Vec<Step<'_>> {
    let mut steps: Vec<Step<'_>> = Vec::new();
    for block in blocks {
        match steps.last_mut() {
            Some(step) if joins && step.has_room_for(&block) => step.blocks.push(block),
            _ => steps.push(Step { blocks: vec![block] }),
        }
    }
    steps
}

fn blocks_of<'a>(msms: &[Msm<'a>], spare_bytes: u64, may_pair: bool) -> Result<Vec<Block<'a>>> {
    let mut blocks: Vec<Block<'a>> = Vec::new();
    for (owner, msm) in msms.iter().enumerate().filter(|(_, msm)| msm.shape().rows > 0) {
        let (curve, shape) = (&msm.bases.curve, msm.shape());
        let resources =
            Resources { fewest_pairs: curve.fewest_pairs().filter(|_| may_pair), ..curve.resources(spare_bytes) };
        let plan = Plan::new(shape, &resources, blocks.last().map(|block| block.sort.plan.window_bits))?;
        for mut block in msm.blocks(owner, plan) {
            // In a shared sort, a base at infinity idles a thread. A sort of a block's own can leave those out.
            let is_alike = |last: &Block<'_>| msm.bases.has_few_infinities && msms[last.owner].bases.has_few_infinities;
            if let Some(last) = blocks.last().filter(|last| is_alike(last) && last.sort.plan.fits(&resources))
                && let Some(skipped_rows) = last.sort.rows_before(&block.sort)
            {
                (block.sort, block.entries) = (last.sort, Entries::Shared { skipped_rows });
            }
            blocks.push(block);
        }
    }
    Ok(blocks)
}

impl<'a> Msm<'a> {
    /// From the first base and the first row.
    pub(super) fn whole(bases: &'a Bases, scalars: &'a Chunks, columns: u32) -> Self {
        Self { bases, first_base: 0, scalars, first_row: 0, columns }
    }

    pub(super) fn shape(&self) -> Shape {
        let rows = self.scalars.chunking.length / self.columns - self.first_row;
        Shape {
            rows: rows.min(self.bases.len() as u32 - self.first_base),
            columns: self.columns,
            copies: self.bases.copies,
        }
    }

    pub(super) fn blocks(&self, owner: usize, largest: Plan) -> Vec<Block<'a>> {
        let (whole, mut blocks) = (self.shape(), Vec::new());
        for first_column in (0..whole.columns).step_by(largest.shape.columns as usize) {
            let (columns, mut start) = (largest.shape.columns.min(whole.columns - first_column), 0);
            while start < whole.rows {
                let ((buffer, place), bases_left) = self.bases.chunks.locate(self.first_base + start);
                let rows = largest.shape.rows.min(bases_left).min(whole.rows - start);
                let plan = Plan { shape: Shape { rows, columns, ..whole }, ..largest };
                let (scalars, matrix_columns, first_row) = (self.scalars, whole.columns, self.first_row + start);
                blocks.extend((0..plan.all_windows()).step_by(plan.windows as usize).map(|first_window| Block {
                    owner,
                    curve: &self.bases.curve,
                    bases: (buffer, place * whole.copies),
                    sort: Sort {
                        scalars,
                        matrix_columns,
                        first_row,
                        first_column,
                        first_window,
                        column_stride: 0,
                        plan,
                    },
                    entries: if self.bases.has_few_infinities { Entries::OfAll } else { Entries::OfFiniteBases },
                }));
                start += rows;
            }
        }
        blocks
    }
}

impl Curve {
    /// Of one sum in XYZZ coordinates.
    pub(crate) fn sum_bytes(&self) -> u64 {
        2 * self.point_bytes()
    }

    /// An H100, whose planned work is 2^38, has 132 multiprocessors of 512 threads each. A GPU that plans less gets fewer.
    pub(super) fn filling_threads(&self) -> u32 {
        ((132 * 512 * self.base.gpu.queue().planned_work()) >> 38) as u32
    }

    /// For a plan with no rounds of pairs.
    pub(super) fn resources(&self, spare_bytes: u64) -> Resources {
        let gpu = &self.base.gpu;
        Resources {
            scalar_bits: self.scalar_bits(),
            sum_bytes: self.sum_bytes(),
            workgroup_size: gpu.limits().workgroup_size(),
            binding_bytes: gpu.limits().binding_bytes(),
            spare_bytes,
            most_entries: gpu.queue().planned_work() / (MIXED_ADDITION * self.product_work()),
            fewest_pairs: None,
            filling_threads: self.filling_threads(),
        }
    }
}

impl Block<'_> {
    /// A rough count of its 32-bit operations.
    fn work(&self) -> u64 {
        self.sort.plan.entries() * MIXED_ADDITION * self.curve.product_work()
    }

    fn scratch_sizes(&self) -> Scratch<u64> {
        self.sort.plan.scratch_sizes(&self.curve.resources(0))
    }
}

impl<'a> Step<'a> {
    pub(super) fn curve(&self) -> &'a Curve {
        self.blocks[0].curve
    }

    pub(super) fn plans(&self) -> impl Iterator<Item = Plan> {
        self.blocks.iter().map(|block| block.sort.plan)
    }

    pub(super) fn work(&self) -> u64 {
        self.blocks.iter().map(Block::work).sum()
    }

    pub(super) fn terms(&self) -> Terms {
        let Plan { windows, window_bits, .. } = self.blocks[0].sort.plan;
        Terms::new(self.plans().map(|plan| plan.shape.columns).sum(), windows * window_bits)
    }

    fn scratch_sizes(&self) -> Scratch<u64> {
        let sizes = || self.blocks.iter().map(Block::scratch_sizes);
        Scratch { slots: sizes().map(|sizes| sizes.slots).sum(), ..sizes().fold(Scratch::default(), Scratch::union) }
    }

    fn has_room_for(&self, block: &Block<'_>) -> bool {
        /// More would save little time, and take long to schedule.
        const MOST_BLOCKS: usize = 16;
        let gpu = &block.curve.base.gpu;
        let key = |block: &Block<'_>| (block.curve.record, block.sort.plan.window_bits, block.sort.plan.windows);
        key(&self.blocks[0]) == key(block)
            && self.blocks.len() < MOST_BLOCKS
            && self.work() + block.work() <= MOST_FULL_BLOCKS_IN_A_STEP * gpu.queue().planned_work()
            && self.scratch_sizes().slots + block.scratch_sizes().slots <= gpu.limits().binding_bytes()
    }
}
