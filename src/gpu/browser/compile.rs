//! Compilation in the background.

use futures_channel::oneshot;
use js_sys::{Object, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::{start, with_stub};
use crate::gpu::device::{Device, ScopeResult};
use crate::gpu::pipeline::Shader;

pub(in crate::gpu) fn parse(device: &wgpu::Device, shader: wgpu::ShaderModuleDescriptor<'_>) -> wgpu::ShaderModule {
    device.create_shader_module(shader)
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = Object)]
    type JsDevice;

    #[wasm_bindgen(method, js_name = createComputePipelineAsync)]
    fn compile_in_background(this: &JsDevice, descriptor: &JsValue) -> Promise;
}

/// Compiles pipelines all at once, which Chromium does on worker threads without stalling its GPU process.
///
/// wgpu has no call for that. So it is asked for each pipeline twice, with the device's own method
/// replaced: once to learn the descriptor, and once to be handed the finished pipeline.
pub(in crate::gpu) async fn compile_all(
    device: &Device,
    shaders: &[Shader],
) -> Vec<(wgpu::ComputePipeline, ScopeResult)> {
    const METHOD: &str = "createComputePipeline";
    let begin = |shader: &Shader| {
        let (raw, shader, (sender, receiver)) = (device.raw.clone(), shader.clone(), oneshot::channel());
        start(async move {
            let js_device: &JsDevice = raw.as_webgpu().expect("a browser's device is WebGPU's").unchecked_ref();
            let (_, descriptor) = with_stub(js_device, METHOD, Object::new().into(), || shader.compile(&raw));
            if let Ok(finished) = JsFuture::from(js_device.compile_in_background(&descriptor)).await {
                let _ = sender.send(with_stub(js_device, METHOD, finished, || shader.compile(&raw)).0);
            }
        });
        receiver
    };
    let mut pipelines = Vec::new();
    for (shader, receiver) in shaders.iter().zip(shaders.iter().map(begin).collect::<Vec<_>>()) {
        let finished = receiver.await;
        // A failure is repeated the ordinary way, which reports it like any other.
        pipelines.push(device.scoped(|| finished.unwrap_or_else(|_| shader.compile(&device.raw))));
    }
    pipelines
}
