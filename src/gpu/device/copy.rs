//! Copies between the caller's memory and staging buffers, on native wgpu.
//!
//! One core moves memory at a fraction of the bus's speed, so a long copy is shared with a few helper threads. They have
//! a pool of their own, since the caller's work could keep rayon's global one busy.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};
use wgpu::WriteOnly;

/// The caller's thread included. More would gain little.
const MOST_THREADS: usize = 8;
/// A shorter share would not repay waking a thread.
const LEAST_SHARE_BYTES: usize = 256 << 10;

/// None on a machine with one or two cores, or if no thread can be started.
static HELPERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = (std::thread::available_parallelism().ok()?.get() / 2).min(MOST_THREADS);
    (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads - 1).build().ok())?
});

/// Takes slices of equal length.
pub(crate) fn copy(mut target: WriteOnly<'_, [u8]>, source: &[u8]) {
    // A thread of rayon's would run its pool's other jobs while it waited, and one of those could wait for this call.
    let is_shared = source.len() >= 2 * LEAST_SHARE_BYTES && rayon::current_thread_index().is_none();
    match is_shared.then(|| HELPERS.as_ref()).flatten() {
        Some(helpers) => copy_in_shares(helpers, target, source),
        None => target.copy_from_slice(source),
    }
}

fn copy_in_shares(helpers: &ThreadPool, mut target: WriteOnly<'_, [u8]>, mut source: &[u8]) {
    let share = source.len().div_ceil(helpers.current_num_threads() + 1).max(LEAST_SHARE_BYTES);
    helpers.in_place_scope(|scope| {
        while source.len() > share {
            let (mut place, part);
            ((place, target), (part, source)) = (target.split_at(share), source.split_at(share));
            scope.spawn(move |_| place.copy_from_slice(part));
        }
        target.copy_from_slice(source);
    });
}

#[test]
fn shares_cover_every_byte() {
    let helpers = ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let mut source = vec![0; 5 * LEAST_SHARE_BYTES + 1];
    fastrand::Rng::with_seed(1).fill(&mut source);
    for length in
        (1..=5).flat_map(|shares| [-1, 0, 1].map(|more| (shares * LEAST_SHARE_BYTES).wrapping_add_signed(more)))
    {
        let mut target = vec![0; length];
        copy_in_shares(&helpers, WriteOnly::from_mut(target.as_mut_slice()), &source[..length]);
        assert!(target == source[..length], "{length}");
    }
}
