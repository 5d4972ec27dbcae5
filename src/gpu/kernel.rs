//! Kernels, and the preludes that complete them.

use std::fmt::{Display, Write};
use std::sync::OnceLock;

use super::unroll::{inline_constants, unroll};

/// The room for one dispatch's parameters. WebGPU lets uniform bindings start at multiples of it.
pub(super) const PARAMS_BYTES: u64 = 256;

/// Declares a [`Kernel`] from its path under `shaders/`, and those of any files that complete it.
macro_rules! kernel {
    ($path:literal $(, $more:literal)*) => {
        $crate::gpu::Kernel::new($path, concat!($($crate::gpu::wgsl!($more),)* $crate::gpu::wgsl!($path)))
    };
}

/// The text of a file under `shaders/`.
macro_rules! wgsl {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $path, ".wgsl"))
    };
}
pub(crate) use {kernel, wgsl};

/// A WGSL file with a `main` entry point, a `Params` struct, and storage bindings numbered from 1.
///
/// The host sets parameters and bindings by the names that the file gives them, so there is no
/// second declaration to keep in step.
pub(crate) struct Kernel {
    pub(crate) name: &'static str,
    source: &'static str,
    interface: OnceLock<Interface>,
}

pub(crate) struct Interface {
    /// Each parameter's name and its offset in words.
    pub(crate) params: Vec<(&'static str, usize)>,
    /// Each storage binding's name and whether the kernel may write to it.
    pub(crate) bindings: Vec<(&'static str, bool)>,
}

impl Kernel {
    pub(crate) const fn new(name: &'static str, source: &'static str) -> Self {
        Self { name, source, interface: OnceLock::new() }
    }

    pub(crate) fn interface(&self) -> &Interface {
        self.interface.get_or_init(|| {
            let code = || self.source.lines().map(str::trim).filter(|line| !line.starts_with("//"));
            let members = code().skip_while(|line| *line != "struct Params {").skip(1).take_while(|line| *line != "}");
            // The queue's own parameter, `first_group`, comes first.
            let mut next: usize = 0;
            let params = members.filter_map(|member| member.split_once(": ")).map(|(name, kind)| {
                let (alignment, words) = match kind {
                    "Number," => (4, 12),
                    "vec4u," => (4, 4),
                    _ => (1, 1),
                };
                let offset = next.next_multiple_of(alignment);
                next = offset + words;
                (name, offset)
            });
            let bindings = code().filter_map(|line| {
                let (access, declaration) = line.split_once("var<storage, ")?.1.split_once("> ")?;
                Some((declaration.split_once(':')?.0, access == "read_write"))
            });
            Interface { params: params.collect(), bindings: bindings.collect() }
        })
    }
}

/// The constants, types and functions that a family of kernels is written against.
#[derive(Clone)]
pub(crate) struct Prelude {
    /// Which units do the arithmetic, for diagnostics.
    pub(super) variant: &'static str,
    source: String,
    /// Functions by name, with their source. Each may call those before it.
    optional: Vec<(&'static str, &'static str)>,
    unrolls: bool,
}

impl Prelude {
    pub(crate) fn new(workgroup_size: u32) -> Self {
        let source = wgsl!("dispatch").into();
        let empty = Self { variant: "integer", source, optional: Vec::new(), unrolls: true };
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

    /// Adds a constant `array<u32, N>`.
    pub(crate) fn array(self, name: &str, values: &[u32]) -> Self {
        self.line(format_args!("const {name} = array({});", Self::literals(values)))
    }

    pub(crate) fn literals(values: &[u32]) -> String {
        values.iter().map(|value| format!("{value:#x}u")).collect::<Vec<_>>().join(", ")
    }

    /// Adds a long function to the shaders that call it, which saves the others from parsing it.
    pub(crate) fn on_demand(mut self, function: &'static str, source: &'static str) -> Self {
        self.optional.push((function, source));
        self
    }

    pub(crate) fn line(mut self, source: impl Display) -> Self {
        writeln!(self.source, "{source}").expect("a String takes any text");
        self
    }

    /// The whole shader for one kernel.
    pub(crate) fn complete(&self, kernel: &Kernel) -> String {
        let mut source = self.source.clone() + kernel.source;
        for (function, definition) in self.optional.iter().rev() {
            let call = format!("{function}(");
            if source.lines().any(|line| line.contains(&call) && !line.trim_start().starts_with("//")) {
                source += definition;
            }
        }
        let source = inline_constants(&source);
        if self.unrolls { unroll(&source) } else { source }
    }
}
