//! Groth16 proofs from snarkjs's keys and circom's witnesses, on BN254 and BLS12-381.

pub(crate) mod constraints;
mod container;
mod files;
mod pairing;

use std::fmt;
use std::sync::Arc;

use futures_util::future::{join, join_all};
use num_bigint::BigUint;

use self::constraints::Constraints;
use self::container::malformed;
use self::files::{Circuit, HOST_PUBLIC_SIGNALS, Key, Witness};
use self::pairing::{FixedPoints, Sum};
use crate::error::{Error, ErrorCode, Result, ensure};
use crate::gpu::ByteSource;
use crate::msm::import::Unchecked;
use crate::msm::{Msm, run_all};
use crate::task::{compile_time, compute_time, upload_time};
use crate::{Bases, Context, CurveOptions, Field, FieldOptions, TaskOptions};

/// snarkjs takes its roots of unity from this non-residue on both curves.
const SNARKJS_GENERATOR: u32 = 5;
/// The milliseconds of the pairings in wasm, for progress reports.
const VERIFY_TIME: f64 = 6.0;
/// The sums that leave the host most to do come first, so that it works while the GPU does.
const ORDER_OF_SUMS: [Sum; 6] = [Sum::B2, Sum::A, Sum::B1, Sum::C, Sum::H, Sum::Public];

/// A proof in plain affine coordinates, with zeros for infinity, and the statement that it proves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Proof {
    /// x and y.
    pub a: [BigUint; 2],
    /// x and y, each as c0 and c1.
    pub b: [[BigUint; 2]; 2],
    /// x and y.
    pub c: [BigUint; 2],
    /// The circuit's outputs, and then its public inputs.
    pub public_signals: Vec<BigUint>,
    /// The curve's name in snarkjs: `bn128` or `bls12381`.
    pub curve: &'static str,
}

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
    circuit: Circuit,
    field: Field,
    fixed_points: Arc<dyn FixedPoints>,
    constraints: Constraints,
    /// One for each [`Sum`], but the last only if the host lacks some of the verifier's points.
    bases: Vec<Bases>,
}

impl Prover {
    /// Reads a `.zkey`, checks it, and keeps its bases and coefficients on the GPU.
    pub async fn load(context: &Context, zkey: &[u8], task: &TaskOptions) -> Result<Self> {
        Self::load_from(context, &zkey, task).await
    }

    /// Proves the witness in a `.wtns`, with fresh blinding from the system's secure generator.
    pub async fn prove(&self, wtns: &[u8], options: &ProveOptions) -> Result<Proof> {
        self.prove_from(&wtns, options).await
    }

    pub(crate) async fn load_from(context: &Context, zkey: &dyn ByteSource, task: &TaskOptions) -> Result<Self> {
        let key = Key::parse(zkey)?;
        let Circuit { family, signals, public_signals, rows } = key.circuit;
        let field = snarkjs_field(context, family.name)?;
        constraints::coset(&field, rows)?;
        let mut sections: Vec<_> = (5u32..).zip(key.bases).collect();
        if public_signals > HOST_PUBLIC_SIGNALS {
            sections.push((3, key.verifier_points));
        }
        let parts = sections.iter().map(|(_, points)| points).chain([&key.coefficients]);
        let sizes: Vec<u64> = parts.map(ByteSource::byte_length).collect();
        field.gpu.check_room(&sizes)?;
        let curve = |group| context.curve(&format!("{}.{group}", family.name), &CurveOptions::new().montgomery(true));
        let (g1, g2) = (curve("g1")?, curve("g2")?);

        // The slowest to compile come first.
        let programs = [
            g2.msm_programs(),
            vec![field.transform_program(rows.ilog2())],
            g1.msm_programs(),
            vec![constraints::program(&field)],
        ]
        .concat();
        let fixed_points = (family.read_points)(&key.fixed_points)?.into();
        let bytes: u64 = sizes.iter().sum();
        let [upload, compile, check] = task.stages([upload_time(bytes), compile_time(&programs), compute_time(0)]);
        let share = |index: usize| {
            let before = |index: usize| sizes[..index].iter().sum::<u64>() as f64 / bytes as f64;
            upload.part(before(index)..before(index + 1))
        };
        let mut points = Vec::new();
        for (index, (_, section)) in sections.iter().enumerate() {
            let curve = if index == Sum::B2 as usize { &g2 } else { &g1 };
            points.push(curve.import(section, &share(index)).await?);
        }
        let constraints = Constraints::upload(&field, rows, &key.coefficients, &share(sections.len())).await?;
        compile.compile(&programs).await?;

        check.report("check", 0.0);
        let (outcomes, coefficients) =
            join(join_all(points.iter().map(Unchecked::check)), constraints.check(signals)).await;
        for (outcome, (number, _)) in outcomes.into_iter().zip(&sections) {
            outcome.map_err(|error| in_section(*number, error))?;
        }
        coefficients?;
        check.report("check", 1.0);
        let bases = points.into_iter().map(|points| points.bases).collect();
        Ok(Self { circuit: key.circuit, field, fixed_points, constraints, bases })
    }

    pub(crate) async fn prove_from(&self, wtns: &dyn ByteSource, options: &ProveOptions) -> Result<Proof> {
        let (witness, task) = (Witness::parse(wtns, &self.circuit)?, &options.task);
        let public_signals = self.field.decode(&witness.public_bytes)?;
        let _turn = self.field.gpu.take_turn().await;
        // The witness, and a, b, c and their transforms' scratch.
        let rows_bytes = self.field.chunking(self.circuit.rows.into())?.bytes();
        self.field.gpu.check_room(&[witness.values.byte_length(), 4 * rows_bytes])?;
        let sums = &ORDER_OF_SUMS[..if options.verify { self.bases.len() } else { Sum::Public as usize }];
        let [upload, compute, verify] = task.stages([
            upload_time(witness.values.byte_length()),
            sums.iter().map(|&sum| self.bases[sum as usize].msm_time()).sum(),
            if options.verify { VERIFY_TIME } else { 0.0 },
        ]);
        let values = self.field.upload_borrowed(&witness.values, &upload).await?;
        compute.report("constraints", 0.0);
        let quotient = self.constraints.quotient_scalars(&values)?;

        let msm = |&sum: &Sum| {
            let (first_base, scalars, first_scalar) = match sum {
                Sum::A | Sum::B1 | Sum::B2 => (0, &values.chunks, 0),
                Sum::C => (0, &values.chunks, self.circuit.public_signals + 1),
                Sum::H => (0, &quotient.chunks, 0),
                Sum::Public => (HOST_PUBLIC_SIGNALS + 1, &values.chunks, HOST_PUBLIC_SIGNALS + 1),
            };
            Msm { bases: &self.bases[sum as usize], first_base, scalars, first_scalar }
        };
        let msms: Vec<Msm<'_>> = sums.iter().map(msm).collect();
        let mut assembly = self.fixed_points.blinded([self.random_scalar()?, self.random_scalar()?]);
        run_all(&msms, &compute.part(0.1..1.0), |index, terms| assembly.add(sums[index], terms)).await?;

        if options.verify {
            verify.report("verify", 0.0);
            ensure!(
                assembly.verifies(&public_signals),
                InvalidProof,
                "the proof does not verify; expected a witness that satisfies this key's circuit"
            );
            verify.report("verify", 1.0);
        }
        let [a, b, c] = assembly.coordinates();
        let pair = |values: &[BigUint]| [values[0].clone(), values[1].clone()];
        let curve = self.circuit.family.snarkjs_name;
        Ok(Proof { a: pair(&a), b: [pair(&b), pair(&b[2..])], c: pair(&c), public_signals, curve })
    }

    /// From twice as many bits as the modulus has, which leaves no usable bias.
    fn random_scalar(&self) -> Result<BigUint> {
        let mut bytes = [0; 64];
        let missing =
            |cause| Error::new(ErrorCode::Unsupported, format!("there is no secure random generator: {cause}"));
        getrandom::fill(&mut bytes).map_err(missing)?;
        Ok(BigUint::from_bytes_le(&bytes) % self.field.modulus())
    }
}

fn snarkjs_field(context: &Context, family: &str) -> Result<Field> {
    let usual = context.field(&format!("{family}.fr"), &FieldOptions::new())?;
    let odd_part = (usual.modulus() - 1u32) >> (usual.roots.len() - 1);
    let root = usual.prime.pow(&SNARKJS_GENERATOR.into(), odd_part);
    context.prime_field(usual.modulus(), &FieldOptions::new().root(root))
}

fn in_section(number: u32, error: Error) -> Error {
    match error.code() {
        ErrorCode::InvalidInput => malformed("zkey", format_args!("is damaged in section {number}: {error}")),
        _ => error,
    }
}

impl fmt::Debug for Prover {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Circuit { family, signals, rows, .. } = self.circuit;
        write!(formatter, "Prover of {signals} signals and {rows} rows on {}", family.name)
    }
}
