//! Where a circuit keeps things in its memory. circom writes these addresses into the code of its interface.
//!
//! From low to high there are: the table of inputs, the list of wires, the cells of the signals, the components, the messages,
//! the cells of the constants, and a stack of cells for variables.

use std::ops::Range;

use primeshade_host::{Result, ensure};
use primeshade_runtime::bytecode::InputName;

use super::Instruction::{self, Call, Constant, Get, Integer, Load};
use super::IntegerOperator::{Add, And, Multiply, ShiftLeft};
use super::{Sections, unknown};

pub const CELL_BYTES: u32 = 40;
/// The address of the word that points to the top of the stack.
pub const STACK_POINTER: u32 = 0;
/// The witness is then 2 GiB.
const MOST_WIRES: u32 = 1 << 26;

pub struct Layout {
    pub signals: Range<u32>,
    /// The stack starts at their end.
    pub constants: Range<u32>,
    /// The address of the main component, and the `_run` of its template.
    pub main: (u32, u32),
    /// The numbers of the signals that are inputs.
    pub inputs: Range<u32>,
    pub input_names: Vec<InputName>,
    /// A *wire* is a value of the witness. This has the number of each one's signal.
    pub wires: Vec<u32>,
}

pub fn returned_constant(code: &[Instruction]) -> Result<i32> {
    match *code {
        [Constant(value), Instruction::Return] => Ok(value as i32),
        _ => Err(unknown("computes a size or a version")),
    }
}

impl Layout {
    pub fn read<'c>(sections: &Sections, code_of: &impl Fn(&str) -> Result<&'c [Instruction]>) -> Result<Self> {
        let [Constant(wire_list), Get(0), Constant(2), Integer(ShiftLeft), Integer(Add), Load(0), ref rest @ ..] =
            *code_of("getWitness")?
        else {
            return Err(unknown("has no list of wires"));
        };
        let [Constant(CELL_BYTES), Integer(Multiply), Constant(first_signal), Integer(Add), ..] = *rest else {
            return Err(unknown("has no cells for its signals"));
        };
        let wire_count = returned_constant(code_of("getWitnessSize")?)? as u32;
        ensure!(
            wire_count <= MOST_WIRES,
            TooLarge,
            "the circuit has {wire_count} wires; expected at most {MOST_WIRES}"
        );
        let mut wires = vec![0u32; wire_count as usize];
        sections.read_initial(wire_list, bytemuck::cast_slice_mut(&mut wires));

        let main = code_of("setInputSignal")?.windows(2).find_map(|pair| match *pair {
            [Constant(component), Call(run)] if sections.table.contains(&run) => Some((component, run)),
            _ => None,
        });
        let main = main.ok_or_else(|| unknown("does not run a main component"))?;
        // Between the signals and the components is a word that points to the next free component.
        let signals = first_signal..main.0.saturating_sub(4);
        let signal_count = signals.len() as u32 / CELL_BYTES;

        let stack = u32::from_le_bytes(sections.initial_bytes(STACK_POINTER));
        let ends_at_stack = |(address, bytes): &&(u32, &[u8])| address.checked_add(bytes.len() as u32) == Some(stack);
        let constants = sections.data.iter().rfind(ends_at_stack).map_or(stack, |&(address, _)| address)..stack;

        let input_count = returned_constant(code_of("getInputSize")?)? as u32;
        let lookup = code_of("getInputSignalMapPosition").or_else(|_| code_of("getInputSignalPosition"))?;
        let (inputs, input_names) = read_inputs(sections, lookup, input_count)?;
        if inputs.end > signal_count
            || wires.iter().any(|&signal| signal >= signal_count)
            || signals.end > constants.start
        {
            return Err(unknown("has signals that lie outside their part of the memory"));
        }
        Ok(Self { signals, constants, main, inputs, input_names, wires })
    }
}

/// The inputs are in a hash table. A row has a name's hash, the number of its first signal, and after 2.0.3 a count.
fn read_inputs(sections: &Sections, lookup: &[Instruction], count: u32) -> Result<(Range<u32>, Vec<InputName>)> {
    let last_row = lookup.windows(2).find_map(|pair| match *pair {
        [Constant(mask @ 0..0x100_0000), Integer(And)] => Some(mask),
        _ => None,
    });
    let table = lookup.windows(4).find_map(|code| match *code {
        [Constant(address), Get(_), Constant(row_bytes @ (12 | 16)), Integer(Multiply)] => Some((address, row_bytes)),
        _ => None,
    });
    let (last_row, (address, row_bytes)) = last_row.zip(table).ok_or_else(|| unknown("has no table of inputs"))?;
    let row_words = row_bytes as usize / 4;
    let mut words = vec![0u32; (last_row as usize + 1) * row_words];
    sections.read_initial(address, bytemuck::cast_slice_mut(&mut words));
    let mut rows: Vec<_> = words.chunks(row_words).filter(|row| row[..2] != [0, 0]).collect();
    rows.sort_by_key(|row| row[2]);

    let first = rows.first().map_or(0, |row| row[2]);
    let inputs = first..first.saturating_add(count);
    let (mut names, mut named_end) = (Vec::new(), first);
    for (place, row) in rows.iter().enumerate() {
        let next = rows.get(place + 1).map_or(inputs.end, |next| next[2]);
        let end = row.get(3).map_or(next, |count| row[2].saturating_add(*count));
        if row[2] > named_end || !(row[2]..=inputs.end).contains(&end) {
            break;
        }
        named_end = named_end.max(end);
        let reach = if row_words == 4 { end } else { inputs.end } - row[2];
        names.push(InputName { hash: [row[1], row[0]], position: row[2] - first, count: end - row[2], reach });
    }
    if names.len() != rows.len() || named_end != inputs.end {
        return Err(unknown("has a table of inputs that does not match their count"));
    }
    names.sort_by_key(|name| name.hash);
    Ok((inputs, names))
}
