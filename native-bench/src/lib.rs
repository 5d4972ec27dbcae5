//! Runs primeshade's work on CUDA, OpenCL, native wgpu and the CPU, on the same inputs.

pub mod backends;
mod blobs;
pub mod chart;
pub mod measure;
pub mod operation;
pub mod report;
pub mod sweep;
pub mod workload;
