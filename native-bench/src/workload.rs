//! Seeded inputs, as bytes that every back end shares.

use ark_bn254::G1Affine;
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::PrimeField;
use ark_serialize::CanonicalSerialize;
use num_bigint::BigUint;

use crate::blobs::BLOB_BYTES;
use crate::operation::{COMMIT_COLUMNS, Operation};

pub struct Workload {
    pub operation: Operation,
    /// A count of bytes, elements, points or rows.
    pub size: usize,
    /// For the bytewise operations.
    pub modulus: BigUint,
    /// Bytewise numbers and blobs are big-endian, and all else is little-endian. Points are in Montgomery form.
    pub a: Vec<u8>,
    /// The second operands, or the plain scalars of points.
    pub b: Vec<u8>,
}

pub fn secp256k1_modulus() -> BigUint {
    ark_secp256k1::Fq::MODULUS.into()
}

impl Workload {
    pub fn seeded(operation: Operation, size: usize, modulus: &BigUint) -> Self {
        let mut rng = fastrand::Rng::with_seed(size as u64);
        let mut random = |length: usize| random_bytes(&mut rng, length);
        // Clearing the top bits makes an element canonical, which sppark and arkworks need.
        let below_modulus = |mut bytes: Vec<u8>, size: usize, mask: u8| {
            bytes.chunks_mut(size).for_each(|element| element[size - 1] &= mask);
            bytes
        };
        let modulus = if operation == Operation::Secp256k1Mul { secp256k1_modulus() } else { modulus.clone() };
        let (a, b) = match operation {
            Operation::CopyBytes => (random(size), Vec::new()),
            Operation::NegLazy | Operation::NegLazyOutOfPlace => (random(48 * size), Vec::new()),
            Operation::BabybearNtt | Operation::KoalabearNtt => (below_modulus(random(4 * size), 4, 0x77), Vec::new()),
            Operation::GoldilocksNtt | Operation::GoldilocksBitReverse => {
                (below_modulus(random(8 * size), 8, 0xfe), Vec::new())
            }
            Operation::Bn254Ntt
            | Operation::Bn254PrefixProduct
            | Operation::Bn254DivideByLinear
            | Operation::Bn254Evaluate => (below_modulus(random(32 * size), 32, 0x2f), Vec::new()),
            Operation::Bn254G1Msm
            | Operation::Bn254G1MsmPrecomputed
            | Operation::Bn254G1MsmBatch
            | Operation::Bn254G1Mul => {
                let scalars = random(32 * size * operation.msm_columns().unwrap_or(1));
                (distinct_points(size).into_iter().flat_map(point_bytes).collect(), below_modulus(scalars, 32, 0x2f))
            }
            Operation::Decompress => (distinct_points(size).iter().flat_map(compressed).collect(), Vec::new()),
            Operation::CommitPoseidon2 | Operation::CommitBlake3 => (random(8 * COMMIT_COLUMNS * size), Vec::new()),
            Operation::KoalabearCommitPoseidon2 => (random(4 * COMMIT_COLUMNS * size), Vec::new()),
            // A STARK makes its own trace.
            _ if operation.is_stark() => Default::default(),
            _ if operation.is_kzg() => {
                let blobs = if operation == Operation::KzgPrepare { 6 } else { 1 };
                (below_modulus(random(blobs * BLOB_BYTES), 32, 0x6f).into_iter().rev().collect(), Vec::new())
            }
            _ => {
                let length = modulus.bits().div_ceil(8) as usize;
                let reduced = |number: &[u8]| big_endian(&(BigUint::from_bytes_be(number) % &modulus), length);
                let mut numbers = || random(length * size).chunks(length).flat_map(reduced).collect();
                (numbers(), numbers())
            }
        };
        Self { operation, size, modulus, a, b }
    }

    /// Of one bytewise operand.
    pub fn number_bytes(&self) -> usize {
        self.modulus.bits().div_ceil(8) as usize
    }

    pub fn result_item_bytes(&self) -> usize {
        match self.operation {
            operation if operation.msm_columns().is_some() => 64,
            operation if operation.is_kzg() => 48,
            operation if operation.is_stark() => 1,
            Operation::Decompress => 96,
            Operation::CommitPoseidon2 | Operation::CommitBlake3 | Operation::KoalabearCommitPoseidon2 => 32,
            operation if operation.is_full_product() => 2 * self.number_bytes(),
            _ => self.a.len() / self.size,
        }
    }
}

pub fn random_bytes(rng: &mut fastrand::Rng, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    rng.fill(&mut bytes);
    bytes
}

pub fn big_endian(value: &BigUint, length: usize) -> Vec<u8> {
    let mut bytes = value.to_bytes_le();
    bytes.resize(length, 0);
    bytes.reverse();
    bytes
}

/// Affine coordinates in Montgomery form, as arkworks holds them.
pub fn point_bytes(point: G1Affine) -> [u8; 64] {
    let (x, y) = point.xy().unwrap_or_default();
    bytemuck::cast([x.0.0, y.0.0])
}

fn compressed(point: &ark_bls12_381::G1Affine) -> [u8; 48] {
    let mut bytes = [0; 48];
    point.serialize_compressed(bytes.as_mut_slice()).expect("a point takes 48 bytes");
    bytes
}

fn distinct_points<Point: AffineRepr>(count: usize) -> Vec<Point> {
    let stride = (Point::generator() * Point::ScalarField::from(0x9e37_79b9_7f4a_7c15_u64)).into_affine();
    let points: Vec<_> =
        std::iter::successors(Some(stride.into_group()), |point| Some(*point + stride)).take(count).collect();
    Point::Group::normalize_batch(&points)
}
