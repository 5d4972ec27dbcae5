//! Ethereum's KZG commitments to blobs, as the consensus specs for Deneb and Fulu define them.
//!
//! Names, the order of arguments and their bytes are c-kzg's. Malformed input fails with
//! [`InvalidInput`](crate::ErrorCode::InvalidInput), and a false claim that is well formed gives `false`.
//!
//! ```no_run
//! use primeshade::kzg::Kzg;
//! use primeshade::{Context, ContextOptions, TaskOptions};
//!
//! # pollster::block_on(async {
//! let (gpu, task) = (Context::new(&ContextOptions::new()).await?, TaskOptions::new());
//! let kzg = Kzg::load(&gpu, &std::fs::read("trusted_setup.txt")?, &task).await?;
//!
//! let blob = vec![7; 131_072];
//! let sidecars = kzg.prepare(&[&blob], &task).await?;
//! assert!(kzg.verify_blob_kzg_proof(&blob, &sidecars[0].commitment, &sidecars[0].proof).await?);
//! # Ok::<_, Box<dyn std::error::Error>>(())
//! # }).unwrap();
//! ```

mod cells;
mod domain;
mod fk20;
mod load;
pub(crate) mod points;
mod sidecars;
pub(crate) mod transform;
mod verify;

use std::fmt;
use std::sync::{Arc, Mutex};

use ark_bls12_381::Fr;
use ark_ec::bls12::Bls12Config;
use ark_ff::PrimeField;
use futures_util::future::try_join;
use num_bigint::BigUint;
use primeshade_host::Result;
use primeshade_host::curve::configs::bls12_381::G2Affine;
use primeshade_host::kzg::arguments::{check_blob, element, g1_point};
use primeshade_host::kzg::equations::challenge;
use primeshade_host::kzg::{CELL_BYTES, ELEMENTS, POINT_BYTES};

pub use self::cells::CellsAndProofs;
use self::domain::{from_values, to_values};
pub use self::load::{Ceremony, LoadOptions};
use self::points::G1;
pub use self::sidecars::Sidecar;
use crate::curve::Bases;
use crate::field::{Field, Vector};
use crate::gpu::Buffer;
use crate::msm::SmallSums;
use crate::ntt::Kind;
use crate::runner::{Call, Stage};
use crate::task::TaskOptions;

/// A commitment or a proof: a compressed point of BLS12-381's G1.
pub type Point = [u8; POINT_BYTES];
/// 64 elements of a blob's extension.
pub type Cell = [u8; CELL_BYTES];

/// A trusted setup on the GPU. Clones share it, calls may overlap, and dropping the last frees its memory.
#[derive(Clone)]
pub struct Kzg {
    g1: G1,
    /// Big-endian, with the specs' roots of unity.
    field: Field,
    /// τ's powers in G1. The Lagrange points come after them.
    monomials: Bases,
    /// With their copies, in the order of a blob's elements.
    lagrange: Buffer,
    tau: G2Affine,
    tau_to_the_64: G2Affine,
    tables: Arc<Mutex<Option<fk20::Tables>>>,
}

/// A blob on the GPU.
struct Polynomial {
    values: Vector,
    coefficients: Vector,
}

impl Polynomial {
    /// The values of (f(X) − f(z))/(X − z). Coefficients need no special case for a z in the domain.
    fn quotient(&self, z: &BigUint) -> Result<Vector> {
        let mut quotient = self.coefficients.share();
        quotient.divide_by_linear(z)?.ntt(&to_values())?;
        Ok(quotient)
    }
}

impl Kzg {
    /// The commitment to a blob, which is 4,096 big-endian elements of 32 bytes.
    pub async fn blob_to_kzg_commitment(&self, blob: &[u8]) -> Result<Point> {
        let _call = self.begin_with(blob).await?;
        Ok(self.commit(&[self.field.upload(blob)?]).await?[0])
    }

    /// A proof of the value y of the blob's polynomial at z, and then y.
    pub async fn compute_kzg_proof(&self, blob: &[u8], z: &[u8]) -> Result<(Point, [u8; 32])> {
        let (z, _call) = (element("z", z)?, self.begin_with(blob).await?);
        let polynomial = self.polynomial(blob)?;
        let (proofs, y) =
            try_join(self.commit(&[polynomial.quotient(&z)?]), polynomial.coefficients.evaluate(&z)).await?;
        Ok((proofs[0], bytemuck::pod_read_unaligned(&self.field.encode(&[y]))))
    }

    /// The proof that a commitment is this blob's. It does not check that it is.
    pub async fn compute_blob_kzg_proof(&self, blob: &[u8], commitment: &[u8]) -> Result<Point> {
        _ = g1_point(&"commitment", commitment)?;
        let _call = self.begin_with(blob).await?;
        Ok(self.commit(&[self.polynomial(blob)?.quotient(&challenge(blob, commitment))?]).await?[0])
    }

    /// Checks a call's only blob, and begins the call.
    async fn begin_with(&self, blob: &[u8]) -> Result<Call<'_>> {
        check_blob(&"blob", blob)?;
        self.begin().await
    }

    /// Begins a call on some blobs, which reports no progress.
    async fn begin(&self) -> Result<Call<'_>> {
        Call::begin(self.g1.gpu(), vec![Stage::compute(0).filling_spare_memory()], &TaskOptions::new()).await
    }

    /// Takes a blob that has been checked.
    fn polynomial(&self, blob: &[u8]) -> Result<Polynomial> {
        let values = self.field.upload(blob)?;
        Ok(Polynomial { coefficients: values.transformed(Kind::Inverse, &from_values())?, values })
    }

    fn upload_scalars(&self, values: &[Fr]) -> Result<Vector> {
        self.upload_words(&values.iter().map(|value| value.into_bigint().0).collect::<Vec<_>>())
    }

    /// Takes each plain value's words, lowest first.
    fn upload_words(&self, words: &[[u64; 4]]) -> Result<Vector> {
        Ok(Vector { field: self.field.clone(), ..self.g1.0.scalar.upload(words.as_flattened())? })
    }

    /// The commitment to each polynomial with these values.
    async fn commit(&self, values: &[Vector]) -> Result<Vec<Point>> {
        let (mut scalars, mut sums) = (Vec::new(), Vec::new());
        for values in values {
            scalars.push(self.g1.split(&[values], ELEMENTS as u32)?);
        }
        for scalars in &scalars {
            sums.push(SmallSums { bases: &self.lagrange, first_base: 0, column_stride: 0, scalars, columns: 1 });
        }
        self.g1.compressed(self.g1.0.small_sums(&sums)?, values.len() as u32).await
    }
}

impl fmt::Debug for Kzg {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Kzg").finish_non_exhaustive()
    }
}

/// |z|, for the seed z from which BLS12-381 is made. The order r is z⁴ − z² + 1.
fn seed() -> BigUint {
    ark_bls12_381::Config::X[0].into()
}

fn slices(list: &[impl AsRef<[u8]>]) -> Vec<&[u8]> {
    list.iter().map(AsRef::as_ref).collect()
}
