//! What differs on native wgpu, where nothing runs until someone polls it.

use futures_channel::oneshot;
use futures_util::FutureExt;

pub(super) fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

/// Runs a task as far as it goes without waiting, which for error scopes is to the end.
pub(super) fn start(task: impl Future<Output = ()>) {
    task.now_or_never();
}

/// Native work is submitted when enough has gathered, or when a result is awaited.
pub(super) fn flush_soon(_gpu: &super::Gpu) {}

/// Resolves once all submitted work is done and its callbacks have run. The wait is on a thread
/// of its own, so that it blocks no executor.
pub(super) async fn run_callbacks(device: &wgpu::Device) {
    let (done, finished) = oneshot::channel::<()>();
    let device = device.clone();
    std::thread::spawn(move || {
        // A failed wait also fails the mapping that the caller awaits next.
        let _ = device.poll(wgpu::PollType::wait_indefinitely());
        // In this order, so that the driver is not still in use when the program exits.
        drop(device);
        drop(done);
    });
    let _ = finished.await;
}

pub(super) fn compile(device: &wgpu::Device, shader: wgpu::ShaderModuleDescriptor<'_>) -> wgpu::ShaderModule {
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: every loop in this crate's shaders ends whatever the data; bounds checks stay on.
    unsafe { device.create_shader_module_trusted(shader, checks) }
}
