//! WebGPU's buffers, and what is known about the data in each.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};

use primeshade_host::Error;

use crate::gpu::device::{Device, ScopeResult, SharedDevice, platform};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Usage {
    Storage,
    Upload,
    Readback,
    Params,
}

/// A WebGPU buffer, destroyed when the last lease or queued command lets go of it.
pub(crate) struct Allocation {
    pub(in crate::gpu) raw: wgpu::Buffer,
    pub(crate) result: ScopeResult,
    pub(crate) hold: Hold,
    pub(super) size: u64,
    pub(super) usage: Usage,
    /// The bytes in this and all other live allocations of its owner.
    total: Arc<AtomicU64>,
    /// Its pool's count of leases when it last became idle.
    pub(super) idle_since: AtomicU64,
    _device: SharedDevice,
}

impl Allocation {
    /// An allocation that belongs to no pool, and so does not count towards the budget.
    pub(crate) fn new(device: &Device, size: u64, usage: Usage) -> Arc<Self> {
        Self::counted(device, size, usage, Arc::default())
    }

    pub(super) fn counted(device: &Device, size: u64, usage: Usage, total: Arc<AtomicU64>) -> Arc<Self> {
        use wgpu::BufferUsages as Flags;
        let flags = match usage {
            Usage::Storage => Flags::STORAGE | Flags::COPY_SRC | Flags::COPY_DST,
            Usage::Upload => Flags::MAP_WRITE | Flags::COPY_SRC,
            Usage::Readback => Flags::MAP_READ | Flags::COPY_DST,
            Usage::Params => Flags::UNIFORM | Flags::COPY_DST,
        };
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage: flags, mapped_at_creation: false };
        let (raw, result) = device.scoped(|| device.raw.create_buffer(&descriptor));
        total.fetch_add(size, Relaxed);
        let _device = device.raw.clone();
        Arc::new(Self { raw, result, hold: Hold::default(), size, usage, total, idle_since: 0.into(), _device })
    }

    pub(super) fn was_refused(&self) -> bool {
        matches!(self.result.peek(), Some(Err(_)))
    }

    /// Whether a command that has not been submitted yet uses this idle allocation.
    pub(super) fn is_awaited(self: &Arc<Self>) -> bool {
        Arc::strong_count(self) > 1
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.total.fetch_sub(self.size, Relaxed);
        platform::destroy_buffer(&self.raw);
    }
}

/// What held commands, which wait for their kernels, do with an allocation. Only the queue changes this, under its lock.
#[derive(Default)]
pub(crate) struct Hold {
    pub(crate) is_used: AtomicBool,
    pub(crate) is_written: AtomicBool,
}

impl Hold {
    pub(crate) fn is_used(&self) -> bool {
        self.is_used.load(Relaxed)
    }

    pub(crate) fn is_written(&self) -> bool {
        self.is_written.load(Relaxed)
    }
}

/// One command's failure, shared by every buffer that it spoils.
pub(crate) type Fault = Arc<Error>;

/// What one lease of a buffer holds. Commands keep this after the lease has ended.
#[derive(Default)]
pub(crate) struct Contents {
    /// Set once the contents are known to be wrong. Whatever is computed from them inherits it.
    pub(crate) fault: OnceLock<Fault>,
    /// Whether the lease has ended, so that only commands that are already queued can read them.
    pub(crate) is_released: AtomicBool,
    /// For an operation's scratch: whether the device accepts all the buffers of that operation.
    pub(crate) operation: OnceLock<ScopeResult>,
}
