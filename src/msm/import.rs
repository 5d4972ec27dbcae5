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
        let (gpu, prime, chunking) = (&self.base.gpu, &self.base.prime, self.chunking(points)?);
        let (program, first_off_curve) = (self.import_program(), gpu.upload_words(&[u32::MAX])?);
        let factor = prime.kernel_factor(&(&prime.kernel_radix[0] * &self.base.encoding_factor()[1]));
        let (sizes, mut imported) = (chunking.sizes(), 0);
        let on_piece = &mut |Piece { buffer, buffer_index, filled_bytes, fraction }: Piece<'_>| {
            // A cold kernel takes a whole buffer at once, so that it does not hold up the upload.
            if program.peek().is_some() || filled_bytes == sizes[buffer_index] {
                let chunk_start = buffer_index as u32 * chunking.per_chunk;
                let count = chunk_start + (filled_bytes / chunking.item_bytes) as u32 - imported;
                gpu.dispatch(&program, &IMPORT)
                    .set("first", imported - chunk_start)
                    .set("count", count)
                    .set("chunk_start", chunk_start)
                    .set("big_endian", self.base.endian == Endian::Big)
                    .set_words("factor", &factor)
                    .bind("bases", buffer)
                    .bind("first_off_curve", &first_off_curve)
                    .threads(count, 6 * self.product_work());
                imported += count;
            }
            task.report("upload", fraction);
        };
        task.report("upload", 0.0);
        let chunks = Chunks { chunking, buffers: gpu.upload_borrowed(points, &sizes, on_piece).await? };
        Ok(Unchecked { bases: Bases { curve: self.clone(), chunks }, first_off_curve })
    }

    pub(super) fn import_program(&self) -> Program {
        self.base.gpu.program(Import(self.key()))
    }

    fn chunking(&self, points: &dyn ByteSource) -> Result<Chunking> {
        Chunking::new(self.count_points(points)?, self.point_bytes(), self.base.gpu.limits())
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
    let (prime, task) = (&plain.base.prime, TaskOptions::new());
    let coordinates = [1, -1, 0, 7].map(|multiple| plain.small_multiple(multiple)).concat();
    let expected = plain.base.raw_bytes(coordinates.iter().map(|value| prime.mul(value, &prime.kernel_radix[0])));
    let import = async |curve: &Curve, bytes: Vec<u8>| match curve.upload(&bytes, &task).await {
        Err(error) if error.code() == ErrorCode::InvalidInput => Ok(None),
        bases => {
            let mut imported = vec![0; bytes.len()];
            bases?.chunks.read(&plain.base.gpu, imported.as_mut_slice()).await.map(|()| Some(imported))
        }
    };
    let other = Curve { base: Field { endian: Endian::Big, montgomery: true, ..plain.base.clone() }, ..plain.clone() };
    let mut damaged = other.base.encode(&coordinates);
    damaged[prime.byte_length() as usize - 1] ^= 1;
    let good =
        try_join(import(&plain, plain.base.encode(&coordinates)), import(&other, other.base.encode(&coordinates)));
    Ok(try_join(good, import(&other, damaged)).await? == ((Some(expected.clone()), Some(expected)), None))
}
