//! How an MSM is cut into blocks that fit the device: a pure function of its shape and the limits.

use primeshade_host::{Error, Limit, Result};

use super::scratch::Scratch;
use super::terms::Terms;
use crate::curve::SCALAR_BYTES;

/// The counts that one thread of the prefix sum adds up.
pub(super) const COUNTS_PER_THREAD: u32 = 16;
/// Each slice costs a merge, so none is shorter than this.
pub(super) const SHORTEST_SLICE: u32 = 8;
const LONGEST_SLICE: u64 = 64;
/// The fewest and the most pairs that share one inversion.
const PAIRS_PER_THREAD: [u64; 2] = [16, 256];
const MOST_ROUNDS: u32 = 5;
/// Rounds of pairs take 48 bytes of scratch for each entry, or 72 on a BLS12 curve.
const MOST_PAIRED_ENTRIES: u64 = 3 << 23;

/// The products of coordinates in adding an affine point to a sum.
pub(super) const MIXED_ADDITION: u64 = 10;
/// In adding two sums.
pub(super) const ADDITION: u64 = 14;
/// In adding two affine points, apart from their share of an inversion.
pub(super) const AFFINE_ADDITION: u64 = 6;
/// An inversion takes about as long as so many products.
pub(super) const INVERSION: u64 = 35;
/// What even a small GPU could compute in the time that one more reduction takes.
const REDUCTION_LATENCY: f64 = 250_000.0;

/// Each block may need a readback, so a plan with more would seem to hang.
const MOST_BLOCKS: u64 = 1 << 16;

/// What a plan depends on, apart from its shape.
#[derive(Clone, Copy, Debug)]
pub(super) struct Resources {
    pub(super) scalar_bits: u32,
    /// Of one sum of points.
    pub(super) sum_bytes: u64,
    pub(super) workgroup_size: u32,
    pub(super) binding_bytes: u64,
    pub(super) spare_bytes: u64,
    /// A bound on one block's additions, which keeps progress and aborts prompt.
    pub(super) most_entries: u64,
    /// The least work that repays a round of pairs, if their kernel is at hand.
    pub(super) fewest_pairs: Option<u64>,
    /// The threads that fill the GPU.
    pub(super) filling_threads: u32,
}

/// A matrix of scalars with one row for each base, and the shifted copies that there are of each base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub(super) rows: u32,
    pub(super) columns: u32,
    pub(super) copies: u32,
}

/// A block takes up to `shape`'s scalars through `windows` of their windows, with one sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Plan {
    pub(super) shape: Shape,
    /// Of the piece of a scalar that goes to one copy of its base.
    pub(super) piece_bits: u32,
    pub(super) window_bits: u32,
    pub(super) windows: u32,
    /// Of `pairs.wgsl`.
    pub(super) rounds: u32,
    /// Threads take little work each until there are this many.
    pub(super) filling_threads: u32,
    /// A bound on the threads of `accumulate.wgsl`.
    pub(super) most_slices: u32,
}

impl Plan {
    /// The plan with the fewest products, for at least one scalar. It keeps to `window_bits`, and so to another
    /// MSM's reduction, if that costs little more.
    pub(super) fn new(whole: Shape, resources: &Resources, window_bits: Option<u32>) -> Result<Self> {
        let with_rounds = |rounds| Self::fitted(whole, rounds, resources, window_bits);
        let plain = with_rounds(0);
        let refusal = |message: String| {
            let message = format!("{message}; expected more room in memoryBudget and the limits");
            Error::too_large(Some(Limit::SpareMemory), message)
        };
        if !plain.fits(resources) {
            let (bytes, binding) = (plain.memory(resources), plain.scratch_sizes(resources).slots);
            return Err(refusal(format!("an MSM needs {bytes} bytes of scratch in bindings of {binding}")));
        }
        let pays = |plan: &Self| Some(plan.points_after(plan.rounds)) >= resources.fewest_pairs && plan.fits(resources);
        let paired = resources.fewest_pairs.map(|_| (1..=MOST_ROUNDS).map(with_rounds).take_while(pays));
        let plan = Self::cheapest([plain].into_iter().chain(paired.into_iter().flatten()));
        let Shape { rows, columns, .. } = plan.shape;
        let blocks = u64::from(whole.rows.div_ceil(rows) * whole.columns.div_ceil(columns))
            * u64::from(plan.all_windows().div_ceil(plan.windows));
        if blocks > MOST_BLOCKS {
            return Err(refusal(format!("an MSM of {} points would take {blocks} steps", whole.rows)));
        }
        Ok(plan)
    }

    /// The largest block that fits, or else the smallest of all. Fewer columns and fewer windows to a block cost no
    /// arithmetic, so they are tried before fewer rows.
    pub(super) fn fitted(mut shape: Shape, rounds: u32, resources: &Resources, window_bits: Option<u32>) -> Self {
        // A point is half a sum, and a block's points lie in one binding.
        let most_rows = 2 * resources.binding_bytes / resources.sum_bytes / u64::from(shape.copies);
        shape.rows = most_rows.clamp(1, shape.rows.into()) as u32;
        let piece_bits = resources.scalar_bits.div_ceil(shape.copies);
        loop {
            let with_bits = |window_bits| Self {
                shape,
                piece_bits,
                window_bits,
                windows: piece_bits.div_ceil(window_bits),
                rounds,
                filling_threads: resources.filling_threads,
                most_slices: u32::MAX,
            };
            let cheapest = Self::cheapest((2..=20).map(with_bits));
            let (least, scalars) = (cheapest.products_per_scalar(), f64::from(shape.rows * shape.columns));
            let is_near = |plan: &Self| plan.products_per_scalar() < 1.1 * least + REDUCTION_LATENCY / scalars;
            let whole = window_bits.map(with_bits).filter(is_near).unwrap_or(cheapest);
            let most_blocks = if shape.columns > 1 { 1 } else { whole.windows };
            let in_blocks = |blocks| Self { windows: whole.windows.div_ceil(blocks), ..whole };
            match (1..=most_blocks).map(in_blocks).find(|plan| plan.fits(resources)) {
                Some(plan) => return plan,
                None if shape.columns > 1 => shape.columns = shape.columns.div_ceil(2),
                None if shape.rows > 1 => shape.rows = shape.rows.div_ceil(2),
                None => return Self { windows: 1, ..with_bits(2) },
            }
        }
    }

    fn cheapest(plans: impl Iterator<Item = Self>) -> Self {
        let costed = plans.map(|plan| (plan.products_per_scalar(), plan));
        costed.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a plan to choose").1
    }

    /// The products of coordinates for each random scalar. An inversion counts as the products that take as long.
    pub(super) fn products_per_scalar(&self) -> f64 {
        let (buckets, group) = (u64::from(self.buckets()), 1 << self.aligned_rounds());
        // On average, half of a bucket's last group of entries is padding.
        let points = |rounds: u32| (self.entries() + buckets * (group - 1) / 2) >> rounds;
        let round = |round| AFFINE_ADDITION * points(round + 1) + INVERSION * u64::from(self.pair_threads(round));
        let paired: u64 = (0..self.rounds).map(round).sum();
        // Half of the buckets' ends part a pair of the unaligned round.
        let parted = if self.rounds > self.aligned_rounds() { buckets / 2 } else { 0 };
        // Folding takes two additions for each bucket. Its first point is only copied, but meanwhile other threads add.
        let mixed = MIXED_ADDITION * (points(self.rounds) + parted);
        let merged = ADDITION * u64::from(self.slices()) + 2 * ADDITION * buckets;
        let scalars = f64::from(self.shape.rows) * f64::from(self.shape.columns);
        (paired + mixed + merged) as f64 / scalars * f64::from(self.all_windows()) / f64::from(self.windows)
    }

    /// The rounds for which buckets are padded: all but the last of several. See `accumulate.wgsl`.
    pub(super) fn aligned_rounds(&self) -> u32 {
        self.rounds - u32::from(self.rounds > 1)
    }

    pub(super) fn all_windows(&self) -> u32 {
        self.piece_bits.div_ceil(self.window_bits)
    }

    pub(super) fn log_buckets(&self) -> u32 {
        self.window_bits - 1
    }

    /// Over all of a block's columns and windows. It stops at a count that fits no binding.
    pub(super) fn buckets(&self) -> u32 {
        (self.shape.columns * self.windows).saturating_mul(1 << self.log_buckets())
    }

    pub(super) fn entries(&self) -> u64 {
        let Shape { rows, columns, copies } = self.shape;
        u64::from(rows) * u64::from(columns) * u64::from(copies * self.windows)
    }

    /// The most points that so many rounds of pairs can leave, with the padding.
    pub(super) fn points_after(&self, rounds: u32) -> u64 {
        (self.entries() + u64::from(self.buckets()) * ((1 << self.aligned_rounds()) - 1)) >> rounds
    }

    pub(super) fn pair_threads(&self, round: u32) -> u32 {
        self.threads_for(self.points_after(round + 1), PAIRS_PER_THREAD)
    }

    pub(super) fn slices(&self) -> u32 {
        self.threads_for(self.points_after(self.rounds), [SHORTEST_SLICE.into(), LONGEST_SLICE]).min(self.most_slices)
    }

    /// The most heads that one bucket can have. It has at most one entry for each copy of each base.
    pub(super) fn most_heads(&self) -> u32 {
        (self.slices() - 1).min((self.shape.rows * self.shape.copies).div_ceil(SHORTEST_SLICE << self.rounds))
    }

    pub(super) fn scratch_sizes(&self, resources: &Resources) -> Scratch<u64> {
        let (buckets, heads) = (u64::from(self.buckets()), u64::from(self.slices()) - 1);
        let pair_sums =
            |round| if round < self.rounds { self.points_after(round + 1) * resources.sum_bytes / 2 } else { 0 };
        Scratch {
            magnitudes: SCALAR_BYTES * u64::from(self.shape.rows) * u64::from(self.shape.columns),
            cursors: 4 * buckets,
            tile_totals: 4 * buckets.div_ceil((resources.workgroup_size * COUNTS_PER_THREAD).into()),
            entries: 4 * self.points_after(0),
            pair_sums: [0, 1].map(pair_sums),
            // A link takes at most a quarter of a sum.
            slots: resources.sum_bytes * (buckets + heads) + resources.sum_bytes / 4 * heads,
        }
    }

    fn memory(&self, resources: &Resources) -> u64 {
        let terms = Terms::new(self.shape.columns, self.windows * self.window_bits);
        self.scratch_sizes(resources).bytes() + terms.memory(resources.sum_bytes)
    }

    pub(super) fn fits(&self, resources: &Resources) -> bool {
        self.entries() <= resources.most_entries.min(if self.rounds > 0 { MOST_PAIRED_ENTRIES } else { u64::MAX })
            && self.scratch_sizes(resources).into_array().iter().all(|&size| size <= resources.binding_bytes)
            && self.memory(resources) <= resources.spare_bytes
    }

    /// For so many items, of which a thread takes a count within these bounds.
    fn threads_for(&self, items: u64, per_thread: [u64; 2]) -> u32 {
        let [most, fewest] = per_thread.map(|count| items.div_ceil(count));
        u64::from(self.filling_threads).clamp(fewest, most) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// BN254's G1 on an H100.
    const PLENTY: Resources = Resources {
        scalar_bits: 254,
        sum_bytes: 128,
        workgroup_size: 128,
        binding_bytes: 1 << 31,
        spare_bytes: u64::MAX,
        most_entries: (1 << 38) / 9640,
        fewest_pairs: Some(1 << 20),
        filling_threads: 132 * 512,
    };

    fn single(rows: u32) -> Shape {
        Shape { rows, columns: 1, copies: 1 }
    }

    #[test]
    fn plans_fit_their_room_and_cover_every_bit() {
        let counts = (0..=24).flat_map(|log| [1 << log, (1 << log) + 1]);
        for (rows, (columns, copies)) in counts.flat_map(|rows| [(1, 1), (1, 7), (3, 2)].map(|more| (rows, more))) {
            for (scalar_bits, sum_bytes) in [(253, 192), (255, 384), (256, 128)] {
                for (binding_bytes, spare_bytes) in [(1 << 31, u64::MAX), (1 << 27, 1 << 26), (2048, 1 << 14)] {
                    let resources = Resources { scalar_bits, sum_bytes, binding_bytes, spare_bytes, ..PLENTY };
                    if binding_bytes == 2048 && rows > 1 << 8 {
                        continue;
                    }
                    let plan = Plan::new(Shape { rows, columns, copies }, &resources, None).unwrap();
                    let sizes = plan.scratch_sizes(&resources).into_array();
                    assert!(
                        sizes.iter().all(|&size| size <= binding_bytes) && sizes.iter().sum::<u64>() <= spare_bytes
                    );
                    assert!(plan.shape.rows <= rows && plan.shape.columns <= columns, "{plan:?}");
                    assert!(plan.all_windows() * plan.window_bits * copies >= scalar_bits, "{plan:?}");
                }
            }
        }
    }

    /// `docs/benchmarks.md` has these figures.
    #[test]
    fn products_for_each_point() {
        let products = |shape: Shape, fewest_pairs| {
            Plan::new(shape, &Resources { fewest_pairs, ..PLENTY }, None).unwrap().products_per_scalar().round()
        };
        let shapes = [16, 18, 20, 22].map(|log| single(1 << log));
        assert_eq!(shapes.map(|shape| products(shape, None)), [249.0, 203.0, 178.0, 160.0]);
        assert_eq!(shapes.map(|shape| products(shape, PLENTY.fewest_pairs)), [249.0, 173.0, 130.0, 113.0]);
        assert_eq!(products(Shape { copies: 8, ..single(1 << 20) }, PLENTY.fewest_pairs), 113.0);
        assert_eq!(products(Shape { columns: 64, ..single(1 << 12) }, PLENTY.fewest_pairs), 281.0);
    }

    #[test]
    fn no_room_or_endless_blocks_are_too_large() {
        let widest = Shape { columns: 1 << 16, ..single(1 << 10) };
        for (shape, spare_bytes) in [(single(1000), 100), (single(1 << 20), 8192), (widest, 8192)] {
            let error = Plan::new(shape, &Resources { spare_bytes, ..PLENTY }, None).unwrap_err();
            assert_eq!(error.code(), crate::ErrorCode::TooLarge);
        }
    }
}
