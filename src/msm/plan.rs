//! How an MSM is cut into steps that fit the device: a pure function of its size and the limits.

use crate::error::{Result, ensure};

pub(super) const SCALAR_BYTES: u64 = 32;
/// The counts that one thread of the prefix sum adds up.
pub(super) const COUNTS_PER_THREAD: u32 = 16;
/// The parts of a bucket that one pass of merging adds into one.
pub(super) const MERGE_RADIX: u32 = 4;
/// Each slice costs a merge, so none is shorter than this.
pub(super) const SHORTEST_SLICE: u32 = 8;
/// Slices stay short until there are enough to fill a large GPU, and then grow to the longest.
const SLICES_THAT_FILL_A_GPU: u64 = 1 << 16;
const LONGEST_SLICE: u64 = 64;
/// The products in adding an affine point to a sum, and in adding two sums.
pub(super) const AFFINE_ADDITION: u64 = 10;
pub(super) const ADDITION: u64 = 14;
/// The steps that may wait for their readback at once: one for each MSM of a proof.
pub(super) const STEPS_IN_FLIGHT: usize = 6;

/// Each step has a readback, so a plan with more would seem to hang.
const MOST_STEPS: u64 = 1 << 16;

/// What a plan depends on, apart from the count of points.
#[derive(Clone, Copy, Debug)]
pub(super) struct Resources {
    pub(super) scalar_bits: u32,
    /// Of one sum of points.
    pub(super) sum_bytes: u64,
    pub(super) workgroup_size: u32,
    pub(super) binding_bytes: u64,
    pub(super) spare_bytes: u64,
    /// A bound on one step's additions, which keeps progress and aborts prompt.
    pub(super) most_entries: u64,
}

/// A step takes up to `points` points through up to `windows` of their windows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Plan {
    pub(super) points: u32,
    pub(super) window_bits: u32,
    pub(super) windows: u32,
    pub(super) all_windows: u32,
}

/// The scratch of a step, or its sizes.
pub(super) type Scratch<T> = [T; 5];

impl Plan {
    /// Takes at least one point. Fewer windows to a step cost no arithmetic, so they are tried before
    /// fewer points.
    pub(super) fn new(count: u32, resources: &Resources) -> Result<Self> {
        // A point is half a sum, and a step's points lie in one binding.
        let mut points = u64::from(count).min(2 * resources.binding_bytes / resources.sum_bytes) as u32;
        loop {
            let cost = |bits: &u32| {
                u64::from(resources.scalar_bits.div_ceil(*bits))
                    * (u64::from(points) * AFFINE_ADDITION + (ADDITION << bits))
            };
            let window_bits = (2..=20).min_by_key(cost).unwrap_or(2);
            let all_windows = resources.scalar_bits.div_ceil(window_bits);
            let with_steps = |steps| Self { points, window_bits, windows: all_windows.div_ceil(steps), all_windows };
            if let Some(plan) = (1..=all_windows).map(with_steps).find(|plan| plan.fits(resources)) {
                let steps = u64::from(count.div_ceil(points)) * u64::from(all_windows.div_ceil(plan.windows));
                ensure!(
                    steps <= MOST_STEPS,
                    TooLarge,
                    "an MSM of {count} points would take {steps} steps; expected more room in memoryBudget and the limits"
                );
                return Ok(plan);
            }
            ensure!(
                points > 1,
                TooLarge,
                "an MSM needs {} bytes of scratch in bindings of {}; expected more room in memoryBudget and the limits",
                with_steps(all_windows).memory(resources),
                3 * resources.sum_bytes
            );
            points = points.div_ceil(2);
        }
    }

    pub(super) fn log_buckets(&self) -> u32 {
        self.window_bits - 1
    }

    /// Over all of a step's windows.
    pub(super) fn buckets(&self) -> u32 {
        self.windows << self.log_buckets()
    }

    pub(super) fn entries(&self) -> u64 {
        u64::from(self.points) * u64::from(self.windows)
    }

    pub(super) fn slices(&self) -> u32 {
        let [fewest, most] = [LONGEST_SLICE, SHORTEST_SLICE.into()].map(|length| self.entries().div_ceil(length));
        SLICES_THAT_FILL_A_GPU.clamp(fewest, most) as u32
    }

    /// The stride of each pass of merging. A bucket has at most one entry for each point.
    pub(super) fn merge_strides(&self) -> impl Iterator<Item = u32> + use<> {
        let most_heads = (self.slices() - 1).min(self.points.div_ceil(SHORTEST_SLICE));
        std::iter::successors(Some(1), |stride| Some(stride * MERGE_RADIX))
            .take_while(move |&stride| stride <= most_heads)
    }

    fn scan_tiles(&self, workgroup_size: u32) -> u32 {
        self.buckets().div_ceil(workgroup_size * COUNTS_PER_THREAD)
    }

    /// Magnitudes, cursors, tile totals, entries and points.
    pub(super) fn scratch_sizes(&self, resources: &Resources) -> Scratch<u64> {
        [
            SCALAR_BYTES * u64::from(self.points),
            4 * u64::from(self.buckets()),
            4 * u64::from(self.scan_tiles(resources.workgroup_size)),
            4 * self.entries(),
            resources.sum_bytes * (u64::from(self.buckets()) + u64::from(self.slices())),
        ]
    }

    /// The results in flight, and the staging buffers that they are read through.
    pub(super) fn result_memory(&self, resources: &Resources) -> u64 {
        3 * STEPS_IN_FLIGHT as u64 * u64::from(self.windows) * resources.sum_bytes
    }

    fn memory(&self, resources: &Resources) -> u64 {
        self.scratch_sizes(resources).iter().map(|size| size.next_multiple_of(16)).sum::<u64>()
            + self.result_memory(resources)
    }

    fn fits(&self, resources: &Resources) -> bool {
        self.entries() <= resources.most_entries
            && self.scratch_sizes(resources).iter().all(|&size| size <= resources.binding_bytes)
            && self.memory(resources) <= resources.spare_bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLENTY: Resources = Resources {
        scalar_bits: 254,
        sum_bytes: 128,
        workgroup_size: 128,
        binding_bytes: 1 << 31,
        spare_bytes: u64::MAX,
        most_entries: 1 << 25,
    };

    #[test]
    fn plans_fit_their_room_and_cover_every_bit() {
        for count in (0..=26).flat_map(|log| [1 << log, (1 << log) + 1]) {
            for (scalar_bits, sum_bytes) in [(254, 128), (255, 384), (256, 128)] {
                for (binding_bytes, spare_bytes) in [(1 << 31, u64::MAX), (1 << 27, 1 << 26), (2048, 1 << 14)] {
                    let resources = Resources { scalar_bits, sum_bytes, binding_bytes, spare_bytes, ..PLENTY };
                    if binding_bytes == 2048 && count > 1 << 10 {
                        continue;
                    }
                    let plan = Plan::new(count, &resources).unwrap();
                    let sizes = plan.scratch_sizes(&resources);
                    assert!(
                        sizes.iter().all(|&size| size <= binding_bytes) && sizes.iter().sum::<u64>() <= spare_bytes
                    );
                    assert!(plan.points <= count && plan.all_windows * plan.window_bits >= scalar_bits, "{plan:?}");
                }
            }
        }
    }

    #[test]
    fn a_million_points_take_one_step_under_default_limits() {
        let plan = Plan::new(1 << 20, &Resources { binding_bytes: 1 << 27, spare_bytes: 416 << 20, ..PLENTY }).unwrap();
        assert_eq!(plan, Plan { points: 1 << 20, window_bits: 16, windows: 16, all_windows: 16 });
    }

    #[test]
    fn no_room_or_endless_steps_are_too_large() {
        for (count, spare_bytes) in [(1000, 100), (1 << 20, 8192)] {
            let error = Plan::new(count, &Resources { spare_bytes, ..PLENTY }).unwrap_err();
            assert_eq!(error.code(), crate::ErrorCode::TooLarge);
        }
    }
}
