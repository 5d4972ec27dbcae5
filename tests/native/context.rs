//! What a context tells about itself.

use pollster::block_on;
use primeshade::{ContextOptions, ErrorCode, Field, FieldOptions};

use crate::support::*;

#[test]
fn diagnostics_name_each_self_test_and_its_variant() {
    let gpu = context(ContextOptions::new());
    assert_eq!(gpu.diagnostics(), []);
    let field = gpu.prime_field(&big(0xc000_0001), &FieldOptions::new()).unwrap();
    assert_eq!(block_on(field.square(&[3u32])).unwrap(), [9]);

    let [diagnostic] = &gpu.diagnostics()[..] else { panic!("{:?}", gpu.diagnostics()) };
    let variant = if gpu.info().software { "integer" } else { "float" };
    assert_eq!((diagnostic.subject.as_str(), diagnostic.variant), ("products in the field 0xc0000001", variant));
    assert!(diagnostic.passed && diagnostic.milliseconds > 0.0);
}

#[test]
fn lost_resolves_once_the_context_is_disposed_or_dropped() {
    let (disposed, dropped) = (context(ContextOptions::new()), context(ContextOptions::new()));
    let waiters = [&disposed, &dropped].map(|gpu| gpu.lost()).map(|lost| std::thread::spawn(|| block_on(lost)));
    block_on(disposed.sync()).unwrap();
    assert!(waiters.iter().all(|waiter| !waiter.is_finished()));

    disposed.dispose();
    drop(dropped);
    assert_eq!(waiters.map(|waiter| waiter.join().unwrap().code()), [ErrorCode::Disposed; 2]);
}

/// Vulkan's loader can crash if one thread opens a device while another closes one.
#[test]
fn threads_open_and_close_contexts_at_once() {
    std::thread::scope(|scope| {
        for thread in 0..8 {
            scope.spawn(move || {
                for turn in 0..by_tier(3_u32, 8) {
                    let field = context(ContextOptions::new()).field("babybear", &FieldOptions::new()).unwrap();
                    // The vector outlives its context, so it is what closes the device.
                    let vector = field.upload(&[thread, turn]).unwrap();
                    drop(field);
                    assert_eq!(block_on(vector.read::<u32>()).unwrap(), [thread, turn]);
                }
            });
        }
    });
}

/// NVIDIA's driver can deadlock if a thread that has used it ends while another closes a device.
#[test]
fn threads_end_while_contexts_close() {
    let new_field = || context(ContextOptions::new()).field("babybear", &FieldOptions::new()).unwrap();
    let round_trip = |field: &Field| assert_eq!(block_on(field.upload(&[7u32]).unwrap().read::<u32>()).unwrap(), [7]);
    let lasting = new_field();
    std::thread::scope(|scope| {
        let closer = scope.spawn(|| (0..by_tier(3, 8)).for_each(|_| round_trip(&new_field())));
        while !closer.is_finished() {
            scope.spawn(|| round_trip(&lasting)).join().unwrap();
        }
    });
}
