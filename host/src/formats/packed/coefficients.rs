//! The coefficients in a packed key.
//!
//! A circuit is many copies of a few templates. Each copy has the same values, and the same steps from one row or signal to
//! the next. So a piece's layout lists those steps, which deflate then finds again and again. A value is written in full
//! once, among a piece's numbers, and after that by its place in a *dictionary* of the values so far.

use super::Items;
use crate::error::Result;
use crate::formats::SCALAR_BYTES;
use crate::formats::key::COEFFICIENT_BYTES;

/// A piece starts with an empty dictionary if the pieces before it have left this many values there, or more.
pub const FULL_DICTIONARY: usize = 1 << 18;
/// A coefficient is three numbers in the layout, each of up to 33 bits, with 7 bits to a byte.
const MOST_NUMBER_BYTES: usize = 5;

pub type Value = [u8; SCALAR_BYTES as usize];

/// What the coefficients so far leave for later ones to refer to.
#[derive(Default)]
pub struct CoefficientReader {
    row: u32,
    /// For each matrix, its last signal that was not the constant.
    signals: [u32; 2],
    dictionary: Vec<Value>,
}

impl CoefficientReader {
    /// Gives a piece's coefficients as a `.zkey` has them. Their rows and signals may lie outside the circuit.
    pub fn read(&mut self, Items { count, piece }: &Items<'_>) -> Result<Vec<u8>> {
        if self.dictionary.len() >= FULL_DICTIONARY {
            self.dictionary.clear();
        }
        let layout = piece.layout(*count as usize * 3 * MOST_NUMBER_BYTES)?;
        let (mut layout, mut values) = (layout.as_slice(), piece.numbers);
        let mut coefficients = vec![0; *count as usize * COEFFICIENT_BYTES as usize];
        for coefficient in bytemuck::cast_slice_mut(&mut coefficients) {
            let Some(read) = self.next(&mut layout, &mut values) else {
                return Err(piece.malformed("a coefficient that is cut short, or whose value is unknown"));
            };
            *coefficient = read;
        }
        if !layout.is_empty() || !values.is_empty() {
            return Err(piece.malformed("bytes after its last coefficient"));
        }
        Ok(coefficients)
    }

    fn next(&mut self, layout: &mut &[u8], values: &mut &[u8]) -> Option<Coefficient> {
        let (row_code, signal_code, value_code) = (number(layout)?, number(layout)?, number(layout)?);
        let matrix = row_code as usize & 1;
        self.row = self.row.wrapping_add(step(row_code >> 1));
        let mut signal = 0;
        if signal_code > 0 {
            signal = self.signals[matrix].wrapping_add(step(signal_code - 1));
            self.signals[matrix] = signal;
        }
        let value = if value_code == 0 {
            let value;
            (value, *values) = values.split_first_chunk()?;
            self.dictionary.push(*value);
            value
        } else {
            self.dictionary.get(usize::try_from(value_code - 1).ok()?)?
        };
        let [matrix, row, signal] = [(matrix as u32).to_le_bytes(), self.row.to_le_bytes(), signal.to_le_bytes()];
        Some(Coefficient { matrix, row, signal, value: *value })
    }
}

/// As a `.zkey` has it, with little-endian words.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Coefficient {
    /// 0 for A, and 1 for B.
    pub matrix: [u8; 4],
    pub row: [u8; 4],
    pub signal: [u8; 4],
    pub value: Value,
}

/// Takes an unsigned LEB128 number from the start of the bytes.
fn number(bytes: &mut &[u8]) -> Option<u64> {
    let (mut number, mut shift) = (0, 0);
    while shift < 7 * MOST_NUMBER_BYTES {
        let [byte, rest @ ..] = *bytes else { return None };
        (*bytes, number, shift) = (rest, number | u64::from(byte & 0x7f) << shift, shift + 7);
        if *byte < 0x80 {
            return Some(number);
        }
    }
    None
}

/// The codes 0, 1, 2, 3 and so on stand for the steps 0, −1, 1, −2 and so on, modulo 2^32. This is zigzag coding.
fn step(code: u64) -> u32 {
    (code >> 1) as u32 ^ (code as u32 & 1).wrapping_neg()
}
