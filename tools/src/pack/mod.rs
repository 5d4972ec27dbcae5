//! Packs a Groth16 proving key. [`primeshade_host::formats::packed`] has the format and its reader.
//!
//! A packed key has its sections in one order, so its bytes depend only on what the key holds. A `.zkey` may have them in
//! any order, and may be too large for memory. So the packer reads it more than once: a *survey* checks its form, and
//! each *pass* then packs the sections that are due as they come by. The usual order takes one pass.

mod coefficients;
mod pieces;
mod points;

use primeshade_host::bytes::PIECE_BYTES;
use primeshade_host::formats::key::{COEFFICIENTS, Key, VERIFIER_POINTS};
use primeshade_host::formats::packed::{CURVES, SECTIONS, items_per_piece};
use primeshade_host::formats::zkey::KeyReader;
use primeshade_host::formats::{ByteStream, KeyFile};
use primeshade_host::groth16::verification_key;
use primeshade_host::{Result, ensure, error};

use self::coefficients::CoefficientWriter;
use self::pieces::{PieceWriter, PlainPiece};
use self::points::pack_points;

/// Takes the packed key's next bytes, and the fraction of the work that is then done.
pub type Write<'a> = &'a mut dyn FnMut(&[u8], f64) -> Result<()>;

const CHANGED: &str = "the key changed while it was being packed; expected it to stay as it was";

pub struct Packer {
    key: Key,
    pieces: PieceWriter,
    /// The sections that are still to be written, in order.
    due: &'static [u32],
    /// Of the key's sections as a `.zkey` has them.
    bytes_done: u64,
}

impl Packer {
    /// Checks the key's form and its verification key, before anything is written.
    pub async fn survey(zkey: &mut dyn ByteStream) -> Result<Self> {
        let key = KeyFile::Sections(open(zkey).await?).skim().await?;
        verification_key(&key)?;
        Ok(Self { key, pieces: PieceWriter::default(), due: &SECTIONS, bytes_done: 0 })
    }

    pub fn is_done(&self) -> bool {
        self.due.is_empty()
    }

    /// Takes the same key from its start again, and writes at least one more section.
    pub async fn pass(&mut self, zkey: &mut dyn ByteStream, write: Write<'_>) -> Result<()> {
        if self.due.first() == Some(&VERIFIER_POINTS) {
            self.write_start(write)?;
        }
        let mut reader = open(zkey).await?;
        while let Some((section, length)) = reader.next_bulk().await? {
            if self.due.first() == Some(&section) {
                ensure!(length == self.key.section_bytes(section), InvalidInput, "{CHANGED}");
                self.write_section(section, &mut reader, write).await?;
            }
        }
        ensure!(reader.finish()? == self.key, InvalidInput, "{CHANGED}");
        Ok(())
    }

    /// The header and the verifier's points, which the survey has read.
    fn write_start(&mut self, write: Write<'_>) -> Result<()> {
        let Self { key, pieces, .. } = self;
        let curve = CURVES.iter().position(|&curve| curve == key.circuit.curve).expect("each curve has a number");
        let header = [[curve as u32, key.coefficient_count].map(u32::to_le_bytes).concat(), key.header_fields()];
        write(&pieces.file_start(), 0.0)?;
        let piece_bytes = u64::from(items_per_piece(VERIFIER_POINTS)) * key.circuit.item_bytes(VERIFIER_POINTS);
        for numbers in [header.concat().as_slice()].into_iter().chain(key.verifier_points.chunks(piece_bytes as usize))
        {
            write(&pieces.sealed(&PlainPiece { layout: Vec::new(), numbers: numbers.into() }), 0.0)?;
        }
        (self.due, self.bytes_done) = (&self.due[1..], key.section_bytes(VERIFIER_POINTS));
        Ok(())
    }

    async fn write_section(&mut self, section: u32, reader: &mut KeyReader<'_>, write: Write<'_>) -> Result<()> {
        let (key, mut coefficients) = (&self.key, CoefficientWriter::default());
        let all_bytes: u64 = SECTIONS.iter().map(|&section| key.section_bytes(section)).sum();
        let (count, per_piece) = (key.item_count(section), items_per_piece(section));
        for first in (0..count).step_by(per_piece as usize) {
            let length = u64::from(per_piece.min(count - first)) * key.circuit.item_bytes(section);
            let mut items = Vec::with_capacity(length as usize);
            while (items.len() as u64) < length {
                reader.read(PIECE_BYTES.min(length - items.len() as u64)).await?.append_to(&mut items)?;
            }
            let piece = if section == COEFFICIENTS {
                coefficients.pack(&items, &key.circuit).map_err(|place| key.form.coefficient_outside(first + place))
            } else {
                pack_points(&items, key.circuit.curve, section).map_err(|place| {
                    let cause = format!("the point at index {} is not on the curve", first + place);
                    key.form.damaged_in(section, cause)
                })
            };
            self.bytes_done += length;
            write(&self.pieces.sealed(&piece?), self.bytes_done as f64 / all_bytes as f64)?;
        }
        self.due = &self.due[1..];
        Ok(())
    }
}

async fn open(zkey: &mut dyn ByteStream) -> Result<KeyReader<'_>> {
    match KeyFile::open(zkey).await? {
        KeyFile::Sections(reader) => Ok(reader),
        KeyFile::Packed(_) => Err(error!(InvalidInput, "the key is already packed; expected a .zkey file")),
    }
}
