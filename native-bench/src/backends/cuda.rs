//! The kernels in `kernels/*.cu`, compiled at run time by NVRTC.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ark_ff::PrimeField;
use cudarc::driver::{CudaContext, CudaFunction, CudaSlice, CudaStream, DevicePtr, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::compile_ptx;
use num_bigint::BigUint;

use super::{Backend, Device, Job, choose};
use crate::operation::Operation;
use crate::workload::Workload;

const THREADS: u32 = 256;

pub struct Cuda {
    device: Device,
    stream: Arc<CudaStream>,
    copy: CudaFunction,
    neg_lazy: CudaFunction,
}

pub(super) fn open_device(wanted: &str) -> Result<(Device, Arc<CudaContext>)> {
    // SAFETY: this only loads NVIDIA's own library.
    let has_driver = unsafe { cudarc::driver::sys::is_culib_present() };
    ensure!(has_driver, "there is no CUDA driver; install NVIDIA's driver on a machine with one of its GPUs");
    let count = CudaContext::device_count().context("CUDA finds no GPU; check that nvidia-smi lists one")?;
    let mut version = 0;
    // SAFETY: the pointer is to a live integer.
    unsafe { cudarc::driver::sys::cuDriverGetVersion(&mut version) }.result()?;
    let open = |ordinal| {
        let context = CudaContext::new(ordinal)?;
        let driver = format!("CUDA {}.{}", version / 1000, version % 1000 / 10);
        Ok((Device { name: context.name()?, driver, is_gpu: true }, context))
    };
    choose((0..count as usize).map(open).collect::<Result<_>>()?, wanted)
}

impl Cuda {
    pub fn open(wanted: &str) -> Result<Self> {
        let (device, context) = open_device(wanted)?;
        // SAFETY: this only loads NVIDIA's own library.
        let has_compiler = unsafe { cudarc::nvrtc::sys::is_culib_present() };
        ensure!(has_compiler, "there is no NVRTC; install the CUDA toolkit, and put libnvrtc on the library path");

        let modulus = BigUint::from(ark_bls12_381::Fq::MODULUS);
        let words = |value: &BigUint| value.iter_u64_digits().map(|word| format!("{word:#x}ull,")).collect::<String>();
        let source = format!(
            "#define THREADS {THREADS}\n#define MODULUS {}\n#define NINE_TIMES_MODULUS {}\n{}{}",
            words(&modulus),
            words(&(&modulus * 9u32)),
            include_str!("../../kernels/copy.cu"),
            include_str!("../../kernels/neg_lazy.cu"),
        );
        let module = context.load_module(compile_ptx(source)?)?;
        let (copy, neg_lazy) = (module.load_function("copy")?, module.load_function("neg_lazy")?);
        Ok(Self { device, stream: context.default_stream(), copy, neg_lazy })
    }
}

impl Backend for Cuda {
    fn device(&self) -> &Device {
        &self.device
    }

    fn prepare<'a>(&'a self, work: &'a Workload) -> Result<Option<Box<dyn Job + 'a>>> {
        let (kernel, count) = match work.operation {
            Operation::CopyBytes => (&self.copy, work.size.div_ceil(16)),
            Operation::NegLazy | Operation::NegLazyOutOfPlace => (&self.neg_lazy, work.size),
            _ => return Ok(None),
        };
        let buffer = || self.stream.alloc_zeros::<u8>(work.a.len().next_multiple_of(16));
        let output = (work.operation != Operation::NegLazy).then(buffer).transpose()?;
        Ok(Some(Box::new(Launch { stream: &self.stream, kernel, count, data: &work.a, input: buffer()?, output })))
    }
}

struct Launch<'a> {
    stream: &'a Arc<CudaStream>,
    kernel: &'a CudaFunction,
    count: usize,
    data: &'a [u8],
    input: CudaSlice<u8>,
    /// None for work in place.
    output: Option<CudaSlice<u8>>,
}

impl Job for Launch<'_> {
    fn upload(&mut self) -> Result<()> {
        Ok(self.stream.memcpy_htod(self.data, &mut self.input)?)
    }

    fn run(&mut self, runs: u32) -> Result<()> {
        let buffers = [self.output.as_ref().unwrap_or(&self.input), &self.input];
        let ([output, input], count) = (buffers.map(|buffer| buffer.device_ptr(self.stream).0), self.count as u64);
        let blocks = (self.count as u32).div_ceil(THREADS);
        let shape = LaunchConfig { grid_dim: (blocks, 1, 1), block_dim: (THREADS, 1, 1), shared_mem_bytes: 0 };
        for _ in 0..runs {
            // SAFETY: both kernels take these arguments, and stay within `count` items, which both buffers hold.
            unsafe { self.stream.launch_builder(self.kernel).arg(&output).arg(&input).arg(&count).launch(shape) }?;
        }
        Ok(self.stream.synchronize()?)
    }

    fn read(&mut self) -> Result<Vec<u8>> {
        let mut bytes = self.stream.clone_dtoh(self.output.as_ref().unwrap_or(&self.input))?;
        self.stream.synchronize()?;
        bytes.truncate(self.data.len());
        Ok(bytes)
    }
}
