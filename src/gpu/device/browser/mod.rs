//! What differs in a browser, where the event loop drives the work. Deno and Dawn count as browsers.

mod adapter;
mod release;

use std::pin::pin;

use futures_channel::oneshot;
use futures_lite::future::yield_now;
use futures_util::future::{Either, join, select};
use js_sys::{Object, Reflect, Uint8Array};
use primeshade_host::bytes::View;
use primeshade_host::{Result, error};
use wasm_bindgen::prelude::*;

#[cfg(feature = "npm-context")]
pub(crate) use self::adapter::is_software;
pub(crate) use self::adapter::{open, reports_loss};
pub(crate) use self::release::{destroy_buffer, destroy_device, unmap};

pub(crate) const HAS_EVENT_LOOP: bool = true;
/// The most that one write takes: see `upload.rs`.
pub(crate) const WRITE_BYTES: u64 = 256 << 10;

/// After this long, what a timer adds to a wait no longer matters.
const SHORT_WAIT_MILLISECONDS: f64 = 64.0;
/// The pause between polls is a quarter of the wait so far, within these bounds.
const POLL_MILLISECONDS: [f64; 2] = [2.0, 16.0];

#[wasm_bindgen]
extern "C" {
    /// A monotonic clock with an arbitrary start.
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    pub(crate) fn now_in_milliseconds() -> f64;

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: JsValue, milliseconds: f64);
}

pub(crate) fn start(task: impl Future<Output = ()> + 'static) {
    wasm_bindgen_futures::spawn_local(task);
}

pub(crate) use start as start_early;

/// A task that goes on while nobody awaits it.
pub(crate) struct Background;

impl Background {
    pub(crate) fn start(task: impl Future<Output = ()> + 'static) -> Self {
        start(task);
        Self
    }
}

/// Has the browser look for finished work while a read waits.
///
/// Browsers look for finished work on a timer: Chromium every 2 ms, and Firefox every 100 (Bugzilla 1870699). Chromium
/// also looks whenever a message arrives, and Firefox at each submit. So a short wait keeps one message on its way, and
/// any wait makes an empty submit now and then.
#[derive(Default)]
pub(super) struct Poller {
    /// Held by the one read that polls the device on behalf of all.
    turn: futures_util::lock::Mutex<()>,
}

impl Poller {
    pub(super) async fn wait_for_mapping<T>(
        &self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        mapped: &mut oneshot::Receiver<T>,
    ) -> Option<T> {
        let polling = pin!(async {
            let _only_poller = self.turn.lock().await;
            let (start, [shortest, longest]) = (now_in_milliseconds(), POLL_MILLISECONDS);
            let submitting = async {
                loop {
                    // The panic in `clamp` would add 7 KB to the wasm, for printing floats.
                    sleep(((now_in_milliseconds() - start) / 4.0).max(shortest).min(longest)).await;
                    queue.submit([]);
                }
            };
            join(keep_messages_flowing(device, start + SHORT_WAIT_MILLISECONDS), submitting).await.1
        });
        match select(mapped, polling).await {
            Either::Left((outcome, _)) => outcome.ok(),
            Either::Right(((), _)) => None,
        }
    }
}

/// Round trips to the GPU process, one after another until this time.
async fn keep_messages_flowing(device: &wgpu::Device, end: f64) {
    let round_trip = || device.push_error_scope(wgpu::ErrorFilter::Validation).pop();
    // With no such process, answers can come within one task, and a chain of them would hold up the event loop.
    let end_of_task = pin!(async {
        for _ in 0..8 {
            yield_now().await;
        }
    });
    if let Either::Right(((), first)) = select(pin!(round_trip()), end_of_task).await {
        first.await;
        while now_in_milliseconds() < end {
            round_trip().await;
        }
    }
}

pub(crate) fn parse(device: &wgpu::Device, shader: wgpu::ShaderModuleDescriptor<'_>) -> wgpu::ShaderModule {
    device.create_shader_module(shader)
}

/// Takes a whole number of words.
pub(crate) fn write_buffer(queue: &wgpu::Queue, buffer: &wgpu::Buffer, offset: u64, bytes: View<'_>) -> Result<()> {
    match bytes {
        View::Slice(bytes) => queue.write_buffer(buffer, offset, &bytes),
        View::Array(bytes) => {
            let refused = |cause: &str| error!(Internal, "WebGPU refused an upload: {cause}");
            let (queue, buffer) = queue.as_webgpu().zip(buffer.as_webgpu()).ok_or_else(|| refused("no device"))?;
            let outcome = queue.write_buffer_with_f64_and_u8_array(buffer, offset as f64, &bytes);
            outcome.map_err(|cause| refused(&format!("{cause:?}")))?;
        }
    }
    Ok(())
}

/// Fills the start of a buffer, unless it is no longer mapped. wgpu's own view for writing would pass through wasm memory.
pub(crate) fn write_mapped(buffer: &wgpu::Buffer, bytes: View<'_>) -> Option<()> {
    let mapped = Uint8Array::new(&buffer.as_webgpu()?.get_mapped_range().ok()?.into());
    match bytes {
        View::Slice(bytes) => mapped.subarray(0, bytes.len() as u32).copy_from(&bytes),
        View::Array(bytes) => mapped.set(&bytes, 0),
    }
    Some(())
}

/// Fills a slice from the start of a view.
pub(crate) fn read_mapped(view: &wgpu::BufferView, target: &mut [u8]) {
    view.as_uint8array().subarray(0, target.len() as u32).copy_to(target);
}

/// Reads one word, without the copy of the whole view into wasm memory that a slice of it would make.
pub(crate) fn word_at(view: &wgpu::BufferView, offset: u64) -> u32 {
    let mut word = [0; 4];
    view.as_uint8array().subarray(offset as u32, offset as u32 + 4).copy_to(&mut word);
    u32::from_le_bytes(word)
}

async fn sleep(milliseconds: f64) {
    let (sender, elapsed) = oneshot::channel::<()>();
    set_timeout(Closure::once_into_js(move || drop(sender)), milliseconds);
    let _ = elapsed.await;
}

/// Runs `call` while an object's method only returns `answer`, and also gives the argument that it got.
///
/// This is how wgpu is handed a WebGPU object that it has no way to ask for.
pub(super) fn with_stub<T>(object: &Object, method: &str, answer: JsValue, call: impl FnOnce() -> T) -> (T, JsValue) {
    let (method, arguments) = (JsValue::from(method), js_sys::Array::new());
    let recorded = arguments.clone();
    let stub = Closure::<dyn Fn(JsValue) -> JsValue>::new(move |argument| {
        recorded.push(&argument);
        answer.clone()
    });
    let own_method = Object::has_own(object, &method).then(|| property(object, &method));
    Reflect::set(object, &method, stub.as_ref()).expect("WebGPU's objects take new properties");
    let value = call();
    match own_method {
        Some(own) => Reflect::set(object, &method, &own),
        None => Reflect::delete_property(object, &method),
    }
    .expect("the property was just set");
    (value, arguments.pop())
}

/// `object?.[name]`.
fn property(object: &JsValue, name: impl Into<JsValue>) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}
