//! Reading and writing the cells of signals, constants and variables.
//!
//! The wasm does not say where an array ends. So an index that depends on an input selects from a *window* of cells, which is
//! a guess at the array, and any other index bails out. Every guess is sound, since the window holds what the original's
//! memory does.

use primeshade_runtime::field::{Operator, U256};
use rustc_hash::FxHashSet;

use super::Draft;
use super::path::{Halt, Integer, Memory, Step};
use crate::optimize::circom::{CELL_BYTES, IntegerOperator};
use crate::optimize::residual::{Action, Cause, Value, ZERO};

const LARGEST_WINDOW: u32 = 1 << 16;
/// A write at an unknown index costs two operations for each cell of its window. This bounds those cells in a whole circuit.
const MOST_CONDITIONAL_WRITES: usize = 1 << 18;

/// Flags in the eighth byte of a cell. A cell that is not long has its value in its first four bytes.
const LONG: u8 = 0x80;
const MONTGOMERY: u8 = 0x40;

const OUTSIDE: Halt = Halt::BailOut(Cause::Index);

/// The addresses of the variables that a function has used as counters. A window ends at the first, since that is no part of
/// the array, and a loop could not be unrolled if its counter might have been overwritten.
pub type Counters = FxHashSet<u32>;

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
    pub(super) fn read_at(&mut self, memory: &Memory, address: u32) -> Step<Option<Value>> {
        let (constants, key) = (&self.circuit.layout.constants, address / CELL_BYTES);
        if constants.contains(&address) && (constants.end - address).is_multiple_of(CELL_BYTES) {
            return Ok(Some(self.constant_at(address)));
        }
        let is_readable = self.is_variable(address)
            || self.claim_signal(address) && (memory.cells.get(key).is_some() || !self.is_delegated(address));
        if is_readable { Ok(self.cell(memory, key)) } else { Err(OUTSIDE) }
    }

    pub(super) fn write_at(&mut self, memory: &mut Memory, address: u32, value: Option<Value>) -> Step {
        if !self.is_variable(address) {
            value.ok_or(Halt::BailOut(Cause::Unassigned))?;
            if !self.claim_signal(address) || self.is_delegated(address) {
                return Err(OUTSIDE);
            }
        }
        memory.cells.set(address / CELL_BYTES, value);
        Ok(())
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

    pub(super) fn read(&mut self, memory: &Memory, pointer: Integer, counters: &Counters) -> Step<Option<Value>> {
        let Integer::Indexed { base, stride, index } = pointer else { return self.read_at(memory, pointer.known()?) };
        let window = self.window(memory, base, stride, index, counters)?;
        Ok(Some(self.select(index, &window)))
    }

    pub(super) fn write(
        &mut self,
        memory: &mut Memory,
        pointer: Integer,
        value: Option<Value>,
        counters: &Counters,
    ) -> Step {
        let Integer::Indexed { base, stride, index } = pointer else {
            return self.write_at(memory, pointer.known()?, value);
        };
        let value = value.ok_or(Halt::BailOut(Cause::Unassigned))?;
        let window = self.window(memory, base, stride, index, counters)?;
        self.evaluator.conditional_writes += window.len();
        if self.evaluator.conditional_writes > MOST_CONDITIONAL_WRITES {
            return Err(OUTSIDE);
        }
        // This only bails out for an index outside the window.
        self.select(index, &vec![ZERO; window.len()]);
        for (place, old) in (0..).zip(window) {
            let is_chosen = self.apply(Operator::Equal, index, Value::Small(place as i32));
            let new = self.select(is_chosen, &[old, value]);
            self.write_at(memory, base + stride * place, Some(new))?;
        }
        Ok(())
    }

    /// The values at the indices 0, 1, 2 and so on.
    fn window(
        &mut self,
        memory: &Memory,
        base: u32,
        stride: u32,
        index: Value,
        counters: &Counters,
    ) -> Step<Vec<Value>> {
        let bound = self.builder.bound(index).filter(|&bound| bound < LARGEST_WINDOW);
        let mut window = Vec::new();
        for place in 0..=bound.unwrap_or(LARGEST_WINDOW - 1) {
            let Some(address) = stride.checked_mul(place).and_then(|offset| base.checked_add(offset)) else { break };
            let Some(Some(value)) = memory.cells.get(address / CELL_BYTES) else { break };
            if bound.is_none() && counters.contains(&address) || self.read_at(memory, address).is_err() {
                break;
            }
            window.push(value);
        }
        if window.is_empty() { Err(OUTSIDE) } else { Ok(window) }
    }

    pub(super) fn select(&mut self, index: Value, options: &[Value]) -> Value {
        let may_miss = self.builder.bound(index).is_none_or(|bound| bound as usize >= options.len());
        let miss = self.evaluator.nesting.last().filter(|_| may_miss).map(|&function| (function, Cause::Index));
        let bound = self.builder.common_bound(options);
        Value::Register(self.builder.compute(Action::Select { miss }, &[&[index], options].concat(), &[bound]))
    }

    /// Arithmetic on addresses, of which at least one depends on an input.
    pub(super) fn combine(&mut self, operator: IntegerOperator, a: Integer, b: Integer) -> Integer {
        use Integer::{Indexed, Known};
        match (operator, a, b) {
            (IntegerOperator::Add, Indexed { base, stride, index }, Known(term))
            | (IntegerOperator::Add, Known(term), Indexed { base, stride, index }) => {
                Indexed { base: base.wrapping_add(term), stride, index }
            }
            (IntegerOperator::Multiply, Indexed { base, stride, index }, Known(factor))
            | (IntegerOperator::Multiply, Known(factor), Indexed { base, stride, index }) => {
                Indexed { base: base.wrapping_mul(factor), stride: stride.wrapping_mul(factor), index }
            }
            (
                IntegerOperator::Add,
                Indexed { base, stride: a_stride, index: a },
                Indexed { base: b_base, stride: b_stride, index: b },
            ) => {
                let stride = U256::from(a_stride).gcd(U256::from(b_stride)).to::<u32>().max(1);
                let a = self.apply(Operator::Multiply, a, Value::Small((a_stride / stride) as i32));
                let b = self.apply(Operator::Multiply, b, Value::Small((b_stride / stride) as i32));
                let sum = self.apply(Operator::Add, a, b);
                Indexed { base: base.wrapping_add(b_base), stride, index: self.apply(Operator::ToIndex, sum, ZERO) }
            }
            _ => Integer::Unknown,
        }
    }
}
