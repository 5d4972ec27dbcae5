//! Batches of every shape, against Plonky3's own prover and verifier.

use std::collections::HashSet;

use p3_batch_stark::verify_batch;
use p3_fri::FriParameters;
use p3_koala_bear::KoalaBear;
use pollster::block_on;
use primeshade::ContextOptions;
use primeshade_plonky3::{
    BatchProver, BatchVerifier, ProveOptions, Rows, baby_bear, export_air, goldilocks, import_table, koala_bear,
};

use crate::airs::Sample;
use crate::batch_oracle::{batch_bytes, check_batch, heights};
use crate::tables::{Kind, Table, every_kind, traces};
use crate::{GPU, context, quick};

type Fast = koala_bear::Blake3Config;
type FastHiding = koala_bear::HidingBlake3Config;

fn reader(width: usize, rows: usize) -> Table {
    Kind::Reader { width, tuples: 2, hint: None }.of(rows)
}

macro_rules! every_configuration {
    ($($module:ident),*) => {$(
        #[test]
        fn $module() {
            check_batch::<$module::Poseidon2Config>(&GPU, &quick(1), &every_kind(8), false);
            check_batch::<$module::Blake3Config>(&GPU, &quick(1), &every_kind(8), false);
            check_batch::<$module::HidingPoseidon2Config>(&GPU, &quick(2), &every_kind(32), true);
            check_batch::<$module::HidingBlake3Config>(&GPU, &quick(2), &every_kind(32), true);
        }
    )*};
}

every_configuration!(goldilocks, baby_bear, koala_bear);

#[test]
fn each_table_that_can_stand_alone() {
    for kind in [Kind::Plain(Sample::Chain), Kind::Plain(Sample::Free), Kind::Shuffle, Kind::Extension] {
        for rows in [1, 16] {
            check_batch::<Fast>(&GPU, &quick(1), &[kind.of(rows)], false);
        }
        check_batch::<FastHiding>(&GPU, &quick(2), &[kind.of(32)], true);
    }
}

#[test]
fn sixteen_tables_with_tuples_of_one_to_eight_values() {
    let pairs = |rows: &dyn Fn(usize) -> [usize; 2]| {
        let pair = |width| [reader(width, rows(width)[0]), Kind::Powers { width }.of(rows(width)[1])];
        Vec::from_iter((1..=8).flat_map(pair))
    };
    check_batch::<Fast>(&GPU, &quick(1), &pairs(&|_| [8, 8]), false);
    check_batch::<goldilocks::Blake3Config>(&GPU, &quick(1), &pairs(&|width| [1 << width, 256 >> width]), true);
    check_batch::<FastHiding>(&GPU, &quick(2), &pairs(&|width| [32 << (width % 3), 32]), true);
}

#[test]
fn very_unequal_heights_with_every_setting_of_fri() {
    let tables =
        |least| [reader(1, least), Kind::Powers { width: 1 }.of(256), Kind::Shuffle.of(2048), reader(1, 2 * least)];
    check_batch::<Fast>(&GPU, &quick(1), &tables(1), false);
    for (max_log_arity, log_final_poly_len) in [(2, 0), (3, 1), (5, 2)] {
        let fri = FriParameters {
            max_log_arity,
            log_final_poly_len,
            batch_proof_of_work_bits: 2,
            commit_proof_of_work_bits: 1,
            query_proof_of_work_bits: 3,
            ..quick(2)
        };
        check_batch::<Fast>(&GPU, &fri, &tables(8), true);
        check_batch::<FastHiding>(&GPU, &fri, &tables(32), true);
    }
}

/// Forty lookups take two passes, and a sum of more terms than lowering keeps.
#[test]
fn lookups_share_columns_as_far_as_the_degree_allows() {
    for (tuples, hint, columns) in [(40, None, 40), (5, Some(3), 3), (9, Some(5), 3)] {
        let tables = [Kind::Reader { width: 3, tuples, hint }.of(8), Kind::Powers { width: 3 }.of(4)];
        let proof = check_batch::<Fast>(&GPU, &quick(2), &tables, false);
        assert_eq!(proof.opened_values.instances[0].permutation_local.len(), 4 * (columns + 1));
    }
    check_batch::<Fast>(&GPU, &quick(1), &[reader(40, 4), Kind::Powers { width: 40 }.of(4)], false);
}

#[test]
fn matrices_that_span_many_buffers() {
    let options = ContextOptions::new().limit("maxStorageBufferBindingSize", 8192);
    let gpu = context(options.limit("maxComputeWorkgroupsPerDimension", 3));
    let fri = FriParameters { max_log_arity: 2, ..quick(2) };
    check_batch::<Fast>(&gpu, &fri, &every_kind(64), false);
    check_batch::<FastHiding>(&gpu, &fri, &every_kind(32), true);
    check_batch::<Fast>(
        &gpu,
        &quick(1),
        &[Kind::Sender.of(1024), Kind::Shuffle.of(1024), Kind::Receiver.of(1024)],
        false,
    );
}

#[test]
fn files_give_the_proofs_of_the_airs_that_they_came_from() {
    let (tables, fri) = (every_kind(4), quick(1));
    let texts: Vec<String> = tables.iter().map(|table| export_air::<KoalaBear>(table).unwrap()).collect();
    for (table, text) in tables.iter().zip(&texts) {
        assert_eq!(text.contains(r#""version":1"#), matches!(table.kind, Kind::Plain(_)), "{table:?}");
    }
    let airs: Vec<_> = texts.iter().map(|text| import_table::<KoalaBear>(text).unwrap()).collect();
    let (prover, (traces, public_values)) =
        (block_on(BatchProver::<Fast>::new(&GPU, &airs, &fri)).unwrap(), traces(&tables));
    let proof = block_on(prover.prove(&traces, &public_values, &ProveOptions::new())).unwrap();
    assert!(batch_bytes(&proof) == batch_bytes(&check_batch::<Fast>(&GPU, &fri, &tables, true)));
}

/// Without masks, a table's sum is a function of the challenges and of what it puts on its buses. Here that is nothing.
#[test]
fn hiding_masks_each_sum_and_shares_no_commitment_but_the_preprocessed_one() {
    let tables = [Kind::Chooser { width: 1 }.of(32), Kind::Powers { width: 1 }.of(32), Kind::Shuffle.of(32)];
    let (mut traces, public_values) = traces::<KoalaBear>(&tables);
    traces[..2].iter_mut().for_each(|trace| trace.values.fill(KoalaBear::default()));
    let (zero, options) = (Default::default(), ProveOptions::new());

    let bare = block_on(BatchProver::<Fast>::new(&GPU, &tables, &quick(2))).unwrap();
    let proof = block_on(bare.prove(&traces, &public_values, &options)).unwrap();
    assert!(proof.lookup_terminals.iter().all(|sum| sum.unwrap().0 == zero));

    let (mut roots, mut sums, mut preprocessed) = (HashSet::new(), HashSet::from([zero]), HashSet::new());
    for _ in 0..2 {
        let prover = block_on(BatchProver::<FastHiding>::new(&GPU, &tables, &quick(2))).unwrap();
        let proof = block_on(prover.prove(&traces, &public_values, &options)).unwrap();
        let common = prover.common_data(&heights(&tables)).unwrap();
        verify_batch(prover.config(), prover.airs(), &proof, &public_values, &common).unwrap();
        preprocessed.insert(common.preprocessed.unwrap().commitment.roots()[0]);
        assert!(proof.lookup_terminals[..2].iter().all(|sum| sums.insert(sum.unwrap().0)));
        let commitments = proof.commitments;
        let own = [
            commitments.main,
            commitments.permutation.unwrap(),
            commitments.quotient_chunks,
            commitments.random.unwrap(),
        ];
        assert!(
            own.iter().chain(&proof.opening_proof.1.commit_phase_commits).all(|root| roots.insert(root.roots()[0]))
        );
    }
    // Stored proofs depend on this root, and so on the seed and on the stream of `StdRng`.
    assert_eq!(
        Vec::from_iter(preprocessed.into_iter().map(hex::encode)),
        ["ca0dabc217271c478f6da51b7698a7c4157e33257b191f73866abeda1e843f78"]
    );
}

#[test]
fn false_claims_and_damaged_proofs_are_rejected() {
    let (tables, fri) = (&every_kind(32)[..5], FriParameters { max_log_arity: 2, ..quick(2) });
    let (mut proof, (_, public_values)) = (check_batch::<FastHiding>(&GPU, &fri, tables, true), traces(tables));
    let (verifier, bytes, any) =
        (BatchVerifier::<FastHiding>::new(tables, &fri).unwrap(), batch_bytes(&proof), [Rows::Any; 5]);
    let passes = |bytes: &[u8]| verifier.verify(bytes, &public_values, &any).unwrap();
    assert!(passes(&bytes));
    for table in 0..tables.len() {
        let (mut rows, mut values) = (heights(tables), public_values.clone());
        rows[table] *= 2;
        values[table] = vec![KoalaBear::default()];
        assert!(
            !verifier.verify(&bytes, &public_values, &rows).unwrap()
                && !verifier.verify(&bytes, &values, &any).unwrap()
        );
        let true_bits = proof.degree_bits[table];
        for claimed in (0..34).chain([64, usize::MAX]).filter(|&bits| bits != true_bits) {
            proof.degree_bits[table] = claimed;
            assert!(!passes(&batch_bytes(&proof)), "{table}, {claimed}");
        }
        proof.degree_bits[table] = true_bits;
    }
    assert!(!verifier.verify(&bytes, &public_values[1..], &any).unwrap());

    let mut random = fastrand::Rng::with_seed(3);
    for turn in 0..400 {
        // The shape and the sums are at a proof's two ends, which get half of the turns.
        let place =
            [random.usize(..bytes.len()), random.usize(..400), bytes.len() - 1 - random.usize(..90)][turn % 4 % 3];
        let mut damaged = bytes.clone();
        match turn / 4 % 4 {
            0 => damaged[place] ^= 1 << random.u8(..8),
            1 => _ = damaged.remove(place),
            2 => damaged.truncate(place),
            _ => drop(damaged.splice(place..=place, [0xff, 0xff, 0xff, 0xff, 0x0f])),
        }
        assert!(!passes(&damaged), "turn {turn}, at {place}");
    }
}

#[test]
#[ignore = "wants a real GPU"]
fn large_tables_under_the_default_limits() {
    let gpu = context(ContextOptions::new().limit("maxStorageBufferBindingSize", 128 << 20).memory_budget(1 << 30));
    check_batch::<koala_bear::Poseidon2Config>(&gpu, &FriParameters::new_benchmark(()), &every_kind(1 << 16), true);
    check_batch::<goldilocks::HidingBlake3Config>(
        &gpu,
        &FriParameters::new_benchmark_zk(()),
        &every_kind(1 << 14),
        true,
    );
}
