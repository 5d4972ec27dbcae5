//! Compilation in the background.

use futures_channel::oneshot;
use js_sys::{Object, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::{start, with_stub};
use crate::error::Result;
use crate::gpu::device::{first_failure, scoped};
use crate::gpu::pipeline::{Pipeline, Shader};
use crate::gpu::{Kernel, Prelude};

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

/// Compiles a pipeline as Chromium does on a worker thread, without stalling its GPU process.
///
/// wgpu has no call for that. So it is asked for the pipeline twice, with the device's own method
/// replaced: once to learn the descriptor, and once to be handed the finished pipeline.
pub(in crate::gpu) async fn compile(
    device: wgpu::Device,
    prelude: Prelude,
    kernel: &'static Kernel,
) -> Result<Pipeline> {
    const METHOD: &str = "createComputePipeline";
    let (shader, parsed) = scoped(&device, || Shader::new(&device, &prelude, kernel));
    let (sender, compiled) = oneshot::channel();
    // A task of its own, since a promise's future is not `Send`.
    start(async move {
        let js_device: &JsDevice = device.as_webgpu().expect("a browser's device is WebGPU's").unchecked_ref();
        let (_, descriptor) = with_stub(js_device, METHOD, Object::new().into(), || shader.compile(&device));
        let _ = sender.send(match JsFuture::from(js_device.compile_in_background(&descriptor)).await {
            Ok(finished) => (with_stub(js_device, METHOD, finished, || shader.compile(&device)).0, parsed),
            // A failure is repeated the ordinary way, which reports it like any other.
            Err(_) => {
                let (pipeline, result) = scoped(&device, || shader.compile(&device));
                (pipeline, first_failure(vec![parsed, result]))
            }
        });
    });
    let (pipeline, result) = compiled.await.expect("the task runs to its end");
    result.await.map(|()| pipeline)
}
