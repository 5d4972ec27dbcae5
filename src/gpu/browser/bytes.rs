//! JavaScript arrays, which move to and from buffers without passing through wasm memory.

use std::ops::Range;

use js_sys::Uint8Array;

use super::mapped_bytes;
use crate::error::{Error, ErrorCode, Result, ensure};
use crate::gpu::bytes::{ByteSink, ByteSource, Mapped, UploadTarget};

/// A JavaScript array, with the length that it had when the call began. Its owner can detach it meanwhile.
pub(crate) struct JsBytes {
    array: Uint8Array,
    length: u32,
}

impl From<Uint8Array> for JsBytes {
    fn from(array: Uint8Array) -> Self {
        Self { length: array.length(), array }
    }
}

impl JsBytes {
    fn part(&self, range: Range<u64>) -> Result<Uint8Array> {
        ensure!(
            self.array.length() == self.length && self.length > 0,
            InvalidInput,
            "an array was detached or resized during the call; expected it to stay as it was"
        );
        Ok(self.array.subarray(range.start as u32, range.end as u32))
    }
}

impl ByteSource for JsBytes {
    fn byte_length(&self) -> u64 {
        self.length.into()
    }

    fn copy_to(&self, start: u64, into: &mut [u8]) -> Result<()> {
        self.part(start..start + into.len() as u64)?.copy_to(into);
        Ok(())
    }

    fn upload(&self, range: Range<u64>, target: &UploadTarget<'_>) -> Result<()> {
        let bytes = self.part(range)?;
        match *target {
            UploadTarget::Queue(queue, buffer, offset) => {
                let refused =
                    |cause: &str| Error::new(ErrorCode::Internal, format!("WebGPU refused an upload: {cause}"));
                let (queue, buffer) = queue.as_webgpu().zip(buffer.as_webgpu()).ok_or_else(|| refused("no device"))?;
                queue
                    .write_buffer_with_f64_and_u8_array(buffer, offset as f64, &bytes)
                    .map_err(|cause| refused(&format!("{cause:?}")))
            }
            UploadTarget::Mapped(device, buffer) => mapped_bytes(buffer)
                .map(|mapped| mapped.set(&bytes, 0))
                .ok_or_else(|| device.mark_lost("an upload failed")),
        }
    }
}

impl ByteSink for JsBytes {
    fn receive(&mut self, range: Range<u64>, bytes: &Mapped) -> Result<()> {
        let target = self.part(range)?;
        target.set(&bytes.0.as_uint8array().subarray(0, target.length()), 0);
        Ok(())
    }
}
