//! The expanded form of a packed key, which a cache keeps so that later visits need not decompress it.
//!
//! It is a `.zkey` with sections 1 to 5 and 7 to 9, in that order. It starts with other letters, since snarkjs cannot
//! prove without section 6.

use super::key::{COEFFICIENTS, Key, VERIFIER_POINTS};
use super::zkey::{GROTH16, HEADER, PROTOCOL};

pub(super) const MAGIC: [u8; 4] = *b"ekey";
const VERSION: u32 = 1;
const SECTION_COUNT: u32 = 8;

/// The file's start, up to and including the verifier's points. Each other section follows as its [`section_start`] and
/// then its items.
pub fn file_start(key: &Key) -> Vec<u8> {
    let mut header = Vec::new();
    for modulus in [key.circuit.curve.base_modulus(), key.circuit.curve.scalar_modulus()] {
        let bytes = modulus.to_bytes_le();
        header.extend((bytes.len() as u32).to_le_bytes());
        header.extend(bytes);
    }
    header.extend(key.header_fields());

    let mut file = [MAGIC, VERSION.to_le_bytes(), SECTION_COUNT.to_le_bytes()].concat();
    let sections = [(PROTOCOL, &GROTH16.to_le_bytes()[..]), (HEADER, &header), (VERIFIER_POINTS, &key.verifier_points)];
    for (section, bytes) in sections {
        file.extend(section_header(section, bytes.len() as u64));
        file.extend(bytes);
    }
    file
}

/// What comes before a section's items.
pub fn section_start(key: &Key, section: u32) -> Vec<u8> {
    let count = if section == COEFFICIENTS { &key.coefficient_count.to_le_bytes()[..] } else { &[] };
    [&section_header(section, count.len() as u64 + key.section_bytes(section)), count].concat()
}

fn section_header(section: u32, length: u64) -> Vec<u8> {
    [&section.to_le_bytes()[..], &length.to_le_bytes()].concat()
}
