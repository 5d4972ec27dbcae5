//! The kinds of GPU that want different shaders.

/// Which integer products a GPU computes at its full rate. `shaders/field/narrow.wgsl` says what a kernel does about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Profile {
    /// A product of 32-bit operands takes three or four times as long as one of 24-bit operands.
    Multiplies24Bits,
    /// Operands of 24 bits are no quicker, so the work of making them so would be wasted.
    Multiplies32Bits,
}

impl Profile {
    /// An unknown GPU gets narrow operands. They gain far more where they are needed than they cost elsewhere.
    pub(crate) fn of_vendor(vendor: &str) -> Self {
        match vendor {
            "nvidia" | "apple" | "intel" | "arm" => Self::Multiplies32Bits,
            _ => Self::Multiplies24Bits,
        }
    }
}
