//! Multi-scalar multiplication (MSM): the sum of many points, the *bases*, each times its scalar.
//!
//! This is Pippenger's bucket method, as in section 4 of Bernstein, Doumen, Lange and Oosterwijk, "Faster batch forgery
//! identification" (2012). Each scalar is cut into *windows* of a few bits, each of which is a signed digit. A *bucket*
//! is the sum of the bases that have one digit in one window. The result is the sum of the buckets, each times its
//! digit and its window's place value.
//!
//! - A *block* is as much of that work as fits the device at once. Its digits are sorted together.
//! - A *step* is one or more blocks whose buckets are reduced together, and read back together.
//! - A *term* is one of the few points that a step leaves for the host to add up.

mod bases;
pub(crate) mod buckets;
pub(crate) mod pairs;
mod plan;
mod schedule;
mod scratch;
mod small_sums;
pub(crate) mod sort;
mod steps;
mod terms;
mod upload;

use futures_util::FutureExt;
use futures_util::future::{try_join, try_join_all};
use primeshade_host::bytes::ByteSource;
use primeshade_host::{Result, ensure};

use self::plan::{MIXED_ADDITION, Plan, Shape};
pub(crate) use self::schedule::Msm;
pub(crate) use self::small_sums::{DIGIT_BITS, DIGITS, SmallSums};
use self::sort::Sorting;
pub(crate) use self::steps::{Columns, Run};
pub use self::upload::UploadOptions;
use crate::curve::Curve;
use crate::field::{Word, to_words};
use crate::gpu::Program;
use crate::runner::{Call, Stage};
use crate::task::TaskOptions;

impl Curve {
    /// An optional warm-up: compiles the kernels of uploads and MSMs, and waits until they pass their self-test.
    pub async fn ready(&self) -> Result<()> {
        self.base.gpu.check()?;
        try_join_all(self.msm_programs()).await.map(drop)
    }

    /// The sum of each point times its scalar, in one call.
    pub async fn msm<W: Word>(&self, points: &[W], scalars: &[W], task: &TaskOptions) -> Result<Vec<W>> {
        let [points, scalars] = [points, scalars].map(bytemuck::cast_slice::<W, u8>);
        Ok(to_words(&self.msm_from(&points, &scalars, task).await?))
    }

    pub(crate) async fn msm_from(
        &self,
        points: &dyn ByteSource,
        scalars: &dyn ByteSource,
        task: &TaskOptions,
    ) -> Result<Vec<u8>> {
        let (count, scalar_count) = (self.count_points(points)?, self.count_scalars(scalars)?);
        ensure!(
            count == scalar_count,
            InvalidInput,
            "there are {count} points and {scalar_count} scalars; expected as many"
        );
        let stages = vec![self.import_stage(points)?, self.scalar.upload_stage(scalars)?, self.msm_stage(count)];
        let mut call = Call::begin(&self.base.gpu, stages, task).await?;
        let [upload_points, upload_scalars, sum] = call.next_stages();
        // An MSM for which no plan fits is refused before its uploads.
        if count > 0 {
            let spare_bytes =
                self.base.gpu.memory().spare().saturating_sub(points.byte_length() + scalars.byte_length());
            Plan::new(Shape { rows: count as u32, columns: 1, copies: 1 }, &self.resources(spare_bytes), None)?;
        }
        let points = self.import(points, &upload_points).await?;
        let scalars = self.scalar.upload_borrowed(scalars, &upload_scalars).await?;
        call.compiled().await?;
        // One wait serves both. A point off the curve spoils the sum, so the check's error comes first.
        try_join(points.check(), points.bases.sums(scalars.chunks, 1, &sum).map(Ok)).await?.1
    }

    /// All that an MSM from arrays runs on.
    fn msm_programs(&self) -> Vec<Program> {
        let programs = [self.bucket_program(), self.import_program(), self.base.gpu.program(Sorting)];
        programs.into_iter().chain(self.scalar.byte_order_program()).collect()
    }

    /// The time and programs that a [`Run`] over so many scalars needs.
    pub(crate) fn msm_stage(&self, count: u64) -> Stage {
        Stage::compute(self.msm_work(count)).dispatching([self.bucket_program()]).filling_spare_memory()
    }

    /// A rough count of its 32-bit operations, for windows of 16 bits.
    pub(crate) fn msm_work(&self, count: u64) -> u64 {
        16 * count * MIXED_ADDITION * self.product_work()
    }
}
