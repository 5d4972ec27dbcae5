//! Compilation in the background.

use futures_channel::oneshot;
use js_sys::{Object, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::{start, with_stub};
use crate::gpu::device::{Device, ScopeResult};
use crate::gpu::program::Blueprint;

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
    blueprints: &[Blueprint],
) -> Vec<(wgpu::ComputePipeline, ScopeResult)> {
    const METHOD: &str = "createComputePipeline";
    let begin = |blueprint: &Blueprint| {
        let (raw, blueprint, (sender, receiver)) = (device.raw.clone(), blueprint.clone(), oneshot::channel());
        start(async move {
            let js_device: &JsDevice = raw.as_webgpu().expect("a browser's device is WebGPU's").unchecked_ref();
            let (_, descriptor) = with_stub(js_device, METHOD, Object::new().into(), || blueprint.compile(&raw));
            if let Ok(finished) = JsFuture::from(js_device.compile_in_background(&descriptor)).await {
                let _ = sender.send(with_stub(js_device, METHOD, finished, || blueprint.compile(&raw)).0);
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
