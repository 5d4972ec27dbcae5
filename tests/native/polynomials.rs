//! Reductions, scans, series and rearrangements in prime fields, against num-bigint.

use futures_util::FutureExt;
use futures_util::future::join_all;
use pollster::block_on;
use primeshade::ErrorCode::{InvalidInput, TooLarge};
use primeshade::{BigUint, Context, ContextOptions, Endian, FieldOptions, Order, Result, Vector};

use crate::bad_input::assert_refused;
use crate::support::*;
use crate::transforms::in_order;

for_every_field!(matches_big_integers);

fn bn254() -> BigUint {
    <ark_bn254::Fr as ark_ff::PrimeField>::MODULUS.into()
}

async fn matches_big_integers(p: BigUint) -> Result<()> {
    // A software adapter takes seconds to compile these for each wide field.
    if !by_tier(p.bits() <= 64 || p == bn254(), true) {
        eprintln!("Skipped polynomials modulo {p}, which are in the full tier");
        return Ok(());
    }
    // A run has 16 values, and a workgroup 128 runs.
    let lengths = [0, 1, 2, 15, 16, 17, 251, 256, 257, 2047, 2048, 2049, by_tier(4097, 70_001)];
    for (length, encoding) in lengths.into_iter().zip(encodings().collect::<Vec<_>>().into_iter().cycle()) {
        check(&GPU, &p, encoding, length).await?;
    }
    Ok(())
}

/// For square roots: p − 1 has no odd part in 5 and 65537, and one factor of two in 7.
#[test]
fn primes_at_the_ends_of_two_adicity_match_big_integers() {
    for (p, encoding) in [5, 7, 65537].into_iter().zip(encodings()) {
        block_on(check(&GPU, &big(p), encoding, 251)).unwrap();
    }
}

#[test]
fn vectors_split_across_buffers_give_the_same_answers() {
    let odd = context(ContextOptions::new().limit("maxStorageBufferBindingSize", 600));
    for (gpu, p, chunk) in
        [(&*SMALL_GPU, big(KOALA_BEAR), 2048), (&SMALL_GPU, bn254(), 256), (&odd, big(GOLDILOCKS), 74)]
    {
        for (length, encoding) in [chunk - 1, chunk, chunk + 1, 3 * chunk + 17].into_iter().zip(encodings()) {
            block_on(check(gpu, &p, encoding, length)).unwrap();
        }
    }
}

async fn check(
    gpu: &Context,
    p: &BigUint,
    (endian, montgomery, options): (Endian, bool, FieldOptions),
    length: usize,
) -> Result<()> {
    let field = gpu.prime_field(p, &options)?;
    let size = field.byte_length();
    let radix = if montgomery { two_to(8 * size) % p } else { big(1) };
    let inverse_radix = radix.modinv(p).unwrap();
    let upload = |seed| {
        let mut stored = random_numbers(seed, length, size);
        // The largest patterns come nearest to overflowing an unreduced sum. p is a zero, late in the product.
        stored.iter_mut().skip(3).take(40).for_each(|value| *value = two_to(8 * size) - 1u32);
        stored.iter_mut().rev().skip(5).take(1).for_each(|value| *value = p.clone());
        let plain: Vec<BigUint> = stored.iter().map(|value| value * &inverse_radix % p).collect();
        field.upload(&to_bytes(&stored, size, endian)).map(|vector| (vector, plain))
    };
    let ((vector, a), (other, b)) = (upload(1)?, upload(2)?);
    let what = |name: &str| format!("{name} of {length} elements in {field:?}");
    let holds = async |name: &str, actual: &Vector, expected: Vec<BigUint>| {
        let stored: Vec<BigUint> = expected.iter().map(|value| value * &radix % p).collect();
        assert_same(&actual.read().await.unwrap(), &to_bytes(&stored, size, endian), size, &what(name));
    };
    let running = |first: u64, advance: &dyn Fn(&BigUint, &BigUint) -> BigUint| -> Vec<BigUint> {
        a.iter()
            .scan(big(first), |state, value| {
                *state = advance(state, value) % p;
                Some(state.clone())
            })
            .collect()
    };

    assert_eq!(a.iter().sum::<BigUint>() % p, vector.sum().await?, "{}", what("sum"));
    assert_eq!(a.iter().zip(&b).map(|(a, b)| a * b).sum::<BigUint>() % p, vector.dot(&other).await?, "{}", what("dot"));
    holds("prefix_sum", vector.try_clone()?.prefix_sum()?, running(0, &|sum, a| sum + a)).await;
    holds("prefix_product", vector.try_clone()?.prefix_product()?, running(1, &|product, a| product * a)).await;
    for z in [big(0), two_to(400) + 5u32] {
        let value = a.iter().rev().fold(big(0), |sum, term| (sum * &z + term) % p);
        assert_eq!(vector.evaluate::<BigUint>(&z).await?, value, "{}", what("evaluate"));
        let mut quotient = vec![big(0); length];
        (1..length).rev().for_each(|index| quotient[index - 1] = (&a[index] + &z * &quotient[index]) % p);
        holds("divide_by_linear", vector.try_clone()?.divide_by_linear(&z)?, quotient).await;
        let powers = std::iter::successors(Some(big(1)), |power| Some(power * &z % p)).take(length).collect();
        holds("powers", &field.powers(&z, length)?, powers).await;
        holds("fill", &field.fill(length, &z)?, vec![z.clone(); length]).await;
        holds("add_value", vector.try_clone()?.add_value(&z)?, a.iter().map(|a| a + &z).collect()).await;
        holds("sub_value", vector.try_clone()?.sub_value(&z)?, a.iter().map(|a| a + p - &z % p).collect()).await;
    }
    if length < 300 {
        let roots = field.decode(&vector.try_clone()?.sqrt()?.read::<u8>().await?)?;
        for (root, a) in roots.iter().zip(&a) {
            let is_square = a.modpow(&(p >> 1), p) == big(1);
            assert!(
                if is_square { root * root % p == *a && root * 2u32 < *p } else { *root == big(0) },
                "{}",
                what("sqrt")
            );
        }
    }
    Ok(())
}

#[test]
#[ignore = "slow on a software adapter"]
fn rearrangements_move_and_reduce_every_element() {
    let odd = context(ContextOptions::new().limit("maxStorageBufferBindingSize", 1000));
    let primes = [big(BABY_BEAR), big(GOLDILOCKS), two_to(89) - 1u32, bn254()];
    for (p, (endian, _, options)) in primes.iter().zip(encodings()) {
        for gpu in [&*GPU, &odd] {
            block_on(check_rearrangements(gpu.prime_field(p, &options).unwrap(), endian)).unwrap();
        }
    }
}

async fn check_rearrangements(field: primeshade::Field, endian: Endian) -> Result<()> {
    let (size, mut rng) = (field.byte_length(), fastrand::Rng::with_seed(9));
    let upload = |length| {
        let stored = random_numbers(length as u64, length, size);
        let reduced: Vec<BigUint> = stored.iter().map(|value| value % field.modulus()).collect();
        field.upload(&to_bytes(&stored, size, endian)).map(|vector| (vector, to_bytes(&reduced, size, endian)))
    };
    for length in [0, 1, 2, 127, 128, 129, 992 / size, 992 / size + 1, 509] {
        let (vector, bytes) = upload(length)?;
        let holds = async |what: String, actual: &Vector, indices: Vec<usize>| {
            let zero = vec![0; size];
            let element = |index: usize| bytes.get(index * size..(index + 1) * size).unwrap_or(&zero).to_vec();
            let expected: Vec<u8> = indices.into_iter().flat_map(element).collect();
            assert_same(&actual.read().await.unwrap(), &expected, size, &format!("{what} of {length} in {field:?}"));
        };
        for step in [1, -1, 2, -7, 300, isize::MAX, isize::MIN] {
            let start = rng.usize(..=length / 2);
            for range in [0..length, start..rng.usize(start..=length)] {
                let (all, stride) = (range.clone(), step.unsigned_abs());
                let indices =
                    if step > 0 { all.step_by(stride).collect() } else { all.rev().step_by(stride).collect() };
                holds(format!("slice({range:?}, {step})"), &vector.slice(range, step)?, indices).await;
            }
        }
        for offset in [0, 1, -1, 100, length as i64, -3 * length as i64 - 5, i64::MAX, i64::MIN] {
            let source = |index| (index as i128 + i128::from(offset)).rem_euclid(length as i128) as usize;
            holds(format!("rotate({offset})"), vector.try_clone()?.rotate(offset)?, (0..length).map(source).collect())
                .await;
        }
        for new_length in [0, length / 2, length, 2 * length + 3] {
            holds(format!("resize({new_length})"), &vector.resize(new_length)?, (0..new_length).collect()).await;
        }
    }
    for (log_rows, columns) in [(0, 5), (1, 1), (2, 70), (6, 1), (7, 1), (8, 3), (9, 1)] {
        let (mut vector, bytes) = upload(columns << log_rows)?;
        let expected = in_order(&bytes, columns * size, Order::BitReversed);
        assert_same(&vector.bit_reverse(columns)?.read().await?, &expected, size, "bit_reverse");
    }
    Ok(())
}

#[test]
fn scratch_is_at_most_the_size_of_the_data() {
    const LENGTH: usize = 1 << 12;
    let gpu = context(ContextOptions::new().memory_budget(2 * 8 * LENGTH as u64));
    let field = gpu.field("goldilocks", &FieldOptions::new()).unwrap();
    let work = async {
        let mut vector = field.fill(LENGTH, &big(1))?;
        // 1, 2, …, then 2, 3, …, 1, and the sums of all that follow each of those.
        let steps: [fn(&mut Vector) -> Result<&mut Vector>; 3] = [
            |vector| vector.prefix_product()?.prefix_sum(),
            |vector| vector.bit_reverse(1)?.bit_reverse(1)?.rotate(1),
            |vector| vector.divide_by_linear(&big(1)),
        ];
        for step in steps {
            // Work that waits for its kernels keeps its scratch.
            gpu.sync().await?;
            step(&mut vector)?;
        }
        vector.evaluate::<BigUint>(&big(0)).await
    };
    assert_eq!(block_on(work).unwrap(), big((LENGTH * (LENGTH + 1) / 2 - 2) as u64));
}

#[test]
fn bad_arguments_are_refused_and_change_nothing() {
    let field = GPU.field("goldilocks", &FieldOptions::new()).unwrap();
    let mut vector = field.upload(&[1u64, 2, 3, 4, 5, 6]).unwrap();
    assert_refused(vector.slice(.., 0), InvalidInput, "step is 0");
    assert_refused(vector.slice(2..=6, 1), InvalidInput, "2..7; expected one within 0..6");
    assert_refused(vector.slice(7.., 1), InvalidInput, "7..6");
    assert_refused(vector.bit_reverse(1), InvalidInput, "6 rows");
    assert_refused(vector.bit_reverse(4), InvalidInput, "do not fill 4 columns");
    assert_refused(vector.bit_reverse(0), InvalidInput, "columns is 0");
    assert_refused(vector.resize(1 << 29), TooLarge, "4 GiB");
    assert_refused(field.fill(usize::MAX, &big(1)), TooLarge, "4 GiB");
    assert_refused(field.powers(&big(1), usize::MAX), TooLarge, "4 GiB");
    assert_refused(block_on(vector.dot::<BigUint>(&vector.resize(5).unwrap())), InvalidInput, "6 and 5 elements");
    assert_eq!(block_on(vector.read::<u64>()).unwrap(), [1, 2, 3, 4, 5, 6]);
}

#[test]
fn reductions_overlap_across_futures_and_threads() {
    let field = context(ContextOptions::new()).field("goldilocks", &FieldOptions::new()).unwrap();
    let vector = field.upload(&[0u64, 1, 2]).unwrap();
    let check = async |x: u64| assert_eq!(vector.evaluate::<BigUint>(&big(x)).await.unwrap(), big(x + 2 * x * x));
    block_on(check(1));
    // It starts alone, since one that joins another thread's batch may end at its first poll.
    let mut abandoned = Box::pin(check(7));
    assert!(abandoned.as_mut().now_or_never().is_none());
    std::thread::scope(|scope| {
        for first in [0, 1000, 2000] {
            scope.spawn(move || block_on(join_all((first..first + 200).map(check))));
        }
        drop(abandoned);
    });
}

/// A level of more than 2^18 values takes shorter runs. The first chunk has one, and the second has none.
#[test]
fn a_long_scan_is_right_in_each_chunk() {
    const MODULUS: u64 = 0x7800_0001;
    const CHUNK: u64 = (1 << 18) + 4;
    let options = ContextOptions::new().limit("maxStorageBufferBindingSize", 4 * CHUNK);
    let field = block_on(Context::new(&options)).unwrap().field("babybear", &FieldOptions::new()).unwrap();
    let values: Vec<u32> = (0..CHUNK as u32 + 1001).map(|index| index.wrapping_mul(0x9e37_79b9) >> 2).collect();
    let sums = values.iter().scan(0, |sum, &value| {
        *sum = (*sum + u64::from(value)) % MODULUS;
        Some(*sum as u32)
    });
    let actual: Vec<u32> = block_on(field.upload(&values).unwrap().prefix_sum().unwrap().read()).unwrap();
    assert!(actual.into_iter().eq(sums));
}
