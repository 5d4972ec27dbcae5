//! Where the bytes of a read go. A JavaScript array's bytes never pass through wasm memory.

use std::ops::Range;

use primeshade_host::Result;

#[cfg(target_arch = "wasm32")]
use primeshade_host::bytes::JsBytes;

use crate::gpu::device::platform;

/// A place for bytes that come back from the GPU.
pub(crate) trait ByteSink {
    /// Fills a range from the start of `bytes`.
    fn receive(&mut self, range: Range<u64>, bytes: &Mapped) -> Result<()>;
}

/// The contents of a staging buffer that is mapped for reading.
pub(crate) struct Mapped(pub(crate) wgpu::BufferView);

impl ByteSink for [u8] {
    fn receive(&mut self, range: Range<u64>, bytes: &Mapped) -> Result<()> {
        platform::read_mapped(&bytes.0, &mut self[range.start as usize..range.end as usize]);
        Ok(())
    }
}

#[cfg(target_arch = "wasm32")]
impl ByteSink for JsBytes {
    fn receive(&mut self, range: Range<u64>, bytes: &Mapped) -> Result<()> {
        let target = self.subarray(range)?;
        target.set(&bytes.0.as_uint8array().subarray(0, target.length()), 0);
        Ok(())
    }
}
