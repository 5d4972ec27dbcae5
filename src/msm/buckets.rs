//! The bucket method: the steps of one or more MSMs, and the kernels of each step.

use futures_util::StreamExt;

use super::plan::{
    ADDITION, AFFINE_ADDITION, COUNTS_PER_THREAD, MERGE_RADIX, Plan, Room, SHORTEST_SLICE, STEPS_IN_FLIGHT, Scratch,
};
use super::{Bases, Curve};
use crate::curve::host::WindowSum;
use crate::error::Result;
use crate::gpu::{Buffer, Chunks, Kernel, kernel};
use crate::task::TaskOptions;

pub(super) static SCALARS: Kernel = kernel!("msm/scalars");
pub(super) static SORT: Kernel = kernel!("msm/sort");
pub(super) static SCAN: Kernel = kernel!("msm/scan");
pub(super) static ACCUMULATE: Kernel = kernel!("msm/accumulate", "msm/slices", "curve/accumulator");
pub(super) static MERGE: Kernel = kernel!("msm/merge", "msm/slices", "curve/accumulator", "curve/stored_addends");
pub(super) static FOLD: Kernel = kernel!("msm/fold", "curve/accumulator", "curve/stored_addends");
pub(super) static WEIGH: Kernel = kernel!("msm/weigh", "curve/accumulator", "curve/stored_addends");

/// The bases from `first_base` times the plain scalars from `first_scalar`, as far as both go.
#[derive(Clone, Copy)]
pub(crate) struct Msm<'a> {
    pub(crate) bases: &'a Bases,
    pub(crate) first_base: u32,
    pub(crate) scalars: &'a Chunks,
    pub(crate) first_scalar: u32,
}

/// Some windows of some points, which lie in one buffer of bases and one of scalars.
struct Step<'a> {
    /// Which MSM this is part of.
    owner: usize,
    curve: &'a Curve,
    /// Cut down to this step's own points and windows.
    plan: Plan,
    first_window: u32,
    bases: (&'a Buffer, u32),
    scalars: (&'a Buffer, u32),
}

/// Runs MSMs on one context back to back, in the same scratch. Each one's terms go to `finish` with its
/// index, while the GPU works on the next.
pub(crate) async fn run_all(
    msms: &[Msm<'_>],
    task: &TaskOptions,
    mut finish: impl FnMut(usize, &[WindowSum]) -> Result<()>,
) -> Result<()> {
    let gpu = &msms[0].bases.curve.base.gpu;
    task.report("msm", 0.0);
    // Until then, queued commands could pin memory that the plans count on.
    gpu.flush().await;
    let (steps, sizes) = plan_all(msms, gpu.spare_memory())?;
    let scratch: Scratch<Buffer> = gpu.allocate(&sizes)?.try_into().ok().expect("one buffer for each size");

    let whole_work: u64 = steps.iter().map(Step::work).sum();
    let running: Vec<_> = steps.iter().map(|step| step.run(&scratch)).collect();
    let mut results = futures_util::stream::iter(running).buffered(STEPS_IN_FLIGHT);
    let mut done_work = 0;
    for owner in 0..msms.len() {
        let mut terms = Vec::new();
        for step in steps.iter().filter(|step| step.owner == owner) {
            terms.extend(results.next().await.expect("each step has a result")?);
            done_work += step.work();
            if done_work < whole_work {
                task.report("msm", done_work as f64 / whole_work as f64);
            }
        }
        finish(owner, &terms)?;
    }
    task.report("msm", 1.0);
    Ok(())
}

/// The steps, and scratch that serves them all. That can be more than any one MSM would take alone, so
/// each gets less room until it fits.
fn plan_all<'a>(msms: &[Msm<'a>], spare_bytes: u64) -> Result<(Vec<Step<'a>>, Scratch<u64>)> {
    let mut share = spare_bytes;
    loop {
        let (mut steps, mut sizes, mut results) = (Vec::new(), Scratch::<u64>::default(), 0);
        for (owner, msm) in msms.iter().enumerate().filter(|(_, msm)| msm.count() > 0) {
            let room = msm.bases.curve.room(share);
            let plan = Plan::new(msm.count(), &room)?;
            sizes.iter_mut().zip(plan.scratch_sizes(&room)).for_each(|(size, needed)| *size = needed.max(*size));
            results = plan.result_memory(&room).max(results);
            steps.extend(msm.steps(owner, plan));
        }
        if steps.is_empty() || sizes.iter().map(|size| size.next_multiple_of(16)).sum::<u64>() + results <= spare_bytes
        {
            return Ok((steps, sizes));
        }
        share -= share.div_ceil(4);
    }
}

impl<'a> Msm<'a> {
    fn count(&self) -> u32 {
        (self.scalars.chunking.length - self.first_scalar).min(self.bases.len() as u32 - self.first_base)
    }

    fn steps(&self, owner: usize, plan: Plan) -> Vec<Step<'a>> {
        let mut steps = Vec::new();
        let mut start = 0;
        while start < self.count() {
            let (bases, bases_left) = self.bases.chunks.locate(self.first_base + start);
            let (scalars, scalars_left) = self.scalars.locate(self.first_scalar + start);
            let points = plan.points.min(bases_left).min(scalars_left);
            steps.extend((0..plan.all_windows).step_by(plan.windows as usize).map(|first_window| {
                let plan = Plan { points, windows: plan.windows.min(plan.all_windows - first_window), ..plan };
                Step { owner, curve: &self.bases.curve, plan, first_window, bases, scalars }
            }));
            start += points;
        }
        steps
    }
}

impl Curve {
    /// Queues the exclusive prefix sum of the first words of `values`. `tile_totals` has a word for each workgroup.
    pub(super) fn prefix_sum(&self, values: &Buffer, count: u32, per_thread: u32, tile_totals: &Buffer) {
        let (gpu, program) = (&self.base.gpu, self.program());
        let workgroup_size = gpu.limits().workgroup_size();
        for is_scanning in [false, true] {
            gpu.dispatch(&program, &SCAN)
                .set("count", count)
                .set("per_thread", per_thread)
                .set("is_scanning", is_scanning)
                .bind("values", values)
                .bind("tile_totals", tile_totals)
                .groups(count.div_ceil(workgroup_size * per_thread), 1000 * u64::from(workgroup_size));
        }
    }

    pub(super) fn room(&self, spare_bytes: u64) -> Room {
        let gpu = &self.base.gpu;
        Room {
            scalar_bits: self.scalar.modulus().bits() as u32,
            sum_bytes: 2 * self.point_bytes(),
            workgroup_size: gpu.limits().workgroup_size(),
            binding_bytes: gpu.limits().binding_bytes(),
            spare_bytes,
            most_entries: gpu.work_per_submit() / (AFFINE_ADDITION * self.product_work()),
        }
    }
}

impl Step<'_> {
    fn work(&self) -> u64 {
        self.plan.entries() * self.curve.product_work()
    }

    async fn run(&self, scratch: &Scratch<Buffer>) -> Result<Vec<WindowSum>> {
        let (gpu, sum_bytes) = (&self.curve.base.gpu, 2 * self.curve.point_bytes());
        let size = u64::from(self.plan.windows) * sum_bytes;
        let window_sums = gpu.allocate(&[size])?.remove(0);
        self.sort(scratch);
        self.accumulate(scratch);
        self.reduce(scratch, &window_sums);

        let mut bytes = vec![0; size as usize];
        gpu.read(&[(window_sums, size)], bytes.as_mut_slice()).await?;
        let term = |(window, sum): (u32, &[u8])| WindowSum { shift: window * self.plan.window_bits, bytes: sum.into() };
        Ok((self.first_window..).zip(bytes.chunks(sum_bytes as usize)).map(term).collect())
    }

    fn sort(&self, [magnitudes, cursors, tile_totals, entries, _]: &Scratch<Buffer>) {
        let (gpu, program, plan) = (&self.curve.base.gpu, self.curve.program(), self.plan);
        let workgroup_size = gpu.limits().workgroup_size();
        // Later windows of the same points find their magnitudes still there.
        if self.first_window == 0 {
            gpu.dispatch(&program, &SCALARS)
                .set("count", plan.points)
                .set("first_scalar", self.scalars.1)
                .set("first_base", self.bases.1)
                .bind("scalars", self.scalars.0)
                .bind("bases", self.bases.0)
                .bind("magnitudes", magnitudes)
                .threads(plan.points, 1000);
        }
        let sort = |is_placing: bool| {
            gpu.dispatch(&program, &SORT)
                .set("count", plan.points)
                .set("first_base", self.bases.1)
                .set("window_bits", plan.window_bits)
                .set("first_window", self.first_window)
                .set("is_placing", is_placing)
                .bind("magnitudes", magnitudes)
                .bind("cursors", cursors)
                .bind("entries", entries)
                .groups(plan.windows * plan.points.div_ceil(workgroup_size), 300 * u64::from(workgroup_size));
        };
        gpu.clear(cursors, 4 * u64::from(plan.buckets()));
        sort(false);
        self.curve.prefix_sum(cursors, plan.buckets(), COUNTS_PER_THREAD, tile_totals);
        sort(true);
    }

    fn accumulate(&self, [_, cursors, _, entries, points]: &Scratch<Buffer>) {
        let (gpu, program, plan) = (&self.curve.base.gpu, self.curve.program(), self.plan);
        let over_slices = |kernel| {
            gpu.dispatch(&program, kernel)
                .set("buckets", plan.buckets())
                .set("slices", plan.slices())
                .set("shortest_slice", SHORTEST_SLICE)
                .bind("points", points)
                .bind("bucket_ends", cursors)
        };
        gpu.clear(points, u64::from(plan.buckets()) * 2 * self.curve.point_bytes());
        let slice_work = plan.entries().div_ceil(plan.slices().into()) * AFFINE_ADDITION * self.curve.product_work();
        over_slices(&ACCUMULATE)
            .bind("entries", entries)
            .bind("bases", self.bases.0)
            .threads(plan.slices(), slice_work);
        for stride in plan.merge_strides() {
            let work = (ADDITION * self.curve.product_work() / u64::from(stride)).max(500);
            over_slices(&MERGE).set("stride", stride).set("radix", MERGE_RADIX).threads(plan.slices(), work);
        }
    }

    fn reduce(&self, [.., points]: &Scratch<Buffer>, window_sums: &Buffer) {
        let (gpu, program, plan) = (&self.curve.base.gpu, self.curve.program(), self.plan);
        let (log_buckets, addition_work) = (plan.log_buckets(), ADDITION * self.curve.product_work());
        let over_buckets = |kernel, count: u32| {
            gpu.dispatch(&program, kernel).set("count", count).set("log_buckets", log_buckets).bind("points", points)
        };
        for log_half in (0..log_buckets).rev() {
            let count = (plan.windows * (log_buckets - log_half)) << log_half;
            over_buckets(&FOLD, count).set("log_half", log_half).threads(count, addition_work);
        }
        let weighing_work = 2 * u64::from(plan.window_bits) * addition_work;
        over_buckets(&WEIGH, plan.windows).bind("window_sums", window_sums).threads(plan.windows, weighing_work);
    }
}
