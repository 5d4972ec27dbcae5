//! What differs in a browser: the event loop drives the work, and JavaScript arrays move to and
//! from buffers without passing through wasm memory.

use std::ops::Range;

use js_sys::Uint8Array;

use super::transfer::{ByteSink, ByteSource, Mapped, UploadTarget};
use crate::error::{Error, ErrorCode, Result, ensure};

pub(super) fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle())
}

pub(super) fn start(task: impl Future<Output = ()> + 'static) {
    wasm_bindgen_futures::spawn_local(task);
}

/// Submits the queued work once the running JavaScript returns, so that the GPU does not wait
/// for a read.
pub(super) fn flush_soon(gpu: &super::Gpu) {
    let gpu = gpu.clone();
    start(async move { gpu.flush().await });
}

pub(super) async fn run_callbacks(_device: &wgpu::Device) {}

pub(super) fn compile(device: &wgpu::Device, shader: wgpu::ShaderModuleDescriptor<'_>) -> wgpu::ShaderModule {
    device.create_shader_module(shader)
}

impl ByteSource for Uint8Array {
    fn byte_length(&self) -> u64 {
        self.length().into()
    }

    fn copy_to(&self, start: u64, into: &mut [u8]) {
        self.subarray(start as u32, start as u32 + into.len() as u32).copy_to(into);
    }

    fn upload(&self, range: Range<u64>, target: &UploadTarget<'_>) -> Result<()> {
        let refused = |cause: &str| Error::new(ErrorCode::Internal, format!("WebGPU refused an upload: {cause}"));
        let (queue, buffer) =
            target.queue.as_webgpu().zip(target.buffer.as_webgpu()).ok_or_else(|| refused("no device"))?;
        let bytes = self.subarray(range.start as u32, range.end as u32);
        queue
            .write_buffer_with_f64_and_u8_array(buffer, target.offset as f64, &bytes)
            .map_err(|cause| refused(&format!("{cause:?}")))
    }
}

impl ByteSink for Uint8Array {
    fn receive(&mut self, range: Range<u64>, bytes: &Mapped) -> Result<()> {
        ensure!(
            range.end <= self.length().into(),
            InvalidInput,
            "into was detached or shrunk during the read; expected it to stay as it was"
        );
        self.set(&bytes.0.as_uint8array().subarray(0, (range.end - range.start) as u32), range.start as u32);
        Ok(())
    }
}
