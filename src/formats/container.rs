//! The container format of circom's and snarkjs's files: four letters, a version, and numbered sections
//! in any order. No length in a file is believed until the file is seen to hold that much.

use num_bigint::BigUint;

use crate::error::{Error, ErrorCode, Result, ensure};
use crate::gpu::{ByteSource, Part};

/// Far more than any of these formats has.
const MOST_SECTIONS: u32 = 256;
const LATEST_VERSION: u32 = 2;

pub(super) struct Container<'a> {
    kind: &'static str,
    sections: Vec<(u32, Part<'a>)>,
}

/// Reads fields one after another from a part of a file.
pub(super) struct Reader<'a> {
    kind: &'static str,
    what: String,
    pub(super) rest: Part<'a>,
}

pub(crate) fn malformed(kind: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::InvalidInput, format!("the .{kind} file {cause}"))
}

impl<'a> Container<'a> {
    /// `kind` is both the file's first four bytes and its usual ending.
    pub(super) fn open(kind: &'static str, file: &'a dyn ByteSource) -> Result<Self> {
        let mut start = vec![0; file.byte_length().min(64) as usize];
        ensure!(!start.is_empty(), InvalidInput, "the .{kind} file is empty; expected its bytes");
        file.copy_to(0, &mut start)?;
        if !start.starts_with(kind.as_bytes()) {
            return Err(malformed(
                kind,
                format_args!("{}; expected one that starts with \"{kind}\"", identify(&start)),
            ));
        }

        let mut reader = Reader { kind, what: "header".into(), rest: Part::whole(file) };
        reader.take(4)?;
        let (version, count) = (reader.u32()?, reader.u32()?);
        if !(1..=LATEST_VERSION).contains(&version) {
            return Err(malformed(kind, format_args!("has version {version}; expected 1 to {LATEST_VERSION}")));
        }
        if count > MOST_SECTIONS {
            return Err(malformed(kind, format_args!("claims {count} sections; expected at most {MOST_SECTIONS}")));
        }
        let mut sections = Vec::new();
        for _ in 0..count {
            reader.what = "list of sections".into();
            let (number, length) = (reader.u32()?, u64::from(reader.u32()?) | u64::from(reader.u32()?) << 32);
            reader.what = format!("section {number}");
            sections.push((number, reader.take(length)?));
        }
        Ok(Self { kind, sections })
    }

    pub(super) fn section(&self, number: u32) -> Result<Reader<'a>> {
        let found: Vec<_> = self.sections.iter().filter(|section| section.0 == number).collect();
        match found[..] {
            [&(_, rest)] => Ok(Reader { kind: self.kind, what: format!("section {number}"), rest }),
            _ => {
                Err(malformed(self.kind, format_args!("has section {number} {} times; expected it once", found.len())))
            }
        }
    }
}

impl<'a> Reader<'a> {
    fn take(&mut self, length: u64) -> Result<Part<'a>> {
        let left = self.rest.byte_length();
        let (taken, rest) = self.rest.split_at(length).ok_or_else(|| {
            let cause = format!("its {} needs {length} more bytes, and {left} are left", self.what);
            malformed(self.kind, format_args!("is cut short or damaged: {cause}"))
        })?;
        self.rest = rest;
        Ok(taken)
    }

    pub(super) fn bytes(&mut self, length: u64) -> Result<Vec<u8>> {
        let part = self.take(length)?;
        let mut bytes = vec![0; length as usize];
        part.copy_to(0, &mut bytes)?;
        Ok(bytes)
    }

    pub(super) fn u32(&mut self) -> Result<u32> {
        Ok(u32::from_le(bytemuck::pod_read_unaligned(&self.bytes(4)?)))
    }

    /// A length in bytes, and then a modulus of that length.
    pub(super) fn modulus(&mut self) -> Result<(u64, BigUint)> {
        let length = self.u32()?.into();
        if length > 256 {
            return Err(malformed(self.kind, format_args!("has a modulus of {length} bytes; expected 32 or 48")));
        }
        Ok((length, BigUint::from_bytes_le(&self.bytes(length)?)))
    }

    /// All that is left, which must be exactly so many items.
    pub(super) fn items(self, count: u32, item_bytes: u64) -> Result<Part<'a>> {
        let (actual, expected) = (self.rest.byte_length(), u64::from(count) * item_bytes);
        if actual != expected {
            let cause = format!("has {actual} bytes in {}; expected {expected}, for {count} items", self.what);
            return Err(malformed(self.kind, cause));
        }
        Ok(self.rest)
    }
}

/// Says what a file that starts like this probably is.
fn identify(start: &[u8]) -> String {
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start();
    let guess = match text {
        [b'<', ..] => "looks like an HTML page, as after a failed download",
        [b'{' | b'[', ..] => "looks like JSON",
        [0x1f, 0x8b, ..] => "is compressed with gzip",
        [0, b'a', b's', b'm', ..] => "is a WebAssembly module",
        _ if text.starts_with(b"version https://git-lfs") => "is a Git LFS pointer",
        _ => match ["zkey", "wtns", "r1cs", "ptau"].into_iter().find(|kind| start.starts_with(kind.as_bytes())) {
            Some(kind) => return format!("is really a .{kind} file"),
            None => return format!("starts with \"{}\"", start[..start.len().min(4)].escape_ascii()),
        },
    };
    guess.into()
}
