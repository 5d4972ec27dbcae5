//! The WebGPU device: opening it, compiling pipelines on it, its error scopes and its loss.

mod adapter;
mod budget;
#[cfg_attr(target_arch = "wasm32", path = "closing/browser.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "closing/native.rs")]
mod closing;
#[cfg_attr(target_arch = "wasm32", path = "compiler/browser.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "compiler/native.rs")]
mod compiler;
#[cfg(not(target_arch = "wasm32"))]
mod copy;
mod end;
mod limits;
mod pipeline;
#[cfg_attr(target_arch = "wasm32", path = "browser/mod.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native.rs")]
pub(super) mod platform;
mod profile;
mod scopes;
mod shared;

use std::sync::Arc;

use futures_channel::oneshot;
use primeshade_host::{Error, ErrorCode, Result};

pub use self::adapter::{Info, PowerPreference};
use self::compiler::Compiler;
use self::end::{End, lost};
pub use self::limits::Limits;
pub(super) use self::pipeline::{FIRST_TABLE_BINDING, Pipeline, Source};
use self::platform::Poller;
pub(crate) use self::profile::Profile;
use self::scopes::scoped;
pub(super) use self::scopes::{Pending, ScopeResult, first_failure};
pub(super) use self::shared::SharedDevice;

pub(crate) struct Device {
    pub(super) queue: wgpu::Queue,
    pub(super) raw: SharedDevice,
    pub(crate) info: Info,
    compiler: Compiler,
    poller: Poller,
    end: Arc<End>,
}

impl Device {
    /// Opens the preferred adapter with its best limits. WebGPU itself is looked up before this returns.
    pub(crate) fn open(preference: PowerPreference) -> impl Future<Output = Result<Self>> {
        let opening = platform::open(preference);
        async move {
            let (raw, queue, info) = opening.await?;
            let end = Arc::new(End::new());
            if platform::reports_loss(&raw) {
                let end = end.clone();
                raw.set_device_lost_callback(move |_, reason| drop(end.set(lost(&reason))));
            }
            Ok(Self { queue, raw: raw.into(), info, compiler: Compiler::default(), poller: Poller::default(), end })
        }
    }

    /// Fails once the device is lost or disposed.
    pub(super) fn check(&self) -> Result<()> {
        self.end.check()
    }

    /// Resolves with what [`Device::check`] then fails with. It does not keep the device alive.
    pub(super) fn ended(&self) -> impl Future<Output = Error> + Send + use<> {
        let end = self.end.clone();
        async move { end.wait().await }
    }

    /// Records a loss that the device has not reported itself.
    pub(super) fn mark_lost(&self, reason: &str) -> Error {
        self.end.set(lost(reason))
    }

    pub(super) fn dispose(&self) {
        self.end.set(Error::new(ErrorCode::Disposed, "the context was disposed"));
        platform::destroy_device(&self.raw);
    }

    /// Runs `calls` inside error scopes. A lost device reports no errors, so a good result
    /// counts only together with a later readback.
    pub(super) fn scoped<T>(&self, calls: impl FnOnce() -> T) -> (T, ScopeResult) {
        scoped(&self.raw, calls)
    }

    /// Compiles a pipeline without holding up the caller's thread. Its source is written only when its turn comes.
    pub(super) async fn compile(&self, source: impl FnOnce() -> Source + Send + 'static) -> Result<Pipeline> {
        let end = self.end.clone();
        self.compiler.compile(&self.raw, move || end.check().map(|()| source())).await
    }

    /// Waits for what the callback of a buffer's mapping sends. Gives nothing if the device is lost.
    pub(super) async fn wait_for_mapping<T>(&self, mapped: &mut oneshot::Receiver<T>) -> Option<T> {
        self.poller.wait_for_mapping(&self.raw, &self.queue, mapped).await
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.dispose();
    }
}
