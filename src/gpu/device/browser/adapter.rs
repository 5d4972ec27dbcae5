//! Opening a device.
//!
//! wgpu would ask for every limit that it knows, and a browser that lacks one of their names, such as
//! Safari 26, would refuse the device. It would also hide most of the adapter's description. So the
//! adapter and the device are requested here, and then handed to it.

use futures_channel::oneshot;
use js_sys::{Object, Promise, Reflect};
use primeshade_host::{Result, ensure};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::{property, start, with_stub};
use crate::gpu::device::adapter::{Info, Opened, PowerPreference, no_usable_gpu, vendor_name};
use crate::gpu::device::budget::Machine;
use crate::gpu::device::limits::Limits;

/// Parts of the names of Chromium's, Mesa's and Windows' software adapters.
const SOFTWARE_NAMES: [&str; 6] = ["swiftshader", "llvmpipe", "lavapipe", "warp", "basic render", "software"];

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = Object)]
    type JsGpu;

    #[wasm_bindgen(method, js_name = requestAdapter)]
    fn request_adapter(this: &JsGpu, options: &Object) -> Promise;

    #[wasm_bindgen(extends = Object)]
    type JsAdapter;

    #[wasm_bindgen(method, js_name = requestDevice)]
    fn request_device(this: &JsAdapter, descriptor: &Object) -> Promise;
}

/// Looks `navigator.gpu` up before it returns.
pub(crate) fn open(preference: PowerPreference) -> impl Future<Output = Result<Opened>> {
    let (sender, opened) = oneshot::channel();
    let found = find_webgpu();
    // A task of its own, since a promise's future is not `Send`.
    start(async move { drop(sender.send(async { open_with(found?, preference).await }.await)) });
    async { opened.await.expect("the task runs to its end") }
}

fn find_webgpu() -> Result<(JsGpu, wgpu::Instance, Machine)> {
    let navigator = property(&js_sys::global(), "navigator");
    let gpu = property(&navigator, "gpu");
    ensure!(
        gpu.is_object(),
        Unsupported,
        "WebGPU is not available here; use a current Chrome, Edge, Firefox or Safari, over HTTPS or from localhost"
    );
    let machine = Machine {
        user_agent: property(&navigator, "userAgent").as_string().unwrap_or_default(),
        has_touch_screen: property(&navigator, "maxTouchPoints").as_f64().map(|points| points > 1.0),
        gibibytes: property(&navigator, "deviceMemory").as_f64(),
    };
    Ok((gpu.unchecked_into(), wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle()), machine))
}

async fn open_with(
    (gpu, instance, machine): (JsGpu, wgpu::Instance, Machine),
    preference: PowerPreference,
) -> Result<Opened> {
    let preference = match preference {
        PowerPreference::HighPerformance => "high-performance",
        PowerPreference::LowPower => "low-power",
    };
    let (request, unused) = (gpu.request_adapter(&dictionary([("powerPreference", preference)])), Default::default());
    let (adapter, _) = with_stub(&gpu, "requestAdapter", request.clone().into(), || instance.request_adapter(&unused));
    let adapter = adapter.await.map_err(no_usable_gpu)?;
    let js_adapter: JsAdapter = JsFuture::from(request).await.expect("wgpu got the adapter").unchecked_into();

    let mut info = describe(&js_adapter, Limits::of(&adapter.limits()), &machine);
    // Deno 2.5 can report a size that no JavaScript number holds, and then refuses it.
    info.limits.max_buffer_size = info.limits.max_buffer_size.min(js_sys::Number::MAX_SAFE_INTEGER as u64);
    let limits = dictionary(info.limits.entries().map(|(name, value, _)| (name, *value as f64)));
    let (request, unused) = (js_adapter.request_device(&dictionary([("requiredLimits", limits)])), Default::default());
    let (opening, _) = with_stub(&js_adapter, "requestDevice", request.into(), || adapter.request_device(&unused));
    let (device, queue) = opening.await.map_err(no_usable_gpu)?;
    Ok((device, queue, info))
}

fn describe(adapter: &JsAdapter, limits: Limits, machine: &Machine) -> Info {
    let given = info_text(adapter, "vendor");
    // Deno gives the PCI identifier, in decimal.
    let vendor = given.parse().map_or(given.as_str(), |identifier| vendor_name(identifier));
    Info {
        vendor: vendor.into(),
        architecture: info_text(adapter, "architecture"),
        driver: String::new(),
        software: is_software(adapter),
        limits,
        memory_budget: machine.default_budget(vendor, limits.max_buffer_size),
    }
}

/// Takes a `GPUAdapter`. Some versions of Deno tell of a software adapter only in its description.
pub(crate) fn is_software(adapter: &JsValue) -> bool {
    let names = ["architecture", "description"].map(|key| info_text(adapter, key)).join(" ").to_ascii_lowercase();
    property(&property(adapter, "info"), "isFallbackAdapter").is_truthy()
        || SOFTWARE_NAMES.iter().any(|name| names.contains(name))
}

fn info_text(adapter: &JsValue, key: &str) -> String {
    property(&property(adapter, "info"), key).as_string().unwrap_or_default()
}

/// Deno 2.5 has no `device.lost`. There a loss shows as a failed readback.
pub(crate) fn reports_loss(device: &wgpu::Device) -> bool {
    device.as_webgpu().is_some_and(|device| property(device, "lost").is_object())
}

fn dictionary<T: Into<JsValue>, const N: usize>(entries: [(&str, T); N]) -> Object {
    let object = Object::new();
    for (name, value) in entries {
        Reflect::set(&object, &name.into(), &value.into()).expect("a new object takes any property");
    }
    object
}
