//! The configurations that the GPU can prove: three fields, two hashes, and hiding or not.

use p3_air::Air;
use p3_air::symbolic::SymbolicAirBuilder;
use p3_fri::FriParameters;
use p3_uni_stark::StarkGenericConfig;
use primeshade_host::Result;
use primeshade_host::random::random_seed;

use crate::digest::batch_digest;
use crate::settings::check_fri;
use crate::symbolic::TableBuilder;
use crate::{DataAir, GpuField};

/// One of the twelve `StarkConfig`s in [`goldilocks`], [`baby_bear`] and [`koala_bear`].
pub trait GpuConfig: StarkGenericConfig + Send + Sync + sealed::Sealed<Self::Val> {
    /// The field of the trace.
    type Val: GpuField;

    /// The configuration of this AIR's proofs, as Plonky3's own `prove` and `verify` take it. Its challenger has observed
    /// the AIR's digest. One that hides gets its seeds from the platform's secure generator.
    fn for_air(air: &impl Air<SymbolicAirBuilder<Self::Val>>, fri: &FriParameters<()>) -> Result<Self> {
        fresh(fri, &DataAir::of_air(air)?.digest())
    }

    /// The same for a batch of these AIRs, as `prove_batch` and `verify_batch` take it.
    fn for_batch(airs: &[impl Air<TableBuilder<Self::Val>>], fri: &FriParameters<()>) -> Result<Self> {
        fresh(fri, &batch_digest(airs)?)
    }

    /// The same with a challenger that starts empty, for proofs with [`StarkOptions::bind_air`](crate::StarkOptions) off.
    fn with_fri(fri: &FriParameters<()>) -> Result<Self> {
        fresh(fri, &[])
    }
}

/// A configuration with secret seeds, whose challenger has observed each byte of `prefix` as an element.
pub(crate) fn fresh<SC: GpuConfig>(fri: &FriParameters<()>, prefix: &[u8]) -> Result<SC> {
    check_fri(fri)?;
    SC::build(fri, prefix, random_seed)
}

pub(crate) mod sealed {
    use p3_batch_stark::common::GlobalPreprocessed;
    use p3_batch_stark::{BatchProof, Commitment, CommonData, PcsProof};
    use p3_lookup::Lookups;
    use p3_uni_stark::{PreprocessedVerifierKey, Proof};

    use super::*;
    use crate::TableAir;
    use crate::challenger::Sponge;
    use crate::layout::LayOut;
    use crate::proof::{Digest, OpeningContents, TableContents};
    use crate::settings::Settings;

    /// Whatever needs the concrete types, whose bounds would otherwise follow every generic function.
    pub trait Sealed<F: GpuField>: StarkGenericConfig {
        const SETTINGS: Settings;
        const LAY_OUT: LayOut<F>;

        /// With hiding, `salt_seed` gives the seed for the salts of what it commits to. All its other seeds are secret.
        fn build(fri: &FriParameters<()>, prefix: &[u8], salt_seed: fn() -> Result<[u8; 32]>) -> Result<Self>;
        fn sponge(&self) -> Box<dyn Sponge<F>>;
        fn commitment(root: Digest) -> Commitment<Self>;
        fn opening(contents: OpeningContents<F, F::Extension>) -> PcsProof<Self>;
        /// The two types are the same.
        fn table(contents: TableContents<F::Extension>) -> TableContents<Self::Challenge>;
        /// Whether each commitment is a single root, with those of FRI's layers. Plonky3 0.8 accepts more, and ignores them.
        fn has_single_roots(commitments: &[Option<&Commitment<Self>>], opening: &PcsProof<Self>) -> bool;
        /// Commits on the CPU to the AIRs' preprocessed columns, of which there are some.
        fn preprocessed_root(&self, airs: &[TableAir<F>]) -> Result<Digest, String>;
        fn common_data(preprocessed: Option<GlobalPreprocessed<Self>>, lookups: Vec<Lookups<F>>) -> CommonData<Self>;
        fn verify(
            &self,
            air: &DataAir<F>,
            proof: &Proof<Self>,
            public_values: &[F],
            key: Option<&PreprocessedVerifierKey<Self>>,
        ) -> Result<(), String>;
        fn verify_batch(
            &self,
            airs: &[TableAir<F>],
            proof: &BatchProof<Self>,
            public_values: &[Vec<F>],
            common: &CommonData<Self>,
        ) -> Result<(), String>;
    }
}

/// Inside a field's module. With hiding, FRI's proof is one field of the opening's proof.
macro_rules! gpu_config {
    ($config:ident, $hash:expr, salt $salt:expr, $(fri_in $fri_field:tt,)? |$fri:ident, $seed:pat_param| $pcs:expr, $challenger:expr) => {
        impl GpuConfig for $config {
            type Val = F;
        }

        impl sealed::Sealed<F> for $config {
            const SETTINGS: Settings = Settings { hash: $hash, salt: $salt };
            const LAY_OUT: LayOut<F> = Layout::new;

            fn build($fri: &FriParameters<()>, prefix: &[u8], $seed: fn() -> Result<[u8; 32]>) -> Result<Self> {
                let mut challenger = $challenger;
                prefix.iter().for_each(|&byte| challenger.observe(F::from_u8(byte)));
                Ok(Self::new($pcs, challenger))
            }

            fn sponge(&self) -> Box<dyn Sponge<F>> {
                Box::new(self.initialise_challenger())
            }

            fn commitment(root: Digest) -> Commitment<Self> {
                Assemble::assemble(root)
            }

            fn opening(contents: OpeningContents<F, EF>) -> PcsProof<Self> {
                Assemble::assemble(contents)
            }

            fn table(contents: TableContents<EF>) -> TableContents<EF> {
                contents
            }

            fn has_single_roots(commitments: &[Option<&Commitment<Self>>], opening: &PcsProof<Self>) -> bool {
                let layers = &opening$(.$fri_field)?.commit_phase_commits;
                commitments.iter().flatten().copied().chain(layers).all(|cap| cap.num_roots() == 1)
            }

            fn preprocessed_root(&self, airs: &[TableAir<F>]) -> Result<Digest, String> {
                let on_domain = |matrix: RowMajorMatrix<F>| {
                    let log_rows = (matrix.values.len() / matrix.width).ilog2() as usize + self.is_zk();
                    (TwoAdicMultiplicativeCoset::new(F::ONE, log_rows).expect("its size was checked"), matrix)
                };
                let matrices: Vec<_> = airs.iter().filter_map(TableAir::preprocessed_trace).map(on_domain).collect();
                type Challenger = <$config as StarkGenericConfig>::Challenger;
                let outcome = UnivariateStarkPcs::<EF, Challenger>::commit_preprocessing(self.pcs(), matrices);
                outcome.map(|(cap, _)| DigestWord::digest(cap.roots()[0])).map_err(|error| error.to_string())
            }

            fn common_data(preprocessed: Option<GlobalPreprocessed<Self>>, lookups: Vec<Lookups<F>>) -> CommonData<Self> {
                CommonData::new(preprocessed, lookups)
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

            fn verify_batch(
                &self,
                airs: &[TableAir<F>],
                proof: &BatchProof<Self>,
                public_values: &[Vec<F>],
                common: &CommonData<Self>,
            ) -> Result<(), String> {
                verify_batch(self, airs, proof, public_values, common).map_err(|error| error.to_string())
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
            use p3_batch_stark::common::GlobalPreprocessed;
            use p3_batch_stark::{BatchProof, Commitment, CommonData, PcsProof, verify_batch};
            use p3_blake3::Blake3;
            use p3_challenger::{CanObserve, DuplexChallenger, $serializing};
            use p3_commit::{ExtensionMmcs, UnivariateStarkPcs};
            use p3_dft::Radix2DitParallel;
            use p3_field::PrimeCharacteristicRing;
            use p3_field::coset::TwoAdicMultiplicativeCoset;
            use p3_fri::{HidingFriPcs, TwoAdicFriPcs};
            use p3_lookup::Lookups;
            use p3_matrix::dense::RowMajorMatrix;
            use p3_merkle_tree::{MerkleTreeHidingMmcs, MerkleTreeMmcs};
            use p3_symmetric::{CompressionFunctionFromHasher, PaddingFreeSponge, SerializingHasher, TruncatedPermutation};
            use p3_uni_stark::{PreprocessedVerifierKey, Proof, StarkConfig, verify_with_preprocessed};
            use primeshade::stark::Hash;
            use rand::SeedableRng;
            use rand::rngs::StdRng;

            use super::*;
            use crate::TableAir;
            use crate::challenger::{Blake3Bytes, Sponge};
            use crate::layout::{LayOut, Layout};
            use crate::proof::{Assemble, Digest, DigestWord, OpeningContents, TableContents};
            use crate::settings::{RANDOM_COLUMNS, Settings, with_trees};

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

            fn hiding_pcs<Trees>(fri: &FriParameters<()>, salt_seed: [u8; 32], trees: fn(StdRng) -> Trees) -> Result<HidingPcs<Trees>> {
                let secret = || random_seed().map(StdRng::from_seed);
                let fri = with_trees(fri, ExtensionMmcs::new(trees(secret()?)));
                Ok(HidingPcs::new(Dft::default(), trees(StdRng::from_seed(salt_seed)), fri, RANDOM_COLUMNS, secret()?))
            }

            fn poseidon2_rows() -> Poseidon2Rows {
                Poseidon2Rows::new($new_permutation())
            }

            fn poseidon2_pairs() -> Poseidon2Pairs {
                Poseidon2Pairs::new($new_permutation())
            }

            gpu_config!(
                Poseidon2Config, Hash::Poseidon2, salt 0,
                |fri, _| pcs(fri, Poseidon2Trees::new(poseidon2_rows(), poseidon2_pairs(), 0)),
                Duplex::new($new_permutation())
            );
            gpu_config!(
                HidingPoseidon2Config, Hash::Poseidon2, salt $salt, fri_in 1,
                |fri, seed| hiding_pcs(fri, seed()?, |salts| HidingPoseidon2Trees::new(poseidon2_rows(), poseidon2_pairs(), 0, salts))?,
                Duplex::new($new_permutation())
            );
            gpu_config!(
                Blake3Config, Hash::Blake3, salt 0,
                |fri, _| pcs(fri, Blake3Trees::new(Blake3Rows::new(Blake3), Blake3Pairs::new(Blake3), 0)),
                Serializing::from_hasher(Vec::new(), Blake3)
            );
            gpu_config!(
                HidingBlake3Config, Hash::Blake3, salt $salt, fri_in 1,
                |fri, seed| hiding_pcs(fri, seed()?, |salts| HidingBlake3Trees::new(Blake3Rows::new(Blake3), Blake3Pairs::new(Blake3), 0, salts))?,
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
