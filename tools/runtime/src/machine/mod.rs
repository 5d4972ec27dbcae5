//! The wasm side of the runtime. The optimiser's linker puts the program in memory, and supplies every import.

mod host;
mod interface;
mod interpreter;
mod inverses;
mod original;

use core::cell::UnsafeCell;
use core::slice;

use crate::bytecode::{Program, Span};

#[link(wasm_import_module = "linker")]
unsafe extern "C" {
    /// The address of the program.
    safe fn program() -> &'static Program;
    /// Traps as the original's integer division does. Rust's own would trap with another message.
    safe fn divide_by_zero() -> !;
}

impl Span {
    /// # Safety
    /// `T` must be the type that the optimiser wrote there. The slice must not be used while another one writes to it.
    unsafe fn view<T>(self) -> &'static mut [T] {
        unsafe { slice::from_raw_parts_mut(self.address as *mut T, self.count as usize) }
    }
}

/// A static variable. Its value is only ever copied, since the host calls back in while the machine runs.
struct Global<T>(UnsafeCell<T>);

// SAFETY: the module's memory is not shared, so it has one thread.
unsafe impl<T> Sync for Global<T> {}

impl<T: Copy> Global<T> {
    const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    fn get(&self) -> T {
        // SAFETY: no reference to the value is ever made.
        unsafe { *self.0.get() }
    }

    fn set(&self, value: T) {
        // SAFETY: as above.
        unsafe { *self.0.get() = value }
    }
}

#[panic_handler]
fn trap(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}
