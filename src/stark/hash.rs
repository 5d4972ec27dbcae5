//! The hashes: their WGSL, their constants and their self-test.

use std::ops::Range;

use futures_util::FutureExt;
use num_bigint::BigUint;

use super::tree::{KERNELS, Tree};
use crate::error::Result;
use crate::field::{Field, FieldOptions, Prime, field_preludes};
use crate::gpu::{Candidates, Limits, Prelude, Trusted, wgsl};

const FULL_ROUNDS: u32 = 8;
const PARTIAL_ROUNDS: u32 = 22;
const WIDTH: u32 = 8;

/// One thread hashes a row. These bound its time, and keep its loops below 65,535 turns in all, where
/// Mesa's software driver silently ends them.
const MOST_BLOCKS_IN_A_PASS: u64 = 512;
pub(super) const MOST_BLAKE3_COLUMNS_IN_SOFTWARE: usize = 1 << 18;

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

impl Hash {
    pub(crate) fn prelude(self, goldilocks: &Prime, workgroup_size: u32) -> Prelude {
        let field = field_preludes(goldilocks, workgroup_size, true).remove(0);
        match self {
            Self::Poseidon2 => field
                .constant("FULL_ROUNDS", FULL_ROUNDS)
                .constant("PARTIAL_ROUNDS", PARTIAL_ROUNDS)
                .array("ROUND_CONSTANTS", &round_constants(goldilocks))
                .line(wgsl!("stark/poseidon2"))
                .on_demand("hash_row", wgsl!("stark/poseidon2_row")),
            Self::Blake3 => field.line(wgsl!("stark/blake3")).on_demand("hash_row", wgsl!("stark/blake3_row")),
        }
    }

    /// The columns of each pass over a row. Passes shrink with the binding size, so that the self-test has several.
    pub(super) fn passes(self, columns: u32, limits: &Limits) -> impl Iterator<Item = Range<u32>> {
        let length = match self {
            Self::Poseidon2 => 4 * (limits.binding_bytes() / 2048).clamp(1, MOST_BLOCKS_IN_A_PASS) as u32,
            Self::Blake3 => columns,
        };
        let count = (columns / length).max(1);
        // The last also takes what is left over, which alone could be less than a block.
        (1..=count).map(move |pass| (pass - 1) * length..if pass < count { pass * length } else { columns })
    }

    pub(super) fn program(self, field: &Field) -> Trusted {
        field.gpu.program(&format!("{self:?}"), || {
            let prime = field.prime.clone();
            Candidates {
                subject: format!("the hash {self:?}"),
                kernels: KERNELS.into(),
                preludes: vec![self.prelude(&prime, field.gpu.limits().workgroup_size())],
                test: Box::new(move |gpu| {
                    self.commits_known_matrix(Field::new(gpu, prime.clone(), &FieldOptions::new().montgomery(true)))
                        .boxed()
                }),
            }
        })
    }

    /// The self-test. Its rows end in the middle of a block, and of BLAKE3's third chunk.
    async fn commits_known_matrix(self, field: Result<Field>) -> Result<bool> {
        const COLUMNS: usize = 259;
        // The first word of Plonky3's root for this matrix.
        let expected: u64 = match self {
            Self::Poseidon2 => 0x65b1_952e_1254_c646,
            Self::Blake3 => 0xdbfc_c58b_9fc0_0b1b,
        };
        let field = field?;
        let stored: Vec<u64> =
            (0..4 * COLUMNS as u64).map(|index| !index.wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect();
        let tree = Tree::build(field.upload(&stored)?, COLUMNS as u32, self).await?;
        let mut nodes = [[0; 32]; 8];
        tree.nodes.clone().read(&field.gpu, nodes.as_flattened_mut()).await?;
        let opening = tree.open(&[2]).await?.remove(0);
        let is_row =
            field.decode(&stored[2 * COLUMNS..][..COLUMNS])?.into_iter().eq(opening.row.into_iter().map(BigUint::from));
        Ok(tree.root().starts_with(&expected.to_le_bytes()) && is_row && opening.siblings == [nodes[7], nodes[2]])
    }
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
