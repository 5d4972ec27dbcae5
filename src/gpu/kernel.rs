//! Kernels, and their arguments.

use std::sync::OnceLock;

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
    pub(super) source: &'static str,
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
