//! The kernel in `kernels/bytewise.cl`, compiled at run time for each length of number.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use anyhow::{Result, anyhow, ensure};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{self, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

use super::{Backend, Device, Job, choose};
use crate::workload::Workload;

const WORK_GROUP_SIZE: usize = 128;

pub struct OpenCl {
    device: Device,
    queue: CommandQueue,
    programs: RefCell<HashMap<usize, Program>>,
    context: Context,
}

impl OpenCl {
    pub fn open(wanted: &str) -> Result<Self> {
        let mut devices = Vec::new();
        for platform in opencl3::platform::get_platforms().unwrap_or_default() {
            for raw in platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default().into_iter().map(device::Device::new)
            {
                let driver = format!("{} {}", platform.name()?, raw.driver_version()?);
                devices.push((
                    Device { name: raw.name()?, driver, is_gpu: raw.dev_type()? & CL_DEVICE_TYPE_GPU != 0 },
                    raw,
                ));
            }
        }
        ensure!(!devices.is_empty(), "there is no OpenCL device; install the GPU's OpenCL driver, or pocl-opencl-icd");
        let (device, raw) = choose(devices, wanted)?;
        let context = Context::from_device(&raw)?;
        Ok(Self { device, queue: CommandQueue::create_default(&context, 0)?, programs: RefCell::default(), context })
    }

    fn kernel(&self, number_bytes: usize) -> Result<Kernel> {
        let mut programs = self.programs.borrow_mut();
        let program = match programs.entry(number_bytes) {
            Entry::Occupied(built) => built.into_mut(),
            Entry::Vacant(place) => {
                let (source, options) = (include_str!("../../kernels/bytewise.cl"), format!("-D BYTES={number_bytes}"));
                let built = Program::create_and_build_from_source(&self.context, source, &options);
                place.insert(built.map_err(|log| anyhow!("the OpenCL kernel did not build: {log}"))?)
            }
        };
        Ok(Kernel::create(program, "bytewise")?)
    }

    fn buffer<T>(&self, length: usize) -> Result<Buffer<T>> {
        // SAFETY: no host memory is lent.
        Ok(unsafe { Buffer::create(&self.context, CL_MEM_READ_WRITE, length, std::ptr::null_mut()) }?)
    }

    fn write<T>(&self, buffer: &mut Buffer<T>, data: &[T]) -> Result<()> {
        // SAFETY: the write blocks, so the data outlives it.
        unsafe { self.queue.enqueue_write_buffer(buffer, CL_BLOCKING, 0, data, &[]) }?;
        Ok(())
    }
}

impl Backend for OpenCl {
    fn device(&self) -> &Device {
        &self.device
    }

    fn prepare<'a>(&'a self, work: &'a Workload) -> Result<Option<Box<dyn Job + 'a>>> {
        let Some((opcode, _)) = work.operation.bytewise() else { return Ok(None) };
        let limbs: Vec<u32> = work.modulus.to_bytes_le().into_iter().map(u32::from).collect();
        let mut modulus = self.buffer(limbs.len())?;
        self.write(&mut modulus, &limbs)?;
        Ok(Some(Box::new(Launch {
            opencl: self,
            work,
            kernel: self.kernel(limbs.len())?,
            results: self.buffer(work.size * work.result_item_bytes())?,
            operands: [self.buffer(work.a.len())?, self.buffer(work.b.len())?],
            modulus,
            m_prime: (0..256).find(|candidate| candidate * limbs[0] % 256 == 255).expect("the modulus is odd"),
            opcode,
        })))
    }
}

struct Launch<'a> {
    opencl: &'a OpenCl,
    work: &'a Workload,
    kernel: Kernel,
    results: Buffer<u8>,
    operands: [Buffer<u8>; 2],
    modulus: Buffer<u32>,
    m_prime: u32,
    opcode: u32,
}

impl Job for Launch<'_> {
    fn upload(&mut self) -> Result<()> {
        self.opencl.write(&mut self.operands[0], &self.work.a)?;
        self.opencl.write(&mut self.operands[1], &self.work.b)
    }

    fn run(&mut self, runs: u32) -> Result<()> {
        for _ in 0..runs {
            // SAFETY: these are the kernel's arguments, and it stays within `count` numbers, which the buffers hold.
            unsafe {
                ExecuteKernel::new(&self.kernel)
                    .set_arg(&self.results)
                    .set_arg(&self.operands[0])
                    .set_arg(&self.operands[1])
                    .set_arg(&self.modulus)
                    .set_arg(&self.m_prime)
                    .set_arg(&self.opcode)
                    .set_arg(&(self.work.size as u32))
                    .set_global_work_size(self.work.size.next_multiple_of(WORK_GROUP_SIZE))
                    .set_local_work_size(WORK_GROUP_SIZE)
                    .enqueue_nd_range(&self.opencl.queue)
            }?;
        }
        Ok(self.opencl.queue.finish()?)
    }

    fn read(&mut self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.work.size * self.work.result_item_bytes()];
        // SAFETY: the read blocks, so the bytes outlive it.
        unsafe { self.opencl.queue.enqueue_read_buffer(&self.results, CL_BLOCKING, 0, &mut bytes, &[]) }?;
        Ok(bytes)
    }
}
