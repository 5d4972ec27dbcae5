//! Writes what [`primeshade_host::formats::packed::pieces`] reads.

use miniz_oxide::deflate::compress_to_vec;
use primeshade_host::formats::packed::pieces::{Checksum, MAGIC, VERSION};

/// Packing must give the same bytes in every release. So neither this nor the version of the library may change unless
/// the tests' stored digests stay as they are.
const DEFLATE_LEVEL: u8 = 9;

/// A piece before its layout is deflated.
#[derive(Default)]
pub(super) struct PlainPiece {
    pub(super) layout: Vec<u8>,
    pub(super) numbers: Vec<u8>,
}

/// Each method gives the file's next bytes.
#[derive(Default)]
pub(super) struct PieceWriter(Checksum);

impl PieceWriter {
    pub(super) fn file_start(&mut self) -> Vec<u8> {
        let bytes = [MAGIC, VERSION.to_le_bytes()].concat();
        self.0.add(&bytes);
        bytes
    }

    pub(super) fn sealed(&mut self, PlainPiece { layout, numbers }: &PlainPiece) -> Vec<u8> {
        let layout = if layout.is_empty() { Vec::new() } else { compress_to_vec(layout, DEFLATE_LEVEL) };
        let lengths = [&layout, numbers].map(|part| (part.len() as u32).to_le_bytes());
        let mut bytes = [lengths.as_flattened(), &layout, numbers].concat();
        self.0.add(&bytes);
        bytes.extend(self.0.value().to_le_bytes());
        bytes
    }
}
