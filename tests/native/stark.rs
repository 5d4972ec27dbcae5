//! Commitments and openings against Plonky3's.

use p3_blake3::Blake3;
use p3_commit::{BatchOpeningRef, Mmcs};
use p3_dft::{Radix2Dit, TwoAdicSubgroupDft};
use p3_field::PrimeField64;
use p3_goldilocks::{Goldilocks, Poseidon2Goldilocks, default_goldilocks_poseidon2_8};
use p3_matrix::Matrix;
use p3_matrix::bitrev::BitReversibleMatrix;
use p3_matrix::dense::RowMajorMatrix;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{CompressionFunctionFromHasher, PaddingFreeSponge, SerializingHasher, TruncatedPermutation};
use pollster::block_on;
use primeshade::ErrorCode::{InvalidInput, TooLarge};
use primeshade::stark::{CommitOptions, Hash, Tree, commit, commit_vector};
use primeshade::{Context, ContextOptions, Endian, FieldOptions};

use crate::bad_input::assert_refused;
use crate::support::*;

type Permutation = Poseidon2Goldilocks<8>;
type Poseidon2Mmcs = MerkleTreeMmcs<
    Goldilocks,
    Goldilocks,
    PaddingFreeSponge<Permutation, 8, 4, 4>,
    TruncatedPermutation<Permutation, 2, 4, 8>,
    2,
    4,
>;
type Blake3Mmcs =
    MerkleTreeMmcs<Goldilocks, u8, SerializingHasher<Blake3>, CompressionFunctionFromHasher<Blake3, 2, 32>, 2, 32>;

fn poseidon2_mmcs() -> Poseidon2Mmcs {
    let permutation = default_goldilocks_poseidon2_8();
    MerkleTreeMmcs::new(PaddingFreeSponge::new(permutation.clone()), TruncatedPermutation::new(permutation), 0)
}

fn blake3_mmcs() -> Blake3Mmcs {
    MerkleTreeMmcs::new(SerializingHasher::new(Blake3), CompressionFunctionFromHasher::new(Blake3), 0)
}

fn elements(words: &[u64]) -> Vec<Goldilocks> {
    words.iter().map(|&word| Goldilocks::new(word)).collect()
}

fn poseidon2_digest(bytes: [u8; 32]) -> [Goldilocks; 4] {
    bytemuck::cast::<_, [u64; 4]>(bytes)
        .map(|word| Goldilocks::new(Some(word).filter(|&word| word < GOLDILOCKS).unwrap()))
}

fn check_tree<M, D>(mmcs: &M, digest: fn([u8; 32]) -> D, tree: &Tree, extended: RowMajorMatrix<Goldilocks>)
where
    M: Mmcs<Goldilocks, Proof = Vec<D>, Commitment: From<Vec<D>> + PartialEq>,
{
    let (dimensions, rows) = ([extended.dimensions()], extended.height());
    let (commitment, _) = mmcs.commit_matrix(extended);
    assert!(commitment == vec![digest(tree.root())].into(), "the root of {tree:?}");

    let indices: Vec<usize> =
        [rows - 1, 0, 0].into_iter().chain((1..9).map(|step| step * 2_654_435_761 % rows)).collect();
    for (&index, opening) in indices.iter().zip(block_on(tree.open(&indices)).unwrap()) {
        assert!(opening.row.iter().all(|&value| value < GOLDILOCKS));
        let (mut row, path) = ([elements(&opening.row)], opening.siblings.into_iter().map(digest).collect());
        assert!(mmcs.verify_batch(&commitment, &dimensions, index, BatchOpeningRef::new(&row, &path)).is_ok());
        row[0][0] += Goldilocks::new(1);
        assert!(mmcs.verify_batch(&commitment, &dimensions, index, BatchOpeningRef::new(&row, &path)).is_err());
    }
}

fn check(gpu: &Context, log_rows: u32, columns: usize, log_blowup: u32) {
    let mut words = random_words(columns as u64, columns << log_rows);
    words.iter_mut().step_by(3).for_each(|word| *word = GOLDILOCKS + (*word >> 33));
    let shift = if columns.is_multiple_of(2) { 7 } else { 14_293_326_489_335_486_720 };
    let trace = RowMajorMatrix::new(elements(&words), columns);
    let extended = Radix2Dit::default().coset_lde_batch(trace, log_blowup as usize, Goldilocks::new(shift));
    let extended = extended.bit_reverse_rows().to_row_major_matrix();

    let field = gpu.field("goldilocks", &FieldOptions::new()).unwrap();
    let options = CommitOptions::new(columns, log_blowup).shift(shift);
    let tree = block_on(commit(&field, &words, &options)).unwrap();
    let values: Vec<u64> = extended.values.iter().map(PrimeField64::as_canonical_u64).collect();
    assert_same(&block_on(tree.evaluations().read()).unwrap(), &values, 1, "the evaluations");
    check_tree(&poseidon2_mmcs(), poseidon2_digest, &tree, extended.clone());

    // The same values in another encoding, from a vector that stays as it was.
    let field = gpu.field("goldilocks", &FieldOptions::new().endian(Endian::Big).montgomery(true)).unwrap();
    let stored =
        to_bytes(&words.iter().map(|&word| (big(word) << 64) % GOLDILOCKS).collect::<Vec<_>>(), 8, Endian::Big);
    let vector = field.upload(&stored).unwrap();
    check_tree(
        &blake3_mmcs(),
        |bytes| bytes,
        &block_on(commit_vector(&vector, &options.hash(Hash::Blake3))).unwrap(),
        extended,
    );
    assert_eq!(block_on(vector.read::<u8>()).unwrap(), stored);
}

#[test]
fn every_height_equals_plonky3() {
    (0..=by_tier(12, 17))
        .for_each(|log_rows| check(&GPU, log_rows, 1 + log_rows as usize % 3, (12 - log_rows.min(12)) % 3));
}

#[test]
fn every_width_equals_plonky3() {
    for columns in [1, 3, 4, 5, 8, 128, 129, 256, 300, 512, 897, 4097] {
        check(&GPU, by_tier(2, 7), columns, columns as u32 % 2);
    }
}

#[test]
fn matrices_and_trees_split_across_buffers_equal_plonky3() {
    check(&SMALL_GPU, 8, 3, 2);
    // Poseidon2 takes these rows in passes of 16 columns.
    for (log_rows, columns) in [(3, 300), (1, 32), (1, 33), (1, 47)] {
        check(&SMALL_GPU, log_rows, columns, 1);
    }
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
