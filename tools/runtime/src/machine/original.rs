//! Bailing out: the witness is computed again, by the circuit's original code.
//!
//! That code is linked in only if the program can bail out. It has the end of the memory to itself, laid out as it always was.
//! So even an index far outside its array reads the same garbage as in the original, or traps in the same way.

use bytemuck::{Contiguous, cast};
use ruint::aliases::U256;

use super::{Global, host};
use crate::bytecode::{HostCall, InputName, Program};
use crate::field::Element;

#[link(wasm_import_module = "linker")]
unsafe extern "C" {
    /// Grows the memory if that has not been done yet, and gives the new part the contents that the original starts with.
    safe fn load_original();
}

// The names are prefixed since the runtime exports functions of the same names.
#[link(wasm_import_module = "original")]
unsafe extern "C" {
    safe fn original_init(sanity_check: u32);
    safe fn original_setInputSignal(high: u32, low: u32, index: u32);
    safe fn original_getWitness(wire: usize);
    safe fn original_readSharedRWMemory(place: usize) -> u32;
    safe fn original_writeSharedRWMemory(place: usize, word: u32);
    safe fn original_getMessageChar() -> u32;
}

/// Whether the witness is the original's.
pub static IS_IN_USE: Global<bool> = Global::new(false);
/// The host has already had this many of the calls that the original is about to make.
static REPEATED_CALLS: Global<u64> = Global::new(0);
/// circom's messages have at most 256 bytes.
static MESSAGE: Global<[u8; 256]> = Global::new([0; 256]);

pub fn run(program: &Program) {
    IS_IN_USE.set(true);
    // SAFETY: they have these types, and the machine has stopped.
    let (names, inputs): (&[InputName], &[Element]) = unsafe { (program.input_names.view(), program.inputs.view()) };
    REPEATED_CALLS.set(host::CALL_COUNT.get());
    load_original();
    original_init(0);

    // A bus and its fields have names that overlap, and each input must be set once.
    let mut position = 0;
    while let Some(name) = names.iter().find(|name| (name.position..name.position + name.count).contains(&position)) {
        while position < name.position + name.count {
            let words: [u32; 8] = cast(program.field.residue(&inputs[position as usize]));
            words.into_iter().enumerate().for_each(|(place, word)| original_writeSharedRWMemory(place, word));
            original_setInputSignal(name.hash[0], name.hash[1], position - name.position);
            position += 1;
        }
    }
}

pub fn wire(wire: usize) -> U256 {
    original_getWitness(wire);
    shared_value()
}

fn shared_value() -> U256 {
    cast::<[u32; 8], _>(core::array::from_fn(|place| original_readSharedRWMemory(place)))
}

/// The original's imports lead here.
#[unsafe(export_name = "forward")]
extern "C" fn forward(call: u32, code: u32) {
    let mut message = [0; 256];
    message.iter_mut().zip((0..).map(|_| original_getMessageChar() as u8)).for_each(|(byte, read)| *byte = read);
    if let Some(repeated) = REPEATED_CALLS.get().checked_sub(1) {
        return REPEATED_CALLS.set(repeated);
    }
    MESSAGE.set(message);
    host::SHARED.set(shared_value());
    // SAFETY: the message is next written after the host has returned, and is then replaced before it is read.
    host::call(HostCall::from_integer(call).unwrap(), code, unsafe { &*MESSAGE.0.get() });
}
