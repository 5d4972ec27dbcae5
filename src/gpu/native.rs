//! What differs on native wgpu, where nothing runs until someone polls it.

use futures_channel::oneshot;
use futures_util::FutureExt;

use super::device::{Device, ScopeResult};
use super::program::Blueprint;

pub(super) fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

/// Runs a task as far as it goes without waiting, which for error scopes is to the end.
pub(super) fn start(task: impl Future<Output = ()>) {
    task.now_or_never();
}

/// Skips a task that only does early what would be done anyway, once a result is awaited.
pub(super) fn start_early(_task: impl Future<Output = ()>) {}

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

pub(super) fn parse(device: &wgpu::Device, shader: wgpu::ShaderModuleDescriptor<'_>) -> wgpu::ShaderModule {
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: every loop in this crate's shaders ends whatever the data; bounds checks stay on.
    unsafe { device.create_shader_module_trusted(shader, checks) }
}

/// Compiles each pipeline on a thread of its own.
pub(super) async fn compile_all(
    device: &Device,
    blueprints: &[Blueprint],
) -> Vec<(wgpu::ComputePipeline, ScopeResult)> {
    std::thread::scope(|scope| {
        let compile = |blueprint| scope.spawn(move || device.scoped(|| Blueprint::compile(blueprint, &device.raw)));
        let threads: Vec<_> = blueprints.iter().map(compile).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
