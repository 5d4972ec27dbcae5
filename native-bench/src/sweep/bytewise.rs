//! Bytewise integers on the default modulus, as single calls and as resident batches.

use anyhow::Result;
use pollster::block_on;
use primeshade::FieldOptions;

use super::timer::{Timer, few_indices};
use super::yardstick::Cost;
use crate::backends::reference;
use crate::operation::Operation;
use crate::workload::{Workload, secp256k1_modulus};

const BYTES: usize = 32;
/// Steps on single bytes. These methods are the textbook's on purpose, so each is held to its own count.
const STEPS: [(Operation, usize); 8] = [
    (Operation::BytewiseAdd, BYTES),
    (Operation::BytewiseSub, BYTES),
    (Operation::BytewiseAddMod, 2 * BYTES),
    (Operation::BytewiseSubMod, 2 * BYTES),
    (Operation::BytewiseMulOperandScanning, BYTES * BYTES),
    (Operation::BytewiseMulProductScanning, BYTES * BYTES),
    (Operation::BytewiseMontgomeryMul, 2 * BYTES * BYTES),
    (Operation::BytewiseAddChain, 3000 * 2 * BYTES),
];
/// The wide multiplier takes two products for each pair of its 12 limbs.
const STEPS_IN_A_PRODUCT: usize = 2 * 12 * 12;

pub fn sweep(timer: &mut Timer) -> Result<()> {
    let (integers, field) = (timer.gpu.bytewise(None)?, timer.gpu.field("secp256k1.fp", &FieldOptions::new())?);
    timer.table(&field, 5, [24, 10_007, 1 << 17], |timer, size| {
        let Workload { a, b, modulus, .. } = Workload::seeded(Operation::BytewiseAdd, size, &secp256k1_modulus());
        let sampled = |bytes: &[u8]| -> Vec<u8> {
            let length = bytes.len() / size;
            few_indices(size).flat_map(|index| &bytes[index * length..][..length]).copied().collect()
        };
        for (operation, steps) in STEPS {
            let (_, method) = operation.bytewise().expect("each of these is bytewise");
            let few = Workload {
                operation,
                size: few_indices(size).count(),
                modulus: modulus.clone(),
                a: sampled(&a),
                b: sampled(&b),
            };
            let (expected, up, down) = (reference(&few)?, 2 * a.len(), size * few.result_item_bytes());
            let cost = Cost { moved: up + down, ..Cost::copying(up, down) }
                .computing(size * steps / STEPS_IN_A_PRODUCT, steps / STEPS_IN_A_PRODUCT);
            let compute = || block_on(integers.compute(method, &a, &b));
            timer.call((operation.to_string(), size), cost, compute, |result| Ok(sampled(&result) == expected))?;

            let mut batch = integers.upload(&a, &b)?;
            let is_right = sampled(&block_on(batch.run(method)?.read())?) == expected;
            let name = operation.to_string().replace("bytewise", "bytewise-batch");
            timer.queued((name, size), cost, is_right, || batch.run(method).map(drop))?;
        }
        Ok(())
    })
}
