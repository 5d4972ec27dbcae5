//! Known answers for every bytewise kernel, from big integers on the host.

use futures_util::future::try_join_all;
use num_bigint::BigUint;

use super::{Bytewise, BytewiseOperation};
use crate::error::{ErrorCode, Result};

pub(super) async fn computes_known_answers(bytewise: Bytewise) -> Result<bool> {
    let (modulus, size) = (&bytewise.modulus, bytewise.byte_length());
    let range = BigUint::from(1u32) << (8 * size);
    let scrambled = BigUint::from(3u32).modpow(&(modulus / 3u32), modulus);
    let values = [BigUint::ZERO, 1u32.into(), modulus - 1u32, scrambled];
    let pairs: Vec<[&BigUint; 2]> = values.iter().flat_map(|a| values.iter().map(move |b| [a, b])).collect();

    let range_inverse = ((modulus + 1u32) >> 1u32).modpow(&(8 * size).into(), modulus);
    let chain_factor = (BigUint::from(3u32) << 1000u32) - 2u32;
    let answer = |operation, a: &BigUint, b: &BigUint| match operation {
        BytewiseOperation::Add => (a + b) % &range,
        BytewiseOperation::Sub => (a + &range - b) % &range,
        BytewiseOperation::AddMod => (a + b) % modulus,
        BytewiseOperation::SubMod => (a + modulus - b) % modulus,
        BytewiseOperation::MulOperandScanning | BytewiseOperation::MulProductScanning => a * b,
        BytewiseOperation::MontgomeryMul => a * b * &range_inverse % modulus,
        BytewiseOperation::AddChain => (a + b) * &chain_factor % modulus,
    };
    let checks = BytewiseOperation::ALL.map(|operation| {
        // Each in its own order, so that one's results, left in a reused buffer, cannot pass for the next's.
        let mut pairs = pairs.clone();
        pairs.rotate_left(operation as usize);
        let [a, b] = [0, 1].map(|side| big_endian(pairs.iter().map(|pair| pair[side].clone()), size));
        let answers = pairs.iter().map(|[a, b]| answer(operation, a, b));
        let expected = big_endian(answers, operation.result_bytes(size as u64) as usize);
        let bytewise = &bytewise;
        async move {
            match bytewise.compute(operation, &a, &b).await {
                // These operands are reduced, so a refusal is one more wrong answer.
                Err(error) if error.code() == ErrorCode::InvalidInput => Ok(false),
                outcome => Ok(outcome? == expected),
            }
        }
    });
    Ok(try_join_all(checks).await?.into_iter().all(|is_right| is_right))
}

fn big_endian(values: impl Iterator<Item = BigUint>, size: usize) -> Vec<u8> {
    let padded = |value: BigUint| {
        let mut bytes = value.to_bytes_le();
        bytes.resize(size, 0);
        bytes.into_iter().rev()
    };
    values.flat_map(padded).collect()
}
