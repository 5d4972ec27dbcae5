//! circom's library of field arithmetic, and the other functions that the evaluator knows by name.
//!
//! The library is never run here: our own operators stand in for it. That is sound only for the library that they were tested
//! against, so it is checked by a checksum. Every release from 2.0.3 to 2.2.3 has the same one for a given field.

use crc::{CRC_64_XZ, Crc};
use primeshade_host::{Result, error};
use primeshade_runtime::bytecode::HostCall;
use primeshade_runtime::field::{Field, Operator, U256};
use wasmparser::Operator::Call;

use super::sections::{Sections, damaged};
use super::{Instruction, layout, unknown};

/// The prime of BN254 and that of BLS12-381, each with the checksum of its library.
const LIBRARIES: [(&str, u64); 2] = [
    ("21888242871839275222246405745257275088548364400416034343698204186575808495617", 0x5132_72d5_a8d6_ba19),
    ("52435875175126190479447740508185965837690552500527637822603658699938581184513", 0x4484_8d97_8a74_11e5),
];
const LAST_FUNCTION: &str = "Fr_lnot";

/// Those that write a cell take its address first, and then those of their operands.
#[derive(Clone, Copy, PartialEq)]
pub enum Intrinsic {
    Copy,
    Apply(Operator),
    /// With its operands the other way round.
    ApplySwapped(Operator),
    Divide,
    Negate,
    Complement,
    LogicalNot,
    /// These two give an integer.
    IsTrue,
    ToIndex,
    /// Moves the stack's top up by some bytes, and gives where it was.
    ReserveStack,
    /// Puts a cell's value where the host reads it.
    Share,
    /// Writes the message of a `log`.
    BuildLog,
    /// Writes the name and the line of a failure. The code never goes on after that.
    BuildError,
    Host(HostCall),
}

impl Intrinsic {
    /// Whether it is right when its result's cell is also an operand's. circom 2.0.8 to 2.1.0 give all the parts of a logged
    /// expression one cell. The other functions then overwrite what they have yet to read.
    pub fn works_in_place(self) -> bool {
        use Operator::{Power, Quotient, Remainder, ShiftLeft, ShiftRight};
        !matches!(self, Self::Divide | Self::Apply(Power | Quotient | Remainder | ShiftLeft | ShiftRight))
    }
}

pub fn intrinsic(name: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    Some(match name {
        "Fr_copy" => Copy,
        "Fr_add" => Apply(Operator::Add),
        "Fr_sub" => Apply(Operator::Subtract),
        "Fr_mul" => Apply(Operator::Multiply),
        "Fr_pow" => Apply(Operator::Power),
        "Fr_idiv" => Apply(Operator::Quotient),
        "Fr_mod" => Apply(Operator::Remainder),
        "Fr_shl" => Apply(Operator::ShiftLeft),
        "Fr_shr" => Apply(Operator::ShiftRight),
        "Fr_band" => Apply(Operator::And),
        "Fr_bor" => Apply(Operator::Or),
        "Fr_bxor" => Apply(Operator::Xor),
        "Fr_eq" => Apply(Operator::Equal),
        "Fr_neq" => Apply(Operator::NotEqual),
        "Fr_lt" => Apply(Operator::Less),
        "Fr_leq" => Apply(Operator::LessOrEqual),
        "Fr_gt" => ApplySwapped(Operator::Less),
        "Fr_geq" => ApplySwapped(Operator::LessOrEqual),
        "Fr_land" => Apply(Operator::LogicalAnd),
        "Fr_lor" => Apply(Operator::LogicalOr),
        "Fr_div" => Divide,
        "Fr_neg" => Negate,
        "Fr_bnot" => Complement,
        "Fr_lnot" => LogicalNot,
        "Fr_isTrue" => IsTrue,
        "Fr_toInt" => ToIndex,
        "reserveStackFr" => ReserveStack,
        "copyFr2SharedRWMemory" => Share,
        "buildLogMessage" => BuildLog,
        "buildBufferMessage" => BuildError,
        _ => return None,
    })
}

pub fn checked_field<'c>(sections: &Sections, code_of: &impl Fn(&str) -> Result<&'c [Instruction]>) -> Result<Field> {
    let [Instruction::Constant(prime_address), ..] = *code_of("getRawPrime")? else {
        return Err(unknown("does not tell its prime"));
    };
    let prime = U256::from_le_bytes::<32>(sections.initial_bytes(prime_address));
    let has_eight_words = layout::returned_constant(code_of("getFieldNumLen32")?)? == 8;
    let known = LIBRARIES.iter().find(|(known, _)| has_eight_words && known.parse() == Ok(prime));
    let Some(&(_, expected)) = known else {
        return Err(error!(InvalidInput, "the .wasm file is for another field; expected that of BN254 or BLS12-381"));
    };
    if checksum(sections, prime_address)? != expected {
        return Err(unknown("has other field arithmetic than circom's"));
    }
    Ok(Field::new(prime))
}

/// Of the library's functions, which come first, and of its constants, which lie between the stack pointer and the prime.
fn checksum(sections: &Sections, prime_address: u32) -> Result<u64> {
    let crc = Crc::<u64>::new(&CRC_64_XZ);
    let mut digest = crc.digest();
    let first = sections.imports.len() as u32;
    for (index, body) in (first..=sections.function_named(LAST_FUNCTION)?).zip(&sections.bodies) {
        digest.update(sections.names.get(&index).unwrap_or(&"").as_bytes());
        let mut operators = body.get_operators_reader().map_err(damaged)?;
        while !operators.eof() {
            let (operator, start) = operators.read_with_offset().map_err(damaged)?;
            let within_body = |offset| offset - body.range().start;
            match operator {
                // The count of imports, which shifts every function's number, differs between releases.
                Call { function_index } => digest.update(&function_index.wrapping_sub(first).to_le_bytes()),
                _ => digest.update(&body.as_bytes()[within_body(start)..within_body(operators.original_position())]),
            }
        }
    }
    let constants = sections.data.iter().filter(|(address, _)| (1..prime_address).contains(address));
    constants.for_each(|(address, bytes)| [&address.to_le_bytes(), *bytes].iter().for_each(|part| digest.update(part)));
    Ok(digest.finalize())
}
