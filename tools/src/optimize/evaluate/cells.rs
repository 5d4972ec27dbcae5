//! Reading and writing the cells of signals, constants and variables.
//!
//! A procedure serves many calls, and only its own signals and variables lie the same way in all of them. So an index that strays
//! from those bails out, whether or not it is known.

use primeshade_runtime::field::{Operator, U256};

use super::Draft;
use super::path::{Halt, Integer, Memory, Region, Step};
use super::windows::Counters;
use crate::optimize::circom::CELL_BYTES;
use crate::optimize::residual::{Cause, Value, ZERO};

/// Flags in the eighth byte of a cell. A cell that is not long has its value in its first four bytes.
const LONG: u8 = 0x80;
const MONTGOMERY: u8 = 0x40;

pub const OUTSIDE: Halt = Halt::BailOut(Cause::Index);

impl Draft<'_> {
    /// The value of a cell, by its key. A signal starts as 0, but a variable starts as whatever was on the stack.
    pub(super) fn cell(&self, memory: &Memory, key: u32) -> Option<Value> {
        let is_signal = key < self.circuit.layout.signals.end / CELL_BYTES;
        memory.cells.get(key).unwrap_or(is_signal.then_some(ZERO))
    }

    /// Whether the address is that of a signal which this procedure may use. If so, it counts as one of its own from now on.
    fn claim_signal(&mut self, address: u32) -> bool {
        let (all, Some(own)) = (&self.circuit.layout.signals, &mut self.signals) else { return false };
        let is_own = (own.start..all.end).contains(&address) && (address - own.start).is_multiple_of(CELL_BYTES);
        if is_own {
            own.end = own.end.max(address + CELL_BYTES);
        }
        is_own
    }

    /// Whether a signal is among those of a subcomponent that has a procedure of its own.
    fn is_delegated(&self, address: u32) -> bool {
        self.delegated.range(..=address).next_back().is_some_and(|(_, &end)| address < end)
    }

    fn is_variable(&self, address: u32) -> bool {
        self.stack.iter().any(|cells| cells.contains(&address) && (address - cells.start).is_multiple_of(CELL_BYTES))
    }

    /// Gives nothing for a variable whose value is not known. Copying one is harmless.
    pub(super) fn read_at(&mut self, memory: &Memory, cell: Integer) -> Step<Option<Value>> {
        let address = cell.known()?;
        let (constants, key) = (&self.circuit.layout.constants, address / CELL_BYTES);
        let is_readable = match cell.region() {
            Some(Region::Constants) if (constants.end - address).is_multiple_of(CELL_BYTES) => {
                return Ok(Some(self.constant_at(address)));
            }
            Some(Region::Stack) => self.is_variable(address),
            Some(_) => false,
            None => self.claim_signal(address) && (memory.cells.get(key).is_some() || !self.is_delegated(address)),
        };
        if is_readable { Ok(self.cell(memory, key)) } else { Err(OUTSIDE) }
    }

    pub(super) fn write_at(&mut self, memory: &mut Memory, cell: Integer, value: Option<Value>) -> Step {
        let address = cell.known()?;
        let is_writable = match cell.region() {
            Some(region) => region == Region::Stack && self.is_variable(address),
            None if value.is_none() => return Err(Halt::BailOut(Cause::Unassigned)),
            None => self.claim_signal(address) && !self.is_delegated(address),
        };
        is_writable.then(|| memory.cells.set(address / CELL_BYTES, value)).ok_or(OUTSIDE)
    }

    fn constant_at(&mut self, address: u32) -> Value {
        if let Some(&value) = self.evaluator.constant_cells.get(&address) {
            return value;
        }
        let sections = &self.circuit.sections;
        let [flags] = sections.initial_bytes(address + 7);
        let mut value = Value::Small(i32::from_le_bytes(sections.initial_bytes(address)));
        if flags & LONG != 0 {
            let stored = U256::from_le_bytes::<32>(sections.initial_bytes(address + 8));
            value = self.evaluator.residual.constants.integer(stored % self.circuit.field.prime());
            if flags & MONTGOMERY != 0 {
                value = self.out_of_montgomery_form(value);
            }
        }
        self.evaluator.constant_cells.insert(address, value);
        value
    }

    /// Divides by 2^256.
    pub(super) fn out_of_montgomery_form(&mut self, value: Value) -> Value {
        let half = self.evaluator.residual.constants.integer((self.circuit.field.prime() >> 1) + U256::ONE);
        let factor = self.apply(Operator::Power, half, Value::Small(256));
        self.apply(Operator::Multiply, value, factor)
    }

    pub(super) fn read(&mut self, memory: &Memory, cell: Integer, counters: &Counters) -> Step<Option<Value>> {
        let Integer::Indexed(pointer) = cell else { return self.read_at(memory, cell) };
        self.read_indexed(memory, pointer, counters).map(Some)
    }

    pub(super) fn write(
        &mut self,
        memory: &mut Memory,
        cell: Integer,
        value: Option<Value>,
        counters: &Counters,
    ) -> Step {
        let Integer::Indexed(pointer) = cell else { return self.write_at(memory, cell, value) };
        self.write_indexed(memory, pointer, value.ok_or(Halt::BailOut(Cause::Unassigned))?, counters)
    }
}
