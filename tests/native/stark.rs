//! Commitments and openings against Plonky3's.

use p3_blake3::Blake3;
use p3_commit::{BatchOpeningRef, Mmcs};
use p3_dft::{Radix2Dit, TwoAdicSubgroupDft};
use p3_field::BasedVectorSpace;
use p3_matrix::Matrix;
use p3_matrix::bitrev::BitReversibleMatrix;
use p3_matrix::dense::RowMajorMatrix;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{CompressionFunctionFromHasher, SerializingHasher};
use pollster::block_on;
use primeshade::ErrorCode::{InvalidInput, TooLarge};
use primeshade::stark::{CommitOptions, Hash, Tree, commit, commit_vector};
use primeshade::{Context, ContextOptions, Endian, FieldOptions, NttOptions};

use crate::bad_input::assert_refused;
use crate::plonky3::*;
use crate::support::*;

for_small_fields!(every_height_equals_plonky3);
for_small_fields!(every_width_equals_plonky3);
for_small_fields!(matrices_and_trees_split_across_buffers_equal_plonky3);
for_small_fields!(an_extensions_rows_are_their_coefficients);

fn blake3_mmcs<F>()
-> MerkleTreeMmcs<F, u8, SerializingHasher<Blake3>, CompressionFunctionFromHasher<Blake3, 2, 32>, 2, 32> {
    MerkleTreeMmcs::new(SerializingHasher::new(Blake3), CompressionFunctionFromHasher::new(Blake3), 0)
}

fn check_tree<F: SmallField, M, D>(mmcs: &M, digest: fn([u8; 32]) -> D, tree: &Tree, extended: RowMajorMatrix<F>)
where
    M: Mmcs<F, Proof = Vec<D>, Commitment: From<Vec<D>> + PartialEq>,
{
    let (dimensions, rows) = ([extended.dimensions()], extended.height());
    let (commitment, _) = mmcs.commit_matrix(extended);
    assert!(commitment == vec![digest(tree.root())].into(), "the root of {tree:?}");

    let indices: Vec<usize> =
        [rows - 1, 0, 0].into_iter().chain((1..9).map(|step| step * 2_654_435_761 % rows)).collect();
    for (&index, opening) in indices.iter().zip(block_on(tree.open(&indices)).unwrap()) {
        assert!(opening.row.iter().all(|&value| value < F::ORDER_U64));
        let mut row = [opening.row.into_iter().map(F::from_u64).collect::<Vec<_>>()];
        let path = opening.siblings.into_iter().map(digest).collect();
        assert!(mmcs.verify_batch(&commitment, &dimensions, index, BatchOpeningRef::new(&row, &path)).is_ok());
        row[0][0] += F::ONE;
        assert!(mmcs.verify_batch(&commitment, &dimensions, index, BatchOpeningRef::new(&row, &path)).is_err());
    }
}

fn extended<F: SmallField>(stored: &[u8], columns: usize, log_blowup: u32, shift: F) -> RowMajorMatrix<F> {
    let trace = RowMajorMatrix::new(parsed(stored), columns);
    Radix2Dit::default().coset_lde_batch(trace, log_blowup as usize, shift).bit_reverse_rows().to_row_major_matrix()
}

fn check<F: SmallField>(gpu: &Context, log_rows: u32, columns: usize, log_blowup: u32) {
    let stored = random_stored::<F>(columns as u64, columns << log_rows);
    let (mut options, mut shift) = (CommitOptions::new(columns, log_blowup), F::GENERATOR);
    if columns % 2 == 1 {
        let other = 14_293_326_489_335_486_720u64;
        (options, shift) = (options.shift(other), F::from_u64(other));
    }
    let extended = extended(&stored, columns, log_blowup, shift);

    let tree = block_on(commit(&F::on(gpu, &FieldOptions::new()), &stored, &options)).unwrap();
    let values = bytes_of::<F, F>(&extended.values);
    assert_same(&block_on(tree.evaluations().read()).unwrap(), &values, F::NUM_BYTES, "the evaluations");
    check_tree(&F::poseidon2_mmcs(), F::digest, &tree, extended.clone());

    // The same values in another encoding, from a vector that stays as it was.
    let field = F::on(gpu, &FieldOptions::new().endian(Endian::Big).montgomery(true));
    let radix = F::TWO.exp_u64(8 * F::NUM_BYTES as u64);
    let mut stored = bytes_of::<F, F>(&parsed::<F>(&stored).into_iter().map(|value| value * radix).collect::<Vec<_>>());
    stored.chunks_mut(F::NUM_BYTES).for_each(<[u8]>::reverse);
    let vector = field.upload(&stored).unwrap();
    let tree = block_on(commit_vector(&vector, &options.hash(Hash::Blake3))).unwrap();
    check_tree(&blake3_mmcs::<F>(), |bytes| bytes, &tree, extended);
    assert_eq!(block_on(vector.read::<u8>()).unwrap(), stored);
}

fn every_height_equals_plonky3<F: SmallField>() {
    for log_rows in 0..=by_tier(10, 17) {
        check::<F>(&GPU, log_rows, 1 + log_rows as usize % 3, (12 - log_rows.min(12)) % 3);
    }
}

fn every_width_equals_plonky3<F: SmallField>() {
    let widths = [1, 3, 4, 5, 8, 9, 16, 128, 129, 256, 257, 300, 512, 897, 32_768 / F::NUM_BYTES + 1];
    for columns in widths {
        check::<F>(&GPU, by_tier(2, 7), columns, columns as u32 % 2);
    }
}

fn matrices_and_trees_split_across_buffers_equal_plonky3<F: SmallField>() {
    check::<F>(&SMALL_GPU, 8, 3, 2);
    // Poseidon2 takes these rows in passes of 128 bytes.
    let pass = 128 / F::NUM_BYTES;
    for (log_rows, columns) in [(3, 300), (1, 2 * pass), (1, 2 * pass + 1), (1, 3 * pass - 1)] {
        check::<F>(&SMALL_GPU, log_rows, columns, 1);
    }
}

fn an_extensions_rows_are_their_coefficients<F: SmallField>() {
    let (field, degree) = (F::on(&SMALL_GPU, &FieldOptions::new()).extension().unwrap(), F::Extension::DIMENSION);
    let stored = random_stored::<F>(1, 3 * degree * 128);
    let tree = block_on(commit(&field, &stored, &CommitOptions::new(3, 1))).unwrap();
    assert_eq!(tree.evaluations().len(), 3 * 256);
    check_tree(&F::poseidon2_mmcs(), F::digest, &tree, extended(&stored, 3 * degree, 1, F::GENERATOR));
}

/// They are split between rows, and other vectors wherever a binding ends.
#[test]
fn evaluations_mix_with_vectors_that_are_split_in_another_way() {
    block_on(async {
        let field = SMALL_GPU.field("goldilocks", &FieldOptions::new())?;
        let tree = commit(&field, &random_words(1, 7 << 8), &CommitOptions::new(7, 1).hash(Hash::Blake3)).await?;
        let (evaluations, values) = (tree.evaluations(), tree.evaluations().read::<u64>().await?);
        let squares: Vec<_> = values.iter().map(|&value| big(value).pow(2) % GOLDILOCKS).collect();
        let expected = to_bytes(&squares, 8, Endian::Little);
        let plain = field.upload(&values)?;
        assert_eq!(plain.try_clone()?.mul(evaluations)?.read::<u8>().await?, expected);
        assert_eq!(evaluations.try_clone()?.mul(&plain)?.read::<u8>().await?, expected);
        assert_eq!(squares.iter().sum::<primeshade::BigUint>() % GOLDILOCKS, evaluations.dot(&plain).await?);
        let options = NttOptions::new().columns(7);
        assert_eq!(evaluations.try_clone()?.ntt(&options)?.read::<u64>().await?, field.ntt(&values, &options).await?);
        primeshade::Result::<()>::Ok(())
    })
    .unwrap();
}

#[test]
fn bad_commitments_are_refused() {
    let field = |gpu: &Context, name| gpu.field(name, &FieldOptions::new()).unwrap();
    let (goldilocks, options) = (field(&GPU, "goldilocks"), CommitOptions::new(2, 1));
    assert_refused(
        block_on(commit(&field(&GPU, "bn254.fr"), &[0u64; 8], &options)),
        InvalidInput,
        "expected goldilocks",
    );
    assert_refused(block_on(commit(&goldilocks, &[0u64; 5], &options)), InvalidInput, "do not fill 2 columns");
    let tree = block_on(commit(&goldilocks, &[0u64; 4], &options)).unwrap();
    assert_refused(block_on(tree.open(&[3, 4])), InvalidInput, "indices[1] is 4; expected a row below 4");
    assert_eq!(block_on(tree.open(&[])).unwrap(), []);
    let wide = CommitOptions::new(1025, 0);
    assert_refused(block_on(commit(&field(&SMALL_GPU, "goldilocks"), &[0u64; 1025], &wide)), TooLarge, "one row");
    let tight = context(ContextOptions::new().memory_budget(4096));
    assert_refused(block_on(commit(&field(&tight, "goldilocks"), &[0u64; 64], &options)), TooLarge, "memoryBudget");
}
