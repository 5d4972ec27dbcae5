//! Bad input gets the right code and a message that names the cause, and harms nothing.

use pollster::block_on;
use primeshade::ErrorCode::{Disposed, InvalidInput, TooLarge};
use primeshade::{BytewiseOperation, Context, ContextOptions, ErrorCode, FieldOptions, NttOptions, Result};

use crate::support::*;

#[track_caller]
pub fn assert_refused<T>(outcome: Result<T>, code: ErrorCode, cause: &str) {
    let Err(error) = outcome else { panic!("expected an error about \"{cause}\"") };
    assert!(error.code() == code && error.to_string().contains(cause), "{error:?}");
}

#[test]
fn bad_fields_are_refused() {
    let plain = FieldOptions::new();
    assert_refused(GPU.field("bn128", &plain), InvalidInput, "bn254.fr, bn254.fp");
    assert_refused(GPU.prime_field(&big(1 << 20), &plain), InvalidInput, "even");
    assert_refused(GPU.prime_field(&(two_to(521) - 1u32), &plain), InvalidInput, "521 bits");
    // 1, a Carmichael number, a square, and a strong pseudoprime to every base up to 37.
    for composite in [1u128, 561, 1093 * 1093, 318_665_857_834_031_151_167_461] {
        assert_refused(GPU.prime_field(&composite.into(), &plain), InvalidInput, "not prime");
    }
    for root in [0u32, 7] {
        assert_refused(GPU.field("goldilocks", &plain.clone().root(root)), InvalidInput, "not a power of two");
    }
    for modulus in [big(0), big(1), big(256)] {
        assert_refused(GPU.bytewise(Some(&modulus)), InvalidInput, "odd number above 1");
    }
    assert_refused(GPU.bytewise(Some(&(two_to(2048) + 1u32))), InvalidInput, "2049 bits");
}

#[test]
fn bad_data_is_refused_and_changes_nothing() {
    let (plain, options) = (FieldOptions::new(), NttOptions::new());
    let field = GPU.field("goldilocks", &plain).unwrap();
    let mut vector = field.upload(&[1u64, 2, 3, 4, 5, 6]).unwrap();
    assert_refused(field.upload(&[0u8; 12]), InvalidInput, "cuts an element");
    assert_refused(vector.ntt(&options), InvalidInput, "6 rows");
    assert_refused(vector.ntt(&options.clone().columns(4)), InvalidInput, "4 columns");
    assert_refused(vector.ntt(&options.clone().columns(0)), InvalidInput, "columns is 0");
    assert_refused(vector.intt(&options.clone().columns(3).shift(GOLDILOCKS)), InvalidInput, "shift is zero");
    assert_refused(vector.lde(29, &options.clone().columns(3)), TooLarge, "4 GiB");
    assert_refused(vector.add(&field.upload(&[1u64]).unwrap()), InvalidInput, "6 and 1 elements");
    assert_refused(block_on(vector.read_into(&mut [0u64; 5])), InvalidInput, "40 bytes");
    assert_refused(block_on(field.ntt::<u64>(&[], &options)), InvalidInput, "0 rows");

    let other =
        |gpu: &Context, options: &FieldOptions| gpu.field("goldilocks", options).unwrap().upload(&[0u64; 6]).unwrap();
    assert_refused(vector.mul(&other(&GPU, &plain.clone().montgomery(true))), InvalidInput, "Montgomery");
    assert_refused(vector.mul(&other(&SMALL_GPU, &plain)), InvalidInput, "another context");
    assert_eq!(block_on(vector.add(&other(&GPU, &plain)).unwrap().read::<u64>()).unwrap(), [1, 2, 3, 4, 5, 6]);

    let bytewise = GPU.bytewise(None).unwrap();
    assert_refused(
        block_on(bytewise.compute(BytewiseOperation::Add, &[0; 33], &[0; 32])),
        InvalidInput,
        "a has 33 bytes",
    );
    assert_refused(bytewise.upload(&[0; 64], &[0; 32]), InvalidInput, "2 and 1 numbers");
    assert_refused(block_on(bytewise.upload(&[], &[]).unwrap().read()), InvalidInput, "no results");
}

#[test]
fn transforms_past_the_root_or_a_binding_are_refused() {
    let ntt = |gpu: &Context, name, options, bytes| {
        block_on(gpu.field(name, &options)?.ntt(&vec![0u8; bytes], &NttOptions::new()))
    };
    assert_refused(ntt(&GPU, "secp256k1.fp", FieldOptions::new(), 4 * 32), InvalidInput, "at most 2^1");
    assert_refused(ntt(&GPU, "goldilocks", FieldOptions::new().root(1u64 << 48), 8 * 8), InvalidInput, "at most 2^2");
    assert_refused(ntt(&SMALL_GPU, "goldilocks", FieldOptions::new(), 16384), TooLarge, "storage binding");
}

#[test]
fn bad_context_options_are_refused() {
    let open = |options: ContextOptions| block_on(Context::new(&options));
    assert_refused(open(ContextOptions::new().limit("maxBufferSizes", 1 << 20)), InvalidInput, "maxBufferSize,");
    assert_refused(open(ContextOptions::new().limit("maxBufferSize", 8)), InvalidInput, "at least 512");
    assert_refused(open(ContextOptions::new().memory_budget(0)), InvalidInput, "memoryBudget");
}

#[test]
fn a_disposed_context_refuses_everything() {
    let gpu = context(ContextOptions::new());
    let field = gpu.field("goldilocks", &FieldOptions::new()).unwrap();
    let mut vector = field.upload(&[1u64]).unwrap();
    gpu.dispose();
    assert_refused(vector.neg(), Disposed, "context");
    assert_refused(block_on(vector.read::<u64>()), Disposed, "context");
    assert_refused(block_on(field.ready()), Disposed, "context");
    assert_refused(block_on(gpu.sync()), Disposed, "context");
    assert_eq!(gpu.memory_used(), 0);
}
