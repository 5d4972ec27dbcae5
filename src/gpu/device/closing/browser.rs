//! Closing a device in a browser. A page has one thread, so any moment is safe.

pub(super) fn note_thread() {}

pub(super) fn close(_device: wgpu::Device) {}
