//! A family of kernels, compiled side by side.

use std::collections::HashMap;

use super::device::Device;
use super::kernel::{ArgumentKind, Kernel};
use super::platform;
use super::prelude::Prelude;
use crate::error::Result;

pub(crate) struct Pipelines {
    by_name: HashMap<&'static str, Pipeline>,
}

#[derive(Clone)]
pub(super) struct Pipeline {
    pub(super) raw: wgpu::ComputePipeline,
    pub(super) layout: wgpu::BindGroupLayout,
}

/// All that a pipeline is made from. This much is quick; the driver's work is in `compile`.
#[derive(Clone)]
pub(super) struct Shader {
    name: &'static str,
    module: wgpu::ShaderModule,
    bindings: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
}

impl Pipelines {
    pub(super) async fn compile(device: &Device, prelude: &Prelude, kernels: &[&'static Kernel]) -> Result<Self> {
        let parse_all = || kernels.iter().map(|kernel| Shader::new(&device.raw, prelude, kernel)).collect::<Vec<_>>();
        let (shaders, parsed) = device.scoped(parse_all);
        let compiled = platform::compile_all(device, &shaders).await;
        parsed.await?;
        let mut pipelines = HashMap::new();
        for (shader, (raw, result)) in shaders.into_iter().zip(compiled) {
            result.await?;
            pipelines.insert(shader.name, Pipeline { raw, layout: shader.bindings });
        }
        Ok(Self { by_name: pipelines })
    }

    pub(super) fn pipeline(&self, kernel: &Kernel) -> Pipeline {
        self.by_name.get(kernel.name).expect("a kernel runs with the program that lists it").clone()
    }
}

impl Pipeline {
    /// For a kernel so small that it need not compile in the background.
    pub(super) fn compile_at_once(device: &wgpu::Device, prelude: &Prelude, kernel: &Kernel) -> Self {
        let shader = Shader::new(device, prelude, kernel);
        Self { raw: shader.compile(device), layout: shader.bindings }
    }
}

impl Shader {
    fn new(device: &wgpu::Device, prelude: &Prelude, kernel: &Kernel) -> Self {
        let label = Some(kernel.name);
        // A kernel whose arguments cannot be read fails at its first dispatch, which is in its self-test.
        let storage = kernel.arguments().unwrap_or_default().iter().filter_map(|argument| match argument.kind {
            ArgumentKind::Binding { is_writable } => Some(wgpu::BufferBindingType::Storage { read_only: !is_writable }),
            ArgumentKind::Parameter { .. } => None,
        });
        let entries: Vec<_> = (0..)
            .zip([wgpu::BufferBindingType::Uniform].into_iter().chain(storage))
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
        let source = wgpu::ShaderSource::Wgsl(prelude.complete(kernel).into());
        let module = platform::parse(device, wgpu::ShaderModuleDescriptor { label, source });
        Self { name: kernel.name, module, bindings, layout }
    }

    pub(super) fn compile(&self, device: &wgpu::Device) -> wgpu::ComputePipeline {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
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
        })
    }
}
