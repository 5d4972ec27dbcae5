//! Points that stay on the GPU.

use std::fmt;

use num_bigint::BigUint;
use primeshade_host::Result;

use super::Curve;
use crate::gpu::Chunks;

/// Checked points on the GPU, for any number of MSMs. Clones share them, and dropping the last frees them.
#[derive(Clone)]
pub struct Bases {
    pub(crate) curve: Curve,
    /// An item is a point's copies, each as `shaders/curve/import.wgsl` leaves a point.
    pub(crate) chunks: Chunks,
    /// Copy j of P is 2^(j·b)·P, where b is [`Curve::piece_bits`].
    pub(crate) copies: u32,
    /// Whether at most an eighth are known to be infinity.
    pub(crate) has_few_infinities: bool,
    /// Whether every point was found to be in the subgroup of prime order. If not, each MSM checks its result.
    pub(crate) has_checked_subgroup: bool,
}

impl Bases {
    /// Points with no copies, of which nothing more is known.
    pub(crate) fn new(curve: &Curve, chunks: Chunks) -> Self {
        Self { curve: curve.clone(), chunks, copies: 1, has_few_infinities: false, has_checked_subgroup: false }
    }

    /// The count of points.
    pub fn len(&self) -> usize {
        self.chunks.chunking.length as usize
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl Curve {
    /// For self-tests: uploads points that the host converts, so that the import's kernel need not compile.
    pub(crate) fn resident_points(&self, coordinates: &[BigUint]) -> Result<Bases> {
        let bytes = self.imported_bytes(coordinates);
        let chunking = self.chunking(self.count_points(&bytes.as_slice())?, 1)?;
        Ok(Bases::new(self, Chunks { chunking, buffers: self.base.gpu.upload(bytes.as_slice(), &chunking.sizes())? }))
    }
}

impl fmt::Debug for Bases {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} bases on {:?}", self.len(), self.curve)
    }
}
