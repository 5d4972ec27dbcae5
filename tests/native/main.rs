//! Tests on native wgpu, in one program so that they share a device and its compiled kernels.

mod bad_input;
mod bytewise;
mod context;
mod curves;
mod elementwise;
mod groth16;
mod memory;
mod msm;
mod points;
mod stark;
mod support;
mod transform_peers;
mod transforms;
