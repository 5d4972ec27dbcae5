//! Tables, such as twiddles, that are kept for reuse until memory is short or others displace them.

use super::{Buffer, Gpu, lock};

const MOST_TABLES: usize = 16;

impl Gpu {
    /// The buffers that were kept under this key, unless they were evicted or their making failed.
    pub(crate) fn cached_table(&self, key: &str) -> Option<Vec<Buffer>> {
        self.forget_spoilt_tables();
        let mut tables = lock(&self.0.tables);
        let index = tables.iter().position(|(cached, _)| cached == key)?;
        tables[index..].rotate_left(1);
        tables.last().map(|(_, buffers)| buffers.clone())
    }

    /// Keeps a table whose making is already queued.
    pub(crate) fn cache_table(&self, key: String, buffers: Vec<Buffer>) {
        let mut tables = lock(&self.0.tables);
        if tables.len() == MOST_TABLES {
            tables.remove(0);
        }
        tables.push((key, buffers));
    }

    pub(crate) fn forget_table(&self, key: &str) {
        lock(&self.0.tables).retain(|(cached, _)| cached != key);
    }

    pub(super) fn forget_spoilt_tables(&self) {
        lock(&self.0.tables).retain(|(_, buffers)| !buffers.iter().any(Buffer::is_spoilt));
    }

    pub(super) fn evictable_table_bytes(&self) -> u64 {
        let tables = lock(&self.0.tables);
        tables.iter().flat_map(|(_, buffers)| buffers).filter(|buffer| !buffer.is_shared()).map(Buffer::size).sum()
    }
}
