//! The radix-2 kernel's sums, and its products by roots of unity.

use num_bigint::BigUint;

use crate::field::{LIMB_BITS, Prime, Representation};
use crate::gpu::{Prelude, wgsl};

impl Prime {
    /// The table of roots has 2^this columns. A wide field uses six, for three entries: see `split_roots.wgsl`.
    pub(super) fn log_root_columns(&self) -> u32 {
        if self.is_wide() { 3 } else { 0 }
    }

    /// What each of those entries is, times the one before.
    pub(super) fn root_entry_ratio(&self) -> BigUint {
        self.pow(&((&self.modulus + 1u32) >> 1u32), LIMB_BITS * self.piece_limbs())
    }

    /// The size of a `Held` value.
    pub(super) fn held_bytes(&self) -> u64 {
        4 * u64::from(if self.is_wide() { self.limbs.next_multiple_of(4) } else { self.limbs })
    }

    fn piece_limbs(&self) -> u32 {
        self.limbs.div_ceil(3)
    }

    pub(super) fn is_wide(&self) -> bool {
        matches!(self.representation, Representation::Wide { .. })
    }
}

pub(super) fn with_radix_2_butterflies(prelude: Prelude, prime: &Prime) -> Prelude {
    let prelude = prelude.constant("ROOT_COLUMNS", 1 << prime.log_root_columns()).line(wgsl!("ntt/plain_twiddle"));
    if !prime.is_wide() {
        return prelude.line(wgsl!("ntt/small_butterflies")).line(wgsl!("ntt/whole_roots"));
    }
    let modulus = &prime.modulus;
    let offset = (prime.stored_range().max(modulus * 2u32) * 8u32 / modulus + 21u32) * modulus;
    let prelude = prelude.array("SUM_OFFSET", &prime.limbs_of(&offset)).line(wgsl!("ntt/wide_butterflies"));
    match prelude.variant {
        "float" => prelude.constant("PIECE_LIMBS", prime.piece_limbs()).line(wgsl!("ntt/split_roots")),
        _ => prelude.line(wgsl!("ntt/whole_roots")),
    }
}
