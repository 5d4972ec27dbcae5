//! The search for a proof-of-work witness.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use primeshade_host::{Error, ErrorCode, Result};

use super::field::ProofField;
use crate::gpu::{Family, Gpu, Kernel, Prelude, Target, kernels, wgsl};
use crate::stark::Hash;
use crate::stark::hash::{BLOCK_WORK, Hashing};

/// The candidates between two looks at the outcome.
const LOG_MOST_CANDIDATES: u32 = 24;

/// What one of Plonky3's challengers would hash next, but for the witness of a proof of work.
pub struct Puzzle {
    /// A duplex sponge's plain state, or a serializing challenger's last digest and then zeros.
    pub state: [u8; 64],
    /// The element of a sponge that the witness takes.
    pub place: u32,
}

#[derive(PartialEq)]
pub(crate) struct Grinding(pub(crate) Hashing);

impl Family for Grinding {
    fn subject(&self) -> String {
        format!("grinding with {}", self.0.subject())
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![&kernels::scheme::GRIND]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        let sampler = match self.0.hash {
            Hash::Poseidon2 => wgsl!("stark/scheme/grind_poseidon2"),
            Hash::Blake3 => wgsl!("stark/scheme/grind_blake3"),
        };
        self.0.preludes(target).into_iter().map(|hash| hash.line(sampler)).collect()
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        async {
            let (field, hash) = (ProofField::for_self_test(gpu, &self.0.prime)?, self.0.hash);
            let puzzle = Puzzle { state: std::array::from_fn(|index| index as u8), place: 2 };
            let witness = search(&field, hash, &puzzle, 7, 0).await?;
            Ok(witness == Some(self.0.config().known_witnesses[hash as usize].into()))
        }
        .boxed()
    }
}

/// The least witness after which so many sampled bits are zero, up to 30. It is the one that Plonky3 finds on one thread.
pub(super) async fn grind(field: &ProofField, hash: Hash, puzzle: &Puzzle, bits: u32) -> Result<u64> {
    let mut first = 0;
    while first + u64::from(candidates(bits)) <= field.modulus {
        if let Some(witness) = search(field, hash, puzzle, bits, first).await? {
            return Ok(witness);
        }
        first += u64::from(candidates(bits));
    }
    let message = format!("no element of the field is a proof of work of {bits} bits here; expected fewer bits");
    Err(Error::new(ErrorCode::InvalidInput, message))
}

/// These hold a witness 98 times in 100, and threads that start after one is found do nothing.
fn candidates(bits: u32) -> u32 {
    1 << (bits + 2).min(LOG_MOST_CANDIDATES)
}

async fn search(field: &ProofField, hash: Hash, puzzle: &Puzzle, bits: u32, first: u64) -> Result<Option<u64>> {
    let (gpu, state) = (field.gpu(), crate::field::to_words::<u32>(&puzzle.state));
    let found = gpu.upload_words(&[0])?;
    let arguments = kernels::scheme::Grind {
        count: candidates(bits),
        first_candidate: &[first as u32, (first >> 32) as u32],
        mask: (1u32 << bits) - 1,
        front: &state[..8],
        back: &state[8..],
        place: puzzle.place,
        factor: &field.factor(field.radix),
        found: &found,
    };
    gpu.dispatch(&gpu.program(Grinding(Hashing::new(hash, &field.base))), arguments)
        .threads(candidates(bits), BLOCK_WORK);
    let complement = gpu.read_short(&found, 1).await?[0];
    Ok((complement > 0).then(|| first + u64::from(!complement)))
}
