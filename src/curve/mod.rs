//! Elliptic curves, and their points on the GPU.

mod bases;
pub(crate) mod compression;
mod findings;
pub(crate) mod import;
mod key;
pub(crate) mod ladder;
pub(crate) mod membership;
mod operations;
mod pieces;
pub(crate) mod single_base;
pub(crate) mod unpack;
mod upload;

use std::fmt;

use num_bigint::BigUint;
use primeshade_host::bytes::ByteSource;
use primeshade_host::curve::record::Record;
use primeshade_host::{Result, ensure};

pub use self::bases::Bases;
pub(crate) use self::findings::unless_refused;
pub(crate) use self::key::CurveKey;
pub use self::operations::DecompressOptions;
pub(crate) use self::upload::PointSource;
use crate::field::{Endian, Field, FieldOptions};
use crate::gpu::{Chunking, Gpu};

pub(crate) const SCALAR_BYTES: u64 = 32;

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
/// any 32 bytes, and stands for its residue. An MSM fails if its result is outside the subgroup of prime order.
/// [`Curve::decompress`] and [`Curve::upload_with`] can check that each point is inside it.
#[derive(Clone)]
pub struct Curve {
    pub(crate) record: &'static Record,
    pub(crate) degree: u32,
    pub(crate) base: Field,
    pub(crate) scalar: Field,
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

    pub(crate) fn count_points(&self, points: &dyn ByteSource) -> Result<u64> {
        count_items("points", "a point", points.byte_length(), self.point_bytes())
    }

    pub(crate) fn count_scalars(&self, scalars: &dyn ByteSource) -> Result<u64> {
        count_items("scalars", "a scalar", scalars.byte_length(), SCALAR_BYTES)
    }

    pub(crate) fn point_bytes(&self) -> u64 {
        2 * u64::from(self.degree) * self.base.prime.byte_length()
    }

    /// For so many points with so many copies of each.
    pub(crate) fn chunking(&self, count: u64, copies: u32) -> Result<Chunking> {
        Chunking::new(count, u64::from(copies) * self.point_bytes(), self.base.gpu.limits())
    }

    pub(crate) fn scalar_bits(&self) -> u32 {
        self.scalar.modulus().bits() as u32
    }

    /// The bits of a scalar that go to each of so many shifted copies of its point.
    pub(crate) fn piece_bits(&self, copies: u32) -> u32 {
        self.scalar_bits().div_ceil(copies)
    }

    /// A rough count of the 32-bit operations in one product of coordinates.
    pub(crate) fn product_work(&self) -> u64 {
        u64::from(2 * self.degree - 1) * self.base.prime.multiplication_work()
    }

    /// The generator times a small integer, as plain coordinates.
    pub(crate) fn small_multiple(&self, multiple: i32) -> Vec<BigUint> {
        let mut coordinates = (self.record.multiple)(&multiple.unsigned_abs().into());
        if multiple < 0 {
            coordinates[self.degree as usize..].iter_mut().for_each(|y| *y = self.base.modulus() - &*y);
        }
        coordinates
    }

    /// The same for several integers, in the curve's encoding.
    pub(crate) fn small_multiples(&self, multiples: &[i32]) -> Vec<u8> {
        multiples.iter().flat_map(|&multiple| self.base.encode(&self.small_multiple(multiple))).collect()
    }

    /// For self-tests: the encoding of coordinates that takes the most conversion.
    fn big_endian_montgomery_twin(&self) -> Self {
        Self { base: Field { endian: Endian::Big, montgomery: true, ..self.base.clone() }, ..self.clone() }
    }

    /// Plain coordinates as resident points have them.
    pub(crate) fn imported_bytes(&self, coordinates: &[BigUint]) -> Vec<u8> {
        let prime = &self.base.prime;
        self.base.raw_bytes(coordinates.iter().map(|value| prime.mul(value, &prime.kernel_radix[0])))
    }

    pub(crate) fn key(&self) -> CurveKey {
        CurveKey { record: self.record, base: self.base.prime.clone(), scalar: self.scalar.prime.clone() }
    }
}

impl CurveKey {
    /// With plain, little-endian values, as self-tests take it.
    pub(crate) fn plain_curve(&self, gpu: Gpu) -> Curve {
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
