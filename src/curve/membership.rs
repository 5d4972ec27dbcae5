//! The check that each point of an array is in the subgroup of prime order.

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join};
use primeshade_host::Result;
use primeshade_host::curve::membership::Step;

use super::findings::{Findings, by_index, unless_refused};
use super::pieces::Pieces;
use super::{Bases, Curve, CurveKey};
use crate::gpu::{Family, Gpu, Kernel, Prelude, Program, Target, kernels};
use crate::runner::Stage;
use crate::task::TaskOptions;

/// For a curve that has points outside its subgroup.
#[derive(PartialEq)]
pub(crate) struct SubgroupChecks(pub(crate) CurveKey);

impl Family for SubgroupChecks {
    fn subject(&self) -> String {
        format!("subgroup checks on the curve {}", self.0.record.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&kernels::curve::MEMBERSHIP]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        let factors = self.0.record.subgroup_test.map(|test| (test.endomorphism)()).unwrap_or_default();
        let complete = |prelude| self.0.with_elements(prelude, "ENDOMORPHISM", &factors);
        self.0.preludes(target).into_iter().map(complete).collect()
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        checks_known_points(self.0.plain_curve(gpu)).boxed()
    }
}

impl Curve {
    pub(crate) fn membership_program(&self) -> Program {
        self.base.gpu.program(SubgroupChecks(self.key()))
    }

    /// The time, program and memory that [`Bases::check_subgroup`] needs for so many points.
    pub(super) fn membership_stage(&self, count: u64) -> Stage {
        let steps = self.membership_steps();
        let stage = Stage::compute(count * self.membership_work(&steps));
        stage.dispatching([self.membership_program()]).with_scratch(&[steps.len() as u64])
    }

    fn membership_steps(&self) -> Vec<Step> {
        self.record.subgroup_test.map(|test| (test.steps)()).unwrap_or_default()
    }

    /// Most steps are doublings, and a ladder takes one of those for each bit.
    fn membership_work(&self, steps: &[Step]) -> u64 {
        self.ladder_work(steps.len() as u64)
    }
}

impl Bases {
    /// Queues the check. Takes a curve that has one.
    pub(super) async fn check_subgroup(&self, findings: &Findings, task: &TaskOptions) -> Result<()> {
        self.run_steps(&self.curve.membership_steps(), findings, task).await
    }

    async fn run_steps(&self, steps: &[Step], findings: &Findings, task: &TaskOptions) -> Result<()> {
        let (Self { curve, chunks, .. }, gpu) = (self, &self.curve.base.gpu);
        let (step_count, work) = (steps.len() as u32, curve.membership_work(steps));
        let bytes: Vec<u8> = steps.iter().map(|&step| step as u8).collect();
        let steps = &gpu.upload(bytes.as_slice(), &[step_count.into()])?[0];
        let queue = &mut |piece: std::ops::Range<u32>| {
            let ((points, first_point), count) = (chunks.locate(piece.start).0, piece.end - piece.start);
            let (first_index, findings) = (piece.start, &findings.0);
            let arguments =
                kernels::curve::Membership { count, first_point, first_index, step_count, findings, points, steps };
            gpu.dispatch(&curve.membership_program(), arguments).threads(count, work);
        };
        Pieces::new(gpu, chunks.chunking.length, work, &[chunks.chunking]).run(gpu, "check", task, queue).await
    }
}

/// The self-test. Small multiples of the generator must pass, and must fail the same steps without the last.
async fn checks_known_points(curve: Curve) -> Result<bool> {
    let (points, steps) =
        (curve.resident_points(&[1, 0, -7].map(|k| curve.small_multiple(k)).concat())?, curve.membership_steps());
    let passes = async |steps: &[Step]| {
        let findings = Findings::new(&curve)?;
        points.run_steps(steps, &findings, &TaskOptions::new()).await?;
        Ok(unless_refused(findings.check(&curve, &by_index).await)?.is_some())
    };
    Ok(try_join(passes(&steps), passes(&steps[..steps.len() - 1])).await? == (true, false))
}
