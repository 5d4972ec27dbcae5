//! Each operator against its definition in num-bigint.

use bytemuck::Contiguous;
use num_bigint::BigInt;

use super::{Field, Operator, SMALL_LIMIT, U256};

const PRIMES: [&str; 2] = [
    "21888242871839275222246405745257275088548364400416034343698204186575808495617",
    "52435875175126190479447740508185965837690552500527637822603658699938581184513",
];

fn signed(value: &BigInt, prime: &BigInt) -> BigInt {
    if value > &(prime / 2) { value - prime } else { value.clone() }
}

fn defined(operator: Operator, a: &BigInt, b: &BigInt, prime: &BigInt) -> Option<BigInt> {
    let zero = &BigInt::ZERO;
    let shifted_left = |count: BigInt| match i32::try_from(count) {
        Ok(count @ 0..256) => (a << count) % (BigInt::from(1) << prime.bits()) % prime,
        Ok(count @ -256..0) => a >> -count,
        _ => BigInt::ZERO,
    };
    let value = match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Invert => a.modinv(prime).unwrap_or_default(),
        Operator::Power => a.modpow(b, prime),
        Operator::Quotient => a.checked_div(b)?,
        Operator::Remainder => a - a.checked_div(b)? * b,
        Operator::ShiftLeft => shifted_left(signed(b, prime)),
        Operator::ShiftRight => shifted_left(-signed(b, prime)),
        Operator::Bit => shifted_left(-signed(b, prime)) % 2,
        Operator::And => a & b,
        Operator::Or => a | b,
        Operator::Xor => a ^ b,
        Operator::Equal => (a == b).into(),
        Operator::NotEqual => (a != b).into(),
        Operator::Less => (signed(a, prime) < signed(b, prime)).into(),
        Operator::LessOrEqual => (signed(a, prime) <= signed(b, prime)).into(),
        Operator::LogicalAnd => (a != zero && b != zero).into(),
        Operator::LogicalOr => (a != zero || b != zero).into(),
        Operator::ToIndex => (u32::try_from(signed(a, prime) & BigInt::from(u32::MAX)).unwrap() as i32).into(),
    };
    Some((value + prime) % prime)
}

fn check(field: &Field, operator: Operator, a: &BigInt, b: &BigInt) {
    let prime = &field.prime().to_string().parse().unwrap();
    let element = |value: &BigInt| field.element(value.to_string().parse().unwrap());
    let computed = field.apply(operator, &element(a), &element(b));
    let computed = computed.map(|result| (field.residue(&result).to_string(), result.as_small()));
    let small =
        |value: &BigInt| i64::try_from(signed(value, prime)).ok().filter(|v| v.unsigned_abs() < SMALL_LIMIT as u64);
    let expected = defined(operator, a, b, prime).map(|value| (value.to_string(), small(&value)));
    assert_eq!(computed, expected, "{operator:?} of {a} and {b}");
}

#[test]
fn every_operator_matches_its_definition_on_pairs_of_edge_values() {
    for prime in PRIMES {
        let (field, prime) = (Field::new(prime.parse().unwrap()), prime.parse::<BigInt>().unwrap());
        let powers: [BigInt; 12] =
            [1, 6, 8, 29, 31, 32, 61, 62, 63, 64, 128, 253].map(|exponent| BigInt::from(1) << exponent);
        let edges = powers.iter().flat_map(|power| [power - 1, power.clone()]).chain([254.into(), &prime / 2]);
        let values: Vec<BigInt> = edges.flat_map(|value| [&prime - &value, value]).chain([BigInt::ZERO]).collect();
        for operator in (0..).map_while(Operator::from_integer) {
            values.iter().for_each(|a| values.iter().for_each(|b| check(&field, operator, a, b)));
        }
    }
}

/// A product that is just above or below a multiple of the prime is where the estimate of its quotient can be off.
#[test]
fn products_are_right_near_multiples_of_the_prime() {
    let mut random = fastrand::Rng::with_seed(1);
    for prime in PRIMES {
        let (field, prime) = (Field::new(prime.parse().unwrap()), prime.parse::<BigInt>().unwrap());
        let mut below = |bits: usize| {
            let value = U256::from_limbs([(); 4].map(|()| random.u64(..))) >> (256 - bits);
            value.to_string().parse::<BigInt>().unwrap() % &prime
        };
        for distance_bits in (1..=256).cycle().take(2048) {
            let (a, distance) = (below(256), below(distance_bits));
            let b = distance * a.modinv(&prime).unwrap() % &prime;
            check(&field, Operator::Multiply, &a, &b);
            check(&field, Operator::Multiply, &(&prime - a), &b);
        }
    }
}
