//! The configurations that the GPU can prove: three fields, two hashes, and hiding or not.

use p3_air::Air;
use p3_air::symbolic::SymbolicAirBuilder;
use p3_fri::FriParameters;
use p3_uni_stark::StarkGenericConfig;
use primeshade::stark::Hash;
use primeshade_host::{Result, ensure};

use crate::{DataAir, GpuField};

/// The columns that hiding adds to each matrix. Plonky3 wants at least the extension's degree.
pub(crate) const RANDOM_COLUMNS: usize = 4;
const MOST_QUERIES: usize = 1024;
/// For a count of bits, or a logarithm. A 31-bit field has no more bits to sample.
pub(crate) const MOST_BITS: usize = 30;

/// What a prover and its verifier must agree on, besides their configuration and FRI's parameters.
#[derive(Clone, Copy, Debug)]
pub struct StarkOptions {
    bind_air: bool,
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

    /// Sets whether the challenger first observes the [`air_digest`](crate::air_digest). Without that, a prover who can
    /// choose any of the AIR's constants or periodic values can forge a proof. Turn it off only for a fixed AIR and a
    /// verifier whose challenger starts empty.
    pub fn bind_air(self, bind_air: bool) -> Self {
        Self { bind_air }
    }

    pub(crate) fn config<SC: GpuConfig>(self, air: &DataAir<SC::Val>, fri: &FriParameters<()>) -> Result<SC> {
        check(fri)?;
        SC::build(fri, self.bind_air.then(|| air.digest()).as_ref().map_or(&[], |digest| digest))
    }
}

/// One of the twelve `StarkConfig`s in [`goldilocks`], [`baby_bear`] and [`koala_bear`].
pub trait GpuConfig: StarkGenericConfig + Send + Sync + sealed::Sealed<Self::Val> {
    /// The field of the trace.
    type Val: GpuField;

    /// The configuration of this AIR's proofs, as Plonky3's own `prove` and `verify` take it. Its challenger has observed
    /// the AIR's digest. One that hides gets its seeds from the platform's secure generator.
    fn for_air(air: &impl Air<SymbolicAirBuilder<Self::Val>>, fri: &FriParameters<()>) -> Result<Self> {
        StarkOptions::new().config(&DataAir::of_air(air)?, fri)
    }

    /// The same with a challenger that starts empty, for proofs with [`StarkOptions::bind_air`] turned off.
    fn with_fri(fri: &FriParameters<()>) -> Result<Self> {
        check(fri)?;
        Self::build(fri, &[])
    }
}

pub(crate) mod sealed {
    use p3_uni_stark::{PreprocessedVerifierKey, Proof};

    use super::*;
    use crate::challenger::Sponge;
    use crate::constraint_check::Challenges;
    use crate::proof::{Contents, Digest};

    /// Whatever needs the concrete types, whose bounds would otherwise follow every generic function.
    pub trait Sealed<F: GpuField>: StarkGenericConfig {
        const HASH: Hash;
        /// The elements that hiding adds to a leaf, or zero.
        const SALT: usize;

        /// Its challenger has observed each byte of `prefix` as an element.
        fn build(fri: &FriParameters<()>, prefix: &[u8]) -> Result<Self>;
        /// Whether each commitment is a single root. Plonky3 0.8 accepts more, and ignores them.
        fn has_single_roots(proof: &Proof<Self>) -> bool;
        fn sponge(&self) -> Box<dyn Sponge<F>>;
        fn assemble(contents: Contents<F, F::Extension>) -> Proof<Self>;
        fn key_with_root(air: &DataAir<F>, log_rows: usize, root: Digest) -> PreprocessedVerifierKey<Self>;
        /// Commits to the preprocessed columns on the CPU.
        fn key(&self, air: &DataAir<F>, log_rows: usize) -> Option<PreprocessedVerifierKey<Self>>;
        fn satisfies(
            &self,
            air: &DataAir<F>,
            proof: &Proof<Self>,
            public_values: &[F],
            at: Challenges<F::Extension>,
        ) -> bool;
        fn verify(
            &self,
            air: &DataAir<F>,
            proof: &Proof<Self>,
            public_values: &[F],
            key: Option<&PreprocessedVerifierKey<Self>>,
        ) -> Result<(), String>;
    }
}

pub(crate) fn check(fri: &FriParameters<()>) -> Result<()> {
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

/// Inside a field's module. With hiding, FRI's proof is one field of the opening's proof.
macro_rules! gpu_config {
    ($config:ident, $hash:expr, salt $salt:expr, $(fri_in $fri_field:tt,)? |$fri:ident| $pcs:expr, $challenger:expr) => {
        impl GpuConfig for $config {
            type Val = F;
        }

        impl sealed::Sealed<F> for $config {
            const HASH: Hash = $hash;
            const SALT: usize = $salt;

            fn build($fri: &FriParameters<()>, prefix: &[u8]) -> Result<Self> {
                let mut challenger = $challenger;
                prefix.iter().for_each(|&byte| challenger.observe(F::from_u8(byte)));
                Ok(Self::new($pcs, challenger))
            }

            fn has_single_roots(proof: &Proof<Self>) -> bool {
                let Commitments { trace, quotient_chunks, random } = &proof.commitments;
                let layers = &proof.opening_proof$(.$fri_field)?.commit_phase_commits;
                [trace, quotient_chunks].into_iter().chain(random).chain(layers).all(|cap| cap.num_roots() == 1)
            }

            fn sponge(&self) -> Box<dyn Sponge<F>> {
                Box::new(self.initialise_challenger())
            }

            fn assemble(contents: Contents<F, EF>) -> Proof<Self> {
                let commitments = Commitments {
                    trace: Assemble::assemble(contents.trace_root),
                    quotient_chunks: Assemble::assemble(contents.quotient_root),
                    random: contents.random_root.map(Assemble::assemble),
                };
                Proof {
                    commitments,
                    opened_values: contents.opened_values,
                    opening_proof: Assemble::assemble(contents.opening),
                    degree_bits: contents.degree_bits,
                    ood_pow_witness: F::default(),
                }
            }

            fn key_with_root(air: &DataAir<F>, degree_bits: usize, root: Digest) -> PreprocessedVerifierKey<Self> {
                PreprocessedVerifierKey {
                    width: air.preprocessed_width(),
                    degree_bits,
                    commitment: Assemble::assemble(root),
                }
            }

            fn key(&self, air: &DataAir<F>, log_rows: usize) -> Option<PreprocessedVerifierKey<Self>> {
                if Self::SALT > 0 { None } else { Some(setup_preprocessed(self, air, log_rows).ok()??.1) }
            }

            fn satisfies(
                &self,
                air: &DataAir<F>,
                proof: &Proof<Self>,
                public_values: &[F],
                at: Challenges<EF>,
            ) -> bool {
                crate::constraint_check::satisfies_constraints(self, air, proof, public_values, at)
            }

            fn verify(
                &self,
                air: &DataAir<F>,
                proof: &Proof<Self>,
                public_values: &[F],
                key: Option<&PreprocessedVerifierKey<Self>>,
            ) -> Result<(), String> {
                verify_with_preprocessed(self, air, proof, public_values, key).map_err(|error| error.to_string())
            }
        }
    };
}

macro_rules! field_configs {
    (
        $(#[$doc:meta])* $module:ident: $field:ty, salt $salt:literal,
        $permutation:ty = $new_permutation:path, width $width:literal, rate $rate:literal, $serializing:ident
    ) => {
        $(#[$doc])*
        pub mod $module {
            use p3_air::BaseAir;
            use p3_blake3::Blake3;
            use p3_challenger::{CanObserve, DuplexChallenger, $serializing};
            use p3_commit::ExtensionMmcs;
            use p3_dft::Radix2DitParallel;
            use p3_field::PrimeCharacteristicRing;
            use p3_fri::{HidingFriPcs, TwoAdicFriPcs};
            use p3_merkle_tree::{MerkleTreeHidingMmcs, MerkleTreeMmcs};
            use p3_symmetric::{CompressionFunctionFromHasher, PaddingFreeSponge, SerializingHasher, TruncatedPermutation};
            use p3_uni_stark::{Commitments, PreprocessedVerifierKey, Proof, StarkConfig, setup_preprocessed, verify_with_preprocessed};
            use rand::SeedableRng;
            use rand::rngs::StdRng;

            use super::*;
            use crate::challenger::{Blake3Bytes, Sponge};
            use crate::proof::{Assemble, Contents, Digest};
            use crate::constraint_check::Challenges;

            type F = $field;
            type EF = <F as GpuField>::Extension;
            type Packed = <F as p3_field::Field>::Packing;
            type Dft = Radix2DitParallel<F>;
            type Pcs<Trees> = TwoAdicFriPcs<F, Dft, Trees, ExtensionMmcs<F, EF, Trees>>;
            type HidingPcs<Trees> = HidingFriPcs<F, Dft, Trees, ExtensionMmcs<F, EF, Trees>, StdRng>;

            type Poseidon2Rows = PaddingFreeSponge<$permutation, $width, $rate, $rate>;
            type Poseidon2Pairs = TruncatedPermutation<$permutation, 2, $rate, $width>;
            type Poseidon2Trees = MerkleTreeMmcs<Packed, Packed, Poseidon2Rows, Poseidon2Pairs, 2, $rate>;
            type HidingPoseidon2Trees = MerkleTreeHidingMmcs<Packed, Packed, Poseidon2Rows, Poseidon2Pairs, StdRng, 2, $rate, $salt>;
            type Duplex = DuplexChallenger<F, $permutation, $width, $rate>;

            type Blake3Rows = SerializingHasher<Blake3>;
            type Blake3Pairs = CompressionFunctionFromHasher<Blake3, 2, 32>;
            type Blake3Trees = MerkleTreeMmcs<F, u8, Blake3Rows, Blake3Pairs, 2, 32>;
            type HidingBlake3Trees = MerkleTreeHidingMmcs<F, u8, Blake3Rows, Blake3Pairs, StdRng, 2, 32, $salt>;
            type Serializing = $serializing<F, Blake3Bytes>;

            /// Poseidon2, with no hiding.
            pub type Poseidon2Config = StarkConfig<Pcs<Poseidon2Trees>, EF, Duplex>;
            /// Poseidon2, with hiding.
            pub type HidingPoseidon2Config = StarkConfig<HidingPcs<HidingPoseidon2Trees>, EF, Duplex>;
            /// BLAKE3, with no hiding.
            pub type Blake3Config = StarkConfig<Pcs<Blake3Trees>, EF, Serializing>;
            /// BLAKE3, with hiding.
            pub type HidingBlake3Config = StarkConfig<HidingPcs<HidingBlake3Trees>, EF, Serializing>;

            fn pcs<Trees: Clone>(fri: &FriParameters<()>, trees: Trees) -> Pcs<Trees> {
                Pcs::new(Dft::default(), trees.clone(), with_trees(fri, ExtensionMmcs::new(trees)))
            }

            /// A clone of hiding trees has a seed of its own.
            fn hiding_pcs<Trees: Clone>(fri: &FriParameters<()>, trees: Trees) -> Result<HidingPcs<Trees>> {
                let fri = with_trees(fri, ExtensionMmcs::new(trees.clone()));
                Ok(HidingPcs::new(Dft::default(), trees, fri, RANDOM_COLUMNS, generator()?))
            }

            fn generator() -> Result<StdRng> {
                primeshade_host::random::random_seed().map(StdRng::from_seed)
            }

            fn poseidon2_rows() -> Poseidon2Rows {
                Poseidon2Rows::new($new_permutation())
            }

            fn poseidon2_pairs() -> Poseidon2Pairs {
                Poseidon2Pairs::new($new_permutation())
            }

            gpu_config!(
                Poseidon2Config, Hash::Poseidon2, salt 0,
                |fri| pcs(fri, Poseidon2Trees::new(poseidon2_rows(), poseidon2_pairs(), 0)),
                Duplex::new($new_permutation())
            );
            gpu_config!(
                HidingPoseidon2Config, Hash::Poseidon2, salt $salt, fri_in 1,
                |fri| hiding_pcs(fri, HidingPoseidon2Trees::new(poseidon2_rows(), poseidon2_pairs(), 0, generator()?))?,
                Duplex::new($new_permutation())
            );
            gpu_config!(
                Blake3Config, Hash::Blake3, salt 0,
                |fri| pcs(fri, Blake3Trees::new(Blake3Rows::new(Blake3), Blake3Pairs::new(Blake3), 0)),
                Serializing::from_hasher(Vec::new(), Blake3)
            );
            gpu_config!(
                HidingBlake3Config, Hash::Blake3, salt $salt, fri_in 1,
                |fri| hiding_pcs(fri, HidingBlake3Trees::new(Blake3Rows::new(Blake3), Blake3Pairs::new(Blake3), 0, generator()?))?,
                Serializing::from_hasher(Vec::new(), Blake3)
            );
        }
    };
}

field_configs! {
    /// Goldilocks, with challenges in its quadratic extension.
    goldilocks: p3_goldilocks::Goldilocks, salt 3,
    p3_goldilocks::Poseidon2Goldilocks<8> = p3_goldilocks::default_goldilocks_poseidon2_8, width 8, rate 4, SerializingChallenger64
}
field_configs! {
    /// BabyBear, with challenges in its quartic extension.
    baby_bear: p3_baby_bear::BabyBear, salt 5,
    p3_baby_bear::Poseidon2BabyBear<16> = p3_baby_bear::default_babybear_poseidon2_16, width 16, rate 8, SerializingChallenger32
}
field_configs! {
    /// KoalaBear, with challenges in its quartic extension.
    koala_bear: p3_koala_bear::KoalaBear, salt 5,
    p3_koala_bear::Poseidon2KoalaBear<16> = p3_koala_bear::default_koalabear_poseidon2_16, width 16, rate 8, SerializingChallenger32
}
