//! The WGSL that completes a kernel.

use std::fmt::{Display, Write};

use super::kernel::{Kernel, wgsl};
use super::prune::prune;
use super::unroll::{inline_constants, unroll};
use crate::gpu::device::FIRST_TABLE_BINDING;

/// The constants, types and functions that a family of kernels is written against.
#[derive(Clone)]
pub(crate) struct Prelude {
    /// Which units do the arithmetic, for diagnostics.
    pub(crate) variant: &'static str,
    /// The words of each uniform buffer that [`Prelude::table`] has declared.
    pub(crate) tables: Vec<Vec<u32>>,
    source: String,
    unrolls: bool,
}

impl Prelude {
    pub(crate) fn new(workgroup_size: u32) -> Self {
        let source = wgsl!("dispatch").into();
        let empty = Self { variant: "integer", tables: Vec::new(), source, unrolls: true };
        empty.constant("WORKGROUP_SIZE", workgroup_size)
    }

    pub(crate) fn variant(self, variant: &'static str) -> Self {
        Self { variant, ..self }
    }

    /// Leaves every loop as it is written, for when the unrolled code would be too long.
    pub(crate) fn without_unrolling(self) -> Self {
        Self { unrolls: false, ..self }
    }

    /// Adds an integer constant, which the bounds of unrolled loops may use.
    pub(crate) fn constant(self, name: &str, value: u32) -> Self {
        self.line(format_args!("const {name} = {value};"))
    }

    /// Adds a constant `u32`.
    pub(crate) fn word(self, name: &str, value: u32) -> Self {
        self.line(format_args!("const {name} = {value:#x}u;"))
    }

    /// Adds a constant `array<u32, N>`.
    pub(crate) fn array(self, name: &str, values: &[u32]) -> Self {
        self.line(format_args!("const {name} = array({});", Self::literals(values)))
    }

    /// Adds an `array<vec4u, N>` of constants that may be indexed at run time. It is a uniform buffer, since some compilers
    /// give every thread a copy of any other array that is used so. It takes at most 512 bytes, which every context allows.
    pub(crate) fn table(mut self, name: &str, words: Vec<u32>) -> Self {
        let (binding, vectors) = (FIRST_TABLE_BINDING + self.tables.len() as u32, words.len() / 4);
        self.tables.push(words);
        self.line(format_args!("@group(0) @binding({binding}) var<uniform> {name}: array<vec4u, {vectors}>;"))
    }

    pub(crate) fn literals(values: &[u32]) -> String {
        values.iter().map(|value| format!("{value:#x}u")).collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn line(mut self, source: impl Display) -> Self {
        writeln!(self.source, "{source}").expect("a String takes any text");
        self
    }

    /// The whole shader for one kernel.
    pub(crate) fn complete(&self, kernel: &Kernel) -> String {
        let source = inline_constants(&prune(&(self.source.clone() + &kernel.sources.concat())));
        if self.unrolls { unroll(&source) } else { source }
    }
}
