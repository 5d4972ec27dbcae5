//! One way through a function, and all that is known on it.

use std::ops::Range;

use primeshade_host::Error;

use super::trie::Trie;
use crate::optimize::circom::{Circuit, Function, Instruction, STACK_POINTER, unknown};
use crate::optimize::residual::{Cause, Value};

/// Why a path does not go on.
pub enum Halt {
    /// It fails an assert, or calls something that never returns. The residual program has that already.
    Ended,
    BailOut(Cause),
    /// The procedure is to be evaluated again, with what has been learnt.
    Restart,
    Refused(Box<Error>),
}

pub type Step<T = ()> = Result<T, Halt>;

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Refused(Box::new(error))
    }
}

/// The part of the memory that an address was computed from, and so must stay in. A signal's address has none.
#[derive(Clone, Copy, PartialEq)]
pub enum Region {
    Constants,
    Stack,
    /// The record of the component that is running, which has the addresses of its subcomponents' records.
    Component,
}

/// The integer base + stride·index, modulo 2^32.
#[derive(Clone, Copy, PartialEq)]
pub struct Indexed {
    pub base: u32,
    pub stride: u32,
    /// A register, whose value fits an `i32`.
    pub index: Value,
    pub region: Option<Region>,
}

impl Indexed {
    pub fn at(self, index: u32) -> Option<Integer> {
        Some(Integer::new(self.base.checked_add(self.stride.checked_mul(index)?)?, self.region))
    }
}

/// One of wasm's 32-bit integers.
#[derive(Clone, Copy, PartialEq)]
pub enum Integer {
    Known(u32),
    Address(u32, Region),
    /// It is nonzero if the truth of `condition` is `when`.
    Truth {
        condition: Value,
        when: bool,
    },
    Indexed(Indexed),
    Unknown,
}

impl Integer {
    pub fn new(value: u32, region: Option<Region>) -> Self {
        region.map_or(Self::Known(value), |region| Self::Address(value, region))
    }

    /// An integer that depends on an input, other than as the address of a cell, must be about a component.
    pub fn known(self) -> Step<u32> {
        if let Self::Known(value) | Self::Address(value, _) = self {
            Ok(value)
        } else {
            Err(Halt::BailOut(Cause::Component))
        }
    }

    /// The region of anything that is computed from this. circom never computes the address of a constant, so a number in that
    /// range which takes part in arithmetic is no address.
    pub fn region_of_sum(self) -> Option<Region> {
        self.region().filter(|&region| region != Region::Constants)
    }

    pub fn region(self) -> Option<Region> {
        match self {
            Self::Address(_, region) => Some(region),
            Self::Indexed(indexed) => indexed.region,
            _ => None,
        }
    }
}

/// What has been written. An item of `None` is one whose value is not known.
#[derive(Clone, Default)]
pub struct Memory {
    /// By their address divided by 4.
    pub words: Trie<Option<u32>>,
    /// By their address divided by their size.
    pub cells: Trie<Option<Value>>,
}

impl Memory {
    pub fn load(&self, circuit: &Circuit, address: u32) -> Step<u32> {
        match self.words.get(word_key(circuit, address)?) {
            Some(word) => word.ok_or(Halt::BailOut(Cause::Component)),
            None => Ok(u32::from_le_bytes(circuit.sections.initial_bytes(address))),
        }
    }

    pub fn store(&mut self, circuit: &Circuit, address: u32, word: u32) -> Step {
        self.words.set(word_key(circuit, address)?, Some(word));
        Ok(())
    }
}

/// Words and cells are kept apart, so neither may be where the other is.
fn word_key(circuit: &Circuit, address: u32) -> Step<u32> {
    let layout = &circuit.layout;
    let is_word = address.is_multiple_of(4) && !layout.signals.contains(&address) && address < layout.constants.start;
    if is_word { Ok(address / 4) } else { Err(Halt::BailOut(Cause::Index)) }
}

#[derive(Clone, Default)]
pub struct Path {
    /// The place of the next instruction.
    pub place: u32,
    pub locals: Vec<Integer>,
    pub stack: Vec<Integer>,
    pub memory: Memory,
    /// In a template, the addresses of its component's record.
    pub component: Range<u32>,
}

impl Path {
    pub fn entering(function: &Function, arguments: &[Integer], memory: Memory) -> Self {
        let mut locals = arguments.to_vec();
        locals.resize(function.local_count, Integer::Known(0));
        Self { place: 0, locals, stack: Vec::new(), memory, component: 0..0 }
    }

    pub fn pop(&mut self) -> Integer {
        self.stack.pop().unwrap_or(Integer::Unknown)
    }

    /// Runs an instruction that is neither a jump nor a call.
    #[inline]
    pub fn compute(&mut self, circuit: &Circuit, instruction: Instruction) -> Step {
        let result = match instruction {
            Instruction::Constant(value) => {
                Integer::new(value, circuit.layout.constants.contains(&value).then_some(Region::Constants))
            }
            Instruction::Get(local) => self.locals[local as usize],
            Instruction::Set(local) | Instruction::Tee(local) => {
                self.locals[local as usize] = self.pop();
                if instruction == Instruction::Set(local) {
                    return Ok(());
                }
                self.locals[local as usize]
            }
            Instruction::Drop => {
                self.pop();
                return Ok(());
            }
            Instruction::Integer(operator) => {
                let (b, a) = (self.pop(), self.pop());
                let value =
                    operator.apply(a.known()?, b.known()?).ok_or_else(|| unknown("divides an address by zero"))?;
                Integer::new(value, a.region_of_sum().or(b.region_of_sum()))
            }
            Instruction::IsZero => match self.pop() {
                Integer::Truth { condition, when } => Integer::Truth { condition, when: !when },
                other => Integer::Known((other.known()? == 0).into()),
            },
            Instruction::Load(offset) => {
                let base = self.pop();
                let address = base.known()?.saturating_add(offset);
                if base.region() == Some(Region::Component) && !self.component.contains(&address) {
                    return Err(Halt::BailOut(Cause::Index));
                }
                Integer::new(self.memory.load(circuit, address)?, (address == STACK_POINTER).then_some(Region::Stack))
            }
            Instruction::LoadByte(offset) => {
                let address = self.pop().known()?.saturating_add(offset);
                Integer::Known(self.memory.load(circuit, address & !3)?.to_le_bytes()[address as usize % 4].into())
            }
            Instruction::Store(offset) => {
                let (word, address) = (self.pop().known()?, self.pop().known()?.saturating_add(offset));
                return self.memory.store(circuit, address, word);
            }
            Instruction::StoreByte(offset) => {
                let (byte, address) = (self.pop().known()?, self.pop().known()?.saturating_add(offset));
                let mut bytes = self.memory.load(circuit, address & !3)?.to_le_bytes();
                bytes[address as usize % 4] = byte as u8;
                return self.memory.store(circuit, address & !3, u32::from_le_bytes(bytes));
            }
            _ => return Err(unknown("has an instruction that circom does not use").into()),
        };
        self.stack.push(result);
        Ok(())
    }
}
