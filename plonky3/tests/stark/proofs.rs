//! Proofs of every configuration and shape.

use std::collections::HashSet;

use futures_util::future::join;
use p3_field::PrimeField64;
use p3_fri::FriParameters;
use p3_keccak_air::{KeccakAir, generate_trace_rows};
use pollster::block_on;
use primeshade::ContextOptions;
use primeshade_plonky3::{ProveOptions, baby_bear, export_air, goldilocks, import_air, koala_bear, prove};

use crate::airs::Sample;
use crate::binding::digest_of;
use crate::oracle::{Oracle, bytes_of, check, check_with, load};
use crate::{GPU, context, quick};

fn grinding(log_blowup: usize) -> FriParameters<()> {
    FriParameters {
        batch_proof_of_work_bits: 3,
        commit_proof_of_work_bits: 2,
        query_proof_of_work_bits: 5,
        ..quick(log_blowup)
    }
}

macro_rules! configurations {
    ($($name:ident: $module:ident, $config:ident, $hiding:ident;)*) => {$(
        #[test]
        fn $name() {
            check::<$module::$config>(&GPU, &quick(1), Sample::Chain, 16);
            check::<$module::$config>(&GPU, &grinding(1), Sample::Tables { rows: 16, reads_next: true }, 16);
            check::<$module::$hiding>(&GPU, &grinding(2), Sample::Chain, 32);
        }
    )*};
}

configurations! {
    goldilocks_with_poseidon2: goldilocks, Poseidon2Config, HidingPoseidon2Config;
    goldilocks_with_blake3: goldilocks, Blake3Config, HidingBlake3Config;
    baby_bear_with_poseidon2: baby_bear, Poseidon2Config, HidingPoseidon2Config;
    baby_bear_with_blake3: baby_bear, Blake3Config, HidingBlake3Config;
    koala_bear_with_poseidon2: koala_bear, Poseidon2Config, HidingPoseidon2Config;
    koala_bear_with_blake3: koala_bear, Blake3Config, HidingBlake3Config;
}

type Fast = koala_bear::Blake3Config;
type FastHiding = koala_bear::HidingBlake3Config;

#[test]
fn the_fewest_rows_and_columns() {
    for rows in [1, 2, 4] {
        for air in [Sample::Free, Sample::Counter, Sample::Chain, Sample::Power { degree: 2, hint: None }] {
            check::<Fast>(&GPU, &quick(1), air, rows);
        }
    }
    check::<Fast>(&GPU, &quick(1), Sample::Tables { rows: 4, reads_next: false }, 4);
}

#[test]
fn every_degree_that_the_blow_up_allows() {
    for (log_blowup, degrees) in [(1, 1..=3), (2, 4..=5), (3, 6..=9)] {
        for degree in degrees {
            check::<Fast>(&GPU, &quick(log_blowup), Sample::Power { degree, hint: None }, 16);
            if degree > 1 {
                check::<FastHiding>(&GPU, &quick(log_blowup), Sample::Power { degree: degree - 1, hint: None }, 32);
            }
        }
    }
    check::<Fast>(&GPU, &quick(3), Sample::Power { degree: 2, hint: Some(4) }, 16);
}

#[test]
fn periodic_columns_at_any_height_and_with_hiding() {
    let prover = load::<Fast>(&GPU, &Sample::Periodic, &quick(2));
    for rows in [4, 64, 8] {
        check_with(&prover, &quick(2), Sample::Periodic, rows);
    }
    check::<FastHiding>(&GPU, &quick(2), Sample::Periodic, 32);
}

#[test]
fn every_setting_of_fri() {
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..12 {
        let fri = FriParameters {
            log_blowup: random.usize(2..=3),
            log_final_poly_len: random.usize(0..=4),
            max_log_arity: [1, 2, 3, 4, 30][random.usize(..5)],
            num_queries: random.usize(1..=8),
            batch_proof_of_work_bits: random.usize(0..=3),
            commit_proof_of_work_bits: random.usize(0..=3),
            query_proof_of_work_bits: random.usize(0..=9),
            mmcs: (),
        };
        check::<Fast>(&GPU, &fri, Sample::Chain, 32);
        check::<FastHiding>(&GPU, &fri, Sample::Counter, 32);
    }
    check::<goldilocks::Blake3Config>(&GPU, &FriParameters::new_benchmark(()), Sample::Chain, 16);
}

#[test]
fn matrices_that_span_many_buffers() {
    let limited = |bytes| {
        let options = ContextOptions::new().limit("maxStorageBufferBindingSize", bytes);
        context(options.limit("maxComputeWorkgroupsPerDimension", 3))
    };
    let (gpu, fri) = (limited(4096), FriParameters { max_log_arity: 2, ..quick(2) });
    for air in [Sample::Chain, Sample::Tables { rows: 256, reads_next: true }, Sample::Wide { columns: 37 }] {
        check::<Fast>(&gpu, &fri, air, 256);
    }
    check::<FastHiding>(&gpu, &fri, Sample::Periodic, 128);
    assert_eq!(gpu.diagnostics().iter().find(|test| !test.passed), None);
}

#[test]
fn preprocessed_columns_with_hiding() {
    check::<FastHiding>(&GPU, &quick(2), Sample::Tables { rows: 32, reads_next: true }, 32);
    check::<goldilocks::HidingPoseidon2Config>(&GPU, &quick(2), Sample::Tables { rows: 64, reads_next: false }, 64);
}

#[test]
fn a_wide_air_in_many_segments() {
    check::<Fast>(&GPU, &quick(1), Sample::Wide { columns: 700 }, 16);
}

#[test]
fn keccak_from_its_exported_file() {
    type Config = goldilocks::Blake3Config;
    let air = import_air(&export_air::<p3_goldilocks::Goldilocks>(&KeccakAir {}).unwrap()).unwrap();
    let trace = generate_trace_rows(vec![std::array::from_fn(|lane| !(lane as u64))], 0);
    let (fri, config) =
        (quick(1), Config::reference(&quick(1), &digest_of::<p3_goldilocks::Goldilocks>(&KeccakAir {})));
    let proof = block_on(prove::<Config>(&GPU, &air, &fri, &trace, &[])).unwrap();
    p3_uni_stark::verify(&config, &KeccakAir {}, &proof, &[]).unwrap();
    assert!(bytes_of(&proof) == bytes_of(&p3_uni_stark::prove(&config, &KeccakAir {}, trace, &[]).unwrap()));
}

/// The trace is all zeros, so any value that a mask missed would repeat.
#[test]
fn two_hiding_proofs_share_nothing() {
    let prover = load::<goldilocks::HidingBlake3Config>(&GPU, &Sample::Wide { columns: 3 }, &quick(2));
    let (trace, options) = (p3_matrix::dense::RowMajorMatrix::default(3, 64), ProveOptions::new());
    let (first, second) = block_on(join(prover.prove(&trace, &[], &options), prover.prove(&trace, &[], &options)));
    let (mut roots, mut values) = (HashSet::new(), HashSet::new());
    for proof in [first.unwrap(), second.unwrap()] {
        let (commitments, fri) = (proof.commitments, proof.opening_proof.1);
        for root in [commitments.trace, commitments.quotient_chunks, commitments.random.unwrap()]
            .iter()
            .chain(&fri.commit_phase_commits)
        {
            assert!(roots.insert(root.roots()[0]));
        }
        // Queries may coincide, so only the first counts.
        let rows =
            fri.input_openings.iter().flat_map(|tree| tree.opened_values[0].iter().chain(&tree.opening_proof.0[0]));
        let salts = fri.commit_phase_openings.iter().flat_map(|layer| &layer.opening_proof.0[0]);
        assert!(rows.chain(salts).flatten().all(|value| values.insert(value.as_canonical_u64())));
    }
    // For each proof: the three trees' columns and salts, and seven layers' salts.
    assert_eq!(values.len(), 2 * ((6 + 3) + (7 + 3) + 4 * (6 + 3) + 7 * 3));
}

#[test]
#[ignore = "wants a real GPU"]
fn large_traces_under_the_default_limits() {
    let gpu = context(ContextOptions::new().limit("maxStorageBufferBindingSize", 128 << 20).memory_budget(1 << 30));
    let (plain, hiding) = (FriParameters::new_benchmark(()), FriParameters::new_benchmark_zk(()));
    check::<goldilocks::Poseidon2Config>(&gpu, &plain, Sample::Wide { columns: 40 }, 1 << 18);
    check::<koala_bear::Poseidon2Config>(&gpu, &plain, Sample::Tables { rows: 1 << 18, reads_next: true }, 1 << 18);
    check::<baby_bear::Blake3Config>(&gpu, &plain, Sample::Chain, 1 << 20);
    check::<goldilocks::HidingPoseidon2Config>(&gpu, &hiding, Sample::Chain, 1 << 16);
}

#[test]
#[ignore = "wants a real GPU, and about 15 GB"]
fn a_trace_that_is_extended_to_every_root_of_unity() {
    let gpu = context(ContextOptions::new().limit("maxStorageBufferBindingSize", 128 << 20));
    check::<FastHiding>(&gpu, &FriParameters::new_benchmark_zk(()), Sample::Chain, 1 << 21);
}
