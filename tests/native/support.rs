//! Contexts, seeded data and an encoder that owes nothing to the library.

use std::sync::LazyLock;

use pollster::block_on;
use primeshade::{BigUint, Context, ContextOptions, Endian, FieldOptions};

pub static GPU: LazyLock<Context> = LazyLock::new(|| context(ContextOptions::new()));

/// Every limit at or near its least, so that small inputs take every splitting path.
pub static SMALL_GPU: LazyLock<Context> = LazyLock::new(|| {
    context(
        ContextOptions::new()
            .limit("maxStorageBufferBindingSize", 8192)
            .limit("maxComputeWorkgroupsPerDimension", 3)
            .limit("maxComputeInvocationsPerWorkgroup", 16)
            .limit("maxComputeWorkgroupStorageSize", 4096),
    )
});

pub static VECTORS: LazyLock<serde_json::Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../vectors.json")).unwrap());

pub const GOLDILOCKS: u64 = 0xffff_ffff_0000_0001;
pub const BABY_BEAR: u64 = 0x7800_0001;
pub const KOALA_BEAR: u64 = 0x7f00_0001;

pub fn context(options: ContextOptions) -> Context {
    block_on(Context::new(&options)).expect("these tests need an adapter; `npm test` sets one up")
}

/// The first value in the quick tier, and the second under `npm run test:full`.
pub fn by_tier<T>(quick: T, full: T) -> T {
    if std::env::var_os("PRIMESHADE_FULL").is_some() { full } else { quick }
}

pub fn big(value: u64) -> BigUint {
    value.into()
}

pub fn two_to(exponent: usize) -> BigUint {
    big(1) << exponent
}

pub fn hex(value: &serde_json::Value) -> BigUint {
    BigUint::parse_bytes(&value.as_str().unwrap().as_bytes()[2..], 16).unwrap()
}

/// Any bit patterns of so many bytes.
pub fn random_numbers(seed: u64, count: usize, bytes: usize) -> Vec<BigUint> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| BigUint::from_bytes_le(&(0..bytes).map(|_| rng.u8(..)).collect::<Vec<_>>())).collect()
}

pub fn random_words(seed: u64, count: usize) -> Vec<u64> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| rng.u64(..)).collect()
}

pub fn to_bytes<'a>(values: impl IntoIterator<Item = &'a BigUint>, size: usize, endian: Endian) -> Vec<u8> {
    let bytes = |value: &BigUint| {
        let mut bytes = value.to_bytes_le();
        assert!(bytes.len() <= size);
        bytes.resize(size, 0);
        if endian == Endian::Big {
            bytes.reverse();
        }
        bytes
    };
    values.into_iter().flat_map(bytes).collect()
}

pub fn all_pairs(values: &[BigUint]) -> (Vec<BigUint>, Vec<BigUint>) {
    values.iter().flat_map(|a| values.iter().map(move |b| (a.clone(), b.clone()))).unzip()
}

pub fn encodings() -> impl Iterator<Item = (Endian, bool, FieldOptions)> {
    let all = [(Endian::Little, false), (Endian::Little, true), (Endian::Big, false), (Endian::Big, true)];
    all.into_iter()
        .map(|(endian, montgomery)| (endian, montgomery, FieldOptions::new().endian(endian).montgomery(montgomery)))
}

/// Like `assert_eq!`, but prints only the first item that differs.
#[track_caller]
pub fn assert_same<T: PartialEq + std::fmt::Debug>(actual: &[T], expected: &[T], item_length: usize, what: &str) {
    assert_eq!(actual.len(), expected.len(), "{what}: lengths differ");
    for (index, (actual, expected)) in actual.chunks(item_length).zip(expected.chunks(item_length)).enumerate() {
        assert_eq!(actual, expected, "{what}: item {index} differs");
    }
}

/// Runs a function for each field, as a test of its own. A new field joins every such suite here.
macro_rules! for_every_field {
    ($check:ident) => {
        mod $check {
            use ark_ff::PrimeField;
            use $crate::support::{BABY_BEAR, GOLDILOCKS, KOALA_BEAR, big, two_to};

            $crate::support::for_every_field! { $check:
                goldilocks = big(GOLDILOCKS),
                bn254_fr = ark_bn254::Fr::MODULUS.into(),
                #[ignore = "the quick tier has a field of the same size"]
                bn254_fp = ark_bn254::Fq::MODULUS.into(),
                #[ignore = "the quick tier has a field of the same size"]
                bls12_381_fr = ark_bls12_381::Fr::MODULUS.into(),
                bls12_381_fp = ark_bls12_381::Fq::MODULUS.into(),
                #[ignore = "the quick tier has a field of the same size"]
                secp256k1_fr = ark_secp256k1::Fr::MODULUS.into(),
                secp256k1_fp = ark_secp256k1::Fq::MODULUS.into(),
                #[ignore = "the quick tier has a field of the same size"]
                bls12_377_fr = ark_bls12_377::Fr::MODULUS.into(),
                #[ignore = "the quick tier has a field of the same size"]
                bls12_377_fp = ark_bls12_377::Fq::MODULUS.into(),
                #[ignore = "the quick tier has a field of the same size"]
                pallas_fr = ark_pallas::Fr::MODULUS.into(),
                #[ignore = "the quick tier has a field of the same size"]
                pallas_fp = ark_pallas::Fq::MODULUS.into(),
                three = big(3),
                baby_bear = big(BABY_BEAR),
                koala_bear = big(KOALA_BEAR),
                mersenne_31_bits = two_to(31) - 1u32,
                prime_of_14_bits = big(12_289),
                prime_of_32_bits = big(0xc000_0001),
                prime_of_33_bits = big(0x1_0050_0001),
                mersenne_127_bits = two_to(127) - 1u32,
                #[ignore = "the quick tier has a field of the same size"]
                curve25519_255_bits = two_to(255) - 19u32,
                #[ignore = "the quick tier has a field of the same size"]
                nist_384_bits = two_to(384) - two_to(128) - two_to(96) + two_to(32) - 1u32,
            }
        }
    };
    ($check:ident: $($(#[$attribute:meta])* $name:ident = $modulus:expr,)+) => {
        $(#[test]
        $(#[$attribute])*
        fn $name() {
            pollster::block_on(super::$check($modulus)).unwrap();
        })+
    };
}
pub(crate) use for_every_field;
