//! primeshade itself, through its Rust API.

use anyhow::{Context as _, Result};
use pollster::block_on;
use primeshade::kzg::{CellsAndProofs, Ceremony, Kzg, LoadOptions, Sidecar};
use primeshade::stark::{CommitOptions, Hash, commit_vector};
use primeshade::{
    BigUint, Context, ContextOptions, CurveOptions, DecompressOptions, Endian, Field, FieldOptions, NttOptions,
    PowerPreference, TaskOptions, UploadOptions, Vector,
};

use super::{Backend, Device, Job, choose, stark};
use crate::blobs::{BLOB_BYTES, CELL_BYTES, SETUP, odd_cells};
use crate::operation::{COMMIT_COLUMNS, COMMIT_LOG_BLOWUP, Operation, POINT};
use crate::workload::Workload;

pub struct Wgpu {
    device: Device,
    pub(crate) gpu: Context,
}

impl Wgpu {
    pub fn open(wanted: &str) -> Result<Self> {
        let open = |preference| {
            let gpu = block_on(Context::new(&ContextOptions::new().power_preference(preference)))?;
            let info = gpu.info();
            Ok((Device { name: info.architecture.clone(), driver: info.driver.clone(), is_gpu: !info.software }, gpu))
        };
        let preferences = [PowerPreference::HighPerformance, PowerPreference::LowPower];
        let tried = if wanted.is_empty() { &preferences[..1] } else { &preferences };
        let (device, gpu) = choose(tried.iter().copied().map(open).collect::<Result<_>>()?, wanted)?;
        Ok(Self { device, gpu })
    }

    fn stages<'a, T: 'a>(
        &'a self,
        upload: impl Fn() -> primeshade::Result<T> + 'a,
        run: impl Fn(&mut T) -> primeshade::Result<()> + 'a,
        read: impl Fn(&T) -> primeshade::Result<Vec<u8>> + 'a,
    ) -> Box<dyn Job + 'a> {
        Box::new(Stages { gpu: &self.gpu, state: None, upload, run, read })
    }

    /// For work that has no resident form, so that both its times include the copies.
    fn one_call<'a>(&'a self, call: impl Fn() -> primeshade::Result<Vec<u8>> + 'a) -> Box<dyn Job + 'a> {
        self.stages(|| Ok(Vec::new()), move |result| call().map(|bytes| *result = bytes), |result| Ok(result.clone()))
    }

    fn in_place<'a>(
        &'a self,
        field: Field,
        work: &'a Workload,
        run: impl for<'v> Fn(&'v mut Vector, &Vector) -> primeshade::Result<&'v mut Vector> + 'a,
    ) -> Box<dyn Job + 'a> {
        self.stages(
            move || Ok((field.upload(&work.a)?, field.upload(&work.b)?)),
            move |(a, b)| run(a, b).map(drop),
            |(a, _)| block_on(a.read()),
        )
    }
}

impl Backend for Wgpu {
    fn device(&self) -> &Device {
        &self.device
    }

    fn prepare<'a>(&'a self, work: &'a Workload) -> Result<Option<Box<dyn Job + 'a>>> {
        let field = |name| self.gpu.field(name, &FieldOptions::new());
        let arkworks_field = || self.gpu.field("bn254.fr", &FieldOptions::new().montgomery(true));
        let curve = |name| self.gpu.curve(name, &CurveOptions::new().montgomery(true));
        Ok(Some(match work.operation {
            Operation::NegLazy => self.in_place(field("bls12_381.fp")?, work, |a, _| a.neg_lazy()),
            Operation::GoldilocksNtt => self.in_place(field("goldilocks")?, work, |a, _| a.ntt(&NttOptions::new())),
            Operation::Bn254Ntt => self.in_place(field("bn254.fr")?, work, |a, _| a.ntt(&NttOptions::new())),
            Operation::BabybearNtt => self.in_place(field("babybear")?, work, |a, _| a.ntt(&NttOptions::new())),
            Operation::KoalabearNtt => self.in_place(field("koalabear")?, work, |a, _| a.ntt(&NttOptions::new())),
            Operation::GoldilocksBitReverse => self.in_place(field("goldilocks")?, work, |a, _| a.bit_reverse(1)),
            Operation::Bn254PrefixProduct => self.in_place(arkworks_field()?, work, |a, _| a.prefix_product()),
            Operation::Bn254DivideByLinear => {
                self.in_place(arkworks_field()?, work, |a, _| a.divide_by_linear(&BigUint::from(POINT)))
            }
            Operation::Bn254Evaluate => {
                let (field, encoder) = (arkworks_field()?, arkworks_field()?);
                self.stages(
                    move || Ok((field.upload(&work.a)?, [BigUint::ZERO])),
                    |(polynomial, value)| {
                        block_on(polynomial.evaluate(&BigUint::from(POINT))).map(|result| *value = [result])
                    },
                    move |(_, value)| Ok(encoder.encode(value)),
                )
            }
            Operation::Secp256k1Mul => {
                let options = FieldOptions::new().endian(Endian::Big).montgomery(true);
                self.in_place(self.gpu.field("secp256k1.fp", &options)?, work, Vector::mul)
            }
            Operation::Bn254G1Msm | Operation::Bn254G1MsmPrecomputed | Operation::Bn254G1MsmBatch => {
                let (curve, field, columns) =
                    (curve("bn254.g1")?, field("bn254.fr")?, work.operation.msm_columns().unwrap_or(1));
                let options = UploadOptions::new().precompute(work.operation == Operation::Bn254G1MsmPrecomputed);
                self.stages(
                    move || Ok((block_on(curve.upload_with(&work.a, &options))?, field.upload(&work.b)?, Vec::new())),
                    move |(bases, scalars, sums)| {
                        block_on(bases.msm_batch_vector(scalars, columns, &TaskOptions::new()))
                            .map(|points| *sums = points)
                    },
                    |(.., sums)| Ok(sums.clone()),
                )
            }
            Operation::Bn254G1Mul => {
                let curve = curve("bn254.g1")?;
                self.one_call(move || block_on(curve.mul(&work.a, &work.b, &TaskOptions::new())))
            }
            Operation::Decompress => {
                let curve = curve("bls12_381.g1")?;
                self.one_call(move || block_on(curve.decompress(&work.a, &DecompressOptions::new())))
            }
            Operation::CommitPoseidon2 | Operation::CommitBlake3 | Operation::KoalabearCommitPoseidon2 => {
                let name =
                    if work.operation == Operation::KoalabearCommitPoseidon2 { "koalabear" } else { "goldilocks" };
                let hash = if work.operation == Operation::CommitBlake3 { Hash::Blake3 } else { Hash::Poseidon2 };
                let (field, options) =
                    (field(name)?, CommitOptions::new(COMMIT_COLUMNS, COMMIT_LOG_BLOWUP as u32).hash(hash));
                self.stages(
                    move || Ok((field.upload(&work.a)?, [0; 32])),
                    move |(matrix, root)| block_on(commit_vector(matrix, &options)).map(|tree| *root = tree.root()),
                    |(_, root)| Ok(root.into()),
                )
            }
            operation if operation.is_stark() => stark::on_gpu(work, &self.gpu)?,
            operation if operation.is_kzg() => {
                let options = LoadOptions::new().ceremony(Ceremony::Any);
                let kzg = block_on(Kzg::load_with(&self.gpu, SETUP.as_bytes(), &options))?;
                self.one_call(move || block_on(kzg_answer(&kzg, operation, &work.a)))
            }
            other => {
                let Some((_, operation)) = other.bytewise() else { return Ok(None) };
                let bytewise = self.gpu.bytewise(Some(&work.modulus))?;
                self.stages(
                    move || bytewise.upload(&work.a, &work.b),
                    move |batch| batch.run(operation).map(drop),
                    |batch| block_on(batch.read()),
                )
            }
        }))
    }
}

async fn kzg_answer(kzg: &Kzg, operation: Operation, input: &[u8]) -> primeshade::Result<Vec<u8>> {
    let items = |size| input.chunks(size).collect::<Vec<_>>();
    let CellsAndProofs { cells, proofs, .. } = match operation {
        Operation::KzgCellProofs => kzg.compute_cells_and_kzg_proofs(input).await?,
        Operation::KzgRecover => kzg.recover_cells_and_kzg_proofs(&odd_cells(), &items(CELL_BYTES)).await?,
        Operation::KzgPrepare => {
            let joined = |Sidecar { commitment, proof, cells, cell_proofs, .. }| {
                [&commitment, &proof, cells.as_flattened(), cell_proofs.as_flattened()].concat()
            };
            let sidecars = kzg.prepare(&items(BLOB_BYTES), &TaskOptions::new()).await?;
            return Ok(sidecars.into_iter().map(joined).collect::<Vec<_>>().concat());
        }
        _ => return kzg.blob_to_kzg_commitment(input).await.map(Vec::from),
    };
    Ok([cells.as_flattened(), proofs.as_flattened()].concat())
}

struct Stages<'a, T, Upload, Run, Read> {
    gpu: &'a Context,
    state: Option<T>,
    upload: Upload,
    run: Run,
    read: Read,
}

impl<T, Upload, Run, Read> Job for Stages<'_, T, Upload, Run, Read>
where
    Upload: Fn() -> primeshade::Result<T>,
    Run: Fn(&mut T) -> primeshade::Result<()>,
    Read: Fn(&T) -> primeshade::Result<Vec<u8>>,
{
    fn upload(&mut self) -> Result<()> {
        // First, so that the new data can have the old buffers.
        self.state = None;
        self.state = Some((self.upload)()?);
        Ok(())
    }

    fn run(&mut self, runs: u32) -> Result<()> {
        let state = self.state.as_mut().context("nothing was uploaded")?;
        (0..runs).try_for_each(|_| (self.run)(state))?;
        Ok(block_on(self.gpu.sync())?)
    }

    fn read(&mut self) -> Result<Vec<u8>> {
        Ok((self.read)(self.state.as_ref().context("nothing was uploaded")?)?)
    }
}
