//! Cells at an index that depends on an input.
//!
//! The wasm does not say where an array ends. So such an index selects from a *window* of cells, which is a guess at the array,
//! and any other index bails out. Every guess is sound, since a window has only cells whose values are known to be the
//! original's.

use primeshade_runtime::field::{Operator, U256};

use super::Draft;
use super::cells::OUTSIDE;
use super::path::{Halt, Indexed, Integer, Memory, Step};
use super::trie::Trie;
use crate::optimize::circom::{CELL_BYTES, IntegerOperator};
use crate::optimize::residual::{Action, BailOut, Cause, Value, ZERO};

const LARGEST_WINDOW: u32 = 1 << 16;
/// A longer window becomes a table, which later reads of the same array share.
const LONGEST_SELECTION: usize = 32;
/// A write at an unknown index costs two operations for each cell of its window. This bounds those cells in a whole circuit.
const MOST_CONDITIONAL_WRITES: usize = 1 << 18;

/// The addresses of the variables that a function counts with. A window ends before the first, since that is no part of the
/// array, and a loop could not be unrolled if its counter might have been overwritten.
pub type Counters = [u32];

/// A window that has become a table.
pub struct Tabulated {
    table: u32,
    /// The cells as they were when the table last matched them.
    cells: Trie<Option<Value>>,
}

impl Draft<'_> {
    pub(super) fn read_indexed(&mut self, memory: &Memory, pointer: Indexed, counters: &Counters) -> Step<Value> {
        let table = self.current_table(memory, pointer);
        let known_length = table.map_or(0, |table| self.builder.tables[table as usize].len());
        let further = self.window(memory, pointer, known_length as u32, counters);
        let table = match table {
            Some(table) => table,
            None if further.is_empty() => return Err(OUTSIDE),
            None if further.len() <= LONGEST_SELECTION => return Ok(self.select(pointer.index, &further)),
            None => {
                self.builder.tables.push(Vec::new());
                self.builder.tables.len() as u32 - 1
            }
        };
        self.evaluator.item_count += further.len();
        self.builder.tables[table as usize].extend(further);
        self.tabulated.insert((pointer.base, pointer.stride), Tabulated { table, cells: memory.cells.clone() });

        let length = self.builder.tables[table as usize].len();
        let action = Action::LookUp { table, length: length as u32, miss: self.miss(pointer.index, length) };
        Ok(Value::Register(self.builder.compute(action, &[pointer.index], &[None])))
    }

    /// The table of an earlier read of this array, unless one of its cells has changed since.
    fn current_table(&self, memory: &Memory, Indexed { base, stride, .. }: Indexed) -> Option<u32> {
        let Tabulated { table, cells } = self.tabulated.get(&(base, stride))?;
        let last = base + stride * (self.builder.tables[*table as usize].len() as u32 - 1);
        let keys = base / CELL_BYTES..=last / CELL_BYTES;
        (!cells.differences(&memory.cells).iter().any(|key| keys.contains(key))).then_some(*table)
    }

    pub(super) fn write_indexed(
        &mut self,
        memory: &mut Memory,
        pointer: Indexed,
        value: Value,
        counters: &Counters,
    ) -> Step {
        let window = self.window(memory, pointer, 0, counters);
        self.evaluator.conditional_writes += window.len();
        if window.is_empty() || self.evaluator.conditional_writes > MOST_CONDITIONAL_WRITES {
            return Err(OUTSIDE);
        }
        // This only bails out for an index outside the window.
        self.select(pointer.index, &vec![ZERO; window.len()]);
        for (place, old) in (0..).zip(window) {
            let is_chosen = self.apply(Operator::Equal, pointer.index, Value::Small(place as i32));
            let new = self.select(is_chosen, &[old, value]);
            self.write_at(memory, pointer.at(place).ok_or(OUTSIDE)?, Some(new))?;
        }
        Ok(())
    }

    /// The values at the indices from `first` on. If the index has no bound, the window also ends at a signal that has not been
    /// written, which is the best sign of an array's end.
    fn window(&mut self, memory: &Memory, pointer: Indexed, first: u32, counters: &Counters) -> Vec<Value> {
        let bound = self.builder.bound(pointer.index).filter(|&bound| bound < LARGEST_WINDOW);
        let value_at = |place| {
            let cell = pointer.at(place)?;
            let address = cell.known().ok()?;
            let may_be_inside =
                bound.is_some() || memory.cells.get(address / CELL_BYTES).is_some() && !counters.contains(&address);
            if may_be_inside { self.read_at(memory, cell).ok()? } else { None }
        };
        (first..=bound.unwrap_or(LARGEST_WINDOW - 1)).map_while(value_at).collect()
    }

    pub(super) fn select(&mut self, index: Value, options: &[Value]) -> Value {
        let (action, bound) =
            (Action::Select { miss: self.miss(index, options.len()) }, self.builder.common_bound(options));
        Value::Register(self.builder.compute(action, &[&[index], options].concat(), &[bound]))
    }

    fn miss(&self, index: Value, length: usize) -> Option<BailOut> {
        let may_miss = self.builder.bound(index).is_none_or(|bound| bound as usize >= length);
        self.evaluator.nesting.last().filter(|_| may_miss).map(|&function| (function, Cause::Index))
    }

    /// Arithmetic on addresses, of which at least one depends on an input.
    pub(super) fn combine(&mut self, operator: IntegerOperator, a: Integer, b: Integer) -> Step<Integer> {
        let (Integer::Indexed(a), b) = (if matches!(a, Integer::Indexed(_)) { (a, b) } else { (b, a) }) else {
            return Err(Halt::BailOut(Cause::Component));
        };
        Ok(Integer::Indexed(match (operator, b) {
            (IntegerOperator::Add, Integer::Indexed(b)) => {
                let stride = U256::from(a.stride).gcd(U256::from(b.stride)).to::<u32>().max(1);
                let [a_term, b_term] = [a, b].map(|term| {
                    self.apply(Operator::Multiply, term.index, Value::Small((term.stride / stride) as i32))
                });
                let sum = self.apply(Operator::Add, a_term, b_term);
                let index = self.apply(Operator::ToIndex, sum, ZERO);
                Indexed { base: a.base.wrapping_add(b.base), stride, index, region: a.region.or(b.region) }
            }
            (IntegerOperator::Add, _) => {
                Indexed { base: a.base.wrapping_add(b.known()?), region: a.region.or(b.region_of_sum()), ..a }
            }
            (IntegerOperator::Multiply, _) => {
                Indexed { base: a.base.wrapping_mul(b.known()?), stride: a.stride.wrapping_mul(b.known()?), ..a }
            }
            _ => return Err(Halt::BailOut(Cause::Component)),
        }))
    }
}
