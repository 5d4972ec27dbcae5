//! The exports that circom's own modules have, and one more that gives the whole witness. The linker adds the version.

use bytemuck::cast;
use ruint::aliases::U256;

use super::host::{self, SHARED};
use super::interpreter::{Machine, Stop};
use super::{Global, original, program};
use crate::bytecode::{FAILED_ASSERT, InputName};
use crate::field::Element;

const UNKNOWN_SIGNAL: u32 = 1;
const TOO_MANY_SIGNALS: u32 = 2;
const INDEX_PAST_THE_END: u32 = 6;
/// circom has no such code. It stores the value as it is, and its results then depend on how it holds each operand.
const UNREDUCED_INPUT: u32 = 7;

static MISSING_INPUTS: Global<u32> = Global::new(0);

#[unsafe(export_name = "getSharedRWMemoryStart")]
extern "C" fn shared_address() -> *mut U256 {
    SHARED.0.get()
}

#[unsafe(export_name = "readSharedRWMemory")]
extern "C" fn read_shared(place: usize) -> u32 {
    cast::<U256, [u32; 8]>(SHARED.get())[place]
}

#[unsafe(export_name = "writeSharedRWMemory")]
extern "C" fn write_shared(place: usize, word: u32) {
    let mut words: [u32; 8] = cast(SHARED.get());
    words[place] = word;
    SHARED.set(cast(words));
}

#[unsafe(export_name = "getRawPrime")]
extern "C" fn share_prime() {
    SHARED.set(program().field.prime());
}

#[unsafe(export_name = "getFieldNumLen32")]
extern "C" fn words_per_element() -> usize {
    size_of::<U256>() / 4
}

#[unsafe(export_name = "getInputSize")]
extern "C" fn input_count() -> u32 {
    program().inputs.count
}

/// The linker also exports it as `getInputSignalSize`, if the original has that. A host does other checks where it is missing.
#[unsafe(export_name = "getInputSignalCount")]
extern "C" fn count_of_named(high: u32, low: u32) -> u32 {
    named([high, low]).map_or(0, |name| name.count)
}

#[unsafe(export_name = "getWitnessSize")]
extern "C" fn wire_count() -> u32 {
    program().witness.count
}

#[unsafe(export_name = "getWitness")]
extern "C" fn share_wire(wire: usize) {
    SHARED.set(if original::IS_IN_USE.get() { original::wire(wire) } else { witness()[wire] });
}

/// The values lie there in order, as they do in a `.wtns` file.
#[unsafe(export_name = "getWitnessStart")]
extern "C" fn witness_address() -> u32 {
    if original::IS_IN_USE.get() {
        witness().iter_mut().enumerate().for_each(|(wire, value)| *value = original::wire(wire));
    }
    program().witness.address
}

fn witness() -> &'static mut [U256] {
    // SAFETY: it has residues, and the machine is not running.
    unsafe { program().witness.view() }
}

#[unsafe(export_name = "getMessageChar")]
extern "C" fn next_message_byte() -> u32 {
    host::next_message_byte().into()
}

#[unsafe(export_name = "init")]
extern "C" fn init(_sanity_check: u32) {
    // SAFETY: the inputs are elements, and the machine is not running.
    unsafe { program().inputs.view() }.fill(Element::from_i32(0));
    MISSING_INPUTS.set(input_count());
    run_if_ready();
}

#[unsafe(export_name = "setInputSignal")]
extern "C" fn set_input(high: u32, low: u32, index: u32) {
    let field = &program().field;
    if MISSING_INPUTS.get() == 0 {
        host::throw(TOO_MANY_SIGNALS, b"");
    }
    let Some(name) = named([high, low]) else { host::throw(UNKNOWN_SIGNAL, b"") };
    if index >= name.reach {
        host::throw(INDEX_PAST_THE_END, b"");
    }
    if SHARED.get() >= field.prime() {
        host::throw(UNREDUCED_INPUT, b"An input is not below the field's prime");
    }
    // SAFETY: as in `init`.
    let inputs = unsafe { program().inputs.view() };
    inputs[(name.position + index) as usize] = field.element(SHARED.get());
    MISSING_INPUTS.set(MISSING_INPUTS.get() - 1);
    run_if_ready();
}

fn named(hash: [u32; 2]) -> Option<InputName> {
    // SAFETY: they have this type, and never change.
    let names: &[InputName] = unsafe { program().input_names.view() };
    names.binary_search_by_key(&hash, |name| name.hash).ok().map(|place| names[place])
}

fn run_if_ready() {
    if MISSING_INPUTS.get() > 0 {
        return;
    }
    host::CALL_COUNT.set(0);
    original::IS_IN_USE.set(false);
    match Machine::run(program()) {
        Ok(()) => {}
        Err(Stop::Failed) => host::throw(FAILED_ASSERT, b""),
        Err(Stop::BailedOut) => original::run(program()),
    }
}
