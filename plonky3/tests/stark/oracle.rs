//! Each configuration, built from Plonky3's parts as its own examples do, and the check of a proof against it.

use p3_air::Air;
use p3_air::symbolic::SymbolicAirBuilder;
use p3_baby_bear::{BabyBear, default_babybear_poseidon2_16};
use p3_blake3::Blake3;
use p3_challenger::{CanObserve, DuplexChallenger, HashChallenger, SerializingChallenger32, SerializingChallenger64};
use p3_commit::ExtensionMmcs;
use p3_dft::Radix2DitParallel;
use p3_field::Field;
use p3_fri::{FriParameters, HidingFriPcs, TwoAdicFriPcs};
use p3_goldilocks::{Goldilocks, default_goldilocks_poseidon2_8};
use p3_koala_bear::{KoalaBear, default_koalabear_poseidon2_16};
use p3_merkle_tree::{MerkleTreeHidingMmcs, MerkleTreeMmcs};
use p3_symmetric::{CompressionFunctionFromHasher, PaddingFreeSponge, SerializingHasher, TruncatedPermutation};
use p3_uni_stark::{Proof, StarkConfig, prove_with_preprocessed, setup_preprocessed, verify_with_preprocessed};
use pollster::block_on;
use primeshade::Context;
use primeshade_plonky3::{GpuConfig, ProveOptions, Prover, baby_bear, goldilocks, koala_bear, verify_stark};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::airs::Sample;
use crate::binding::digest_of;

pub trait Oracle: GpuConfig {
    /// Its challenger has observed each byte of `digest`, which is empty for a proof that is not bound to its AIR.
    fn reference(fri: &FriParameters<()>, digest: &[u8]) -> Self;

    fn accepts(
        fri: &FriParameters<()>,
        air: Sample,
        rows: usize,
        proof: &Proof<Self>,
        public_values: &[Self::Val],
    ) -> bool;

    /// Plonky3's own proof, unless it would be random.
    fn expected_bytes(fri: &FriParameters<()>, air: Sample, rows: usize, digest: &[u8]) -> Option<Vec<u8>>;
}

fn with_trees<M>(fri: &FriParameters<()>, mmcs: M) -> FriParameters<M> {
    let mut with_trees = FriParameters::new_benchmark(mmcs);
    (with_trees.log_blowup, with_trees.log_final_poly_len) = (fri.log_blowup, fri.log_final_poly_len);
    (with_trees.max_log_arity, with_trees.num_queries) = (fri.max_log_arity, fri.num_queries);
    with_trees.batch_proof_of_work_bits = fri.batch_proof_of_work_bits;
    with_trees.commit_proof_of_work_bits = fri.commit_proof_of_work_bits;
    with_trees.query_proof_of_work_bits = fri.query_proof_of_work_bits;
    with_trees
}

fn having_observed<F: Field, C: CanObserve<F>>(mut challenger: C, digest: &[u8]) -> C {
    digest.iter().for_each(|&byte| challenger.observe(F::from_u8(byte)));
    challenger
}

macro_rules! oracles {
    ($config:ty, $hiding_config:ty, $field:ty, $packed:ty, $word:ty, $digest:literal, $salt:literal, $rows:expr, $pairs:expr, $challenger:expr) => {
        impl Oracle for $config {
            fn reference(fri: &FriParameters<()>, digest: &[u8]) -> Self {
                let trees = MerkleTreeMmcs::<$packed, $word, _, _, 2, $digest>::new($rows, $pairs, 0);
                let fri = with_trees(fri, ExtensionMmcs::new(trees.clone()));
                StarkConfig::new(
                    TwoAdicFriPcs::new(Radix2DitParallel::default(), trees, fri),
                    having_observed::<$field, _>($challenger, digest),
                )
            }

            fn accepts(
                fri: &FriParameters<()>,
                air: Sample,
                rows: usize,
                proof: &Proof<Self>,
                public_values: &[$field],
            ) -> bool {
                let config = Self::reference(fri, &digest_of::<$field>(&air));
                let key = setup_preprocessed(&config, &air, rows.ilog2() as usize).unwrap().map(|both| both.1);
                verify_with_preprocessed(&config, &air, proof, public_values, key.as_ref()).is_ok()
            }

            fn expected_bytes(fri: &FriParameters<()>, air: Sample, rows: usize, digest: &[u8]) -> Option<Vec<u8>> {
                let (config, (trace, public_values)) = (Self::reference(fri, digest), air.trace(rows));
                let data = setup_preprocessed(&config, &air, rows.ilog2() as usize).unwrap().map(|both| both.0);
                let prove = || prove_with_preprocessed(&config, &air, trace, &public_values, data.as_ref());
                // On one thread it finds the least proof of work, as the GPU does.
                let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
                Some(one_thread.install(|| bytes_of(&prove().unwrap())))
            }
        }

        impl Oracle for $hiding_config {
            fn reference(fri: &FriParameters<()>, digest: &[u8]) -> Self {
                let random = || StdRng::seed_from_u64(1);
                let trees = |salts| {
                    MerkleTreeHidingMmcs::<$packed, $word, _, _, _, 2, $digest, $salt>::new($rows, $pairs, 0, salts)
                };
                let fri = with_trees(fri, ExtensionMmcs::new(trees(random())));
                // The manual's seed, for the first thing that it commits to.
                let trees = trees(StdRng::from_seed(*b"primeshade preprocessed salts v1"));
                StarkConfig::new(
                    HidingFriPcs::new(Radix2DitParallel::default(), trees, fri, 4, random()),
                    having_observed::<$field, _>($challenger, digest),
                )
            }

            fn accepts(
                fri: &FriParameters<()>,
                air: Sample,
                rows: usize,
                proof: &Proof<Self>,
                public_values: &[$field],
            ) -> bool {
                let config = Self::reference(fri, &digest_of::<$field>(&air));
                let key = setup_preprocessed(&config, &air, rows.ilog2() as usize).unwrap().map(|both| both.1);
                verify_with_preprocessed(&config, &air, proof, public_values, key.as_ref()).is_ok()
            }

            fn expected_bytes(_: &FriParameters<()>, _: Sample, _: usize, _: &[u8]) -> Option<Vec<u8>> {
                None
            }
        }
    };
    ($module:ident, $field:ty, $permutation:ident, $width:literal, $rate:literal, $salt:literal, $serializing:ident) => {
        oracles!(
            $module::Poseidon2Config,
            $module::HidingPoseidon2Config,
            $field,
            <$field as p3_field::Field>::Packing,
            <$field as p3_field::Field>::Packing,
            $rate,
            $salt,
            PaddingFreeSponge::<_, $width, $rate, $rate>::new($permutation()),
            TruncatedPermutation::<_, 2, $rate, $width>::new($permutation()),
            DuplexChallenger::<_, _, $width, $rate>::new($permutation())
        );
        oracles!(
            $module::Blake3Config,
            $module::HidingBlake3Config,
            $field,
            $field,
            u8,
            32,
            $salt,
            SerializingHasher::new(Blake3),
            CompressionFunctionFromHasher::<_, 2, 32>::new(Blake3),
            $serializing::new(HashChallenger::<u8, _, 32>::new(Vec::new(), Blake3))
        );
    };
}

oracles!(goldilocks, Goldilocks, default_goldilocks_poseidon2_8, 8, 4, 3, SerializingChallenger64);
oracles!(baby_bear, BabyBear, default_babybear_poseidon2_16, 16, 8, 5, SerializingChallenger32);
oracles!(koala_bear, KoalaBear, default_koalabear_poseidon2_16, 16, 8, 5, SerializingChallenger32);

pub fn bytes_of<SC: GpuConfig>(proof: &Proof<SC>) -> Vec<u8> {
    postcard::to_allocvec(proof).unwrap()
}

pub fn load<SC: GpuConfig>(
    gpu: &Context,
    air: &impl Air<SymbolicAirBuilder<SC::Val>>,
    fri: &FriParameters<()>,
) -> Prover<SC> {
    block_on(Prover::new(gpu, air, fri)).unwrap()
}

/// Proves on the GPU. Plonky3 must accept the proof, and make the same one if that is not random.
pub fn check<SC: Oracle>(gpu: &Context, fri: &FriParameters<()>, air: Sample, rows: usize) -> Proof<SC> {
    check_with(&load(gpu, &air, fri), fri, air, rows)
}

pub fn check_with<SC: Oracle>(prover: &Prover<SC>, fri: &FriParameters<()>, air: Sample, rows: usize) -> Proof<SC> {
    let case = format!("{prover:?}, {air:?}, {rows} rows, {fri:?}");
    let (trace, public_values) = air.trace(rows);
    let proof = block_on(prover.prove(&trace, &public_values, &ProveOptions::new().verify(false))).expect(&case);
    let (expected, bytes) = (SC::expected_bytes(fri, air, rows, &digest_of::<SC::Val>(&air)), bytes_of(&proof));
    assert!(expected.is_none_or(|expected| expected == bytes), "{case}");
    // Every shape of proof must also pass the verifier's bound on its length.
    assert!(verify_stark::<SC>(&air, fri, &bytes, &public_values, rows).unwrap(), "{case}");
    assert!(SC::accepts(fri, air, rows, &proof, &public_values), "{case}");
    proof
}
