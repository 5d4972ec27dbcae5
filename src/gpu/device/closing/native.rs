//! Closing a device at a moment when Vulkan can bear it. Two things must not happen while a device closes:
//!
//! - Another device opens. Vulkan's loader can then use freed memory (Vulkan-Loader issue 2018).
//! - A thread that has used the driver ends. NVIDIA's Linux driver (580) cleans up after such a thread with two locks,
//!   which `vkDestroyDevice` needs in the other order, and the program hangs.
//!
//! The driver's clean-up is the last thing that a thread runs, after Rust's own thread-local destructors. So a thread cannot
//! hold a lock through it. It leaves its folder under `/proc` in a list, and a closing waits for that folder to vanish.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::gpu::lock::lock;

/// The folders of threads that have begun to end. The lock is also held while any device opens or closes.
static ENDING_THREADS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A thread ends in far less, unless a later thread-local destructor of the program's own holds it up.
const PATIENCE: Duration = Duration::from_secs(1);

/// Makes this thread's end and any device's closing take turns. Each thread that uses the driver calls it.
pub(super) fn note_thread() {
    thread_local!(static END_OF_THREAD: EndOfThread = const { EndOfThread });
    // This fails only if the thread has begun to end, and it is then in the list.
    _ = END_OF_THREAD.try_with(|_| ());
}

/// Runs something that opens a device.
pub(super) fn apart_from_closing<T>(open: impl FnOnce() -> T) -> T {
    let _alone = lock(&ENDING_THREADS);
    open()
}

/// Takes the last handle on a device.
pub(super) fn close(device: wgpu::Device) {
    let mut ending = lock(&ENDING_THREADS);
    let (own, deadline) = (own_folder(), Instant::now() + PATIENCE);
    ending.retain(|folder| {
        while Some(folder) != own.as_ref() && folder.exists() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_micros(100));
        }
        folder.exists()
    });
    drop(device);
}

struct EndOfThread;

impl Drop for EndOfThread {
    fn drop(&mut self) {
        let mut ending = lock(&ENDING_THREADS);
        ending.retain(|folder| folder.exists());
        ending.extend(own_folder());
    }
}

/// Only Linux has one.
fn own_folder() -> Option<PathBuf> {
    std::fs::canonicalize("/proc/thread-self").ok()
}
