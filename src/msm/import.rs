//! Points on their way to the GPU, where they are checked and converted.

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join};

use super::{Bases, Curve, CurveKey};
use crate::error::{ErrorCode, Result, ensure};
use crate::field::{Endian, Field};
use crate::gpu::{Buffer, ByteSource, Chunking, Chunks, Family, Gpu, Kernel, Piece, Prelude, Program, Target, kernel};
use crate::task::{TaskOptions, compile_time, compute_time, upload_time};

static IMPORT: Kernel = kernel!("curve/import");

#[derive(PartialEq)]
pub(crate) struct Import(pub(crate) CurveKey);

impl Family for Import {
    fn subject(&self) -> String {
        format!("the import of points on the curve {}", self.0.record.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&IMPORT]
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
    first_off_curve: Buffer,
}

impl Curve {
    pub(crate) async fn upload_from(&self, points: &dyn ByteSource, task: &TaskOptions) -> Result<Bases> {
        let sizes = self.chunking(points)?.sizes();
        self.base.gpu.check_room(&[sizes, vec![4]].concat())?;
        let programs = [self.import_program()];
        let [upload, compile, check] =
            task.stages([upload_time(points.byte_length()), compile_time(&programs), compute_time(0)]);
        let unchecked = self.import(points, &upload).await?;
        compile.compile(&programs).await?;
        check.report("check", 0.0);
        unchecked.check().await?;
        check.report("check", 1.0);
        Ok(unchecked.bases)
    }

    /// The `upload` stage for points. The GPU converts and checks each piece while the next crosses.
    pub(crate) async fn import(&self, points: &dyn ByteSource, task: &TaskOptions) -> Result<Unchecked> {
        let (chunking, mut importer) = (self.chunking(points)?, Importer::new(self)?);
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
        let mut importer = Importer::new(self)?;
        for (chunk, (start, count)) in points.buffers.iter().zip(points.chunking.spans()) {
            importer.advance(chunk, start, count);
        }
        Ok(importer.finish(points))
    }

    pub(super) fn import_program(&self) -> Program {
        self.base.gpu.program(Import(self.key()))
    }

    fn chunking(&self, points: &dyn ByteSource) -> Result<Chunking> {
        Chunking::new(self.count_points(points)?, self.point_bytes(), self.base.gpu.limits())
    }
}

/// Queues the import of an array's points, part by part.
struct Importer<'a> {
    curve: &'a Curve,
    program: Program,
    factor: Vec<u32>,
    first_off_curve: Buffer,
    /// The count of points so far.
    imported: u32,
}

impl<'a> Importer<'a> {
    fn new(curve: &'a Curve) -> Result<Self> {
        let Field { gpu, prime, .. } = &curve.base;
        let factor = prime.kernel_factor(&(&prime.kernel_radix[0] * &curve.base.encoding_factor()[1]));
        Ok(Self {
            curve,
            program: curve.import_program(),
            factor,
            first_off_curve: gpu.upload_words(&[u32::MAX])?,
            imported: 0,
        })
    }

    /// Goes on to an index in a chunk, whose first point is at `chunk_start` in the array.
    fn advance(&mut self, chunk: &Buffer, chunk_start: u32, end: u32) {
        let (base, first) = (&self.curve.base, self.imported - chunk_start);
        base.gpu
            .dispatch(&self.program, &IMPORT)
            .set("first", first)
            .set("count", end - first)
            .set("chunk_start", chunk_start)
            .set("big_endian", base.endian == Endian::Big)
            .set_words("factor", &self.factor)
            .bind("bases", chunk)
            .bind("first_off_curve", &self.first_off_curve)
            .threads(end - first, 6 * self.curve.product_work());
        self.imported = chunk_start + end;
    }

    fn finish(self, chunks: Chunks) -> Unchecked {
        Unchecked { bases: Bases { curve: self.curve.clone(), chunks }, first_off_curve: self.first_off_curve }
    }
}

impl Unchecked {
    pub(crate) async fn check(&self) -> Result<()> {
        let curve = &self.bases.curve;
        let index = curve.base.gpu.read_words(&self.first_off_curve, 1).await?[0];
        ensure!(
            index == u32::MAX,
            InvalidInput,
            "the point at index {index} is not on the curve; expected x and y of {curve:?}, or zeros for infinity"
        );
        Ok(())
    }
}

/// The self-test. It converts big-endian points in Montgomery form and plain ones, and refuses one that is off the curve.
async fn imports_known_points(plain: Curve) -> Result<bool> {
    let prime = &plain.base.prime;
    let coordinates = [1, -1, 0, 2, 7].map(|multiple| plain.small_multiple(multiple)).concat();
    let expected = plain.base.raw_bytes(coordinates.iter().map(|value| prime.mul(value, &prime.kernel_radix[0])));
    let other = Curve { base: Field { endian: Endian::Big, montgomery: true, ..plain.base.clone() }, ..plain.clone() };
    let mut damaged = other.base.encode(&coordinates);
    damaged[prime.byte_length() as usize - 1] ^= 1;
    let good = try_join(
        import_in_halves(&plain, plain.base.encode(&coordinates)),
        import_in_halves(&other, other.base.encode(&coordinates)),
    );
    Ok(try_join(good, import_in_halves(&other, damaged)).await? == ((Some(expected.clone()), Some(expected)), None))
}

/// Takes each chunk in two parts, as a long upload would. Gives the converted points, or nothing if they are refused.
async fn import_in_halves(curve: &Curve, mut points: Vec<u8>) -> Result<Option<Vec<u8>>> {
    let (gpu, chunking, mut importer) = (&curve.base.gpu, curve.chunking(&points.as_slice())?, Importer::new(curve)?);
    let chunks = Chunks { chunking, buffers: gpu.upload(points.as_slice(), &chunking.sizes())? };
    for (chunk, (start, count)) in chunks.buffers.iter().zip(chunking.spans()) {
        importer.advance(chunk, start, count / 2);
        importer.advance(chunk, start, count);
    }
    let unchecked = importer.finish(chunks.clone());
    let outcome = try_join(unchecked.check(), chunks.read(gpu, points.as_mut_slice())).await;
    match outcome {
        Err(error) if error.code() == ErrorCode::InvalidInput => Ok(None),
        outcome => outcome.map(|_| Some(points)),
    }
}
