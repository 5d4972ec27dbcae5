//! Points on their way to the GPU, where they are checked and converted.

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join};
use primeshade_host::Result;
use primeshade_host::bytes::ByteSource;

use super::findings::{Findings, PointNames, by_index, unless_refused};
use super::{Bases, Curve, CurveKey};
use crate::field::{Endian, Field};
use crate::gpu::{Buffer, Chunks, Family, Gpu, Kernel, Piece, Prelude, Program, Target, kernels};
use crate::runner::Stage;
use crate::task::TaskOptions;

#[derive(PartialEq)]
pub(crate) struct Import(pub(crate) CurveKey);

impl Family for Import {
    fn subject(&self) -> String {
        format!("the import of points on the curve {}", self.0.record.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&kernels::curve::IMPORT]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        self.0.preludes(target)
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        imports_known_points(self.0.plain_curve(gpu)).boxed()
    }
}

/// Points whose check is queued. Work on them can be queued too, but its result counts only if the check passes.
pub(crate) struct Unchecked {
    pub(crate) bases: Bases,
    pub(super) findings: Findings,
    /// The points at infinity that no kernel was given, and so none has counted.
    pub(super) unseen_infinities: u32,
}

impl Curve {
    /// The time, programs and memory that [`Curve::import`] needs.
    pub(crate) fn import_stage(&self, points: &dyn ByteSource) -> Result<Stage> {
        let sizes = self.chunking(self.count_points(points)?, 1)?.sizes();
        let stage = Stage::upload(points.byte_length()).dispatching([self.import_program()]);
        Ok(stage.with_results(&sizes).with_results(&[Findings::BYTES]))
    }

    /// The `upload` stage for points. The GPU converts and checks each piece while the next crosses.
    pub(crate) async fn import(&self, points: &dyn ByteSource, task: &TaskOptions) -> Result<Unchecked> {
        let (chunking, mut importer) =
            (self.chunking(self.count_points(points)?, 1)?, Importer::new(self, &self.base)?);
        let sizes = chunking.sizes();
        let on_piece = &mut |Piece { buffer, buffer_index, filled_bytes, fraction }: Piece<'_>| {
            // A cold kernel takes a whole buffer at once, so that it does not hold up the upload.
            if !importer.program.is_cold() || filled_bytes == sizes[buffer_index] {
                importer.advance(
                    buffer,
                    buffer_index as u32 * chunking.per_chunk,
                    (filled_bytes / chunking.item_bytes) as u32,
                );
            }
            task.report("upload", fraction);
        };
        task.report("upload", 0.0);
        let buffers = self.base.gpu.upload_borrowed(points, &sizes, on_piece).await?;
        Ok(importer.finish(Chunks { chunking, buffers }))
    }

    /// Queues the import of points that are already on the GPU.
    pub(crate) fn import_resident(&self, points: Chunks) -> Result<Unchecked> {
        Ok(Importer::new(self, &self.base)?.import_all(points))
    }

    pub(crate) fn import_program(&self) -> Program {
        self.base.gpu.program(Import(self.key()))
    }
}

/// Queues the import of an array's points, part by part.
pub(super) struct Importer<'a> {
    curve: &'a Curve,
    program: Program,
    factor: Vec<u32>,
    endian: Endian,
    pub(super) findings: Findings,
    /// The count of points so far.
    imported: u32,
}

impl<'a> Importer<'a> {
    /// For coordinates in the encoding of this field.
    pub(super) fn new(curve: &'a Curve, encoding: &Field) -> Result<Self> {
        let (program, findings) = (curve.import_program(), Findings::new(curve)?);
        Ok(Self { curve, program, factor: encoding.load_factor(), endian: encoding.endian, findings, imported: 0 })
    }

    pub(super) fn import_all(mut self, points: Chunks) -> Unchecked {
        for (chunk, (start, count)) in points.buffers.iter().zip(points.chunking.spans()) {
            self.advance(chunk, start, count);
        }
        self.finish(points)
    }

    /// Goes on to an index in a chunk, whose first point is at `chunk_start` in the array.
    fn advance(&mut self, chunk: &Buffer, chunk_start: u32, end: u32) {
        let (base, first) = (&self.curve.base, self.imported - chunk_start);
        let arguments = kernels::curve::Import {
            first,
            count: end - first,
            chunk_start,
            big_endian: (self.endian == Endian::Big).into(),
            factor: &self.factor,
            bases: chunk,
            findings: &self.findings.0,
        };
        base.gpu.dispatch(&self.program, arguments).threads(end - first, 6 * self.curve.product_work());
        self.imported = chunk_start + end;
    }

    fn finish(self, chunks: Chunks) -> Unchecked {
        Unchecked { bases: Bases::new(self.curve, chunks), findings: self.findings, unseen_infinities: 0 }
    }
}

impl Unchecked {
    /// Gives the points if they pass.
    pub(crate) async fn check(&self) -> Result<Bases> {
        self.check_named(&by_index).await
    }

    pub(super) async fn check_named(&self, name_of: PointNames<'_>) -> Result<Bases> {
        let infinities = self.findings.check(&self.bases.curve, name_of).await? + self.unseen_infinities;
        Ok(Bases { has_few_infinities: 8 * infinities as usize <= self.bases.len(), ..self.bases.clone() })
    }
}

/// The self-test. It converts big-endian points in Montgomery form and plain ones, and refuses one that is off the curve.
async fn imports_known_points(plain: Curve) -> Result<bool> {
    let prime = &plain.base.prime;
    let coordinates = [1, -1, 0, 2, 7].map(|multiple| plain.small_multiple(multiple)).concat();
    let expected = plain.imported_bytes(&coordinates);
    let other = plain.big_endian_montgomery_twin();
    let mut damaged = other.base.encode(&coordinates);
    damaged[prime.byte_length() as usize - 1] ^= 1;
    let good = try_join(
        import_in_halves(&plain, plain.base.encode(&coordinates)),
        import_in_halves(&other, other.base.encode(&coordinates)),
    );
    Ok(try_join(good, import_in_halves(&other, damaged)).await? == ((Some(expected.clone()), Some(expected)), None))
}

/// Takes each chunk in two parts, as a long upload would. Gives the converted points, or nothing if they are refused.
async fn import_in_halves(curve: &Curve, points: Vec<u8>) -> Result<Option<Vec<u8>>> {
    let (gpu, chunking) = (&curve.base.gpu, curve.chunking(curve.count_points(&points.as_slice())?, 1)?);
    let mut importer = Importer::new(curve, &curve.base)?;
    let chunks = Chunks { chunking, buffers: gpu.upload(points.as_slice(), &chunking.sizes())? };
    for (chunk, (start, count)) in chunks.buffers.iter().zip(chunking.spans()) {
        importer.advance(chunk, start, count / 2);
        importer.advance(chunk, start, count);
    }
    let unchecked = importer.finish(chunks.clone());
    unless_refused(try_join(unchecked.check(), chunks.into_words(gpu)).await.map(|(_, points)| points))
}
