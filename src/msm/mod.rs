//! Multi-scalar multiplication.

mod bases;
pub(crate) mod buckets;
pub(crate) mod import;
mod plan;
pub(crate) mod sort;
mod steps;

use std::fmt;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{try_join, try_join_all};
use num_bigint::BigUint;

pub use self::bases::Bases;
use self::plan::{AFFINE_ADDITION, Plan};
use self::sort::Sorting;
pub(crate) use self::steps::{Msm, run_all};
use crate::curve::Record;
use crate::error::{Result, ensure};
use crate::field::{Endian, Field, FieldOptions, Prime, Word, to_words};
use crate::gpu::{ByteSource, Gpu, Prelude, Program, Target};
use crate::task::{TaskOptions, compile_time, compute_time, upload_time};

/// How a curve's points and scalars are encoded.
#[derive(Clone, Copy, Debug, Default)]
pub struct CurveOptions {
    endian: Endian,
    montgomery: bool,
}

impl CurveOptions {
    /// Little-endian plain values.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the order of the bytes in coordinates and scalars.
    pub fn endian(self, endian: Endian) -> Self {
        Self { endian, ..self }
    }

    /// Sets whether coordinates are in Montgomery form. Scalars never are.
    pub fn montgomery(self, montgomery: bool) -> Self {
        Self { montgomery, ..self }
    }
}

/// An elliptic curve with one encoding, on one context. Clones are cheap.
///
/// A point is affine x and then y. In G2 each is c0 and then c1. Infinity is all zero bytes. A scalar is
/// any 32 bytes, and stands for its residue. Points must be in the subgroup of prime order; that is not checked.
#[derive(Clone)]
pub struct Curve {
    record: &'static Record,
    degree: u32,
    base: Field,
    scalar: Field,
}

impl Curve {
    pub(crate) fn new(
        name: &str,
        options: &CurveOptions,
        field: impl Fn(&str, &FieldOptions) -> Result<Field>,
    ) -> Result<Self> {
        let record = Record::named(name)?;
        let plain = FieldOptions::new().endian(options.endian);
        let scalar = field(record.scalar_field, &plain)?;
        let base = field(record.base_field, &plain.montgomery(options.montgomery))?;
        Ok(Self { record, degree: record.degree(), base, scalar })
    }

    /// An optional warm-up: compiles the curve's kernels, and waits until they pass their self-test.
    pub async fn ready(&self) -> Result<()> {
        self.base.gpu.check()?;
        try_join_all(self.msm_programs()).await.map(drop)
    }

    /// Copies points to the GPU, and checks that each is on the curve.
    pub async fn upload<W: Word>(&self, points: &[W], task: &TaskOptions) -> Result<Bases> {
        self.upload_from(&bytemuck::cast_slice::<W, u8>(points), task).await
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
        let (gpu, sizes) = (&self.base.gpu, [points.byte_length(), scalars.byte_length()]);
        let _turn = gpu.take_turn().await;
        gpu.check_room(&sizes)?;
        if count > 0 {
            Plan::new(count as u32, &self.resources(gpu.spare_memory().saturating_sub(sizes.iter().sum())))?;
        }
        let programs = self.msm_programs();
        let [upload_points, upload_scalars, compile, sum] =
            task.stages([upload_time(sizes[0]), upload_time(sizes[1]), compile_time(&programs), self.msm_time(count)]);
        let points = self.import(points, &upload_points).await?;
        let scalars = self.scalar.upload_borrowed(scalars, &upload_scalars).await?;
        compile.compile(&programs).await?;
        // One wait serves both. A point off the curve spoils the sum, so the check's error comes first.
        try_join(points.check(), points.bases.sum(scalars.chunks, &sum).map(Ok)).await?.1
    }

    /// All that an MSM from arrays runs on.
    pub(crate) fn msm_programs(&self) -> Vec<Program> {
        let programs = [self.bucket_program(), self.import_program(), self.base.gpu.program(Sorting)];
        programs.into_iter().chain(self.scalar.byte_order_program()).collect()
    }

    /// As `compute_time` gives it, for windows of 16 bits.
    pub(crate) fn msm_time(&self, count: u64) -> f64 {
        compute_time(16 * count * AFFINE_ADDITION * self.product_work())
    }

    fn count_points(&self, points: &dyn ByteSource) -> Result<u64> {
        count_items("points", "a point", points.byte_length(), self.point_bytes())
    }

    fn count_scalars(&self, scalars: &dyn ByteSource) -> Result<u64> {
        count_items("scalars", "a scalar", scalars.byte_length(), plan::SCALAR_BYTES)
    }

    pub(crate) fn point_bytes(&self) -> u64 {
        2 * u64::from(self.degree) * self.base.prime.byte_length()
    }

    /// A rough count of the 32-bit operations in one product of coordinates.
    fn product_work(&self) -> u64 {
        u64::from(2 * self.degree - 1) * self.base.prime.multiplication_work()
    }

    /// The generator times a small integer, as plain coordinates.
    fn small_multiple(&self, multiple: i32) -> Vec<BigUint> {
        let mut coordinates = (self.record.multiple)(&multiple.unsigned_abs().into());
        if multiple < 0 {
            coordinates[self.degree as usize..].iter_mut().for_each(|y| *y = self.base.modulus() - &*y);
        }
        coordinates
    }

    fn key(&self) -> CurveKey {
        CurveKey { record: self.record, base: self.base.prime.clone(), scalar: self.scalar.prime.clone() }
    }
}

/// A curve with no context and no encoding, which is what its kernels are made from.
#[derive(Clone, PartialEq)]
pub(crate) struct CurveKey {
    pub(crate) record: &'static Record,
    pub(crate) base: Arc<Prime>,
    pub(crate) scalar: Arc<Prime>,
}

impl CurveKey {
    fn preludes(&self, target: Target) -> Vec<Prelude> {
        self.record.preludes(&self.base, target)
    }

    /// With plain, little-endian values, as self-tests take it.
    fn plain_curve(&self, gpu: Gpu) -> Curve {
        let [base, scalar] = [&self.base, &self.scalar].map(|prime| Field::plain(gpu.clone(), prime));
        Curve { record: self.record, degree: self.record.degree(), base, scalar }
    }
}

fn count_items(name: &str, item: &str, bytes: u64, size: u64) -> Result<u64> {
    ensure!(
        bytes.is_multiple_of(size),
        InvalidInput,
        "{name} has {bytes} bytes, which cuts {item}; expected a multiple of {size}"
    );
    Ok(bytes / size)
}

impl fmt::Debug for Curve {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} over {:?}", self.record.name, self.base)
    }
}
