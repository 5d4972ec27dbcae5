//! What differs in a browser: the event loop drives the work, and JavaScript arrays move to and
//! from buffers without passing through wasm memory.

use std::ops::Range;

use futures_channel::oneshot;
use js_sys::{Object, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::bytes::{ByteSink, ByteSource, Mapped, UploadTarget};
use super::device::{Device, Verdict};
use super::program::Blueprint;
use crate::error::{Error, ErrorCode, Result, ensure};

pub(super) fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle())
}

pub(super) fn start(task: impl Future<Output = ()> + 'static) {
    wasm_bindgen_futures::spawn_local(task);
}

pub(super) use start as get_ahead;

pub(super) async fn run_callbacks(_device: &wgpu::Device) {}

pub(super) fn parse(device: &wgpu::Device, shader: wgpu::ShaderModuleDescriptor<'_>) -> wgpu::ShaderModule {
    device.create_shader_module(shader)
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = Object)]
    type JsDevice;

    #[wasm_bindgen(method, js_name = createComputePipelineAsync)]
    fn compile_in_background(this: &JsDevice, descriptor: &JsValue) -> Promise;
}

/// Compiles pipelines on the browser's worker threads, all at once and without stalling its GPU process.
///
/// wgpu has no call for that. So it is asked for each pipeline twice, with the device's own method
/// replaced: once to learn the descriptor, and once to be handed the finished pipeline.
pub(super) async fn compile_all(device: &Device, blueprints: &[Blueprint]) -> Vec<(wgpu::ComputePipeline, Verdict)> {
    let begin = |blueprint: &Blueprint| {
        let (raw, blueprint, (sender, receiver)) = (device.raw.clone(), blueprint.clone(), oneshot::channel());
        start(async move {
            let js_device: &JsDevice = raw.as_webgpu().expect("a browser's device is WebGPU's").unchecked_ref();
            let (_, descriptor) = answering(js_device, Object::new().into(), || blueprint.compile(&raw));
            if let Ok(finished) = JsFuture::from(js_device.compile_in_background(&descriptor)).await {
                let _ = sender.send(answering(js_device, finished, || blueprint.compile(&raw)).0);
            }
        });
        receiver
    };
    let mut pipelines = Vec::new();
    for (blueprint, receiver) in blueprints.iter().zip(blueprints.iter().map(begin).collect::<Vec<_>>()) {
        let finished = receiver.await;
        // A failure is repeated the ordinary way, which reports it like any other.
        pipelines.push(device.scoped(|| finished.unwrap_or_else(|_| blueprint.compile(&device.raw))));
    }
    pipelines
}

/// Runs `call` while `createComputePipeline` just returns `answer`, and also gives the descriptor it got.
fn answering<T>(device: &JsDevice, answer: JsValue, call: impl FnOnce() -> T) -> (T, JsValue) {
    let (method, descriptors) = ("createComputePipeline".into(), js_sys::Array::new());
    let recorded = descriptors.clone();
    let stand_in = Closure::<dyn Fn(JsValue) -> JsValue>::new(move |descriptor| {
        recorded.push(&descriptor);
        answer.clone()
    });
    Reflect::set(device, &method, stand_in.as_ref()).expect("a device takes new properties");
    let value = call();
    Reflect::delete_property(device, &method).expect("the property was just set");
    (value, descriptors.pop())
}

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
        let refused = |cause: &str| Error::new(ErrorCode::Internal, format!("WebGPU refused an upload: {cause}"));
        let (queue, buffer) =
            target.queue.as_webgpu().zip(target.buffer.as_webgpu()).ok_or_else(|| refused("no device"))?;
        queue
            .write_buffer_with_f64_and_u8_array(buffer, target.offset as f64, &self.part(range)?)
            .map_err(|cause| refused(&format!("{cause:?}")))
    }
}

impl ByteSink for JsBytes {
    fn receive(&mut self, range: Range<u64>, bytes: &Mapped) -> Result<()> {
        let target = self.part(range)?;
        target.set(&bytes.0.as_uint8array().subarray(0, target.length()), 0);
        Ok(())
    }
}
