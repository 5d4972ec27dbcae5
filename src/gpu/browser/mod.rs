//! What differs in a browser, where the event loop drives the work.

#[cfg(feature = "npm")]
mod bytes;
mod compile;

#[cfg(feature = "npm")]
pub(crate) use self::bytes::JsBytes;
pub(super) use self::compile::{compile_all, parse};

pub(super) fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle())
}

pub(super) fn start(task: impl Future<Output = ()> + 'static) {
    wasm_bindgen_futures::spawn_local(task);
}

pub(super) use start as start_early;

pub(super) async fn run_callbacks(_device: &wgpu::Device) {}
