//! The batch that both benchmarks prove, on KoalaBear with Poseidon2.

use std::rc::Rc;

use p3_batch_stark::{ProverData, StarkInstance, prove_batch, verify_batch};
use p3_field::PrimeField64;
use p3_fri::FriParameters;
use p3_koala_bear::KoalaBear;
use p3_matrix::Matrix;
use p3_matrix::dense::RowMajorMatrix;
use pollster::block_on;
use primeshade::{Context, Result};
use primeshade_plonky3::koala_bear::Poseidon2Config as Config;
use primeshade_plonky3::{BatchProver, GpuConfig, ProveOptions, export_air};

use crate::machine::{TABLES, run};
use crate::stark::{Prove, Stark};

pub struct Batch {
    fri: FriParameters<()>,
    config: Config,
    /// Plonky3's preparation, which is not timed.
    data: ProverData<Config>,
    traces: Vec<RowMajorMatrix<KoalaBear>>,
    public_values: Vec<Vec<KoalaBear>>,
}

impl Batch {
    pub fn new(steps: usize) -> Self {
        let (fri, (traces, public_values)) = (FriParameters::new_benchmark(()), run::<KoalaBear>(steps));
        let config = Config::for_batch(&TABLES, &fri).expect("the defaults are valid");
        let log_rows: Vec<usize> = traces.iter().map(|trace| trace.height().ilog2() as usize).collect();
        let data = ProverData::from_airs_and_degrees(&config, &TABLES, &log_rows).expect("the tables are long enough");
        Self { fri, config, data, traces, public_values }
    }
}

impl Stark for Batch {
    fn air_files(&self) -> Vec<String> {
        TABLES.iter().map(|table| export_air::<KoalaBear>(table).expect("each table can be exported")).collect()
    }

    fn trace(&self, table: usize) -> Box<dyn Iterator<Item = u64> + '_> {
        Box::new(self.traces[table].values.iter().map(PrimeField64::as_canonical_u64))
    }

    fn public_values(&self, table: usize) -> Vec<u64> {
        self.public_values[table].iter().map(PrimeField64::as_canonical_u64).collect()
    }

    fn prove_on_cpu(&self) -> Vec<u8> {
        let traces: Vec<_> = self.traces.iter().collect();
        let proof =
            prove_batch(&self.config, &StarkInstance::new_multiple(&TABLES, &traces, &self.public_values), &self.data);
        postcard::to_allocvec(&proof.expect("the tables are long enough")).expect("a Vec takes any proof")
    }

    fn gpu_prover(self: Rc<Self>, gpu: &Context) -> Result<Prove> {
        let prover = block_on(BatchProver::<Config>::new(gpu, &TABLES, &self.fri))?;
        Ok(Box::new(move || {
            let proof = block_on(prover.prove(&self.traces, &self.public_values, &ProveOptions::new().verify(false)))?;
            Ok(postcard::to_allocvec(&proof).expect("a Vec takes any proof"))
        }))
    }

    fn verify(&self, proof: &[u8]) -> bool {
        let passes =
            |proof| verify_batch(&self.config, &TABLES, &proof, &self.public_values, &self.data.common).is_ok();
        postcard::from_bytes(proof).is_ok_and(passes)
    }
}
