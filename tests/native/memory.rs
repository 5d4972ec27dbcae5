//! The memory budget, and calls that overlap.

use pollster::block_on;
use primeshade::{ContextOptions, ErrorCode, FieldOptions, NttOptions};

use crate::bad_input::assert_refused;
use crate::support::*;

#[test]
fn the_budget_refuses_early_and_dropping_makes_room() {
    const BYTES: u64 = 8 << 13;
    let gpu = context(ContextOptions::new().memory_budget(BYTES * 5 / 2));
    let field = gpu.field("goldilocks", &FieldOptions::new()).unwrap();
    let mut impulse = vec![0u64; 1 << 13];
    impulse[0] = 5;

    let mut vector = field.upload(&impulse).unwrap();
    let copy = vector.try_clone().unwrap();
    assert_eq!(gpu.memory_used(), 2 * BYTES);
    assert_refused(vector.ntt(&NttOptions::new()), ErrorCode::TooLarge, "memoryBudget");
    assert_refused(field.upload(&impulse), ErrorCode::TooLarge, "memoryBudget");
    assert_eq!(gpu.memory_used(), 2 * BYTES);

    drop(copy);
    assert_eq!(block_on(vector.ntt(&NttOptions::new()).unwrap().read::<u64>()).unwrap(), [5; 1 << 13]);
    drop(vector);
    assert!(gpu.memory_used() <= BYTES / 2, "only twiddles should be left");
}

#[test]
fn a_thread_that_starts_a_kernel_need_not_wait_for_it() {
    for _ in 0..8 {
        let field = context(ContextOptions::new()).field("goldilocks", &FieldOptions::new()).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| field.upload(&[2u64]).unwrap().inv().map(drop));
            for _ in 0..2 {
                scope.spawn(|| assert_eq!(block_on(field.inv(&[1u64, 0])).unwrap(), [1, 0]));
            }
        });
    }
}

#[test]
fn threads_share_one_context() {
    let field = GPU.field("goldilocks", &FieldOptions::new()).unwrap();
    std::thread::scope(|scope| {
        for thread in 1..=4u64 {
            let field = &field;
            scope.spawn(move || {
                for round in 0..20 {
                    let values = vec![thread * 100 + round; 64];
                    let mut expected = vec![0; 64];
                    expected[0] = values[0] * 64;
                    assert_eq!(block_on(field.ntt(&values, &NttOptions::new())).unwrap(), expected);
                }
            });
        }
    });
}
