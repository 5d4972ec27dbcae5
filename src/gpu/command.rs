//! Commands as plain data, and their encoding for WebGPU.

use std::sync::Arc;

use super::device::Device;
use super::kernel::{Kernel, PARAMS_BYTES};
use super::memory::{Allocation, Buffer, Fault};
use super::program::Pipeline;
use super::{Gpu, Trusted};

pub(super) type Params = [u32; PARAMS_BYTES as usize / 4];

/// A buffer as a command sees it. This is no lease: the buffer may go to later commands meanwhile.
#[derive(Clone)]
pub(super) struct Operand {
    pub(super) allocation: Arc<Allocation>,
    pub(super) fault: Fault,
    pub(super) written: bool,
}

impl Operand {
    pub(super) fn new(buffer: &Buffer, written: bool) -> Self {
        Self { allocation: buffer.allocation().clone(), fault: buffer.fault().clone(), written }
    }
}

pub(super) struct Command {
    pub(super) action: Action,
    pub(super) operands: Vec<Operand>,
    /// A rough count of 32-bit operations, which bounds the time of one submit.
    pub(super) work: u64,
}

pub(super) enum Action {
    Dispatch {
        program: Trusted,
        kernel: &'static Kernel,
        params: Box<Params>,
        groups: u32,
    },
    /// From the first operand to the second.
    Copy {
        offsets: [u64; 2],
        size: u64,
    },
    /// Zeroes the start of the operand.
    Clear {
        size: u64,
    },
}

/// A kernel run that is being described. Parameters that are not set are zero.
#[must_use = "nothing is queued until `threads` or `groups` is called"]
pub(crate) struct Dispatch<'a> {
    gpu: &'a Gpu,
    program: &'a Trusted,
    kernel: &'static Kernel,
    params: Params,
    operands: Vec<Option<Operand>>,
}

impl<'a> Dispatch<'a> {
    pub(super) fn new(gpu: &'a Gpu, program: &'a Trusted, kernel: &'static Kernel) -> Self {
        let operands = vec![None; kernel.interface().bindings.len()];
        Self { gpu, program, kernel, params: [0; _], operands }
    }

    /// Sets a `u32` parameter.
    pub(crate) fn set(self, name: &str, value: impl Into<u32>) -> Self {
        self.set_words(name, &[value.into()])
    }

    /// Sets a `vec4u` parameter, or a `Number` from its little-endian words.
    pub(crate) fn set_words(mut self, name: &str, words: &[u32]) -> Self {
        let found = self.kernel.interface().params.iter().find(|param| param.0 == name);
        let &(_, offset) = found.expect("the kernel declares this parameter");
        self.params[offset..offset + words.len()].copy_from_slice(words);
        self
    }

    /// Binds a buffer. A read-only binding that this run does not read may go without.
    pub(crate) fn bind(mut self, name: &str, buffer: &Buffer) -> Self {
        let bindings = &self.kernel.interface().bindings;
        let index = bindings.iter().position(|binding| binding.0 == name).expect("the kernel declares this binding");
        self.operands[index] = Some(Operand::new(buffer, bindings[index].1));
        self
    }

    /// Queues at least `count` threads, of roughly `work` operations each.
    pub(crate) fn threads(self, count: u32, work: u64) {
        let size = self.gpu.limits().workgroup_size();
        self.groups(count.div_ceil(size), work * u64::from(size));
    }

    /// Queues `count` workgroups of roughly `work` operations each, in as many dispatches as needed.
    pub(crate) fn groups(self, count: u32, work: u64) {
        let Self { gpu, program, kernel, mut params, operands } = self;
        let queue = &gpu.0.queue;
        let operands: Vec<_> = operands.into_iter().map(|bound| bound.unwrap_or_else(|| queue.placeholder())).collect();
        let most = (queue.work_per_submit / work).clamp(1, gpu.limits().max_compute_workgroups_per_dimension) as u32;
        for first_group in (0..count).step_by(most as usize) {
            params[0] = first_group;
            let groups = most.min(count - first_group);
            let action = Action::Dispatch { program: program.clone(), kernel, params: Box::new(params), groups };
            gpu.enqueue(Command { action, operands: operands.clone(), work: work * u64::from(groups) });
        }
    }
}

/// A command that is free to run, with its pipeline if it is a dispatch.
pub(super) type Ready = (Command, Option<Pipeline>);

/// Encodes the commands and submits them together. `params` has one slot for each.
pub(super) fn submit(device: &Device, params: &wgpu::Buffer, commands: &[Ready]) {
    let mut slots: Vec<Params> = Vec::new();
    let mut encoder = device.raw.create_command_encoder(&Default::default());
    let mut pass: Option<wgpu::ComputePass<'static>> = None;
    for (Command { action, operands, .. }, pipeline) in commands {
        match action {
            Action::Dispatch { params: values, groups, .. } => {
                let pipeline = pipeline.as_ref().expect("a ready dispatch has its pipeline");
                let slot = wgpu::BufferBinding {
                    buffer: params,
                    offset: slots.len() as u64 * PARAMS_BYTES,
                    size: PARAMS_BYTES.try_into().ok(),
                };
                slots.push(**values);
                let storage = operands.iter().map(|operand| operand.allocation.raw.as_entire_binding());
                let entries: Vec<_> = (0..)
                    .zip([wgpu::BindingResource::Buffer(slot)].into_iter().chain(storage))
                    .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
                    .collect();
                let bindings = wgpu::BindGroupDescriptor { label: None, layout: &pipeline.layout, entries: &entries };
                let pass =
                    pass.get_or_insert_with(|| encoder.begin_compute_pass(&Default::default()).forget_lifetime());
                pass.set_pipeline(&pipeline.raw);
                pass.set_bind_group(0, &device.raw.create_bind_group(&bindings), &[]);
                pass.dispatch_workgroups(*groups, 1, 1);
            }
            Action::Copy { offsets, size } => {
                drop(pass.take());
                let [from, to] = [0, 1].map(|index| &operands[index].allocation.raw);
                encoder.copy_buffer_to_buffer(from, offsets[0], to, offsets[1], *size);
            }
            Action::Clear { size } => {
                drop(pass.take());
                encoder.clear_buffer(&operands[0].allocation.raw, 0, Some(*size));
            }
        }
    }
    drop(pass);
    if !slots.is_empty() {
        device.queue.write_buffer(params, 0, bytemuck::cast_slice(&slots));
    }
    device.queue.submit([encoder.finish()]);
}
