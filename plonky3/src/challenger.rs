//! Plonky3's challengers, with their proofs of work found on the GPU.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use p3_blake3::Blake3;
use p3_challenger::{
    CanFinalizeDigest, CanObserve, CanSample, CanSampleBits, DuplexChallenger, GrindingChallenger, HashChallenger,
    SerializingChallenger32, SerializingChallenger64,
};
use p3_field::PrimeField32;
use p3_symmetric::{
    CompressionFunctionFromHasher, CryptographicHasher, CryptographicPermutation, PaddingFreeSponge,
    PseudoCompressionFunction, SerializingHasher, TruncatedPermutation,
};
use primeshade::stark::scheme::{Commitment, Job, Puzzle};
use primeshade_host::{Result, ensure};

use crate::GpuField;
use crate::proof::{Digest, DigestWord};

pub(crate) type Blake3Bytes = HashChallenger<u8, Blake3, 32>;

/// What a transcript asks of any of Plonky3's challengers. Their own traits cannot be objects, so each protocol would be
/// compiled once for each challenger.
pub trait AnyChallenger<F>: Send {
    fn observe_value(&mut self, value: F);
    fn sample_value(&mut self) -> F;
    fn sample_index(&mut self, bits: usize) -> usize;
    /// Observes the witness of a proof of work, and says whether it holds.
    fn take_witness(&mut self, bits: usize, witness: F) -> bool;
}

impl<F, C: CanSample<F> + CanObserve<F> + GrindingChallenger<Witness = F> + Send> AnyChallenger<F> for C {
    fn observe_value(&mut self, value: F) {
        self.observe(value);
    }

    fn sample_value(&mut self) -> F {
        self.sample()
    }

    fn sample_index(&mut self, bits: usize) -> usize {
        self.sample_bits(bits)
    }

    fn take_witness(&mut self, bits: usize, witness: F) -> bool {
        self.check_witness(bits, witness)
    }
}

/// A challenger that the GPU can grind for, with the hash that its trees have.
pub trait Sponge<F>: AnyChallenger<F> {
    fn duplicate(&self) -> Box<dyn Sponge<F>>;

    fn observe_root(&mut self, root: &Digest);

    /// Takes a challenger whose last act was to observe.
    fn puzzle(&self) -> Puzzle;

    /// The nodes of the Merkle tree over these rows, by this challenger's hash. The root is node 1.
    fn tree(&self, rows: &[Vec<F>]) -> Vec<Digest>;
}

fn tree_with<F: Clone, W: DigestWord + Copy, const N: usize>(
    rows: &[Vec<F>],
    of_rows: impl CryptographicHasher<F, [W; N]>,
    of_pairs: impl PseudoCompressionFunction<[W; N], 2>,
) -> Vec<Digest> {
    let mut nodes = rows.iter().map(|row| of_rows.hash_slice(row)).collect::<Vec<_>>().repeat(2);
    for parent in (1..rows.len()).rev() {
        nodes[parent] = of_pairs.compress([nodes[2 * parent], nodes[2 * parent + 1]]);
    }
    nodes.into_iter().map(W::digest).collect()
}

impl<F, P, const WIDTH: usize, const RATE: usize> Sponge<F> for DuplexChallenger<F, P, WIDTH, RATE>
where
    F: GpuField,
    P: CryptographicPermutation<[F; WIDTH]> + CryptographicPermutation<[F::Packing; WIDTH]> + Send + 'static,
{
    fn duplicate(&self) -> Box<dyn Sponge<F>> {
        Box::new(self.clone())
    }

    fn observe_root(&mut self, root: &Digest) {
        self.observe(F::words::<RATE>(root));
    }

    /// The rate is the inputs and then zeros. The capacity's first element gains their count, the witness included.
    fn puzzle(&self) -> Puzzle {
        let (place, mut elements) = (self.input_buffer.len(), self.sponge_state);
        elements[..place].copy_from_slice(&self.input_buffer);
        elements[place..RATE].fill(F::ZERO);
        elements[RATE] += F::from_usize(place + 1);
        let size = size_of::<F::Word>();
        let state = std::array::from_fn(|byte| elements[byte / size].as_canonical_u64().to_le_bytes()[byte % size]);
        Puzzle { state, place: place as u32 }
    }

    fn tree(&self, rows: &[Vec<F>]) -> Vec<Digest> {
        let of_rows = PaddingFreeSponge::<_, WIDTH, RATE, RATE>::new(self.permutation.clone());
        tree_with::<F, F, RATE>(rows, of_rows, TruncatedPermutation::<_, 2, RATE, WIDTH>::new(self.permutation.clone()))
    }
}

macro_rules! serializing_sponge {
    ($challenger:ident, $($bound:tt)+) => {
        impl<F: $($bound)+> Sponge<F> for $challenger<F, Blake3Bytes> {
            fn duplicate(&self) -> Box<dyn Sponge<F>> {
                Box::new(self.clone())
            }

            fn observe_root(&mut self, root: &Digest) {
                self.observe(p3_symmetric::Hash::<F, u8, 32>::from(*root));
            }

            /// Before it grinds, it squeezes all that it has observed into one digest.
            fn puzzle(&self) -> Puzzle {
                let mut state = [0; 64];
                state[..32].copy_from_slice(&self.clone().finalize());
                Puzzle { state, place: 0 }
            }

            fn tree(&self, rows: &[Vec<F>]) -> Vec<Digest> {
                let of_pairs = CompressionFunctionFromHasher::<_, 2, 32>::new(Blake3);
                tree_with::<F, u8, 32>(rows, SerializingHasher::new(Blake3), of_pairs)
            }
        }
    };
}

serializing_sponge!(SerializingChallenger32, GpuField + PrimeField32);
serializing_sponge!(SerializingChallenger64, GpuField);

/// A handle to a challenger. A transcript borrows its challenger for good and grinds without waiting, so the prover keeps
/// a second handle, through which it supplies each witness beforehand.
#[derive(Clone)]
pub(crate) struct Challenger<F>(Arc<Mutex<State<F>>>);

struct State<F> {
    sponge: Box<dyn Sponge<F>>,
    witness: F,
}

impl<F: GpuField> Challenger<F> {
    pub(crate) fn new(sponge: Box<dyn Sponge<F>>) -> Self {
        Self(Arc::new(Mutex::new(State { sponge, witness: F::ZERO })))
    }

    /// Finds the witness for the transcript's next step, which will `observe` something and then grind so many bits.
    pub(crate) async fn find_witness(
        &self,
        job: &Job<'_>,
        bits: usize,
        observe: impl FnOnce(&mut dyn Sponge<F>),
    ) -> Result<()> {
        if bits == 0 {
            return Ok(());
        }
        let mut ahead = self.sponge();
        observe(&mut *ahead);
        let witness = F::from_u64(job.grind(&ahead.puzzle(), bits as u32).await?);
        ensure!(ahead.take_witness(bits, witness), Internal, "the GPU found a proof of work that does not hold");
        self.lock().witness = witness;
        Ok(())
    }

    pub(crate) fn sponge(&self) -> Box<dyn Sponge<F>> {
        self.lock().sponge.duplicate()
    }

    /// See [`Sponge::tree`].
    pub(crate) fn tree(&self, rows: &[Vec<F>]) -> Vec<Digest> {
        self.lock().sponge.tree(rows)
    }

    fn lock(&self) -> MutexGuard<'_, State<F>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A commitment, whatever its hash.
#[derive(Clone)]
pub(crate) struct Root(pub(crate) Digest);

impl Root {
    pub(crate) fn of(commitment: &Commitment) -> Self {
        Self(commitment.root())
    }
}

impl<F: GpuField> CanObserve<Root> for Challenger<F> {
    fn observe(&mut self, root: Root) {
        self.lock().sponge.observe_root(&root.0);
    }
}

impl<F: GpuField> CanObserve<F> for Challenger<F> {
    fn observe(&mut self, value: F) {
        self.lock().sponge.observe_value(value);
    }
}

impl<F: GpuField> CanSample<F> for Challenger<F> {
    fn sample(&mut self) -> F {
        self.lock().sponge.sample_value()
    }
}

impl<F: GpuField> CanSampleBits<usize> for Challenger<F> {
    fn sample_bits(&mut self, bits: usize) -> usize {
        self.lock().sponge.sample_index(bits)
    }
}

impl<F: GpuField> GrindingChallenger for Challenger<F> {
    type Witness = F;

    fn grind(&mut self, bits: usize) -> F {
        let State { sponge, witness } = &mut *self.lock();
        sponge.take_witness(bits, *witness);
        *witness
    }
}
