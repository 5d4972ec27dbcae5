//! Transforms with every option, against the definition.

use pollster::block_on;
use primeshade::{BigUint, Context, Endian, FieldOptions, NttOptions, Order, Result};

use crate::support::*;

for_every_field!(matches_the_definition);

const ORDERS: [Order; 2] = [Order::Natural, Order::BitReversed];

/// Each column's polynomial at shift·root^k, for k below `points`.
fn evaluate(
    matrix: &[BigUint],
    columns: usize,
    points: usize,
    root: &BigUint,
    shift: &BigUint,
    p: &BigUint,
) -> Vec<BigUint> {
    let value = |index: usize| {
        let x = shift * root.modpow(&(index / columns).into(), p) % p;
        matrix[index % columns..].iter().step_by(columns).rev().fold(big(0), |sum, term| (sum * &x + term) % p)
    };
    (0..points * columns).map(value).collect()
}

pub fn in_order<T: Clone>(matrix: &[T], columns: usize, order: Order) -> Vec<T> {
    let bits = (matrix.len() / columns).ilog2();
    let source = |row: usize| match order {
        Order::Natural => row,
        Order::BitReversed => row.reverse_bits().checked_shr(usize::BITS - bits).unwrap_or(0),
    };
    (0..matrix.len()).map(|index| matrix[source(index / columns) * columns + index % columns].clone()).collect()
}

async fn matches_the_definition(p: BigUint) -> Result<()> {
    let largest = if p.bits() < 32 || p == big(GOLDILOCKS) { 9 } else { by_tier(6, 9) };
    check_random_options(&GPU, &p, largest, 3).await
}

/// Each size once with the defaults, and then with seeded options.
async fn check_random_options(gpu: &Context, p: &BigUint, log_largest: u64, most_columns: usize) -> Result<()> {
    let order = p - 1u32;
    let customs = [
        (big(GOLDILOCKS), 7),
        (big(BABY_BEAR), 31),
        (<ark_bls12_381::Fr as ark_ff::PrimeField>::MODULUS.into(), 7),
        (<ark_bls12_377::Fr as ark_ff::PrimeField>::MODULUS.into(), 22),
        (<ark_bls12_377::Fq as ark_ff::PrimeField>::MODULUS.into(), 15),
    ];
    let least_non_residue = (2..).map(big).find(|g| g.modpow(&(&order >> 1), p) == order).unwrap();
    let generator = customs.iter().find(|(prime, _)| prime == p).map_or(least_non_residue, |&(_, g)| big(g));
    let log_order = order.trailing_zeros().unwrap();
    let log_largest = log_largest.min(log_order);
    let mut rng = fastrand::Rng::with_seed(6);

    for (log_points, round) in (0..=log_largest).flat_map(|log| (0..3).map(move |round| (log, round))) {
        let (endian, _, mut field_options) = encodings().nth(rng.usize(..4)).unwrap();
        let mut root = generator.modpow(&(&order >> log_order), p);
        let (mut columns, mut shift, mut orders) = (1, big(1), [Order::Natural; 2]);
        if round > 0 {
            root = root.modpow(&big(rng.u64(..) | 1), p);
            field_options = field_options.root(root.clone());
            (columns, orders) = (rng.usize(1..=most_columns), [(); 2].map(|()| ORDERS[rng.usize(..2)]));
        }
        if round > 1 {
            shift = &random_numbers(rng.u64(..), 1, 50)[0] % &order + 1u32;
        }
        let field = gpu.prime_field(p, &field_options)?;
        let options =
            NttOptions::new().columns(columns).shift(shift.clone()).input_order(orders[0]).output_order(orders[1]);
        let (size, points) = (field.byte_length(), 1 << log_points);
        let root_of = |log: u64| root.modpow(&two_to((log_order - log) as usize), p);
        let bytes = |matrix: &[BigUint], side: usize| to_bytes(&in_order(matrix, columns, orders[side]), size, endian);
        let what = format!("2^{log_points} rows in {field:?} with {options:?}");

        // Transforms are linear, so stored patterns can stand for themselves in either form.
        let coefficients = random_numbers(rng.u64(..), points * columns, size);
        let values = evaluate(&coefficients, columns, points, &root_of(log_points), &shift, p);
        let reduced: Vec<BigUint> = coefficients.iter().map(|value| value % p).collect();
        assert_same(&field.ntt(&bytes(&coefficients, 0), &options).await?, &bytes(&values, 1), size, &what);
        assert_same(&field.intt(&bytes(&values, 0), &options).await?, &bytes(&reduced, 1), size, &what);

        let log_blowup = rng.u64(0..=log_points);
        let short = &coefficients[..(points >> log_blowup) * columns];
        let trace = evaluate(short, columns, points >> log_blowup, &root_of(log_points - log_blowup), &big(1), p);
        let extended = evaluate(short, columns, points, &root_of(log_points), &shift, p);
        let trace = field.upload(&bytes(&trace, 0))?;
        let before = trace.read::<u8>().await?;
        let actual = trace.lde(log_blowup as u32, &options)?.read().await?;
        assert_same(&actual, &bytes(&extended, 1), size, &format!("lde by 2^{log_blowup} to {what}"));
        assert_eq!(trace.read::<u8>().await?, before, "lde changed its input");
    }
    Ok(())
}

#[test]
fn matrices_split_across_buffers_give_the_same_answers() {
    block_on(check_random_options(&SMALL_GPU, &big(GOLDILOCKS), 8, 11)).unwrap();
    let bn254: BigUint = <ark_bn254::Fr as ark_ff::PrimeField>::MODULUS.into();
    block_on(check_random_options(&SMALL_GPU, &bn254, 8, 5)).unwrap();
}

#[test]
fn transforms_match_the_known_answers() {
    for case in VECTORS["ntt"].as_array().unwrap() {
        let field = GPU.field(case["field"].as_str().unwrap(), &FieldOptions::new().root(hex(&case["root"]))).unwrap();
        let [input, output] = ["input", "output"].map(|key| {
            let values: Vec<BigUint> = case[key].as_array().unwrap().iter().map(hex).collect();
            to_bytes(&values, field.byte_length(), Endian::Little)
        });
        let options = NttOptions::new().shift(hex(&case["shift"]));
        assert_eq!(block_on(field.ntt(&input, &options)).unwrap(), output, "{case}");
        assert_eq!(block_on(field.intt(&output, &options)).unwrap(), input, "{case}");
    }
}

/// Sums of equal extremes are what come nearest to overflowing unreduced butterflies.
#[test]
fn rows_of_extreme_values_do_not_overflow() {
    for name in ["goldilocks", "babybear", "koalabear", "bn254.fr", "bls12_381.fr"] {
        let field = GPU.field(name, &FieldOptions::new()).unwrap();
        let (p, size, rows) = (field.modulus(), field.byte_length(), 512);
        for value in [two_to(8 * size) - 1u32, p - 1u32, p.clone(), two_to(32) - 1u32] {
            for (odd_rows, peaks) in [(value.clone(), vec![0]), (big(0), vec![0, rows / 2])] {
                let input: Vec<BigUint> = [value.clone(), odd_rows].into_iter().cycle().take(rows).collect();
                let mut expected = vec![big(0); rows];
                peaks.iter().for_each(|&peak| expected[peak] = &value * (rows / peaks.len()) % p);
                let actual = block_on(field.ntt(&to_bytes(&input, size, Endian::Little), &NttOptions::new())).unwrap();
                assert_same(&actual, &to_bytes(&expected, size, Endian::Little), size, name);
            }
        }
    }
}

/// A wide field's sums stay unreduced for four levels. These primes leave them the least room: two are just below
/// 2^(32·words), and one is just above a sixteenth of that. Each pattern drives the sums to one end of their range.
#[test]
fn unreduced_sums_fit_the_tightest_primes() {
    const ROWS: usize = 512;
    for p in [
        big(0xfff0_0001),
        two_to(256) - 351u32 * two_to(32) + 1u32,
        <ark_bls12_377::Fr as ark_ff::PrimeField>::MODULUS.into(),
    ] {
        let half_order = (&p - 1u32) >> 1;
        let non_residue = (2..).map(big).find(|g| g.modpow(&half_order, &p) != big(1)).unwrap();
        let root = non_residue.modpow(&((&p - 1u32) / ROWS), &p);
        let field = GPU.prime_field(&p, &FieldOptions::new().root(root.clone())).unwrap();
        let size = field.byte_length();
        for needed_bits in [0, ROWS >> 4] {
            let value = |row: usize| if row & needed_bits == needed_bits { two_to(8 * size) - 1u32 } else { big(0) };
            let input: Vec<BigUint> = (0..ROWS).map(value).collect();
            let actual = block_on(field.ntt(&to_bytes(&input, size, Endian::Little), &NttOptions::new())).unwrap();
            let expected = to_bytes(&evaluate(&input, 1, ROWS, &root, &big(1), &p), size, Endian::Little);
            assert_same(&actual, &expected, size, &format!("{field:?}"));
        }
    }
}

/// Their roots have orders 16 and 32, the least that take radix 16.
#[test]
fn primes_with_short_roots_match_the_definition() {
    for p in [17, 97] {
        block_on(check_random_options(&GPU, &big(p), 5, 3)).unwrap();
    }
}
