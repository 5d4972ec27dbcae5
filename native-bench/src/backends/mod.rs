//! The ways to run a workload.

mod cpu;
mod cuda;
mod opencl;
#[cfg(feature = "sppark")]
mod sppark;
mod stark;
mod wgpu;

use std::fmt;

use anyhow::{Result, anyhow};
use clap::ValueEnum;

pub use self::cpu::reference;
pub(crate) use self::wgpu::Wgpu;
use crate::workload::Workload;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum BackendName {
    Cuda,
    Opencl,
    Sppark,
    Wgpu,
    Cpu,
}

pub struct Device {
    pub name: String,
    pub driver: String,
    pub is_gpu: bool,
}

pub trait Backend {
    fn device(&self) -> &Device;

    /// None if this back end has no kernel for the operation.
    fn prepare<'a>(&'a self, work: &'a Workload) -> Result<Option<Box<dyn Job + 'a>>>;
}

/// A workload on one back end. `upload`, one run and `read` give its result.
pub trait Job {
    /// Puts the input where, and in the form that, the work needs it.
    fn upload(&mut self) -> Result<()>;

    /// Runs so many times, on whatever the data has become, and waits.
    fn run(&mut self, runs: u32) -> Result<()>;

    fn read(&mut self) -> Result<Vec<u8>>;

    /// Whether `run` is free of copies.
    fn is_resident(&self) -> bool {
        true
    }
}

impl BackendName {
    /// Opens the first device whose name has `wanted` in it, GPUs first. An error gives the cause and the cure.
    pub fn open(self, wanted: &str) -> Result<Box<dyn Backend>> {
        Ok(match self {
            Self::Cuda => Box::new(cuda::Cuda::open(wanted)?),
            Self::Opencl => Box::new(opencl::OpenCl::open(wanted)?),
            #[cfg(feature = "sppark")]
            Self::Sppark => Box::new(sppark::Sppark::open(wanted)?),
            #[cfg(not(feature = "sppark"))]
            Self::Sppark => anyhow::bail!("it was not built in; install nvcc, and build with --features sppark"),
            Self::Wgpu => Box::new(wgpu::Wgpu::open(wanted)?),
            Self::Cpu => Box::new(cpu::Cpu::open()),
        })
    }
}

fn choose<T>(mut devices: Vec<(Device, T)>, wanted: &str) -> Result<(Device, T)> {
    devices.sort_by_key(|(device, _)| !device.is_gpu);
    let names: Vec<String> = devices.iter().map(|(device, _)| device.name.clone()).collect();
    let is_wanted = |(device, _): &(Device, T)| device.name.to_lowercase().contains(&wanted.trim().to_lowercase());
    let missing = || anyhow!("no device is named like \"{wanted}\"; give --device a part of one of {names:?}");
    devices.into_iter().find(is_wanted).ok_or_else(missing)
}

impl fmt::Display for BackendName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.to_possible_value().expect("no back end is hidden").get_name())
    }
}
