//! The results that the GPU leaves for the host to add up.

/// The steps that may wait for their readback at once.
pub(super) const STEPS_IN_FLIGHT: usize = 3;

/// How Horner's rule over the bits of some sums is shared: the GPU makes terms of a few bits, and the host adds those.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub(super) sums: u32,
    pub(super) sum_bits: u32,
    pub(super) term_bits: u32,
}

impl Terms {
    /// A bit takes a GPU's thread about eight times as long as a term takes the host, and about 24 times as long as the
    /// doubling that the host needs between terms.
    pub(super) fn new(sums: u32, sum_bits: u32) -> Self {
        let term_bits = if sums >= 24 { sum_bits } else { (sums * sum_bits / 8).isqrt().clamp(2, sum_bits) };
        Self { sums, sum_bits, term_bits }
    }

    pub(super) fn per_sum(&self) -> u32 {
        self.sum_bits.div_ceil(self.term_bits)
    }

    pub(super) fn count(&self) -> u32 {
        self.sums * self.per_sum()
    }

    /// For the steps in flight, and the staging buffers that they are read through.
    pub(super) fn memory(&self, sum_bytes: u64) -> u64 {
        STEPS_IN_FLIGHT as u64 * (3 * u64::from(self.count()) * sum_bytes + 16)
    }
}
