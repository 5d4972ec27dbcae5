//! Tests on native wgpu, in one program so that they share a device and its compiled kernels.

mod bad_input;
mod bytewise;
mod context;
mod curves;
mod elementwise;
mod extensions;
mod groth16;
mod kzg;
mod memory;
mod msm;
mod plonky3;
mod points;
mod polynomials;
mod stark;
mod support;
mod transform_peers;
mod transforms;
