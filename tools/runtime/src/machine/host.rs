//! Calls to the host, and the value and the message that it may read during one.

use ruint::aliases::U256;

use super::Global;
use crate::bytecode::HostCall;

#[link(wasm_import_module = "runtime")]
unsafe extern "C" {
    safe fn exceptionHandler(code: u32);
    safe fn printErrorMessage();
    safe fn writeBufferMessage();
    safe fn showSharedRWMemory();
}

/// The value that crosses between the host and the circuit, in either direction.
pub static SHARED: Global<U256> = Global::new(U256::ZERO);
/// What the host has not yet read of the message.
static MESSAGE: Global<&[u8]> = Global::new(&[]);
/// How many calls the host has had during this witness.
pub static CALL_COUNT: Global<u64> = Global::new(0);

pub fn call(call: HostCall, code: u32, message: &'static [u8]) {
    MESSAGE.set(message);
    CALL_COUNT.set(CALL_COUNT.get() + 1);
    match call {
        HostCall::ExceptionHandler => throw(code, message),
        HostCall::PrintErrorMessage => printErrorMessage(),
        HostCall::WriteBufferMessage => writeBufferMessage(),
        HostCall::ShowSharedMemory => showSharedRWMemory(),
    }
}

pub fn throw(code: u32, message: &'static [u8]) -> ! {
    MESSAGE.set(message);
    exceptionHandler(code);
    // A host's handler throws. If one returned, it would go on to read a witness that is not there.
    core::arch::wasm32::unreachable()
}

pub fn next_message_byte() -> u8 {
    let [byte @ 1..=255, rest @ ..] = MESSAGE.get() else { return 0 };
    MESSAGE.set(rest);
    *byte
}
