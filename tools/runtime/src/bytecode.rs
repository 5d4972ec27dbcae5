//! A circuit as the optimiser writes it and the machine reads it. The two are always linked together, so it has no version.
//!
//! Every value lives in a numbered *slot*. The first slots hold the constants. Each procedure has a fixed range of the rest,
//! above those of the procedures that it calls, since none is recursive.
//!
//! A *list* is a run of words in [`Program::lists`], named by its offset there. Its first word counts the others.

use bytemuck::{Contiguous, Pod, Zeroable};

use crate::field::Field;

/// circom's code for a failed assert.
pub const FAILED_ASSERT: u32 = 4;
pub const END_OF_ENTRY: u32 = u32::MAX;
pub const UNPACKED: u32 = u32::MAX;
/// An instruction has 24 bits for the slot of its result.
pub const MOST_SLOTS: u32 = 1 << 24;

/// `a`, `b` and `c` are an instruction's operands. They are slots, unless said otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Contiguous)]
#[repr(u32)]
pub enum Opcode {
    Add,
    Subtract,
    Multiply,
    /// a·b + c.
    MultiplyAdd,
    /// Bit number `b` of `a`. `b` is a number below 256.
    Bit,
    Move,
    Invert,
    /// Unless `a` equals `b`, reports the list of events `c`, and fails.
    AssertEqual,
    /// Applies the operator number `c` to `a` and `b`.
    Apply,
    /// Copies the slot at index `a` of the list `b`. `c` counts the slots that it may choose from, and any other index
    /// bails out.
    Select,
    /// Goes on at instruction number `b`.
    Jump,
    JumpIfZero,
    JumpUnlessZero,
    /// Runs procedure number `a`. The list `b` has the slots of the arguments, and then those for the results. If the
    /// procedure fails, this reports the list of events `c`, and fails too.
    Call,
    Return,
    /// Puts `a` where the host reads a value.
    Share,
    /// Reports the list of events `a`.
    Report,
    /// Gives up, and runs the circuit's original code from its start.
    BailOut,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Instruction {
    /// The opcode in the low byte, and the slot of the result above it.
    pub head: u32,
    pub a: u32,
    pub b: u32,
    pub c: u32,
}

impl Instruction {
    pub fn new(opcode: Opcode, result: u32, [a, b, c]: [u32; 3]) -> Self {
        Self { head: opcode as u32 | result << 8, a, b, c }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Procedure {
    /// The number of its first instruction, and their count.
    pub entry: u32,
    pub length: u32,
    /// Their offset in [`Program::packed_instructions`]. They are unpacked for its first call, which sets this to [`UNPACKED`].
    pub packed_at: u32,
    /// The parameters are in consecutive slots.
    pub first_parameter: u32,
    pub parameter_count: u32,
    /// The list of the slots that hold its results when it returns.
    pub results: u32,
    /// Whether it is a template, which takes the next entry of [`Program::wiring`] when it returns.
    pub has_wires: u32,
}

/// The functions that a circuit imports from its host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Contiguous)]
#[repr(u32)]
pub enum HostCall {
    ExceptionHandler,
    PrintErrorMessage,
    WriteBufferMessage,
    ShowSharedMemory,
}

/// A call to the host, for a log or a failure.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Event {
    /// A [`HostCall`].
    pub call: u32,
    /// The argument of the exception handler.
    pub code: u32,
    /// The offset in [`Program::texts`] of the message that the host may read. A zero byte ends it.
    pub text: u32,
}

/// A name under which the host sets inputs.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct InputName {
    /// The high and the low word of the name's hash.
    pub hash: [u32; 2],
    /// Where its values are among all the inputs.
    pub position: u32,
    pub count: u32,
    /// How many values may be set under this name. circom 2.0.3 lets them run on into the next inputs.
    pub reach: u32,
}

/// An array in the module's memory.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    pub address: u32,
    pub count: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Program {
    pub field: Field,
    /// The bytes from which the arrays of the same names are [unpacked](crate::packing).
    pub packed_instructions: Span,
    pub packed_lists: Span,
    pub packed_wiring: Span,
    pub instructions: Span,
    /// The last is the main component, whose parameters are the inputs.
    pub procedures: Span,
    pub lists: Span,
    /// Where the values of the witness come from. It has an entry for each call of a template, in the order that they
    /// return. An entry has a pair of words for each run of consecutive wires: its first wire, and the list of the slots
    /// that hold their values. A pair with the list [`END_OF_ENTRY`] follows.
    pub wiring: Span,
    pub texts: Span,
    /// In the order of their hashes.
    pub input_names: Span,
    pub slots: Span,
    pub inputs: Span,
    pub witness: Span,
}
