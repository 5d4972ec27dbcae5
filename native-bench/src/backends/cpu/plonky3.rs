//! The work in small fields, by Plonky3.

use p3_blake3::Blake3;
use p3_commit::Mmcs;
use p3_dft::{Radix2DFTSmallBatch, Radix2DitParallel, TwoAdicSubgroupDft};
use p3_field::{Field, PrimeField64, TwoAdicField};
use p3_goldilocks::{Goldilocks, default_goldilocks_poseidon2_8};
use p3_koala_bear::{KoalaBear, default_koalabear_poseidon2_16};
use p3_matrix::Matrix;
use p3_matrix::bitrev::BitReversibleMatrix;
use p3_matrix::dense::{RowMajorMatrix, RowMajorMatrixViewMut};
use p3_matrix::util::reverse_matrix_index_bits;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{CompressionFunctionFromHasher, PaddingFreeSponge, SerializingHasher, TruncatedPermutation};
use rayon::prelude::*;

use super::{Job, parsed, stages};
use crate::operation::{COMMIT_COLUMNS, COMMIT_LOG_BLOWUP};

fn elements<F: PrimeField64>(bytes: &[u8]) -> Vec<F> {
    parsed(bytes, F::NUM_BYTES, |word| F::from_u64(word.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))))
}

fn bytes_of<F: PrimeField64>(values: &[F]) -> Vec<u8> {
    let mut bytes = vec![0; values.len() * F::NUM_BYTES];
    let words = bytes.par_chunks_mut(F::NUM_BYTES).zip(values);
    words.for_each(|(word, value)| word.copy_from_slice(&value.as_canonical_u64().to_le_bytes()[..F::NUM_BYTES]));
    bytes
}

pub(super) fn transform<F: PrimeField64 + TwoAdicField>(bytes: &[u8]) -> Box<dyn Job + '_> {
    let dft = Radix2DFTSmallBatch::default();
    stages(|| elements::<F>(bytes), move |values| *values = dft.dft(std::mem::take(values)), |values| bytes_of(values))
}

pub(super) fn bit_reversal(bytes: &[u8]) -> Box<dyn Job + '_> {
    stages(
        || elements::<Goldilocks>(bytes),
        |values| reverse_matrix_index_bits(&mut RowMajorMatrixViewMut::new(values, 1)),
        |values| bytes_of(values),
    )
}

pub(super) fn goldilocks_poseidon2_commitment(trace: &[u8]) -> Box<dyn Job + '_> {
    type Packed = <Goldilocks as Field>::Packing;
    let trees = MerkleTreeMmcs::<Packed, Packed, _, _, 2, 4>::new(
        PaddingFreeSponge::<_, 8, 4, 4>::new(default_goldilocks_poseidon2_8()),
        TruncatedPermutation::<_, 2, 4, 8>::new(default_goldilocks_poseidon2_8()),
        0,
    );
    commitment(trace, move |extended| bytes_of(&trees.commit_matrix(extended).0.roots()[0]))
}

pub(super) fn koalabear_poseidon2_commitment(trace: &[u8]) -> Box<dyn Job + '_> {
    type Packed = <KoalaBear as Field>::Packing;
    let trees = MerkleTreeMmcs::<Packed, Packed, _, _, 2, 8>::new(
        PaddingFreeSponge::<_, 16, 8, 8>::new(default_koalabear_poseidon2_16()),
        TruncatedPermutation::<_, 2, 8, 16>::new(default_koalabear_poseidon2_16()),
        0,
    );
    commitment(trace, move |extended| bytes_of(&trees.commit_matrix(extended).0.roots()[0]))
}

pub(super) fn goldilocks_blake3_commitment(trace: &[u8]) -> Box<dyn Job + '_> {
    let trees = MerkleTreeMmcs::<Goldilocks, u8, _, _, 2, 32>::new(
        SerializingHasher::new(Blake3),
        CompressionFunctionFromHasher::<_, 2, 32>::new(Blake3),
        0,
    );
    commitment(trace, move |extended| trees.commit_matrix(extended).0.roots()[0].into())
}

fn commitment<'a, F: PrimeField64 + TwoAdicField>(
    trace: &'a [u8],
    root_of: impl Fn(RowMajorMatrix<F>) -> Vec<u8> + 'a,
) -> Box<dyn Job + 'a> {
    let dft = Radix2DitParallel::default();
    let commit = move |(values, root): &mut (Vec<F>, Vec<u8>)| {
        let matrix = RowMajorMatrix::new(values.clone(), COMMIT_COLUMNS);
        *root = root_of(
            dft.coset_lde_batch(matrix, COMMIT_LOG_BLOWUP, F::GENERATOR).bit_reverse_rows().to_row_major_matrix(),
        );
    };
    stages(|| (elements(trace), Vec::new()), commit, |(_, root)| root.clone())
}
