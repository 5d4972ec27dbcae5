//! The container format of circom's and snarkjs's files: four letters, a version, and numbered sections
//! in any order. Nothing is allocated by a length that a file merely claims.
//!
//! ZK Email's fork of snarkjs gives each section of a key a file of its own. Such a *section file* starts with `zky` and a
//! letter for its section, which is `b` for 1. Then come the version, a count of 1, the section's length and its bytes.
//! Section files are read one after another, as if they were one container.

use std::fmt::Display;
use std::ops::RangeInclusive;

use num_bigint::BigUint;

use super::ByteStream;
use super::identify::identify;
use crate::bytes::{ByteSource, Excerpt, PIECE_BYTES};
use crate::error::{Error, ErrorCode, Result, ensure};

/// A limit on the count of sections, far above what any of these formats has.
const MOST_SECTIONS: u32 = 256;
const LATEST_VERSION: u32 = 2;
/// The size of the file's header, and also of each section's.
const HEADER_BYTES: u64 = 12;
/// So many of a wrong file's first bytes are enough to guess what it is.
const TELLING_BYTES: u64 = 64;
/// No file may be larger, so this keeps sums of claimed lengths from overflowing.
pub(super) const MOST_FILE_BYTES: u64 = 1 << 32;

/// Reads a file's sections in the order that they come.
pub(super) struct Container<'a> {
    kind: &'static str,
    stream: &'a mut dyn ByteStream,
    position: u64,
    rest: Rest,
    found: Vec<u32>,
    /// What is being read, for messages, and where that ends.
    part: (String, u64),
}

/// Which sections are still to come.
enum Rest {
    Count(u32),
    /// Section files, up to the stream's end. The first one's number is known before it is due.
    Files {
        first: Option<u32>,
    },
}

pub fn malformed(kind: &str, cause: impl Display) -> Error {
    Error::new(ErrorCode::InvalidInput, format!("the .{kind} file {cause}"))
}

pub(super) fn cut_short(kind: &str, part: impl Display, needed: u64, left: u64) -> Error {
    malformed(kind, format_args!("is cut short or damaged: its {part} needs {needed} more bytes, and {left} are left"))
}

/// Reads a file's first four bytes. If they are not accepted, the error says what the file seems to be.
pub(super) async fn read_magic(
    kind: &str,
    stream: &mut dyn ByteStream,
    is_accepted: impl Fn(&[u8; 4]) -> bool,
) -> Result<[u8; 4]> {
    let mut start = Vec::new();
    stream.read(4).await?.append_to(&mut start)?;
    ensure!(!start.is_empty(), InvalidInput, "the .{kind} file is empty; expected its bytes");
    if let Some(magic) = start.first_chunk().filter(|magic| is_accepted(magic)) {
        return Ok(*magic);
    }
    stream.read(TELLING_BYTES).await?.append_to(&mut start)?;
    Err(malformed(kind, format_args!("{}; expected one that starts with \"{kind}\"", identify(&start))))
}

/// The number of the section, if a section file starts with these bytes.
pub(super) fn section_of_file(magic: &[u8]) -> Option<u32> {
    match magic {
        [b'z', b'k', b'y', letter @ b'b'..=b'z'] => Some((letter - b'a').into()),
        _ => None,
    }
}

impl<'a> Container<'a> {
    /// `kind` is both the file's first four bytes and its usual ending.
    pub(super) async fn open(kind: &'static str, stream: &'a mut dyn ByteStream) -> Result<Self> {
        let magic = read_magic(kind, stream, |magic| magic == kind.as_bytes()).await?;
        Self::after_magic(kind, magic, stream).await
    }

    pub(super) async fn after_magic(
        kind: &'static str,
        magic: [u8; 4],
        stream: &'a mut dyn ByteStream,
    ) -> Result<Self> {
        let (first, part) = (section_of_file(&magic), ("header".into(), HEADER_BYTES));
        let mut file = Self { kind, stream, position: 4, rest: Rest::Files { first }, found: Vec::new(), part };
        let count = file.section_count().await?;
        if first.is_none() {
            file.rest = Rest::Count(count);
        }
        Ok(file)
    }

    /// Reads the part of a header that follows its magic.
    async fn section_count(&mut self) -> Result<u32> {
        let (kind, version, count) = (self.kind, self.u32().await?, self.u32().await?);
        if !(1..=LATEST_VERSION).contains(&version) {
            return Err(malformed(kind, format_args!("has version {version}; expected 1 to {LATEST_VERSION}")));
        }
        if count > MOST_SECTIONS {
            return Err(malformed(kind, format_args!("claims {count} sections; expected at most {MOST_SECTIONS}")));
        }
        Ok(count)
    }

    /// Reads up to the next section's length, and gives that section's number.
    async fn next_number(&mut self) -> Result<Option<u32>> {
        // A section file's header has 20 bytes, with the section's length.
        let header_bytes = if matches!(self.rest, Rest::Files { first: None }) { 20 } else { HEADER_BYTES };
        self.part = ("list of sections".into(), self.position + header_bytes);
        match &mut self.rest {
            Rest::Count(0) => Ok(None),
            Rest::Count(count) => {
                *count -= 1;
                self.u32().await.map(Some)
            }
            Rest::Files { first: first @ Some(_) } => Ok(first.take()),
            Rest::Files { .. } => {
                let mut magic = Vec::new();
                self.stream.read(4).await?.append_to(&mut magic)?;
                if magic.is_empty() {
                    return Ok(None);
                }
                let cause = || format!("has a part that {}; expected only files of one section each", identify(&magic));
                let number = section_of_file(&magic).ok_or_else(|| malformed(self.kind, cause()))?;
                self.position += 4;
                self.section_count().await.map(|_| Some(number))
            }
        }
    }

    /// Passes over what is left of this section, and on to the next of the wanted ones.
    pub(super) async fn next_section(&mut self, wanted: RangeInclusive<u32>) -> Result<Option<u32>> {
        loop {
            while self.left() > 0 {
                self.read(self.left().min(PIECE_BYTES)).await?;
            }
            let Some(number) = self.next_number().await? else {
                self.part.1 = self.position;
                return Ok(None);
            };
            let length = u64::from(self.u32().await?) | u64::from(self.u32().await?) << 32;
            let (name, room) = (format!("section {number}"), self.known_length().unwrap_or(MOST_FILE_BYTES));
            if length > room.saturating_sub(self.position) {
                return Err(match self.known_length() {
                    Some(_) => cut_short(self.kind, name, length, room - self.position),
                    None => malformed(
                        self.kind,
                        format_args!("claims {length} bytes in {name}; expected under 4 GiB in all"),
                    ),
                });
            }
            self.part = (name, self.position + length);
            if wanted.contains(&number) {
                if self.found.contains(&number) {
                    return Err(malformed(self.kind, format_args!("has section {number} twice; expected it once")));
                }
                self.found.push(number);
                return Ok(Some(number));
            }
        }
    }

    pub(super) fn position(&self) -> u64 {
        self.position
    }

    /// The bytes that this section claims to have left.
    pub(super) fn left(&self) -> u64 {
        self.part.1 - self.position
    }

    pub(super) fn known_length(&self) -> Option<u64> {
        self.stream.known_length()
    }

    /// Reads exactly so many bytes of this section. Takes a length of at most [`PIECE_BYTES`].
    pub(super) async fn read(&mut self, length: u64) -> Result<Excerpt<'_>> {
        let (left, part) = (self.left(), &self.part.0);
        if length > left {
            return Err(cut_short(self.kind, part, length, left));
        }
        let bytes = self.stream.read(length).await?;
        if bytes.byte_length() < length {
            return Err(cut_short(self.kind, part, left, bytes.byte_length()));
        }
        self.position += length;
        Ok(bytes)
    }

    pub(super) async fn bytes(&mut self, length: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while (bytes.len() as u64) < length {
            self.read(PIECE_BYTES.min(length - bytes.len() as u64)).await?.append_to(&mut bytes)?;
        }
        Ok(bytes)
    }

    pub(super) async fn u32(&mut self) -> Result<u32> {
        self.bytes(4).await.map(|bytes| word(&bytes))
    }

    pub(super) fn check_items(&self, section: u32, actual: u64, count: u32, item_bytes: u64) -> Result<()> {
        let expected = u64::from(count) * item_bytes;
        if actual != expected {
            let cause = format!("has {actual} bytes in section {section}; expected {expected}, for {count} items");
            return Err(malformed(self.kind, cause));
        }
        Ok(())
    }

    /// Fails unless the file has had each of these sections. Call it at the end of the file.
    pub(super) fn check_found(&self, mut wanted: impl Iterator<Item = u32>) -> Result<()> {
        let Some(number) = wanted.find(|number| !self.found.contains(number)) else { return Ok(()) };
        let expected = match self.rest {
            Rest::Count(_) => "it once".into(),
            Rest::Files { .. } => format!("a list of parts with the .zkey{} file", char::from(b'a' + number as u8)),
        };
        Err(malformed(self.kind, format_args!("has no section {number}; expected {expected}")))
    }
}

/// Reads fields one after another from a section that is on the host.
pub(super) struct Fields<'a> {
    kind: &'static str,
    section: u32,
    rest: &'a [u8],
}

impl<'a> Fields<'a> {
    pub(super) fn new(kind: &'static str, section: u32, bytes: &'a [u8]) -> Self {
        Self { kind, section, rest: bytes }
    }

    pub(super) fn take(&mut self, length: u64) -> Result<&'a [u8]> {
        let left = self.rest.len() as u64;
        let taken = self.rest.split_off(..length as usize);
        taken.ok_or_else(|| cut_short(self.kind, format_args!("section {}", self.section), length, left))
    }

    pub(super) fn u32(&mut self) -> Result<u32> {
        self.take(4).map(word)
    }

    /// A length in bytes, and then a modulus of that length.
    pub(super) fn modulus(&mut self) -> Result<(u64, BigUint)> {
        let length = self.u32()?.into();
        if length > 256 {
            return Err(malformed(self.kind, format_args!("has a modulus of {length} bytes; expected 32 or 48")));
        }
        Ok((length, BigUint::from_bytes_le(self.take(length)?)))
    }
}

pub(super) fn word(bytes: &[u8]) -> u32 {
    u32::from_le(bytemuck::pod_read_unaligned(bytes))
}
