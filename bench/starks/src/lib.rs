//! The STARKs that both benchmarks prove, with Plonky3's own prover and verifier for each.

mod airs;
mod batch;
mod machine;
mod stark;
#[cfg(target_arch = "wasm32")]
mod web;

use std::rc::Rc;

use p3_field::PrimeField64;
use p3_fri::FriParameters;
use p3_matrix::dense::RowMajorMatrix;
use pollster::block_on;
use primeshade::{Context, Result};
use primeshade_plonky3::{GpuConfig, ProveOptions, Prover, export_air, goldilocks, koala_bear};

use self::airs::BenchAir;
use self::batch::Batch;
pub use self::stark::{Prove, Stark};

/// The STARK with an operation's name, such as `stark-lanes`, `koalabear-stark-keccak`, `stark-lanes-blake3` or
/// `stark-keccak-hiding`. The defaults are Goldilocks and Poseidon2. `koalabear-stark-machine` is the batch.
pub fn named(name: &str, rows: usize) -> Rc<dyn Stark> {
    let air = if name.contains("keccak") { BenchAir::Keccak } else { BenchAir::Lanes };
    let fri = FriParameters::new_benchmark(());
    match name {
        _ if name.ends_with("machine") => Rc::new(Batch::new(rows)),
        _ if name.starts_with("koalabear") => Case::<koala_bear::Poseidon2Config>::shared(air, rows, fri),
        _ if name.ends_with("blake3") => Case::<goldilocks::Blake3Config>::shared(air, rows, fri),
        _ if name.ends_with("hiding") => {
            Case::<goldilocks::HidingPoseidon2Config>::shared(air, rows, FriParameters::new_benchmark_zk(()))
        }
        _ => Case::<goldilocks::Poseidon2Config>::shared(air, rows, fri),
    }
}

struct Case<SC: GpuConfig> {
    air: BenchAir,
    fri: FriParameters<()>,
    config: SC,
    trace: RowMajorMatrix<SC::Val>,
    public_values: Vec<SC::Val>,
}

impl<SC: GpuConfig + 'static> Case<SC>
where
    Self: Stark,
{
    fn shared(air: BenchAir, rows: usize, fri: FriParameters<()>) -> Rc<dyn Stark> {
        let (config, (trace, public_values)) =
            (SC::for_air(&air, &fri).expect("the defaults are valid"), air.trace(rows));
        Rc::new(Self { air, fri, config, trace, public_values })
    }
}

macro_rules! starks {
    ($($config:ty),*) => {$(
        impl Stark for Case<$config> {
            fn air_files(&self) -> Vec<String> {
                vec![export_air::<<$config as GpuConfig>::Val>(&self.air).expect("both AIRs can be exported")]
            }

            fn trace(&self, _: usize) -> Box<dyn Iterator<Item = u64> + '_> {
                Box::new(self.trace.values.iter().map(PrimeField64::as_canonical_u64))
            }

            fn public_values(&self, _: usize) -> Vec<u64> {
                self.public_values.iter().map(PrimeField64::as_canonical_u64).collect()
            }

            fn prove_on_cpu(&self) -> Vec<u8> {
                let proof = p3_uni_stark::prove(&self.config, &self.air, self.trace.clone(), &self.public_values);
                postcard::to_allocvec(&proof.expect("the trace is long enough")).expect("a Vec takes any proof")
            }

            fn gpu_prover(self: Rc<Self>, gpu: &Context) -> Result<Prove> {
                let prover = block_on(Prover::<$config>::new(gpu, &self.air, &self.fri))?;
                Ok(Box::new(move || {
                    let proof = block_on(prover.prove(&self.trace, &self.public_values, &ProveOptions::new().verify(false)))?;
                    Ok(postcard::to_allocvec(&proof).expect("a Vec takes any proof"))
                }))
            }

            fn verify(&self, proof: &[u8]) -> bool {
                let Ok(proof) = postcard::from_bytes(proof) else { return false };
                let passes = |config: &$config| p3_uni_stark::verify(config, &self.air, &proof, &self.public_values).is_ok();
                // A baseline's proofs may not be bound to their AIR.
                passes(&self.config) || GpuConfig::with_fri(&self.fri).is_ok_and(|unbound| passes(&unbound))
            }
        }
    )*};
}

starks!(
    goldilocks::Poseidon2Config,
    goldilocks::Blake3Config,
    goldilocks::HidingPoseidon2Config,
    koala_bear::Poseidon2Config
);
