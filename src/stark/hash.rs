//! The hashes, and how each takes a row.

use std::ops::Range;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use primeshade_host::Result;

use super::config::Config;
use super::self_test;
use crate::field::{Arithmetic, Field, Prime, field_preludes};
use crate::gpu::{Family, Gpu, Kernel, Limits, Prelude, Target, kernels, wgsl};

/// A rough count of the 32-bit operations in absorbing a block of 32 bytes, or in hashing one pair, by the slowest hash.
pub(super) const BLOCK_WORK: u64 = 30_000;
/// One thread hashes a row, in passes of this many blocks; the last takes up to twice as many. That bounds
/// its time, and keeps its loops below 65,535 turns in all, where Mesa's software driver silently ends them.
const MOST_BLOCKS_IN_A_PASS: u64 = 512;
/// Poseidon2's are shorter. A dispatch has a bound on its work, and with long passes it has too few rows to fill a GPU.
const MOST_PERMUTATIONS_IN_A_PASS: u32 = 32;
const BLAKE3_CHUNK_BLOCKS: u32 = 32;

/// What hashes a tree's rows and nodes, as Plonky3 0.8 does it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hash {
    /// Poseidon2, of width 8 over Goldilocks and 16 over a 31-bit field: a sponge of half that rate for rows, and the
    /// truncated permutation for nodes.
    #[default]
    Poseidon2,
    /// BLAKE3 of a row's canonical little-endian bytes, and of a node's two children. A 31-bit field's elements are hashed
    /// in Montgomery form.
    Blake3,
}

/// A hash over a field that has a [`Config`].
#[derive(PartialEq)]
pub(crate) struct Hashing {
    pub(crate) hash: Hash,
    pub(crate) prime: Arc<Prime>,
}

impl Family for Hashing {
    fn subject(&self) -> String {
        format!("the hash {:?} in the field {}", self.hash, self.prime.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&kernels::stark::LEAVES, &kernels::stark::NODES]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        let field = field_preludes(&self.prime, target).remove(0);
        match self.hash {
            Hash::Poseidon2 => self.config().poseidon2.preludes(field, &Arithmetic::of_prime(&self.prime)),
            Hash::Blake3 => vec![field.line(wgsl!("stark/blake3")).line(wgsl!("stark/blake3_row"))],
        }
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        self_test::commits_known_matrices(self, gpu).boxed()
    }
}

impl Hashing {
    pub(super) fn new(hash: Hash, field: &Field) -> Self {
        Self { hash, prime: field.prime.clone() }
    }

    pub(super) fn config(&self) -> &'static Config {
        Config::of(&self.prime).expect("a commitment checks its field first")
    }

    /// The values in a block of 32 bytes.
    pub(super) fn rate(&self) -> u32 {
        8 / self.prime.words
    }

    /// A rough count of the 32-bit operations in hashing so many values.
    pub(super) fn work(&self, values: u64) -> u64 {
        values.div_ceil(self.rate().into())
            * if self.hash == Hash::Poseidon2 { BLOCK_WORK * u64::from(self.prime.words) / 2 } else { 500 }
    }

    /// The columns of each pass over a row. Passes shrink with the binding size, so that the self-test has several.
    pub(super) fn passes(&self, columns: u32, limits: &Limits) -> impl Iterator<Item = Range<u32>> + use<> {
        let blocks = (limits.binding_bytes() / 2048).clamp(1, MOST_BLOCKS_IN_A_PASS) as u32;
        let length = self.rate()
            * match self.hash {
                Hash::Poseidon2 => blocks.min(MOST_PERMUTATIONS_IN_A_PASS),
                Hash::Blake3 => blocks.next_multiple_of(BLAKE3_CHUNK_BLOCKS),
            };
        let count = (columns / length).max(1);
        // The last also takes what is left over, which alone could be less than a block.
        (1..=count).map(move |pass| (pass - 1) * length..if pass < count { pass * length } else { columns })
    }

    /// The digests that hold a row's state, beside its leaf.
    pub(super) fn state_digests(&self, columns: u32) -> u32 {
        match self.hash {
            // Its state fits the row's leaf.
            Hash::Poseidon2 => 0,
            // The most bits that are set in a count below that of the row's chunks.
            Hash::Blake3 => columns.div_ceil(self.rate() * BLAKE3_CHUNK_BLOCKS).ilog2(),
        }
    }
}
