//! Matrices whose rows each lie in one buffer, so that a thread can read a whole row.

use super::chunks::{Chunking, Chunks};
use crate::gpu::memory::Buffer;

/// A row-major matrix in which no row straddles two buffers.
#[derive(Clone)]
pub(crate) struct Matrix {
    chunks: Chunks,
    columns: u32,
}

impl Chunking {
    /// The same array, with every chunk cut down to whole rows. One row must fit a chunk.
    pub(crate) fn in_whole_rows(self, columns: u32) -> Self {
        Self { per_chunk: self.per_chunk / columns * columns, ..self }
    }
}

impl Matrix {
    /// Takes chunks that were split by [`Chunking::in_whole_rows`].
    pub(crate) fn new(chunks: Chunks, columns: u32) -> Self {
        assert!(chunks.iter().all(|(_, count)| count.is_multiple_of(columns)), "a chunk holds whole rows");
        Self { chunks, columns }
    }

    pub(crate) fn chunks(&self) -> &Chunks {
        &self.chunks
    }

    pub(crate) fn into_chunks(self) -> Chunks {
        self.chunks
    }

    pub(crate) fn columns(&self) -> u32 {
        self.columns
    }

    pub(crate) fn rows(&self) -> u32 {
        self.chunks.chunking.length / self.columns
    }

    /// The count of rows in each buffer. The last may have fewer.
    pub(crate) fn rows_per_chunk(&self) -> u32 {
        self.chunks.chunking.per_chunk / self.columns
    }

    /// A row's buffer, and the first row that lies there.
    pub(crate) fn chunk_with_row(&self, row: u32) -> (&Buffer, u32) {
        (self.locate_row(row).0.0, row - row % self.rows_per_chunk())
    }

    /// A row's buffer with the index of its first item there, and the count of rows from it to that buffer's end.
    pub(crate) fn locate_row(&self, row: u32) -> ((&Buffer, u32), u32) {
        let (place, items_left) = self.chunks.locate(row * self.columns);
        (place, items_left / self.columns)
    }
}
