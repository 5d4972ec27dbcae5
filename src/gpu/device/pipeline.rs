//! Compute pipelines, from WGSL.

use primeshade_host::bytes::View;

use super::platform;
use super::shared::SharedDevice;

/// No kernel has so many storage buffers.
pub(crate) const FIRST_TABLE_BINDING: u32 = 8;

/// A whole shader with a `main` entry point. Binding 0 is a uniform buffer, and storage buffers follow it.
pub(crate) struct Source {
    pub(crate) name: &'static str,
    pub(crate) wgsl: String,
    /// Whether the shader may write to each storage buffer.
    pub(crate) writes: &'static [bool],
    /// The contents of its constant uniform buffers, which are bound from [`FIRST_TABLE_BINDING`] on.
    pub(crate) tables: Vec<Vec<u32>>,
}

#[derive(Clone)]
pub(crate) struct Pipeline {
    pub(crate) raw: wgpu::ComputePipeline,
    pub(crate) layout: wgpu::BindGroupLayout,
    pub(crate) tables: Vec<wgpu::Buffer>,
    _device: SharedDevice,
}

/// All that a pipeline is made from. This much is quick; the driver's work is in `compile`.
pub(super) struct Shader {
    name: &'static str,
    module: wgpu::ShaderModule,
    bindings: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    tables: Vec<wgpu::Buffer>,
}

impl Pipeline {
    /// Holds up the calling thread, or a browser's GPU process, until the driver is done.
    pub(crate) fn compile_at_once(device: &SharedDevice, source: Source) -> Self {
        Shader::new(device, source).compile(device)
    }
}

impl Shader {
    pub(super) fn new(device: &wgpu::Device, Source { name, wgsl, writes, tables }: Source) -> Self {
        let label = Some(name);
        let storage = writes.iter().map(|is_writable| wgpu::BufferBindingType::Storage { read_only: !is_writable });
        let entries: Vec<_> = (0..)
            .zip([wgpu::BufferBindingType::Uniform].into_iter().chain(storage))
            .chain((FIRST_TABLE_BINDING..).zip(tables.iter().map(|_| wgpu::BufferBindingType::Uniform)))
            .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
                count: None,
            })
            .collect();
        let bindings = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&bindings)],
            immediate_size: 0,
        });
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let module = platform::parse(device, wgpu::ShaderModuleDescriptor { label, source });
        let upload = |words: &Vec<u32>| {
            let (size, usage) = (4 * words.len() as u64, wgpu::BufferUsages::UNIFORM);
            let buffer = device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: true });
            // wgpu's `create_buffer_init` would panic on a buffer that was refused. The caller's error scope reports that.
            if platform::write_mapped(&buffer, View::Slice(bytemuck::cast_slice(words).into())).is_some() {
                buffer.unmap();
            }
            buffer
        };
        Self { name, module, bindings, layout, tables: tables.iter().map(upload).collect() }
    }

    pub(super) fn compile(&self, device: &SharedDevice) -> Pipeline {
        let raw = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(self.name),
            layout: Some(&self.layout),
            module: &self.module,
            entry_point: Some("main"),
            // Every kernel writes its workgroup memory before it reads it.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        Pipeline { raw, layout: self.bindings.clone(), tables: self.tables.clone(), _device: device.clone() }
    }
}
