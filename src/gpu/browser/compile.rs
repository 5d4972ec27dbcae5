//! Compilation in the background.

use futures_channel::oneshot;
use js_sys::{Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::start;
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

/// Compiles pipelines on the browser's worker threads, all at once and without stalling its GPU process.
///
/// wgpu has no call for that. So it is asked for each pipeline twice, with the device's own method
/// replaced: once to learn the descriptor, and once to be handed the finished pipeline.
pub(in crate::gpu) async fn compile_all(
    device: &Device,
    blueprints: &[Blueprint],
) -> Vec<(wgpu::ComputePipeline, ScopeResult)> {
    let begin = |blueprint: &Blueprint| {
        let (raw, blueprint, (sender, receiver)) = (device.raw.clone(), blueprint.clone(), oneshot::channel());
        start(async move {
            let js_device: &JsDevice = raw.as_webgpu().expect("a browser's device is WebGPU's").unchecked_ref();
            let (_, descriptor) = with_stub(js_device, Object::new().into(), || blueprint.compile(&raw));
            if let Ok(finished) = JsFuture::from(js_device.compile_in_background(&descriptor)).await {
                let _ = sender.send(with_stub(js_device, finished, || blueprint.compile(&raw)).0);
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
fn with_stub<T>(device: &JsDevice, answer: JsValue, call: impl FnOnce() -> T) -> (T, JsValue) {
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
