//! Which GPU to open, and what is known about it.

use primeshade_host::{Error, ErrorCode};

use super::limits::Limits;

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
    /// The memory budget in force, in bytes: that of the context's options, or else a default on a phone or a tablet.
    pub memory_budget: Option<u64>,
}

/// A device that was opened with its adapter's best limits, its queue, and what is known about it.
pub(crate) type Opened = (wgpu::Device, wgpu::Queue, Info);

/// The name that browsers give to a PCI vendor identifier.
pub(crate) fn vendor_name(identifier: u32) -> &'static str {
    match identifier {
        0x1002 => "amd",
        0x106b => "apple",
        0x10de => "nvidia",
        0x13b5 => "arm",
        0x1ae0 => "google",
        0x5143 => "qualcomm",
        0x8086 => "intel",
        _ => "",
    }
}

pub(crate) fn no_usable_gpu(cause: impl std::fmt::Display) -> Error {
    let cure = "install or update the GPU's Vulkan, Metal or Direct3D 12 driver";
    Error::new(ErrorCode::Unsupported, format!("no usable GPU ({cause}); {cure}"))
}
