//! Writes what [`primeshade_host::formats::packed::coefficients`] reads.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::mem::replace;

use primeshade_host::formats::key::Circuit;
use primeshade_host::formats::packed::coefficients::{Coefficient, FULL_DICTIONARY, Value};

use super::pieces::PlainPiece;

/// What the coefficients so far leave for later ones to refer to.
#[derive(Default)]
pub(super) struct CoefficientWriter {
    row: u32,
    /// For each matrix, its last signal that was not the constant.
    signals: [u32; 2],
    /// Each value's code, which is one more than its place in the reader's dictionary.
    codes: HashMap<Value, u64>,
}

impl CoefficientWriter {
    /// Fails with the index of the first coefficient that lies outside the circuit.
    pub(super) fn pack(&mut self, coefficients: &[u8], circuit: &Circuit) -> Result<PlainPiece, u32> {
        if self.codes.len() >= FULL_DICTIONARY {
            self.codes.clear();
        }
        let mut piece = PlainPiece::default();
        for (place, &Coefficient { matrix, row, signal, value }) in (0..).zip(bytemuck::cast_slice(coefficients)) {
            let [matrix, row, signal] = [matrix, row, signal].map(u32::from_le_bytes);
            if matrix > 1 || row >= circuit.rows || signal >= circuit.signals {
                return Err(place);
            }
            let row_code = step_code(&mut self.row, row) << 1 | u64::from(matrix);
            let signal_code = if signal == 0 { 0 } else { 1 + step_code(&mut self.signals[matrix as usize], signal) };
            let next_code = self.codes.len() as u64 + 1;
            let value_code = match self.codes.entry(value) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    new.insert(next_code);
                    piece.numbers.extend(value);
                    0
                }
            };
            for code in [row_code, signal_code, value_code] {
                leb128::write::unsigned(&mut piece.layout, code).expect("a Vec takes any bytes");
            }
        }
        Ok(piece)
    }
}

/// Moves `last` on to `next`, and gives the zigzag code of that step.
fn step_code(last: &mut u32, next: u32) -> u64 {
    let step = next.wrapping_sub(replace(last, next)) as i32;
    u64::from(((step << 1) ^ (step >> 31)) as u32)
}
