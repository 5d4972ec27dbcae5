//! wgpu's device, with a single place where it closes, since a native one must wait for a safe moment to do so.
//!
//! wgpu closes a device when the last object that was made on it is dropped. So whatever keeps such an object keeps a
//! [`SharedDevice`] in a later field, and the last drop is then always the one in this file.

use std::ops::Deref;
use std::sync::Arc;

use super::closing::{close, note_thread};

/// It notes each thread that uses it, or that drops an object which was made on it.
#[derive(Clone)]
pub(crate) struct SharedDevice(Arc<Owner>);

/// It is empty only once it is being dropped.
struct Owner(Option<wgpu::Device>);

impl From<wgpu::Device> for SharedDevice {
    fn from(device: wgpu::Device) -> Self {
        Self(Arc::new(Owner(Some(device))))
    }
}

impl Deref for SharedDevice {
    type Target = wgpu::Device;

    fn deref(&self) -> &wgpu::Device {
        note_thread();
        self.0.0.as_ref().expect("a device is open while it is shared")
    }
}

impl Drop for SharedDevice {
    fn drop(&mut self) {
        note_thread();
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        if let Some(device) = self.0.take() {
            close(device);
        }
    }
}
