//! A packed key, which is a Groth16 proving key in less than half of a gzipped `.zkey`'s size.
//!
//! It leaves out the points at infinity, every y, and the bases of B in G1, and it compresses the coefficients.
//! `docs/reference/packed-keys.md` specifies the format. The writer is in the crate `primeshade-tools`.

pub mod coefficients;
pub mod pieces;
pub mod points;

use self::pieces::{Piece, PieceReader};
use super::container::{Fields, MOST_FILE_BYTES, malformed};
use super::key::{BASES, COEFFICIENTS, Circuit, Form, Key, VERIFIER_POINTS};
use super::{ByteStream, PairingCurve};
use crate::error::{Error, Limit, Result};

/// The header names a curve by its index here.
pub const CURVES: [PairingCurve; 2] = [PairingCurve::Bn254, PairingCurve::Bls12_381];
/// The sections in the order that they come, after the header.
pub const SECTIONS: [u32; 6] = [VERIFIER_POINTS, COEFFICIENTS, BASES[0], BASES[1], BASES[2], BASES[3]];

/// Each piece of a section but its last has this many items. Unpacked, they fit in
/// [`PIECE_BYTES`](crate::bytes::PIECE_BYTES) if they are coefficients, and packed they do in every section.
pub fn items_per_piece(section: u32) -> u32 {
    if section == COEFFICIENTS { 1 << 15 } else { 1 << 14 }
}

/// Reads a packed key piece by piece. The caller asks for each of [`SECTIONS`] in turn, and gets no piece that has not
/// passed its checksum.
pub struct PackedReader<'a> {
    /// It lacks the verifier's points until they have been read.
    pub key: Key,
    pieces: PieceReader<'a>,
    /// For each section, by its number.
    items_read: [u32; 10],
}

/// Some of a section's items, which are still packed.
pub struct Items<'a> {
    pub count: u32,
    pub piece: Piece<'a>,
}

impl<'a> PackedReader<'a> {
    /// Reads the header, from a stream whose magic has been read.
    pub(super) async fn open(stream: &'a mut dyn ByteStream) -> Result<Self> {
        let mut pieces = PieceReader::open(stream).await?;
        let mut header = Fields::new("pkey", 2, pieces.next().await?.numbers);
        let (curve, coefficient_count) = (header.u32()?, header.u32()?);
        let unknown = || malformed("pkey", format_args!("is for curve {curve}; expected 0 or 1"));
        let curve = *CURVES.get(curve as usize).ok_or_else(unknown)?;
        let (circuit, fixed_points) = Circuit::read(Form::Packed, curve, &mut header)?;
        circuit.check_public_signals()?;
        let key = Key { form: Form::Packed, circuit, coefficient_count, fixed_points, verifier_points: Vec::new() };

        let bytes: u64 = SECTIONS.iter().map(|&section| key.section_bytes(section)).sum();
        if bytes >= MOST_FILE_BYTES {
            let message = format!("zkey would have {bytes} bytes once it is unpacked; expected less than 4 GiB");
            return Err(Error::too_large(Some(Limit::File), message));
        }
        Ok(Self { key, pieces, items_read: [0; 10] })
    }

    pub async fn read_verifier_points(&mut self) -> Result<()> {
        let (mut points, point_bytes) = (Vec::new(), self.key.circuit.item_bytes(VERIFIER_POINTS));
        while let Some(Items { count, piece }) = self.next_piece(VERIFIER_POINTS).await? {
            piece.check_numbers(count as usize, point_bytes as usize)?;
            points.extend_from_slice(piece.numbers);
        }
        self.key.verifier_points = points;
        Ok(())
    }

    /// Gives nothing once the section has ended.
    pub async fn next_piece(&mut self, section: u32) -> Result<Option<Items<'_>>> {
        let items_read = &mut self.items_read[section as usize];
        let count = items_per_piece(section).min(self.key.item_count(section) - *items_read);
        *items_read += count;
        Ok(if count > 0 { Some(Items { count, piece: self.pieces.next().await? }) } else { None })
    }

    /// Checks the checksums of the pieces that are left, and that the file then ends.
    pub async fn finish(mut self) -> Result<Key> {
        for section in SECTIONS {
            while self.next_piece(section).await?.is_some() {}
        }
        self.pieces.check_end().await.map(|()| self.key)
    }

    /// Roughly the file's length. Each base is half of its size in a `.zkey`, and the rest is small.
    pub fn expected_length(&self) -> u64 {
        self.length_of_bases(|section| self.key.item_count(section))
    }

    /// Roughly how much of the file has been read.
    pub fn fraction_read(&self) -> f64 {
        self.length_of_bases(|section| self.items_read[section as usize]) as f64 / self.expected_length() as f64
    }

    fn length_of_bases(&self, count: impl Fn(u32) -> u32) -> u64 {
        BASES.iter().map(|&section| u64::from(count(section)) * self.key.circuit.item_bytes(section) / 2).sum()
    }
}
