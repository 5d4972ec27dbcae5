//! Plonky3's own `prove_batch` and `verify_batch`, and the check of a batch against them.

use p3_batch_stark::{BatchProof, ProverData, StarkGenericConfig, StarkInstance, prove_batch, verify_batch};
use p3_field::BasedVectorSpace;
use p3_fri::FriParameters;
use pollster::block_on;
use primeshade::Context;
use primeshade_plonky3::{
    BatchProver, BatchVerifier, GpuConfig, ProveOptions, StarkOptions, baby_bear, batch_digest, goldilocks, koala_bear,
};

use crate::oracle::Oracle;
use crate::tables::{Table, traces};

pub trait BatchOracle: Oracle {
    /// With hiding, it adds the mask bus as the manual says.
    fn accepts_batch(
        self,
        tables: &[Table],
        proof: &BatchProof<Self>,
        public_values: &[Vec<<Self as GpuConfig>::Val>],
    ) -> bool;

    /// Plonky3's own proof, unless it would be random.
    fn expected_batch(self, _: &[Table]) -> Option<Vec<u8>> {
        None
    }
}

macro_rules! batch_oracle {
    ($config:ty, $($proving:tt)*) => {
        impl BatchOracle for $config {
            fn accepts_batch(self, tables: &[Table], proof: &BatchProof<Self>, public_values: &[Vec<<Self as GpuConfig>::Val>]) -> bool {
                let mut tables = tables.to_vec();
                let on_buses: Vec<&mut Table> = tables.iter_mut().filter(|table| table.kind.uses_a_bus()).collect();
                if self.is_zk() == 1 && on_buses.len() > 1 {
                    let degree = <<Self as StarkGenericConfig>::Challenge as BasedVectorSpace<<Self as GpuConfig>::Val>>::DIMENSION;
                    on_buses.into_iter().for_each(|table| table.mask_columns = degree + 1);
                }
                let bits: Vec<usize> = tables.iter().map(|table| table.rows.ilog2() as usize + self.is_zk()).collect();
                let data = ProverData::from_airs_and_degrees(&self, &tables, &bits).unwrap();
                proof.degree_bits == bits && verify_batch(&self, &tables, proof, public_values, &data.common).is_ok()
            }

            $($proving)*
        }
    };
}

macro_rules! batch_oracles {
    ($($module:ident),*) => {$(
        batch_oracles!(plain $module::Poseidon2Config, $module::Blake3Config);
        batch_oracle!($module::HidingPoseidon2Config,);
        batch_oracle!($module::HidingBlake3Config,);
    )*};
    (plain $($config:ty),*) => {$(
        batch_oracle!($config, fn expected_batch(self, tables: &[Table]) -> Option<Vec<u8>> {
            let (traces, public_values) = traces(tables);
            let traces: Vec<_> = traces.iter().collect();
            let instances = StarkInstance::new_multiple(tables, &traces, &public_values);
            let data = ProverData::from_instances(&self, &instances).unwrap();
            // On one thread it finds the least proof of work, as the GPU does.
            let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
            Some(one_thread.install(|| batch_bytes(&prove_batch(&self, &instances, &data).unwrap())))
        });
    )*};
}

batch_oracles!(goldilocks, baby_bear, koala_bear);

pub fn batch_bytes<SC: GpuConfig>(proof: &BatchProof<SC>) -> Vec<u8> {
    postcard::to_allocvec(proof).unwrap()
}

pub fn heights(tables: &[Table]) -> Vec<usize> {
    tables.iter().map(|table| table.rows).collect()
}

/// Proves on the GPU. Plonky3 must accept the proof, and make the same one if that is not random.
pub fn check_batch<SC: BatchOracle>(
    gpu: &Context,
    fri: &FriParameters<()>,
    tables: &[Table],
    bind_air: bool,
) -> BatchProof<SC>
where
    Table: p3_air::Air<primeshade_plonky3::TableBuilder<<SC as GpuConfig>::Val>>,
{
    let (case, options) =
        (format!("{}, {tables:?}, {fri:?}", std::any::type_name::<SC::Val>()), StarkOptions::new().bind_air(bind_air));
    let prover = block_on(BatchProver::<SC>::with_options(gpu, tables, fri, &options)).expect(&case);
    let (traces, public_values) = traces(tables);
    let proof = block_on(prover.prove(&traces, &public_values, &ProveOptions::new().verify(false))).expect(&case);

    let digest = Vec::from_iter(bind_air.then(|| batch_digest::<SC::Val>(tables).unwrap())).concat();
    let bytes = batch_bytes(&proof);
    assert!(SC::reference(fri, &digest).accepts_batch(tables, &proof, &public_values), "{case}");
    assert!(SC::reference(fri, &digest).expected_batch(tables).is_none_or(|expected| expected == bytes), "{case}");
    // Every shape of proof must also pass the verifier's bound on its length.
    let verifier = BatchVerifier::<SC>::with_options(tables, fri, &options).unwrap();
    assert!(verifier.verify(&bytes, &public_values, &heights(tables)).unwrap(), "{case}");
    proof
}
