//! A proof's contents, and their way into Plonky3's types, which differ with the hash and with hiding.

use p3_batch_stark::proof::OpenedValuesWithLookups;
use p3_commit::Mmcs;
use p3_field::Field;
use p3_fri::{BatchMultiOpening, CommitPhaseMultiStep, FriProof};
use p3_merkle_tree::{MerkleCap, PrunedMerklePaths};
use primeshade::stark::scheme::Answer;

use crate::GpuField;
use crate::field::elements;

/// Poseidon2's plain, little-endian elements, or BLAKE3's bytes.
pub type Digest = [u8; 32];

/// A proof of either protocol. A uni-STARK has one table, and no lookups.
pub(crate) struct Contents<F, EF> {
    pub(crate) trace_root: Digest,
    pub(crate) lookup_root: Option<Digest>,
    pub(crate) quotient_root: Digest,
    pub(crate) random_root: Option<Digest>,
    pub(crate) tables: Vec<TableContents<EF>>,
    pub(crate) opening: OpeningContents<F, EF>,
}

pub struct TableContents<EF> {
    pub(crate) values: OpenedValuesWithLookups<EF>,
    /// The sum of all its fractions, if it has lookups.
    pub(crate) total: Option<EF>,
    pub(crate) degree_bits: usize,
}

pub struct OpeningContents<F, EF> {
    /// The values of the columns that hiding adds.
    pub(crate) random_values: p3_commit::OpenedValues<EF>,
    pub(crate) batch_witness: F,
    pub(crate) rounds: Vec<Round<F, EF>>,
    pub(crate) final_polynomial: Vec<EF>,
    pub(crate) query_witness: F,
    pub(crate) inputs: Vec<Answers<F>>,
}

/// One fold of FRI.
pub(crate) struct Round<F, EF> {
    pub(crate) root: Digest,
    pub(crate) witness: F,
    /// For each query, its leaf's other values.
    pub(crate) sibling_values: Vec<Vec<EF>>,
    pub(crate) paths: Paths<F>,
}

/// One tree's answers to all the queries.
pub(crate) struct Answers<F> {
    /// For each query, a row of each matrix.
    pub(crate) rows: Vec<Vec<Vec<F>>>,
    pub(crate) paths: Paths<F>,
}

pub struct Paths<F> {
    salts: Vec<Vec<Vec<F>>>,
    siblings: Vec<Digest>,
}

impl<F: GpuField> Answers<F> {
    /// Takes an answer for each index, of which there is at least one.
    pub(crate) fn new(indices: &[usize], answers: &[Answer]) -> Self {
        let each = |part: fn(&Answer) -> &[Vec<u64>]| {
            answers.iter().map(|answer| part(answer).iter().map(|row| elements(row)).collect()).collect()
        };
        let paths = Paths { salts: each(|answer| &answer.salts), siblings: pruned(indices, answers) };
        Self { rows: each(|answer| &answer.rows), paths }
    }
}

/// The siblings that the verifier cannot compute from other queries, level by level from the leaves, and left to right.
fn pruned(indices: &[usize], answers: &[Answer]) -> Vec<Digest> {
    // For each node of a level that is on a path: one leaf below it, and that leaf's query.
    let mut nodes: Vec<(usize, usize)> = indices.iter().copied().zip(0..).collect();
    nodes.sort_unstable();
    let mut siblings = Vec::new();
    for level in 0..answers[0].siblings.len() {
        nodes.dedup_by_key(|(index, _)| *index >> level);
        let families = nodes.chunk_by(|left, right| left.0 >> (level + 1) == right.0 >> (level + 1));
        siblings.extend(families.filter(|family| family.len() == 1).map(|family| answers[family[0].1].siblings[level]));
    }
    siblings
}

/// What a digest is made of in Plonky3.
pub trait DigestWord: Sized {
    fn words<const N: usize>(digest: &Digest) -> [Self; N];
    fn digest<const N: usize>(words: [Self; N]) -> Digest;
}

impl DigestWord for u8 {
    fn words<const N: usize>(digest: &Digest) -> [Self; N] {
        std::array::from_fn(|index| digest[index])
    }

    fn digest<const N: usize>(words: [Self; N]) -> Digest {
        std::array::from_fn(|index| words[index])
    }
}

impl<F: GpuField> DigestWord for F {
    fn words<const N: usize>(digest: &Digest) -> [Self; N] {
        let value = |bytes: &[u8]| bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
        std::array::from_fn(|index| F::from_u64(value(&digest[index * 32 / N..][..32 / N])))
    }

    fn digest<const N: usize>(words: [Self; N]) -> Digest {
        std::array::from_fn(|byte| words[byte / (32 / N)].as_canonical_u64().to_le_bytes()[byte % (32 / N)])
    }
}

/// One of Plonky3's types, from what it holds.
pub trait Assemble<T> {
    fn assemble(contents: T) -> Self;
}

impl<F, W: DigestWord, const N: usize> Assemble<Digest> for MerkleCap<F, [W; N]> {
    fn assemble(root: Digest) -> Self {
        Self::new(vec![W::words(&root)])
    }
}

impl<F, W: DigestWord, const N: usize> Assemble<Paths<F>> for PrunedMerklePaths<W, N> {
    fn assemble(paths: Paths<F>) -> Self {
        Self { sibling_hashes: paths.siblings.iter().map(W::words).collect() }
    }
}

/// With hiding.
impl<F, W: DigestWord, const N: usize> Assemble<Paths<F>> for (Vec<Vec<Vec<F>>>, PrunedMerklePaths<W, N>) {
    fn assemble(mut paths: Paths<F>) -> Self {
        (std::mem::take(&mut paths.salts), Assemble::assemble(paths))
    }
}

type Fri<F, EF, Trees, FriTrees> = FriProof<EF, FriTrees, F, Vec<BatchMultiOpening<F, Trees>>>;

impl<F: Field, EF: Field, Trees, FriTrees> Assemble<OpeningContents<F, EF>> for Fri<F, EF, Trees, FriTrees>
where
    Trees: Mmcs<F, MultiProof: Assemble<Paths<F>>>,
    FriTrees: Mmcs<EF, MultiProof: Assemble<Paths<F>>, Commitment: Assemble<Digest>>,
{
    fn assemble(contents: OpeningContents<F, EF>) -> Self {
        let input = |Answers { rows, paths }| BatchMultiOpening {
            opened_values: rows,
            opening_proof: Assemble::assemble(paths),
        };
        let step = |Round { sibling_values, paths, .. }| CommitPhaseMultiStep {
            sibling_values,
            opening_proof: Assemble::assemble(paths),
        };
        Self {
            batch_pow_witness: contents.batch_witness,
            commit_phase_commits: contents.rounds.iter().map(|round| Assemble::assemble(round.root)).collect(),
            commit_pow_witnesses: contents.rounds.iter().map(|round| round.witness).collect(),
            input_openings: contents.inputs.into_iter().map(input).collect(),
            commit_phase_openings: contents.rounds.into_iter().map(step).collect(),
            final_poly: contents.final_polynomial,
            query_pow_witness: contents.query_witness,
        }
    }
}

/// With hiding.
impl<F, EF, Inner: Assemble<OpeningContents<F, EF>>> Assemble<OpeningContents<F, EF>>
    for (p3_commit::OpenedValues<EF>, Inner)
{
    fn assemble(mut contents: OpeningContents<F, EF>) -> Self {
        (std::mem::take(&mut contents.random_values), Inner::assemble(contents))
    }
}
