//! Operations on arrays of points, in one call: upload, check, compute, read back.

use futures_util::future::join;
use primeshade_host::bytes::ByteSource;
use primeshade_host::{Error, ErrorCode, Result, ensure};

use super::ladder::Operation;
use super::{Bases, Curve, PointSource, SCALAR_BYTES, unless_refused};
use crate::field::{Field, Word};
use crate::gpu::{Chunks, Program};
use crate::runner::Call;
use crate::task::TaskOptions;

/// The host tests a point's subgroup in under a millisecond. The GPU takes a few for any count, but must compile first.
const MOST_POINTS_FOR_THE_HOST: u64 = 16;

/// Whether decompressed points are checked to be in the subgroup of prime order, and how progress is reported.
#[derive(Clone, Debug)]
pub struct DecompressOptions {
    check_subgroup: bool,
    task: TaskOptions,
}

impl Default for DecompressOptions {
    fn default() -> Self {
        Self { check_subgroup: true, task: TaskOptions::new() }
    }
}

impl DecompressOptions {
    /// With the subgroup check, and no progress reports.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether to refuse a point outside the subgroup of prime order.
    pub fn check_subgroup(self, check_subgroup: bool) -> Self {
        Self { check_subgroup, ..self }
    }

    /// Sets how progress is reported.
    pub fn task(self, task: TaskOptions) -> Self {
        Self { task, ..self }
    }
}

impl Curve {
    /// The generator, as one affine point in the curve's encoding.
    pub fn generator(&self) -> Vec<u8> {
        self.small_multiples(&[1])
    }

    /// a + b, point by point.
    pub async fn add<W: Word>(&self, a: &[W], b: &[W], task: &TaskOptions) -> Result<Vec<W>> {
        let [a, b] = [a, b].map(bytemuck::cast_slice::<W, u8>);
        self.add_from(&a, &b, task).await?.into_words(&self.base.gpu).await
    }

    /// Each point times its scalar. A single point, or a single scalar, stands for all.
    pub async fn mul<W: Word>(&self, points: &[W], scalars: &[W], task: &TaskOptions) -> Result<Vec<W>> {
        let [points, scalars] = [points, scalars].map(bytemuck::cast_slice::<W, u8>);
        self.mul_from(&points, &scalars, task).await?.into_words(&self.base.gpu).await
    }

    /// Each point in its ecosystem's compressed format, whatever the curve's options.
    pub async fn compress<W: Word>(&self, points: &[W], task: &TaskOptions) -> Result<Vec<u8>> {
        self.compress_from(&bytemuck::cast_slice::<W, u8>(points), task).await?.into_words(&self.base.gpu).await
    }

    /// The points that [`Curve::compress`] gives these bytes for. Any other bytes are refused.
    pub async fn decompress<W: Word>(&self, bytes: &[W], options: &DecompressOptions) -> Result<Vec<W>> {
        let bytes = bytemuck::cast_slice::<W, u8>(bytes);
        self.decompress_from(&bytes, options.check_subgroup, &options.task).await?.into_words(&self.base.gpu).await
    }

    pub(crate) async fn add_from(&self, a: &dyn ByteSource, b: &dyn ByteSource, task: &TaskOptions) -> Result<Chunks> {
        let [count, other] = [self.count_points(a)?, self.count_points(b)?];
        ensure!(count == other, InvalidInput, "the operands have {count} and {other} points; expected equal lengths");
        let stages = vec![self.import_stage(a)?, self.import_stage(b)?, self.results_stage(count, 1)?];
        let mut call = Call::begin(&self.base.gpu, stages, task).await?;
        let [upload_a, upload_b, add] = call.next_stages();
        let (a, b) = (self.import(a, &upload_a).await?, self.import(b, &upload_b).await?);
        call.compiled().await?;
        let (a_outcome, b_outcome) = join(a.check(), b.check()).await;
        a_outcome.map_err(|error| in_operand("a", error))?;
        b_outcome.map_err(|error| in_operand("b", error))?;
        a.bases.finished(Operation::Add(&b.bases), count as u32, &add).await
    }

    pub(crate) async fn mul_from(
        &self,
        points: &dyn ByteSource,
        scalars: &dyn ByteSource,
        task: &TaskOptions,
    ) -> Result<Chunks> {
        let (point_count, scalar_count) = (self.count_points(points)?, self.count_scalars(scalars)?);
        ensure!(
            point_count == scalar_count || point_count == 1 || scalar_count == 1,
            InvalidInput,
            "there are {point_count} points and {scalar_count} scalars; expected as many, or one of either"
        );
        if point_count == 1
            && let Some(table) = self.single_base_table(scalar_count)
        {
            return table.multiply(points, scalars, task).await;
        }
        let count = if point_count == 1 { scalar_count } else { point_count };
        let (source, mut stages) = (PointSource::whole(points), vec![self.scalar.upload_stage(scalars)?]);
        stages.extend(self.upload_stages(source)?);
        stages.push(self.results_stage(count, 8 * SCALAR_BYTES)?);
        let mut call = Call::begin(&self.base.gpu, stages, task).await?;
        let [upload_scalars] = call.next_stages();
        let scalars = self.scalar.upload_borrowed(scalars, &upload_scalars).await?;
        let points = self.upload_in(&mut call, source).await?;
        let [multiply] = call.next_stages();
        points.finished(Operation::Multiply(&scalars.chunks), count as u32, &multiply).await
    }

    pub(crate) async fn compress_from(&self, points: &dyn ByteSource, task: &TaskOptions) -> Result<Chunks> {
        self.compressed(
            &self
                .reencoded(PointSource::whole(points), self.base.plain_twin(), Some(self.compression_program()), task)
                .await?,
        )
    }

    pub(crate) async fn decompress_from(
        &self,
        bytes: &dyn ByteSource,
        checks_subgroup: bool,
        task: &TaskOptions,
    ) -> Result<Chunks> {
        let source = PointSource { is_compressed: true, checks_subgroup, ..PointSource::whole(bytes) };
        self.reencoded(source, self.base.clone(), None, task).await
    }

    /// Whether all these points, which are on the curve and in its encoding, are in the subgroup of prime order.
    pub(crate) async fn are_in_subgroup(&self, points: &[u8]) -> Result<bool> {
        let Some(test) = self.record.subgroup_test else { return Ok(true) };
        if self.count_points(&points)? <= MOST_POINTS_FOR_THE_HOST {
            return Ok(self.base.decode(points)?.chunks(2 * self.degree as usize).all(test.passes));
        }
        let source = PointSource { checks_subgroup: true, ..PointSource::whole(&points) };
        Ok(unless_refused(self.upload_source(source, &TaskOptions::new()).await)?.is_some())
    }

    /// Uploads points, and gives them with coordinates in a field's encoding. It also compiles a program that the caller
    /// goes on with.
    async fn reencoded(
        &self,
        source: PointSource<'_>,
        base: Field,
        next: Option<Program>,
        task: &TaskOptions,
    ) -> Result<Chunks> {
        let (count, mut stages) = (self.count_in(source)?, self.upload_stages(source)?);
        stages.push(self.results_stage(count, 0)?.dispatching(next));
        let mut call = Call::begin(&self.base.gpu, stages, task).await?;
        let points = Bases { curve: Self { base, ..self.clone() }, ..self.upload_in(&mut call, source).await? };
        let [copy] = call.next_stages();
        points.finished(Operation::Copy, count as u32, &copy).await
    }
}

impl Bases {
    /// The points, in the curve's encoding.
    pub async fn read<W: Word>(&self, task: &TaskOptions) -> Result<Vec<W>> {
        self.encoded(task).await?.into_words(&self.curve.base.gpu).await
    }

    pub(crate) async fn encoded(&self, task: &TaskOptions) -> Result<Chunks> {
        let (curve, count) = (&self.curve, self.chunks.chunking.length);
        let mut call = Call::begin(&curve.base.gpu, vec![curve.results_stage(count.into(), 0)?], task).await?;
        let [copy] = call.next_stages();
        call.compiled().await?;
        self.finished(Operation::Copy, count, &copy).await
    }
}

fn in_operand(name: &str, error: Error) -> Error {
    match error.code() {
        ErrorCode::InvalidInput => Error::new(ErrorCode::InvalidInput, format!("in {name}, {error}")),
        _ => error,
    }
}
