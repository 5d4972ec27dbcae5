//! The form in which a program is downloaded.
//!
//! Unrolled loops repeat their instructions with slots that rise in equal steps, which gzip cannot see. So each number is stored
//! as its difference from an earlier one, in as few bytes as that needs. gzip then makes the program about five times smaller.

use bytemuck::Contiguous;

use crate::bytecode::{Instruction, Opcode};

/// An instruction's result and operands are relative to those of the last one with the same opcode.
type Previous = [[u32; 4]; Opcode::MAX_VALUE as usize + 1];

pub fn pack_instructions(instructions: &[Instruction], bytes: &mut impl Extend<u8>) {
    let mut previous = Previous::default();
    for &Instruction { head, a, b, c } in instructions {
        bytes.extend([head as u8]);
        let fields = [head >> 8, a, b, c].into_iter().zip(&mut previous[head as usize & 0xff]);
        fields.for_each(|(field, previous)| write_difference(field, previous, bytes));
    }
}

pub fn unpack_instructions(mut bytes: &[u8], instructions: &mut [Instruction]) {
    let mut previous = Previous::default();
    for instruction in instructions {
        let opcode = read_byte(&mut bytes);
        let fields = &mut previous[opcode as usize];
        fields.iter_mut().for_each(|field| read_difference(&mut bytes, field));
        let [result, a, b, c] = *fields;
        *instruction = Instruction { head: opcode | result << 8, a, b, c };
    }
}

/// Each word is relative to the one that is `STRIDE` before it.
pub fn pack_words<const STRIDE: usize>(words: &[u32], bytes: &mut impl Extend<u8>) {
    let mut previous = [0; STRIDE];
    words.iter().enumerate().for_each(|(place, &word)| write_difference(word, &mut previous[place % STRIDE], bytes));
}

pub fn unpack_words<const STRIDE: usize>(mut bytes: &[u8], words: &mut [u32]) {
    let mut previous = [0; STRIDE];
    for (place, word) in words.iter_mut().enumerate() {
        read_difference(&mut bytes, &mut previous[place % STRIDE]);
        *word = previous[place % STRIDE];
    }
}

/// The sign goes in the lowest bit. Each byte has seven bits, lowest first, and its top bit is set if another follows.
fn write_difference(value: u32, previous: &mut u32, bytes: &mut impl Extend<u8>) {
    let difference = value.wrapping_sub(core::mem::replace(previous, value)) as i32;
    let mut rest = (difference << 1 ^ difference >> 31) as u32;
    while rest >= 0x80 {
        bytes.extend([rest as u8 | 0x80]);
        rest >>= 7;
    }
    bytes.extend([rest as u8]);
}

#[inline(always)]
fn read_difference(bytes: &mut &[u8], value: &mut u32) {
    let mut byte = read_byte(bytes);
    let (mut folded, mut shift) = (byte & 0x7f, 0);
    while byte >= 0x80 {
        (byte, shift) = (read_byte(bytes), shift + 7);
        folded |= (byte & 0x7f) << shift;
    }
    *value = value.wrapping_add(folded >> 1 ^ (folded & 1).wrapping_neg());
}

#[inline(always)]
fn read_byte(bytes: &mut &[u8]) -> u32 {
    bytes.split_off_first().copied().unwrap_or(0).into()
}
