//! Points that stay on the GPU.

use std::fmt;

use super::{Curve, Msm, run_all};
use crate::error::{Result, ensure};
use crate::field::{Vector, Word, to_words};
use crate::gpu::{ByteSource, Chunks};
use crate::task::{TaskOptions, compile_time, upload_time};

/// Checked points on the GPU, for any number of MSMs. Clones share them, and dropping the last frees them.
#[derive(Clone)]
pub struct Bases {
    pub(super) curve: Curve,
    /// As `shaders/curve/import.wgsl` leaves them.
    pub(super) chunks: Chunks,
}

impl Bases {
    /// The count of points.
    pub fn len(&self) -> usize {
        self.chunks.chunking.length as usize
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The sum of each of the first points times its scalar. There may be fewer scalars than points.
    pub async fn msm<W: Word>(&self, scalars: &[W], task: &TaskOptions) -> Result<Vec<W>> {
        Ok(to_words(&self.msm_from(&bytemuck::cast_slice::<W, u8>(scalars), task).await?))
    }

    /// Like [`Bases::msm`], with the values of a vector of the scalar field, whatever its encoding.
    pub async fn msm_vector<W: Word>(&self, scalars: &Vector, task: &TaskOptions) -> Result<Vec<W>> {
        Ok(to_words(&self.sum_in_turn(self.plain_scalars(scalars)?, task).await?))
    }

    pub(crate) async fn msm_from(&self, scalars: &dyn ByteSource, task: &TaskOptions) -> Result<Vec<u8>> {
        let (curve, count) = (&self.curve, self.curve.count_scalars(scalars)?);
        self.check_count(count)?;
        let programs = curve.msm_programs();
        let _turn = curve.base.gpu.take_turn().await;
        let [upload, compile, sum] =
            task.stages([upload_time(scalars.byte_length()), compile_time(&programs), curve.msm_time(count)]);
        let scalars = curve.scalar.upload_borrowed(scalars, &upload).await?;
        compile.compile(&programs).await?;
        self.sum(scalars.chunks, &sum).await
    }

    /// The vector's present values, which later changes to it leave alone.
    pub(crate) fn plain_scalars(&self, scalars: &Vector) -> Result<Chunks> {
        let (given, expected) = (&scalars.field, &self.curve.scalar);
        ensure!(given.gpu == expected.gpu, InvalidInput, "the scalars belong to another context; expected this one");
        ensure!(
            given.modulus() == expected.modulus(),
            InvalidInput,
            "the scalars are in the field {}; expected {}",
            given.prime.name,
            expected.prime.name
        );
        self.check_count(scalars.len() as u64)?;
        let mut plain = scalars.share();
        if given.montgomery {
            plain.scale(&given.encoding_factor()[1])?;
        }
        Ok(plain.chunks)
    }

    pub(crate) async fn sum_in_turn(&self, scalars: Chunks, task: &TaskOptions) -> Result<Vec<u8>> {
        let programs = [self.curve.bucket_program()];
        let [compile, sum] =
            task.stages([compile_time(&programs), self.curve.msm_time(scalars.chunking.length.into())]);
        compile.compile(&programs).await?;
        let _turn = self.curve.base.gpu.take_turn().await;
        self.sum(scalars, &sum).await
    }

    pub(super) async fn sum(&self, scalars: Chunks, task: &TaskOptions) -> Result<Vec<u8>> {
        let mut point = Vec::new();
        run_all(&[Msm { bases: self, first_base: 0, scalars: &scalars, first_scalar: 0 }], task, |_, terms| {
            point = self.curve.base.encode(&(self.curve.record.total)(terms)?);
            Ok(())
        })
        .await?;
        Ok(point)
    }

    /// For an MSM over all the points.
    pub(crate) fn msm_time(&self) -> f64 {
        self.curve.msm_time(self.len() as u64)
    }

    fn check_count(&self, count: u64) -> Result<()> {
        let most = self.len() as u64;
        ensure!(count <= most, InvalidInput, "there are {count} scalars; expected at most {most}, the count of bases");
        Ok(())
    }
}

impl fmt::Debug for Bases {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} bases on {:?}", self.len(), self.curve)
    }
}
