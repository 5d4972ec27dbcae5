//! The pieces that a packed key is made of, and their checksums.
//!
//! A piece has two parts. Its *layout* says where things go, and is deflated. Its *numbers* are coordinates or values,
//! which look random and are stored as they are.
//!
//! A damaged x is still that of a point half of the time, so only a checksum can tell. Each piece ends with the CRC-32
//! of the file so far, which also shows a piece that is missing, out of place or from another key. Earlier checksums are
//! left out of it. A CRC that takes in its own value always ends in the same state, and so would forget all before.

use std::fmt::Display;
use std::sync::LazyLock;

use crc::{CRC_32_ISO_HDLC, Crc, Digest, Table};
use miniz_oxide::inflate::decompress_to_vec_with_limit;

use crate::bytes::{ByteSource, PIECE_BYTES};
use crate::error::{Error, Result};
use crate::formats::ByteStream;
use crate::formats::container::{cut_short, malformed, word};
use crate::formats::key::Form;

/// A file starts with these two, and the checksums cover them.
pub const MAGIC: [u8; 4] = *b"pkey";
pub const VERSION: u32 = 1;

/// gzip's CRC. Its 16 KB of tables are made at run time, so that no visitor downloads them.
static CRC_32: LazyLock<Crc<u32, Table<16>>> = LazyLock::new(|| Crc::<u32, Table<16>>::new(&CRC_32_ISO_HDLC));

/// The checksum of a file's bytes so far.
pub struct Checksum(Digest<'static, u32, Table<16>>);

impl Default for Checksum {
    fn default() -> Self {
        Self(CRC_32.digest())
    }
}

impl Checksum {
    pub fn add(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    pub fn value(&self) -> u32 {
        self.0.clone().finalize()
    }
}

pub struct Piece<'a> {
    /// Its place in the file, for messages. The header's is 0.
    index: u32,
    deflated_layout: &'a [u8],
    pub(super) numbers: &'a [u8],
}

impl Piece<'_> {
    pub(super) fn layout(&self, most_bytes: usize) -> Result<Vec<u8>> {
        decompress_to_vec_with_limit(self.deflated_layout, most_bytes)
            .map_err(|_| self.malformed(format_args!("a layout that does not inflate to {most_bytes} bytes or fewer")))
    }

    pub(super) fn check_numbers(&self, count: usize, item_bytes: usize) -> Result<()> {
        let (actual, expected) = (self.numbers.len(), count * item_bytes);
        if actual == expected {
            return Ok(());
        }
        Err(self.malformed(format_args!("{actual} bytes of numbers; expected {expected}")))
    }

    /// The error for a piece that passed its checksum, and so was written wrongly.
    pub(super) fn malformed(&self, fault: impl Display) -> Error {
        Form::Packed.damaged(format_args!("piece {} has {fault}", self.index))
    }
}

pub(super) struct PieceReader<'a> {
    stream: &'a mut dyn ByteStream,
    checksum: Checksum,
    next_index: u32,
    /// What was read last.
    bytes: Vec<u8>,
}

impl<'a> PieceReader<'a> {
    /// Checks the version, in a stream whose magic has been read.
    pub(super) async fn open(stream: &'a mut dyn ByteStream) -> Result<Self> {
        let mut reader = Self { stream, checksum: Checksum::default(), next_index: 0, bytes: Vec::new() };
        match word(reader.read(4).await?) {
            VERSION => reader.checksum.add([MAGIC, VERSION.to_le_bytes()].as_flattened()),
            version => {
                let cure = "Upgrade primeshade, or pack the key again with this release";
                return Err(malformed("pkey", format_args!("has version {version}; expected {VERSION}. {cure}")));
            }
        }
        Ok(reader)
    }

    pub(super) async fn next(&mut self) -> Result<Piece<'_>> {
        let index = self.next_index;
        self.bytes.clear();
        let (layout_bytes, number_bytes) = (word(self.read(4).await?), word(self.read(4).await?));
        let length = u64::from(layout_bytes) + u64::from(number_bytes);
        if length > PIECE_BYTES {
            let cause = format_args!("piece {index} claims {length} bytes; expected at most {PIECE_BYTES}");
            return Err(Form::Packed.damaged(cause));
        }
        self.read(length).await?;
        self.checksum.add(&self.bytes);
        if word(self.read(4).await?) != self.checksum.value() {
            return Err(Form::Packed.damaged(format_args!("piece {index} does not match its checksum")));
        }
        self.next_index += 1;
        let (deflated_layout, numbers) = self.bytes[8..][..length as usize].split_at(layout_bytes as usize);
        Ok(Piece { index, deflated_layout, numbers })
    }

    pub(super) async fn check_end(&mut self) -> Result<()> {
        match self.stream.read(1).await?.byte_length() {
            0 => Ok(()),
            _ => Err(malformed("pkey", "goes on after its last piece; expected it to end there")),
        }
    }

    /// Adds exactly so many bytes to those that were read last, and gives them.
    async fn read(&mut self, length: u64) -> Result<&[u8]> {
        let (start, bytes) = (self.bytes.len(), self.stream.read(length).await?);
        if bytes.byte_length() < length {
            return Err(cut_short("pkey", format_args!("piece {}", self.next_index), length, bytes.byte_length()));
        }
        bytes.append_to(&mut self.bytes)?;
        Ok(&self.bytes[start..])
    }
}
