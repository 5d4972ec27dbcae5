//! A file that is read once, from its start to its end.

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, pending, ready};

use crate::error::Result;
use crate::gpu::{ByteSource, Part};

pub(crate) trait ByteStream: Send {
    /// The next `length` bytes, or fewer at the end. Takes at most [`PIECE_BYTES`](crate::gpu::PIECE_BYTES).
    fn read(&mut self, length: u64) -> BoxFuture<'_, Result<Part<'_>>>;

    /// The file's length, if all of it is in memory.
    fn known_length(&self) -> Option<u64>;
}

/// A stream over memory.
pub(crate) struct Cursor<'a> {
    rest: Part<'a>,
    known_length: Option<u64>,
}

impl<'a> Cursor<'a> {
    /// Its reads never wait.
    pub(crate) fn whole(file: &'a dyn ByteSource) -> Self {
        Self { rest: Part::whole(file), known_length: Some(file.byte_length()) }
    }

    /// Over a file's first bytes. A read past them never ends.
    #[cfg_attr(not(all(target_arch = "wasm32", feature = "npm")), expect(dead_code))]
    pub(crate) fn prefix(start: &'a dyn ByteSource) -> Self {
        Self { rest: Part::whole(start), known_length: None }
    }
}

impl ByteStream for Cursor<'_> {
    fn read(&mut self, length: u64) -> BoxFuture<'_, Result<Part<'_>>> {
        if length > self.rest.byte_length() && self.known_length.is_none() {
            return pending().boxed();
        }
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        ready(Ok(taken)).boxed()
    }

    fn known_length(&self) -> Option<u64> {
        self.known_length
    }
}

/// Runs a reader of a [`Cursor::whole`].
pub(super) fn without_waiting<T>(reading: impl Future<Output = T>) -> T {
    reading.now_or_never().expect("a file in memory is read at once")
}
