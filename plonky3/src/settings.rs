//! What a prover and its verifier must agree on, besides their AIRs.

use p3_fri::FriParameters;
use primeshade::stark::Hash;
use primeshade_host::{Result, ensure};

/// The columns that hiding adds to each matrix. Plonky3 wants at least the extension's degree.
pub(crate) const RANDOM_COLUMNS: usize = 4;
/// The seed of the `StdRng` that salts the tree of the preprocessed columns. They are public, and a verifier must be able to
/// build the same tree. No other tree may ever use it. Stored proofs depend on it, so it must never change.
pub const PREPROCESSED_SALT_SEED: [u8; 32] = *b"primeshade preprocessed salts v1";
const MOST_QUERIES: usize = 1024;
/// For a count of bits, or a logarithm. A 31-bit field has no more bits to sample.
pub(crate) const MOST_BITS: usize = 30;

/// What a configuration's types say.
#[derive(Clone, Copy)]
pub struct Settings {
    pub(crate) hash: Hash,
    /// The elements that hiding adds to a leaf, or zero.
    pub(crate) salt: usize,
}

impl Settings {
    /// 1 with hiding, which doubles the trace's height and adds a random polynomial, and otherwise 0.
    pub(crate) fn hiding(self) -> usize {
        usize::from(self.salt > 0)
    }

    pub(crate) fn random_columns(self) -> usize {
        self.hiding() * RANDOM_COLUMNS
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// `p3-uni-stark`'s, for one AIR.
    Uni,
    /// `p3-batch-stark`'s, for a list of them.
    Batch,
}

/// The options of a prover and its verifier, besides their configuration and FRI's parameters.
#[derive(Clone, Copy, Debug)]
pub struct StarkOptions {
    pub(crate) bind_air: bool,
}

impl Default for StarkOptions {
    fn default() -> Self {
        Self { bind_air: true }
    }
}

impl StarkOptions {
    /// Binds each proof to its AIR.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether the challenger first observes the [`air_digest`](crate::air_digest), or a batch's
    /// [`batch_digest`](crate::batch_digest). Without that, a prover who can
    /// choose any of the AIR's constants or periodic values can forge a proof. Turn it off only for a fixed AIR and a
    /// verifier whose challenger starts empty.
    pub fn bind_air(self, bind_air: bool) -> Self {
        Self { bind_air }
    }
}

pub(crate) fn check_fri(fri: &FriParameters<()>) -> Result<()> {
    let ranges = [
        ("logBlowup", fri.log_blowup, 1..=MOST_BITS),
        ("logFinalPolyLen", fri.log_final_poly_len, 0..=MOST_BITS),
        ("maxLogArity", fri.max_log_arity, 1..=MOST_BITS),
        ("numQueries", fri.num_queries, 1..=MOST_QUERIES),
        ("batchProofOfWorkBits", fri.batch_proof_of_work_bits, 0..=MOST_BITS),
        ("commitProofOfWorkBits", fri.commit_proof_of_work_bits, 0..=MOST_BITS),
        ("queryProofOfWorkBits", fri.query_proof_of_work_bits, 0..=MOST_BITS),
    ];
    for (name, value, range) in ranges {
        ensure!(
            range.contains(&value),
            InvalidInput,
            "{name} is {value}; expected {} to {}",
            range.start(),
            range.end()
        );
    }
    Ok(())
}

pub(crate) fn with_trees<M>(fri: &FriParameters<()>, mmcs: M) -> FriParameters<M> {
    FriParameters {
        log_blowup: fri.log_blowup,
        log_final_poly_len: fri.log_final_poly_len,
        max_log_arity: fri.max_log_arity,
        num_queries: fri.num_queries,
        batch_proof_of_work_bits: fri.batch_proof_of_work_bits,
        commit_proof_of_work_bits: fri.commit_proof_of_work_bits,
        query_proof_of_work_bits: fri.query_proof_of_work_bits,
        mmcs,
    }
}
