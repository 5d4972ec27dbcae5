//! Groth16 proofs from snarkjs's keys and circom's witnesses, on BN254 and BLS12-381.
//!
//! The protocol is that of Groth, "On the Size of Pairing-based Non-interactive Arguments" (2016).

mod algebra;
pub(crate) mod constraints;
#[cfg(all(target_arch = "wasm32", feature = "npm"))]
mod expansion;
mod load;
mod tables;

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use num_bigint::BigUint;
use primeshade_host::bytes::ByteSource;
use primeshade_host::formats::key::{Circuit, Key};
use primeshade_host::formats::wtns::Witness;
use primeshade_host::groth16::assembly::{Assembly, FixedPoints, HOST_PUBLIC_SIGNALS, Sum};
use primeshade_host::groth16::verification_key;
use primeshade_host::random::random_bytes;
use primeshade_host::{Error, ErrorCode, Result};

use self::constraints::Constraints;
use self::tables::Tables;
use crate::gpu::lock;
use crate::msm::{Columns, Msm, Run};
use crate::runner::{Call, Stage};
use crate::{Bases, Context, Field, TaskOptions, Vector};
pub use primeshade_host::groth16::{Proof, SolidityCalldata, VerificationKey, verify};

#[cfg(all(target_arch = "wasm32", feature = "npm"))]
pub(crate) use self::algebra::Algebra;

/// The milliseconds of the pairings in wasm, for progress reports.
const VERIFY_TIME: f64 = 3.0;
/// Neighbours can share a sort, and the sums in G1 share a reduction. B comes first, since its blinding is the host's
/// longest task, and the GPU then has the other sums to work on.
const ORDER_OF_SUMS: [Sum; 5] = [Sum::B, Sum::A, Sum::C, Sum::H, Sum::Public];

/// Whether a proof is verified before it is returned, and how progress is reported.
#[derive(Clone, Debug)]
pub struct ProveOptions {
    verify: bool,
    task: TaskOptions,
}

impl Default for ProveOptions {
    fn default() -> Self {
        Self { verify: true, task: TaskOptions::new() }
    }
}

impl ProveOptions {
    /// With verification, and no progress reports.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether to verify. Without that, a witness that breaks a constraint gives an invalid proof.
    pub fn verify(self, verify: bool) -> Self {
        Self { verify, ..self }
    }

    /// Sets how progress is reported.
    pub fn task(self, task: TaskOptions) -> Self {
        Self { task, ..self }
    }
}

/// A proving key on the GPU. Clones share it, and dropping the last frees it.
#[derive(Clone)]
pub struct Prover {
    pub(crate) key: Arc<Key>,
    field: Field,
    fixed_points: Arc<dyn FixedPoints>,
    constraints: Constraints,
    /// One for each [`Sum`], but the last only if the host lacks some of the verifier's points.
    bases: Vec<Bases>,
    tables: Arc<Tables>,
}

impl Prover {
    /// Reads a `.zkey` or a packed key, checks it, and keeps its bases and coefficients on the GPU.
    pub async fn load(context: &Context, zkey: &[u8], task: &TaskOptions) -> Result<Self> {
        Self::load_whole(context, &zkey, task).await
    }

    /// What [`verify`] needs of the key.
    pub fn verification_key(&self) -> Result<VerificationKey> {
        verification_key(&self.key)
    }

    /// Proves the witness in a `.wtns`, with fresh blinding from the system's secure generator.
    pub async fn prove(&self, wtns: &[u8], options: &ProveOptions) -> Result<Proof> {
        self.prove_from(&wtns, options).await
    }

    pub(crate) async fn prove_from(&self, wtns: &dyn ByteSource, options: &ProveOptions) -> Result<Proof> {
        let (witness, task) = (Witness::parse(wtns, &self.key.circuit)?, &options.task);
        let public_signals = self.field.decode(&witness.public_bytes)?;
        let sums = &ORDER_OF_SUMS[..if options.verify { self.bases.len() } else { Sum::Public as usize }];
        let work =
            sums.iter().map(|&sum| &self.bases[sum as usize]).map(|bases| bases.curve.msm_work(bases.len() as u64));
        let stages = vec![
            self.field.upload_stage(&witness.values)?,
            Stage::compute(work.sum()).with_scratch(&[self.constraints.quotient_bytes()?]).filling_spare_memory(),
            Stage::lasting(if options.verify { VERIFY_TIME } else { 0.0 }),
        ];
        // The key's load has compiled the kernels.
        let mut call = Call::begin(&self.field.gpu, stages, task).await?;
        let [upload, compute, verify] = call.next_stages();
        let values = self.field.upload_borrowed(&witness.values, &upload).await?;
        compute.report("constraints", 0.0);
        let quotient = self.constraints.quotient_scalars(&values)?;
        self.field.gpu.queue().send_queued().await;

        let blinding = [self.random_scalar()?, self.random_scalar()?];
        let assembly = self.fixed_points.begin(blinding, public_signals, options.verify);
        let assembly = self.sum_up(assembly, sums, [&values, &quotient], &compute.within(0.1..1.0)).await?;
        self.tables.note_proof();

        let report = |fraction| options.verify.then(|| verify.report("verify", fraction));
        report(0.0);
        let message = "the proof does not verify; expected a witness that satisfies this key's circuit";
        let proof = assembly.finish().ok_or_else(|| Error::new(ErrorCode::InvalidProof, message))?;
        report(1.0);
        Ok(proof)
    }

    /// The `msm` stage, over the witness and the quotient's scalars.
    async fn sum_up<'a>(
        &self,
        assembly: Box<dyn Assembly + 'a>,
        sums: &[Sum],
        [values, quotient]: [&Vector; 2],
        task: &TaskOptions,
    ) -> Result<Box<dyn Assembly + 'a>> {
        let tables = self.tables.get();
        let msm = |&sum: &Sum| {
            let (first_base, scalars, first_row) = match sum {
                Sum::A | Sum::B => (0, values, 0),
                Sum::C => (0, values, self.key.circuit.public_signals + 1),
                Sum::H => (0, quotient, 0),
                Sum::Public => (HOST_PUBLIC_SIGNALS + 1, values, HOST_PUBLIC_SIGNALS + 1),
            };
            let bases = tables.get(sum as usize).unwrap_or(&self.bases[sum as usize]);
            Msm { bases, first_base, scalars: &scalars.chunks, first_row, columns: 1 }
        };
        let run = Run::prepare(&sums.iter().map(msm).collect::<Vec<_>>()).await?;
        let assembly = Mutex::new(assembly);
        let add = &mut |index: usize, columns: Columns| lock(&assembly).add(sums[index], &columns[0]);
        run.finish(task, &|| lock(&assembly).prepare(), add).await?;
        Ok(assembly.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// Any but zero. It comes from twice as many bits as the modulus has, which leaves no usable bias.
    fn random_scalar(&self) -> Result<BigUint> {
        Ok(BigUint::from_bytes_le(&random_bytes(64)?) % (self.field.modulus() - 1u32) + 1u32)
    }
}

impl fmt::Debug for Prover {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Circuit { curve, signals, rows, .. } = self.key.circuit;
        write!(formatter, "Prover of {signals} signals and {rows} rows on {}", curve.name())
    }
}
