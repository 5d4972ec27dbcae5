//! The WebGPU device, its error scopes and its loss.

use std::sync::{Arc, OnceLock};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};

use super::{Limits, platform};
use crate::error::{Error, ErrorCode, Result};

/// A result that arrives later, and that many may wait for.
pub(crate) type Pending<T> = Shared<BoxFuture<'static, Result<T>>>;

/// Whether the device accepted some calls. Known at once on native wgpu, and later in a browser.
pub(super) type ScopeResult = Pending<()>;

/// Which GPU to prefer on a machine with several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PowerPreference {
    /// The fastest GPU.
    #[default]
    HighPerformance,
    /// The GPU that draws the least power.
    LowPower,
}

/// What a context runs on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// The GPU's maker in lower case, such as `nvidia`. Empty if unknown.
    pub vendor: String,
    /// The GPU's family in a browser, and its model on native wgpu.
    pub architecture: String,
    /// The graphics API and the driver's name and version. Empty in a browser.
    pub driver: String,
    /// Whether the adapter is emulated on the CPU, which is correct but slow.
    pub software: bool,
    /// The limits in force: the adapter's best, lowered by the context's options.
    pub limits: Limits,
}

pub(crate) struct Device {
    pub(super) raw: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(crate) info: Info,
    /// Why the device no longer works, once it is lost or disposed.
    end: Arc<OnceLock<Error>>,
}

impl Device {
    /// Opens the preferred adapter with its best limits. WebGPU itself is looked up before this returns.
    pub(crate) fn open(preference: PowerPreference) -> impl Future<Output = Result<Self>> {
        Self::open_on(platform::instance(), preference)
    }

    async fn open_on(instance: wgpu::Instance, preference: PowerPreference) -> Result<Self> {
        let unsupported = |cause: &dyn std::error::Error| {
            let cure = "install or update the GPU's Vulkan, Metal or Direct3D 12 driver";
            Error::new(ErrorCode::Unsupported, format!("no usable GPU ({cause}); {cure}"))
        };
        let power_preference = match preference {
            PowerPreference::HighPerformance => wgpu::PowerPreference::HighPerformance,
            PowerPreference::LowPower => wgpu::PowerPreference::LowPower,
        };
        let adapter = instance
            .request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() })
            .await
            .map_err(|cause| unsupported(&cause))?;
        let required_limits = adapter.limits();
        let info = describe(adapter.get_info(), Limits::of(&required_limits));
        let (raw, queue) = adapter
            .request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() })
            .await
            .map_err(|cause| unsupported(&cause))?;

        let end = Arc::new(OnceLock::new());
        let end_by_loss = end.clone();
        raw.set_device_lost_callback(move |_, reason| {
            end_by_loss.get_or_init(|| lost(&reason));
        });
        Ok(Self { raw, queue, info, end })
    }

    /// Fails once the device is lost or disposed.
    pub(super) fn check(&self) -> Result<()> {
        self.end.get().cloned().map_or(Ok(()), Err)
    }

    /// Records a loss that showed before the device's own report of it.
    pub(super) fn mark_lost(&self, reason: &str) -> Error {
        self.end.get_or_init(|| lost(reason)).clone()
    }

    pub(super) fn dispose(&self) {
        self.end.get_or_init(|| Error::new(ErrorCode::Disposed, "the context was disposed"));
        self.raw.destroy();
    }

    /// Runs `calls` inside error scopes. A lost device reports no errors, so a good result
    /// counts only together with a later readback.
    pub(super) fn scoped<T>(&self, calls: impl FnOnce() -> T) -> (T, ScopeResult) {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let [validation, internal, memory] =
            [Validation, Internal, OutOfMemory].map(|filter| self.raw.push_error_scope(filter));
        let value = calls();
        // Innermost first. That is also the order of blame: a refused allocation makes later calls invalid.
        let reports = [memory.pop(), internal.pop(), validation.pop()];
        let result = async {
            for report in reports {
                report.await.map_or(Ok(()), |error| Err(classify(error)))?;
            }
            Ok(())
        };
        (value, started(result))
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.raw.destroy();
    }
}

/// Shares a result, which then resolves without anyone waiting for it.
pub(super) fn started(result: impl Future<Output = Result<()>> + Send + 'static) -> ScopeResult {
    let result = result.boxed().shared();
    platform::start(result.clone().map(drop));
    result
}

fn lost(reason: &str) -> Error {
    Error::new(ErrorCode::DeviceLost, format!("the GPU device was lost ({reason}); make a new context"))
}

fn classify(error: wgpu::Error) -> Error {
    match error {
        wgpu::Error::OutOfMemory { .. } => Error::new(
            ErrorCode::OutOfMemory,
            "the GPU refused an allocation; dispose of unused data, or work on less at once",
        ),
        other => Error::new(ErrorCode::Internal, format!("WebGPU refused a call: {other}")),
    }
}

fn describe(adapter: wgpu::AdapterInfo, limits: Limits) -> Info {
    // PCI vendor identifiers, under the names that browsers give them.
    let vendor = match adapter.vendor {
        0x1002 => "amd",
        0x106b => "apple",
        0x10de => "nvidia",
        0x13b5 => "arm",
        0x1ae0 => "google",
        0x5143 => "qualcomm",
        0x8086 => "intel",
        _ => "",
    };
    Info {
        vendor: vendor.into(),
        architecture: adapter.name,
        driver: format!("{} {} {}", adapter.backend, adapter.driver, adapter.driver_info).trim().into(),
        software: adapter.device_type == wgpu::DeviceType::Cpu,
        limits,
    }
}
