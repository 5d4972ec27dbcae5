//! The outcome of the checks on an array of points.

use super::Curve;
use crate::error::{Error, ErrorCode, Result};
use crate::gpu::Buffer;

const NO_REFUSAL: u32 = u32::MAX;

/// As `shaders/curve/findings.wgsl` has them.
pub(super) struct Findings(pub(super) Buffer);

impl Findings {
    pub(super) fn new(curve: &Curve) -> Result<Self> {
        curve.base.gpu.upload_words(&[NO_REFUSAL, 0]).map(Self)
    }

    /// Waits for the checks that are queued, and gives the count of points at infinity.
    pub(super) async fn check(&self, curve: &Curve) -> Result<u32> {
        let words = curve.base.gpu.read_words(&self.0, 2).await?;
        let (word, infinities) = (words[0], words[1]);
        if word == NO_REFUSAL {
            return Ok(infinities);
        }
        let format = format!("a point of {} as {} compresses it", curve.record.name, curve.record.compression.owner);
        let (cause, expected) = match word % 8 {
            0 => ("has impossible flag bits", format),
            1 => ("has an x of p or more", format),
            2 => ("has an x that no point on the curve has", format),
            3 => ("is not on the curve", format!("x and y of {curve:?}, or zeros for infinity")),
            _ => ("is outside the subgroup of prime order", "a multiple of the generator".into()),
        };
        Err(Error::new(
            ErrorCode::InvalidInput,
            format!("the point at index {} {cause}; expected {expected}", word / 8),
        ))
    }
}

/// For a self-test, to which a refusal is an answer like any other.
pub(super) fn unless_refused<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.code() == ErrorCode::InvalidInput => Ok(None),
        outcome => outcome.map(Some),
    }
}
