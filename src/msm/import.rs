//! Points on their way to the GPU, where they are checked and converted.

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join};

use super::{Bases, Curve, CurveKey};
use crate::error::{ErrorCode, Result, ensure};
use crate::field::{Endian, Field};
use crate::gpu::{ByteSource, Chunking, Chunks, Family, Gpu, Kernel, Prelude, Target, kernel};
use crate::task::TaskOptions;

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

impl Curve {
    pub(crate) async fn upload_from(&self, points: &(impl ByteSource + ?Sized), task: &TaskOptions) -> Result<Bases> {
        let (gpu, prime) = (&self.base.gpu, &self.base.prime);
        let chunking = Chunking::new(self.count_points(points)?, self.point_bytes(), gpu.limits())?;
        gpu.check_room(&[chunking.sizes(), vec![4]].concat())?;
        task.report("upload", 0.0);
        let program = gpu.program(Import(self.key()));
        let chunks = Chunks { chunking, buffers: gpu.upload(points, &chunking.sizes())? };
        let first_off_curve = gpu.upload_words(&[u32::MAX])?;
        task.report("upload", 0.5);

        let factor = prime.kernel_factor(&(&prime.kernel_radix[0] * &self.base.encoding_factor()[1]));
        for (buffer, (start, count)) in chunks.buffers.iter().zip(chunking.spans()) {
            gpu.dispatch(&program, &IMPORT)
                .set("first", 0u32)
                .set("count", count)
                .set("chunk_start", start)
                .set("big_endian", self.base.endian == Endian::Big)
                .set_words("factor", &factor)
                .bind("bases", buffer)
                .bind("first_off_curve", &first_off_curve)
                .threads(count, 6 * self.product_work());
        }
        let index = gpu.read_words(&first_off_curve, 1).await?[0];
        ensure!(
            index == u32::MAX,
            InvalidInput,
            "the point at index {index} is not on the curve; expected x and y of {self:?}, or zeros for infinity"
        );
        task.report("upload", 1.0);
        Ok(Bases { curve: self.clone(), chunks })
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
