//! sppark's CUDA transforms and MSM, through `kernels/sppark.cu`.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ark_bn254::{Fq, G1Projective};
use ark_ec::CurveGroup;
use ark_ff::BigInt;
use cudarc::driver::{CudaSlice, CudaStream, DevicePtr};
use {blst as _, sppark as _};

use super::{Backend, Device, Job, cuda};
use crate::operation::Operation;
use crate::workload::{Workload, point_bytes};

type Ntt = unsafe extern "C" fn(device: i32, values: u64, log_size: u32, runs: u32) -> i32;

unsafe extern "C" {
    fn goldilocks_ntt(device: i32, values: u64, log_size: u32, runs: u32) -> i32;
    fn babybear_ntt(device: i32, values: u64, log_size: u32, runs: u32) -> i32;
    fn bn254_ntt(device: i32, values: u64, log_size: u32, runs: u32) -> i32;
    fn bn254_msm(device: i32, sum: &mut [[u64; 4]; 3], points: *const u8, scalars: *const u8, count: usize) -> i32;
}

pub struct Sppark {
    device: Device,
    stream: Arc<CudaStream>,
}

impl Sppark {
    pub fn open(wanted: &str) -> Result<Self> {
        let (device, context) = cuda::open_device(wanted)?;
        Ok(Self { device, stream: context.default_stream() })
    }

    fn call(&self, function: impl FnOnce(i32) -> i32) -> Result<()> {
        let code = function(self.stream.context().ordinal() as i32);
        ensure!(code == 0, "sppark failed with CUDA error {}", code.abs());
        Ok(())
    }
}

impl Backend for Sppark {
    fn device(&self) -> &Device {
        &self.device
    }

    fn prepare<'a>(&'a self, work: &'a Workload) -> Result<Option<Box<dyn Job + 'a>>> {
        let ntt: Ntt = match work.operation {
            Operation::GoldilocksNtt => goldilocks_ntt,
            Operation::BabybearNtt => babybear_ntt,
            Operation::Bn254Ntt => bn254_ntt,
            Operation::Bn254G1Msm => return Ok(Some(Box::new(Msm { sppark: self, work, sum: Default::default() }))),
            _ => return Ok(None),
        };
        Ok(Some(Box::new(Transform { sppark: self, work, ntt, values: self.stream.alloc_zeros(work.a.len())? })))
    }
}

struct Transform<'a> {
    sppark: &'a Sppark,
    work: &'a Workload,
    ntt: Ntt,
    values: CudaSlice<u8>,
}

impl Job for Transform<'_> {
    fn upload(&mut self) -> Result<()> {
        self.sppark.stream.memcpy_htod(&self.work.a, &mut self.values)?;
        Ok(self.sppark.stream.synchronize()?)
    }

    fn run(&mut self, runs: u32) -> Result<()> {
        let (values, _in_use) = self.values.device_ptr(&self.sppark.stream);
        // SAFETY: the buffer holds 2^log_size elements of this function's field.
        self.sppark.call(|device| unsafe { (self.ntt)(device, values, self.work.size.ilog2(), runs) })
    }

    fn read(&mut self) -> Result<Vec<u8>> {
        let bytes = self.sppark.stream.clone_dtoh(&self.values)?;
        self.sppark.stream.synchronize()?;
        Ok(bytes)
    }
}

struct Msm<'a> {
    sppark: &'a Sppark,
    work: &'a Workload,
    sum: [[u64; 4]; 3],
}

impl Job for Msm<'_> {
    fn upload(&mut self) -> Result<()> {
        Ok(())
    }

    fn run(&mut self, runs: u32) -> Result<()> {
        let Workload { a, b, size, .. } = self.work;
        // SAFETY: the workload has `size` points and as many scalars.
        (0..runs).try_for_each(|_| {
            self.sppark.call(|device| unsafe { bn254_msm(device, &mut self.sum, a.as_ptr(), b.as_ptr(), *size) })
        })
    }

    fn read(&mut self) -> Result<Vec<u8>> {
        let [x, y, z] = self.sum.map(|limbs| Fq::new_unchecked(BigInt(limbs)));
        Ok(point_bytes(G1Projective::new_unchecked(x, y, z).into_affine()).into())
    }

    /// sppark overlaps its copies with its work.
    fn is_resident(&self) -> bool {
        false
    }
}
