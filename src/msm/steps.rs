//! The bucket method: how one or more MSMs are cut into steps, and how those run.

use futures_util::StreamExt;

use super::plan::{AFFINE_ADDITION, Plan, Resources, STEPS_IN_FLIGHT, Scratch};
use super::sort::{make_magnitudes, sort_digits};
use super::{Bases, Curve};
use crate::curve::host::WindowSum;
use crate::error::Result;
use crate::gpu::{Buffer, Chunks};
use crate::task::TaskOptions;

/// The bases from `first_base` times the plain scalars from `first_scalar`, as far as both go.
#[derive(Clone, Copy)]
pub(crate) struct Msm<'a> {
    pub(crate) bases: &'a Bases,
    pub(crate) first_base: u32,
    pub(crate) scalars: &'a Chunks,
    pub(crate) first_scalar: u32,
}

/// Some windows of some points, which lie in one buffer of bases and one of scalars.
pub(super) struct Step<'a> {
    /// Which MSM this is part of.
    owner: usize,
    pub(super) curve: &'a Curve,
    /// Cut down to this step's own points and windows.
    pub(super) plan: Plan,
    pub(super) first_window: u32,
    pub(super) bases: (&'a Buffer, u32),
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
    // Under a budget, held commands could pin memory that the plans count on.
    gpu.flush_for(&[]).await;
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
            let resources = msm.bases.curve.resources(share);
            let plan = Plan::new(msm.count(), &resources)?;
            sizes.iter_mut().zip(plan.scratch_sizes(&resources)).for_each(|(size, needed)| *size = needed.max(*size));
            results = plan.result_memory(&resources).max(results);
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
    pub(super) fn resources(&self, spare_bytes: u64) -> Resources {
        let gpu = &self.base.gpu;
        Resources {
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
        // Later windows of the same points find their magnitudes still there.
        if self.first_window == 0 {
            let order = self.curve.scalar.modulus();
            make_magnitudes(gpu, self.plan.points, self.scalars, order, (self.bases, sum_bytes / 2), scratch);
        }
        sort_digits(gpu, self.plan, self.first_window, self.bases.1, scratch);
        self.accumulate(scratch);
        self.reduce(scratch, &window_sums);

        let mut bytes = vec![0; size as usize];
        gpu.read(&[(window_sums, size)], bytes.as_mut_slice()).await?;
        let term = |(window, sum): (u32, &[u8])| WindowSum { shift: window * self.plan.window_bits, bytes: sum.into() };
        Ok((self.first_window..).zip(bytes.chunks(sum_bytes as usize)).map(term).collect())
    }
}
