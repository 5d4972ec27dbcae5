//! The encoding of commands for WebGPU.

use std::sync::Arc;

use super::checksum::{CHECKSUM_BYTES, Stamper};
use super::command::{Action, Command, Params};
use crate::gpu::device::{Device, FIRST_TABLE_BINDING, Pipeline, ScopeResult, first_failure};
use crate::gpu::memory::{Allocation, Usage};
use crate::gpu::shader::PARAMS_BYTES;

const MOST_PARAMS_SLOTS: u64 = 64;

/// A command that is free to run, with its pipeline if it is a dispatch.
pub(super) type Ready = (Command, Option<Pipeline>);

/// The buffers that every submit of one queue uses.
pub(super) struct Encoder {
    /// One slot for the checksum's stamp, and one for each command of a submit.
    params: Arc<Allocation>,
    checksum: Arc<Allocation>,
    pub(super) stamper: Stamper,
    pub(super) commands_per_submit: usize,
    /// Whether the device accepted these buffers and the checksum's pipeline.
    pub(super) result: ScopeResult,
}

/// One submit, as it is being encoded.
struct Recording<'a> {
    device: &'a Device,
    buffers: &'a Encoder,
    commands: wgpu::CommandEncoder,
    open_pass: Option<wgpu::ComputePass<'static>>,
    pass_count: u32,
}

impl Encoder {
    pub(super) fn new(device: &Device, stamper: Stamper) -> Self {
        let slots = MOST_PARAMS_SLOTS.min(device.info.limits.max_buffer_size / PARAMS_BYTES);
        let params = Allocation::new(device, slots * PARAMS_BYTES, Usage::Params);
        let checksum = Allocation::new(device, CHECKSUM_BYTES, Usage::Storage);
        let results = [&params.result, &checksum.result, &stamper.1].map(Clone::clone);
        Self {
            params,
            checksum,
            stamper,
            commands_per_submit: slots as usize - 1,
            result: first_failure(results.into()),
        }
    }

    /// Submits the commands together, and gives what that adds to the checksum.
    pub(super) fn submit(&self, device: &Device, commands: &[Ready], stamp: u32) -> u32 {
        let encoder = device.raw.create_command_encoder(&Default::default());
        let mut recording = Recording { device, buffers: self, commands: encoder, open_pass: None, pass_count: 0 };
        let mut slots = vec![padded(&[0, stamp])];
        let mut checksum_places = Vec::new();
        // Copies alone would leave no trace in the checksum. The pass goes first, so that nothing comes between a
        // readback and its checksum.
        if commands.iter().all(|(_, pipeline)| pipeline.is_none()) {
            recording.pass();
        }
        for (Command { action, operands, .. }, pipeline) in commands {
            let buffer = |index: usize| &operands[index].allocation.raw;
            match *action {
                Action::Dispatch { ref params, groups, .. } => {
                    let pipeline = pipeline.as_ref().expect("a ready dispatch has its pipeline");
                    recording.dispatch(pipeline, slots.len(), (0..operands.len()).map(buffer), groups);
                    slots.push(padded(params));
                }
                Action::Copy { offsets: [from, to], size } => {
                    recording.end_pass().copy_buffer_to_buffer(buffer(0), from, buffer(1), to, size);
                }
                Action::Readback { offsets: [from, to], size, .. } => {
                    recording.end_pass().copy_buffer_to_buffer(buffer(0), from, buffer(1), to, size);
                    checksum_places.push((buffer(1), to + size));
                }
                Action::Clear { offset, size } => recording.end_pass().clear_buffer(buffer(0), offset, Some(size)),
            }
        }
        let encoder = recording.end_pass();
        for (staging, offset) in checksum_places {
            encoder.copy_buffer_to_buffer(&self.checksum.raw, 0, staging, offset, 4);
        }
        device.queue.write_buffer(&self.params.raw, 0, bytemuck::cast_slice(&slots));
        device.queue.submit([recording.commands.finish()]);
        stamp.wrapping_mul(recording.pass_count)
    }
}

impl Recording<'_> {
    fn pass(&mut self) -> &mut wgpu::ComputePass<'static> {
        self.open_pass.get_or_insert_with(|| {
            self.pass_count += 1;
            self.commands.begin_compute_pass(&Default::default()).forget_lifetime()
        })
    }

    fn dispatch<'a>(
        &mut self,
        pipeline: &'a Pipeline,
        slot: usize,
        storage: impl IntoIterator<Item = &'a wgpu::Buffer>,
        groups: u32,
    ) {
        // With a dynamic offset, dispatches could share bind groups. But kernels then hang in Deno 2.8.
        let params = wgpu::BufferBinding {
            buffer: &self.buffers.params.raw,
            offset: slot as u64 * PARAMS_BYTES,
            size: PARAMS_BYTES.try_into().ok(),
        };
        let mut entries = vec![wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::Buffer(params) }];
        for (binding, buffer) in (1..).zip(storage).chain((FIRST_TABLE_BINDING..).zip(&pipeline.tables)) {
            entries.push(wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
        }
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &pipeline.layout, entries: &entries };
        let bindings = self.device.raw.create_bind_group(&descriptor);
        let pass = self.pass();
        pass.set_pipeline(&pipeline.raw);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(groups, 1, 1);
    }

    /// Ends any open pass with the checksum's kernel. wgpu gives Metal each pass in a command buffer of its
    /// own, so one stamp for the whole submit would not do.
    fn end_pass(&mut self) -> &mut wgpu::CommandEncoder {
        if self.open_pass.is_some() {
            self.dispatch(&self.buffers.stamper.0, 0, [&self.buffers.checksum.raw], 1);
            self.open_pass = None;
        }
        &mut self.commands
    }
}

fn padded(words: &[u32]) -> Params {
    let mut params = [0; _];
    params[..words.len()].copy_from_slice(words);
    params
}
