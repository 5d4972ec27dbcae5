//! Where bytes come from and go to.

use std::ops::Range;

use super::{Device, platform};
use crate::error::Result;

/// Bytes that can go to the GPU.
pub(crate) trait ByteSource: Sync {
    fn byte_length(&self) -> u64;

    /// Copies bytes from `start` to the host's own memory.
    fn copy_to(&self, start: u64, into: &mut [u8]) -> Result<()>;

    /// Writes a range straight to a buffer. Unless that is mapped, the length is a multiple of 4.
    fn upload(&self, range: Range<u64>, target: &UploadTarget<'_>) -> Result<()>;
}

/// A place for bytes that come back from the GPU.
pub(crate) trait ByteSink {
    /// Fills a range from the start of `bytes`.
    fn receive(&mut self, range: Range<u64>, bytes: &Mapped) -> Result<()>;
}

pub(crate) enum UploadTarget<'a> {
    /// An offset in a buffer, through `writeBuffer`.
    Queue(&'a wgpu::Queue, &'a wgpu::Buffer, u64),
    /// The start of a mapped buffer.
    Mapped(&'a Device, &'a wgpu::Buffer),
}

pub(crate) struct Mapped(pub(super) wgpu::BufferView);

impl ByteSource for [u8] {
    fn byte_length(&self) -> u64 {
        self.len() as u64
    }

    fn copy_to(&self, start: u64, into: &mut [u8]) -> Result<()> {
        into.copy_from_slice(&self[start as usize..][..into.len()]);
        Ok(())
    }

    fn upload(&self, range: Range<u64>, target: &UploadTarget<'_>) -> Result<()> {
        let bytes = &self[range.start as usize..range.end as usize];
        match *target {
            UploadTarget::Queue(queue, buffer, offset) => queue.write_buffer(buffer, offset, bytes),
            UploadTarget::Mapped(device, buffer) => {
                platform::write_mapped(buffer, bytes).ok_or_else(|| device.mark_lost("an upload failed"))?
            }
        }
        Ok(())
    }
}

impl ByteSink for [u8] {
    fn receive(&mut self, range: Range<u64>, bytes: &Mapped) -> Result<()> {
        let target = &mut self[range.start as usize..range.end as usize];
        target.copy_from_slice(&bytes.0[..target.len()]);
        Ok(())
    }
}

/// So that a slice can be a `dyn ByteSource`.
impl ByteSource for &[u8] {
    fn byte_length(&self) -> u64 {
        (**self).byte_length()
    }

    fn copy_to(&self, start: u64, into: &mut [u8]) -> Result<()> {
        (**self).copy_to(start, into)
    }

    fn upload(&self, range: Range<u64>, target: &UploadTarget<'_>) -> Result<()> {
        (**self).upload(range, target)
    }
}

/// A range of another source.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    source: &'a dyn ByteSource,
    start: u64,
    length: u64,
}

impl<'a> Part<'a> {
    pub(crate) fn new(source: &'a dyn ByteSource, range: Range<u64>) -> Self {
        Self { source, start: range.start, length: range.end - range.start }
    }

    pub(crate) fn whole(source: &'a dyn ByteSource) -> Self {
        Self { source, start: 0, length: source.byte_length() }
    }

    /// The first bytes, or all if there are fewer, and the rest.
    pub(crate) fn split_at(self, length: u64) -> (Self, Self) {
        let length = length.min(self.length);
        (Self { length, ..self }, Self { start: self.start + length, length: self.length - length, ..self })
    }

    pub(crate) fn append_to(&self, bytes: &mut Vec<u8>) -> Result<()> {
        let start = bytes.len();
        bytes.resize(start + self.length as usize, 0);
        if self.length == 0 { Ok(()) } else { self.copy_to(0, &mut bytes[start..]) }
    }
}

impl ByteSource for Part<'_> {
    fn byte_length(&self) -> u64 {
        self.length
    }

    fn copy_to(&self, start: u64, into: &mut [u8]) -> Result<()> {
        self.source.copy_to(self.start + start, into)
    }

    fn upload(&self, range: Range<u64>, target: &UploadTarget<'_>) -> Result<()> {
        self.source.upload(self.start + range.start..self.start + range.end, target)
    }
}
