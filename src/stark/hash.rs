//! The hashes: their WGSL, their constants and their self-test.

use std::ops::Range;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join_all};

use super::opening::opening_bytes;
use super::tree::{HASH_WORK, LEAVES, NODES, Tree};
use crate::error::Result;
use crate::field::{Field, FieldOptions, Prime, field_preludes};
use crate::gpu::{Chunks, Family, Gpu, Kernel, Limits, Matrix, Prelude, Program, Target, wgsl};

const FULL_ROUNDS: u32 = 8;
const PARTIAL_ROUNDS: u32 = 22;
const WIDTH: u32 = 8;

/// One thread hashes a row, in passes of this many columns; the last takes up to twice as many. That bounds
/// its time, and keeps its loops below 65,535 turns in all, where Mesa's software driver silently ends them.
const MOST_COLUMNS_IN_A_PASS: u64 = 2048;
const BLAKE3_CHUNK_COLUMNS: u32 = 128;

/// The self-test's matrices: rows, columns, whether they are in Montgomery form, and the first word of
/// the root with Poseidon2 and with BLAKE3. Rows end in the middle of a block, and of BLAKE3's first,
/// second and third chunks.
const KNOWN_ROOTS: [(u32, u32, bool, [u64; 2]); 3] = [
    (4, 13, false, [0x2f55_4ebb_c5da_fdc1, 0x57dc_9f03_495d_028d]),
    (1, 129, false, [0xe60e_3b86_d890_1fe9, 0x0e4a_41fa_fb7c_8ddc]),
    (4, 259, true, [0x65b1_952e_1254_c646, 0xdbfc_c58b_9fc0_0b1b]),
];

/// What hashes a tree's rows and nodes, as Plonky3 0.8 does it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hash {
    /// Poseidon2 of width 8: a sponge of rate 4 for rows, and the truncated permutation for nodes.
    #[default]
    Poseidon2,
    /// BLAKE3 of a row's canonical little-endian bytes, and of a node's two children.
    Blake3,
}

#[derive(PartialEq)]
pub(crate) struct Hashing {
    pub(crate) hash: Hash,
    pub(crate) goldilocks: Arc<Prime>,
}

impl Family for Hashing {
    fn subject(&self) -> String {
        format!("the hash {:?}", self.hash)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&LEAVES, &NODES]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        let field = field_preludes(&self.goldilocks, target).remove(0);
        vec![match self.hash {
            Hash::Poseidon2 => field
                .constant("FULL_ROUNDS", FULL_ROUNDS)
                .constant("PARTIAL_ROUNDS", PARTIAL_ROUNDS)
                .array("ROUND_CONSTANTS", &round_constants(&self.goldilocks))
                .line(wgsl!("stark/poseidon2"))
                .line(wgsl!("stark/poseidon2_row")),
            Hash::Blake3 => field.line(wgsl!("stark/blake3")).line(wgsl!("stark/blake3_row")),
        }]
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        self.hash.commits_known_matrices(gpu, self.goldilocks.clone()).boxed()
    }
}

impl Hash {
    /// A rough count of the 32-bit operations in hashing so many values.
    pub(super) fn work(self, values: u64) -> u64 {
        values.div_ceil(4) * if self == Self::Poseidon2 { HASH_WORK } else { 500 }
    }

    /// The columns of each pass over a row. Passes shrink with the binding size, so that the self-test has several.
    pub(super) fn passes(self, columns: u32, limits: &Limits) -> impl Iterator<Item = Range<u32>> {
        let blocks = (limits.binding_bytes() / 2048).clamp(1, MOST_COLUMNS_IN_A_PASS / 4) as u32;
        let length = match self {
            Self::Poseidon2 => 4 * blocks,
            Self::Blake3 => (4 * blocks).next_multiple_of(BLAKE3_CHUNK_COLUMNS),
        };
        let count = (columns / length).max(1);
        // The last also takes what is left over, which alone could be less than a block.
        (1..=count).map(move |pass| (pass - 1) * length..if pass < count { pass * length } else { columns })
    }

    /// The digests that hold a row's state between passes.
    pub(super) fn state_digests(self, columns: u32, limits: &Limits) -> u32 {
        match self {
            // Its state fits the row's leaf.
            Self::Poseidon2 => 0,
            Self::Blake3 if self.passes(columns, limits).nth(1).is_none() => 0,
            Self::Blake3 => (columns / BLAKE3_CHUNK_COLUMNS).ilog2() + 1,
        }
    }

    pub(super) fn program(self, field: &Field) -> Program {
        field.gpu.program(Hashing { hash: self, goldilocks: field.prime.clone() })
    }

    /// The self-test, on every known matrix whose rows a binding has room for.
    async fn commits_known_matrices(self, gpu: Gpu, prime: Arc<Prime>) -> Result<bool> {
        let fitting =
            KNOWN_ROOTS.into_iter().filter(|known| opening_bytes(known.0, known.1) <= gpu.limits().binding_bytes());
        let checks = fitting.map(async |(rows, columns, montgomery, roots)| {
            let field = Field::new(gpu.clone(), prime.clone(), &FieldOptions::new().montgomery(montgomery))?;
            self.has_root(&field, rows as usize, columns as usize, roots[self as usize]).await
        });
        Ok(try_join_all(checks).await?.into_iter().all(|is_right| is_right))
    }

    async fn has_root(self, field: &Field, rows: usize, columns: usize, expected: u64) -> Result<bool> {
        let (values, columns) = (sample_matrix(rows, columns), columns as u32);
        let chunking = field.chunking(values.len() as u64)?.in_whole_rows(columns);
        let buffers = field.gpu.upload(bytemuck::cast_slice::<u64, u8>(&values), &chunking.sizes())?;
        let tree = Tree::build(field.clone(), Matrix::new(Chunks { chunking, buffers }, columns), self).await?;
        Ok(tree.root().starts_with(&expected.to_le_bytes()))
    }
}

/// Stored values for self-tests, from which [`KNOWN_ROOTS`] follow.
pub(super) fn sample_matrix(rows: usize, columns: usize) -> Vec<u64> {
    (0..(rows * columns) as u64).map(|index| !index.wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect()
}

/// Poseidon2's round constants, as pairs of words. They come from the Grain shift register, seeded with
/// the instance's parameters, as the Poseidon paper specifies.
fn round_constants(goldilocks: &Prime) -> Vec<u32> {
    // A prime field, the S-box x^α, the field's bits, the width, the rounds, and then ones.
    let seed = [(1, 2), (0, 4), (64, 12), (WIDTH, 12), (FULL_ROUNDS, 10), (PARTIAL_ROUNDS, 10), ((1 << 30) - 1, 30)];
    let mut register = seed.into_iter().fold(0u128, |register, (value, bits)| register << bits | u128::from(value));
    let mut step = || {
        let bit = [0, 13, 23, 38, 51, 62].into_iter().fold(0, |sum, tap| sum ^ register >> (79 - tap)) & 1;
        register = register << 1 | bit;
        bit as u64
    };
    (0..160).for_each(|_| _ = step());
    // Of each pair of bits, the first says whether to keep the second.
    let mut bits = std::iter::repeat_with(|| (step(), step())).filter(|pair| pair.0 == 1).map(|pair| pair.1);
    let numbers = std::iter::repeat_with(|| bits.by_ref().take(64).fold(0, |number, bit| number << 1 | bit));
    let constants = numbers.filter(|&number| goldilocks.modulus > number.into());
    let count = FULL_ROUNDS * WIDTH + PARTIAL_ROUNDS;
    constants.take(count as usize).flat_map(|constant| [constant as u32, (constant >> 32) as u32]).collect()
}
