//! What differs on native wgpu, which has no event loop: a task goes on only while someone awaits it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use futures_channel::oneshot;
use futures_lite::future::yield_now;
use futures_util::FutureExt;
use primeshade_host::Result;
use primeshade_host::bytes::View;

use super::adapter::{Info, Opened, PowerPreference, no_usable_gpu, vendor_name};
use super::budget::Machine;
use super::closing::{apart_from_closing, note_thread};
use super::copy::copy;
use super::limits::Limits;
use super::shared::SharedDevice;

pub(crate) const HAS_EVENT_LOOP: bool = false;
/// The most that one write takes. A longer one has more threads to copy it, but starts the GPU's own copy later.
pub(crate) const WRITE_BYTES: u64 = 2 << 20;

/// Starting a thread to wait on can take as long as a short job does. So a wait first polls the device for this long.
const LONGEST_SPIN: Duration = Duration::from_millis(1);

pub(crate) async fn open(preference: PowerPreference) -> Result<Opened> {
    // One for the process, since NVIDIA's Vulkan driver can hang when threads make and drop several (wgpu issue 5930).
    static INSTANCE: LazyLock<wgpu::Instance> =
        LazyLock::new(|| wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()));
    note_thread();
    let power_preference = match preference {
        PowerPreference::HighPerformance => wgpu::PowerPreference::HighPerformance,
        PowerPreference::LowPower => wgpu::PowerPreference::LowPower,
    };
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    let adapter = INSTANCE.request_adapter(&options).await.map_err(no_usable_gpu)?;
    let (about, required_limits) = (adapter.get_info(), adapter.limits());
    let system = match std::env::consts::OS {
        "android" => "Android",
        "ios" => "iPhone",
        _ => "",
    };
    let info = Info {
        vendor: vendor_name(about.vendor).into(),
        architecture: about.name,
        driver: format!("{} {} {}", about.backend, about.driver, about.driver_info).trim().into(),
        software: about.device_type == wgpu::DeviceType::Cpu,
        limits: Limits::of(&required_limits),
        memory_budget: Machine { user_agent: system.into(), ..Machine::default() }.default_budget("", 0),
    };
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    // Native wgpu's future is ready at once, so no other task is needed to finish it.
    let opened = apart_from_closing(|| pollster::block_on(adapter.request_device(&descriptor)));
    let (device, queue) = opened.map_err(no_usable_gpu)?;
    Ok((device, queue, info))
}

pub(crate) fn reports_loss(_device: &wgpu::Device) -> bool {
    true
}

pub(crate) fn destroy_device(device: &wgpu::Device) {
    device.destroy();
}

pub(crate) fn destroy_buffer(buffer: &wgpu::Buffer) {
    buffer.destroy();
}

pub(crate) fn unmap(buffer: &wgpu::Buffer) {
    buffer.unmap();
}

/// A monotonic clock with an arbitrary start.
pub(crate) fn now_in_milliseconds() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64() * 1e3
}

/// Runs a task as far as it goes without waiting, which for error scopes is to the end.
pub(crate) fn start(task: impl Future<Output = ()>) {
    task.now_or_never();
}

/// Skips a task that only does early what would be done anyway, once a result is awaited.
pub(crate) fn start_early(_task: impl Future<Output = ()>) {}

/// A task that goes on while nobody awaits it. It has a thread, and dropping this waits for the task to end.
pub(crate) struct Background {
    _thread: JoinOnDrop,
}

impl Background {
    pub(crate) fn start(task: impl Future<Output = ()> + Send + 'static) -> Self {
        Self { _thread: JoinOnDrop::spawn(|| pollster::block_on(task)) }
    }
}

/// Polls the device without blocking any executor: between its turns at first, and then on a thread of its own.
#[derive(Default)]
pub(super) struct Poller {}

impl Poller {
    pub(super) async fn wait_for_mapping<T>(
        &self,
        device: &SharedDevice,
        _queue: &wgpu::Queue,
        mapped: &mut oneshot::Receiver<T>,
    ) -> Option<T> {
        let start = Instant::now();
        loop {
            if let Ok(Some(outcome)) = mapped.try_recv() {
                return Some(outcome);
            }
            // On a lost device a poll fails or panics, and so does the thread's wait.
            let poll = AssertUnwindSafe(|| device.poll(wgpu::PollType::Poll).is_ok());
            if start.elapsed() > LONGEST_SPIN || !catch_unwind(poll).unwrap_or(false) {
                break;
            }
            yield_now().await;
        }
        let (done, finished) = oneshot::channel();
        let device = device.clone();
        std::thread::spawn(move || {
            let has_waited = device.poll(wgpu::PollType::wait_indefinitely()).is_ok();
            // In this order, so that the driver is not still in use when the program exits.
            drop(device);
            let _ = done.send(has_waited);
        });
        // On a lost device the wait fails or panics, and wgpu then never calls the callback.
        if finished.await == Ok(true) { mapped.await.ok() } else { None }
    }
}

/// Takes a whole number of words.
pub(crate) fn write_buffer(queue: &wgpu::Queue, buffer: &wgpu::Buffer, offset: u64, bytes: View<'_>) -> Result<()> {
    let View::Slice(bytes) = bytes;
    // A refusal gives no view, and goes to the caller's error scope.
    let size = wgpu::BufferSize::new(bytes.len() as u64);
    if let Some(mut view) = size.and_then(|size| queue.write_buffer_with(buffer, offset, size)) {
        copy(view.slice(..), &bytes);
    }
    Ok(())
}

/// Fills the start of a buffer, unless it is no longer mapped.
pub(crate) fn write_mapped(buffer: &wgpu::Buffer, View::Slice(bytes): View<'_>) -> Option<()> {
    let mut view = buffer.get_mapped_range_mut(..bytes.len().next_multiple_of(4) as u64).ok()?;
    copy(view.slice(..bytes.len()), &bytes);
    Some(())
}

/// Fills a slice from the start of a view.
pub(crate) fn read_mapped(view: &wgpu::BufferView, target: &mut [u8]) {
    let source = &view[..target.len()];
    copy(wgpu::WriteOnly::from_mut(target), source);
}

pub(crate) fn word_at(view: &wgpu::BufferView, offset: u64) -> u32 {
    bytemuck::pod_read_unaligned(&view[offset as usize..][..4])
}

pub(crate) fn parse(device: &wgpu::Device, shader: wgpu::ShaderModuleDescriptor<'_>) -> wgpu::ShaderModule {
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: every loop in this crate's shaders ends whatever the data; bounds checks stay on.
    unsafe { device.create_shader_module_trusted(shader, checks) }
}

/// So that the driver is not still at work for a context that is gone when the program exits.
pub(super) struct JoinOnDrop(Option<JoinHandle<()>>);

impl JoinOnDrop {
    pub(super) fn spawn(work: impl FnOnce() + Send + 'static) -> Self {
        Self(Some(std::thread::spawn(work)))
    }
}

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        self.0.take().map(JoinHandle::join);
    }
}
