//! Multi-scalar multiplication.

mod bases;
pub(crate) mod buckets;
pub(crate) mod import;
mod plan;
pub(crate) mod sort;
mod steps;

use std::fmt;
use std::sync::Arc;

use num_bigint::BigUint;

pub use self::bases::Bases;
use self::plan::Plan;
pub(crate) use self::steps::{Msm, run_all};
use crate::curve::Record;
use crate::error::{Result, ensure};
use crate::field::{Endian, Field, FieldOptions, Prime, Word, to_words};
use crate::gpu::{ByteSource, Gpu, Prelude, Target};
use crate::task::TaskOptions;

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
        self.bucket_program().await.map(drop)
    }

    /// Copies points to the GPU, and checks that each is on the curve.
    pub async fn upload<W: Word>(&self, points: &[W], task: &TaskOptions) -> Result<Bases> {
        self.upload_from(bytemuck::cast_slice::<W, u8>(points), task).await
    }

    /// The sum of each point times its scalar, in one call.
    pub async fn msm<W: Word>(&self, points: &[W], scalars: &[W], task: &TaskOptions) -> Result<Vec<W>> {
        let [points, scalars] = [points, scalars].map(bytemuck::cast_slice::<W, u8>);
        Ok(to_words(&self.msm_from(points, scalars, task).await?))
    }

    pub(crate) async fn msm_from<S>(&self, points: &S, scalars: &S, task: &TaskOptions) -> Result<Vec<u8>>
    where
        S: ByteSource + ?Sized,
    {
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
        let bases = self.upload_from(points, &task.part(0.0..0.5)).await?;
        bases.sum(self.scalar.upload_from(scalars)?.chunks, &task.part(0.5..1.0)).await
    }

    fn count_points(&self, points: &(impl ByteSource + ?Sized)) -> Result<u64> {
        count_items("points", "a point", points.byte_length(), self.point_bytes())
    }

    fn count_scalars(&self, scalars: &(impl ByteSource + ?Sized)) -> Result<u64> {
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
