//! Which idle buffer makes way for a new one.

/// A buffer that has been idle for this many leases belongs to no job that is being repeated.
const STALE_AGE: u64 = 128;

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) index: usize,
    pub(super) size: u64,
    /// The leases since it was last used.
    pub(super) age: u64,
}

/// The index of the next buffer to evict, of some that are listed oldest first, to free `excess` bytes.
///
/// A repeated job needs its oldest buffer next, so evicting by age alone would make all of them again in every run. So
/// unless one is stale, this takes the largest of the smallest ones that together suffice.
pub(super) fn victim(mut candidates: Vec<Candidate>, excess: u64) -> Option<usize> {
    if let Some(stale) = candidates.first().filter(|oldest| oldest.age >= STALE_AGE) {
        return Some(stale.index);
    }
    candidates.sort_by_key(|candidate| candidate.size);
    let mut freed = 0;
    let last_needed = candidates.iter().find(|candidate| {
        freed += candidate.size;
        freed >= excess
    });
    last_needed.or(candidates.last()).map(|candidate| candidate.index)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{Context, ContextOptions};

    #[test]
    fn a_stale_buffer_goes_first_and_else_a_small_one() {
        let listed = |oldest_age| {
            let candidate = |(index, size)| Candidate { index, size, age: oldest_age - index as u64 };
            [160, 1, 8, 8, 20].into_iter().enumerate().map(candidate).collect()
        };
        assert_eq!(victim(listed(STALE_AGE), 1), Some(0));
        assert_eq!([1, 2, 17, 18, 38, 999].map(|excess| victim(listed(9), excess)), [1, 2, 3, 4, 0, 0].map(Some));
        assert_eq!(victim(Vec::new(), 1), None);
    }

    /// The job's two phases together just pass what the pool may keep.
    #[test]
    fn a_repeated_job_keeps_its_large_buffers() {
        let gpu = pollster::block_on(Context::new(&ContextOptions::new())).unwrap().gpu;
        let job = || {
            drop(gpu.allocate(&[9 << 20; 2]).unwrap());
            let buffers = gpu.allocate(&[10 << 20, 20 << 20, 30 << 20]).unwrap();
            [1, 2].map(|index| Arc::downgrade(buffers[index].allocation()))
        };
        let large = job();
        for _ in 0..3 {
            assert!(job().iter().zip(&large).all(|(now, first)| now.ptr_eq(first)));
        }
    }
}
