//! From the residual program to the runtime's bytecode.

mod allocate;
mod constants;
mod simplify;
mod wiring;

use primeshade_host::{Result, ensure};
use primeshade_runtime::bytecode::{self, END_OF_ENTRY, Instruction, MOST_SLOTS, Opcode};
use primeshade_runtime::field::{Element, Operator};
use primeshade_runtime::packing::pack_instructions;
use rustc_hash::FxHashMap;

use super::circom::Circuit;
use super::residual::{Action, BailOut, Interner, Operation, Procedure, Residual, Value};
use allocate::Frame;
use constants::Pool;
use wiring::Wiring;

/// The interpreter's inner function returns at each jump, and only then can a browser swap in its optimised code.
const LONGEST_RUN_WITH_NO_JUMP: usize = 2048;

/// The arrays of a [`bytecode::Program`].
#[derive(Default)]
pub struct Assembly {
    pub packed_instructions: Vec<u8>,
    pub instruction_count: u32,
    pub procedures: Vec<bytecode::Procedure>,
    pub lists: Vec<u32>,
    pub wiring: Vec<u32>,
    pub texts: Vec<u8>,
    /// The first slots. The constants that are derived follow them.
    pub constants: Vec<Element>,
    pub slot_count: u32,
    pub bail_outs: Interner<BailOut>,
}

struct Assembler<'a> {
    residual: &'a Residual,
    assembly: Assembly,
    constants: Pool,
    /// The number in the bytecode and the frame of each procedure that has been assembled, by its number in the residual.
    assembled: FxHashMap<u32, (u32, Frame)>,
    list_offsets: FxHashMap<Vec<u32>, u32>,
    text_offsets: FxHashMap<&'a [u8], u32>,
}

pub fn assemble(circuit: &Circuit, residual: &mut Residual) -> Result<Assembly> {
    let wiring = Wiring::new(&residual.procedures, &circuit.layout.wires);
    // The values that each procedure holds to its end: its results, its tables and its wires.
    let mut kept: Vec<_> = residual.procedures.iter().map(|procedure| procedure.results.clone()).collect();
    for (procedure, kept) in residual.procedures.iter().zip(&mut kept) {
        kept.extend(procedure.used_tables().into_values().flatten());
    }
    wiring.runs.iter().for_each(|(procedure, values)| kept[*procedure as usize].extend(values));

    let used = used_procedures(&residual.procedures);
    let mut constants = Interner::default();
    for &number in &used {
        let (procedure, kept) = (&mut residual.procedures[number], &kept[number]);
        simplify::simplify(procedure, kept);
        let operands = procedure.operations.iter().flat_map(|operation| slot_operands(operation).iter());
        constants.extend(operands.chain(kept).filter(|value| value.register().is_none()));
    }

    let constants = Pool::new(&residual.constants, constants);
    let (assembly, assembled, list_offsets, text_offsets) = Default::default();
    let mut assembler = Assembler { residual, assembly, constants, assembled, list_offsets, text_offsets };
    used.iter().for_each(|&number| assembler.add_procedure(number as u32, &kept[number]));
    assembler.add_wiring(&wiring);
    let Assembler { mut assembly, constants, .. } = assembler;
    ensure!(assembly.slot_count <= MOST_SLOTS, TooLarge, "the circuit holds more than {MOST_SLOTS} values at once");
    let stored = &constants.values[..constants.values.len() - constants.derivations.len()];
    assembly.constants = stored.iter().filter_map(|&value| residual.constants.element(value)).collect();
    Ok(assembly)
}

/// Those that the main component reaches, in order. The rest were inlined.
fn used_procedures(procedures: &[Procedure]) -> Vec<usize> {
    let mut is_used = vec![false; procedures.len()];
    is_used[procedures.len() - 1] = true;
    for (number, procedure) in procedures.iter().enumerate().rev() {
        if is_used[number] {
            procedure.callees().for_each(|callee| is_used[callee as usize] = true);
        }
    }
    (0..procedures.len()).filter(|&number| is_used[number]).collect()
}

/// The operands that need a slot. The number of a bit is in its instruction.
fn slot_operands(operation: &Operation) -> &[Value] {
    if operation.action == Action::Apply(Operator::Bit) { &operation.operands[..1] } else { &operation.operands }
}

fn applying(operator: Operator, a: u32, b: u32) -> (Opcode, [u32; 3]) {
    match operator {
        Operator::Add => (Opcode::Add, [a, b, 0]),
        Operator::Subtract => (Opcode::Subtract, [a, b, 0]),
        Operator::Multiply => (Opcode::Multiply, [a, b, 0]),
        Operator::Invert => (Opcode::Invert, [a, 0, 0]),
        _ => (Opcode::Apply, [a, b, operator as u32]),
    }
}

impl<'a> Assembler<'a> {
    fn add_procedure(&mut self, number: u32, kept: &[Value]) {
        let procedure = &self.residual.procedures[number as usize];
        let callee_ends = procedure.callees().map(|callee| self.assembled[&callee].1.end);
        let frame = Frame::new(procedure, kept, callee_ends.max().unwrap_or(self.constants.values.len() as u32));
        let is_main = number as usize == self.residual.procedures.len() - 1;
        let mut instructions = if is_main { self.prologue(&frame) } else { Vec::new() };

        let used_tables = procedure.used_tables().into_iter();
        let tables = used_tables.map(|(table, values)| (table, self.list(self.slots(values, &frame)))).collect();

        let (entry, mut labels, mut jumps) = (self.assembly.instruction_count, FxHashMap::default(), Vec::new());
        for operation in &procedure.operations {
            if instructions.len() % LONGEST_RUN_WITH_NO_JUMP == LONGEST_RUN_WITH_NO_JUMP - 1 {
                instructions.push(Instruction::new(Opcode::Jump, 0, [0, entry + instructions.len() as u32 + 1, 0]));
            }
            if let Action::Label(label) = operation.action {
                labels.insert(label, entry + instructions.len() as u32);
            }
            jumps.extend(operation.action.jump_target().map(|_| instructions.len()));
            instructions.extend(self.instruction(operation, &frame, &tables));
        }
        jumps.into_iter().for_each(|place| instructions[place].b = labels[&instructions[place].b]);
        instructions.push(Instruction::new(Opcode::Return, 0, [0; 3]));
        let packed_at = self.assembly.packed_instructions.len() as u32;
        pack_instructions(&instructions, &mut self.assembly.packed_instructions);
        self.assembly.instruction_count += instructions.len() as u32;

        let results = self.list(self.slots(&procedure.results, &frame));
        self.assembly.procedures.push(bytecode::Procedure {
            entry,
            length: instructions.len() as u32,
            packed_at,
            first_parameter: frame.start,
            parameter_count: procedure.parameter_count,
            results,
            has_wires: procedure.signals.is_some().into(),
        });
        self.assembly.slot_count = self.assembly.slot_count.max(frame.end);
        self.assembled.insert(number, (self.assembly.procedures.len() as u32 - 1, frame));
    }

    /// The start of the main component, which computes the constants that are not stored.
    fn prologue(&self, frame: &Frame) -> Vec<Instruction> {
        let Pool { values, derivations } = &self.constants;
        let derive = |(&(operator, a, b), slot)| {
            let slots = self.slots(&[a, b], frame);
            let (opcode, operands) = applying(operator, slots[0], slots[1]);
            Instruction::new(opcode, slot, operands)
        };
        derivations.iter().zip((values.len() - derivations.len()) as u32..).map(derive).collect()
    }

    /// `tables` has the list for each of the procedure's tables. A jump's target is left as a label.
    fn instruction(
        &mut self,
        operation: &Operation,
        frame: &Frame,
        tables: &FxHashMap<u32, u32>,
    ) -> Option<Instruction> {
        let mut slots = self.slots(slot_operands(operation), frame);
        let results: Vec<_> = operation.results.clone().map(|register| frame.slot(register)).collect();
        let [a, b, c] = [0, 1, 2].map(|place| slots.get(place).copied().unwrap_or(0));
        let (opcode, operands) = match (operation.action, &operation.operands[..]) {
            (Action::Label(_), _) => return None,
            (Action::Move, _) if results == [a] => return None,
            (Action::Move, _) => (Opcode::Move, [a, 0, 0]),
            (Action::Apply(Operator::Bit), &[_, Value::Small(bit)]) => (Opcode::Bit, [a, bit as u32, 0]),
            (Action::Apply(operator), _) => applying(operator, a, b),
            (Action::MultiplyAdd, _) => (Opcode::MultiplyAdd, [a, b, c]),
            (Action::AssertEqual { failure }, _) => (Opcode::AssertEqual, [a, b, self.events(failure)]),
            (Action::Jump(label), _) => (Opcode::Jump, [0, label, 0]),
            (Action::JumpIfZero(label), _) => (Opcode::JumpIfZero, [a, label, 0]),
            (Action::JumpUnlessZero(label), _) => (Opcode::JumpUnlessZero, [a, label, 0]),
            (Action::Share, _) => (Opcode::Share, [a, 0, 0]),
            (Action::Report { events }, _) => (Opcode::Report, [self.events(events), 0, 0]),
            (Action::Select { miss }, _) => {
                self.assembly.bail_outs.extend(miss);
                (Opcode::Select, [a, self.list(slots.split_off(1)), operation.operands.len() as u32 - 1])
            }
            (Action::LookUp { table, length, miss }, _) => {
                self.assembly.bail_outs.extend(miss);
                (Opcode::Select, [a, tables[&table], length])
            }
            (Action::BailOut(bail_out), _) => {
                self.assembly.bail_outs.insert(bail_out);
                (Opcode::BailOut, [0; 3])
            }
            (Action::Call { procedure, failure }, _) => {
                slots.extend(results);
                let operands = [self.assembled[&procedure].0, self.list(slots), self.events(failure)];
                return Some(Instruction::new(Opcode::Call, 0, operands));
            }
        };
        Some(Instruction::new(opcode, results.first().copied().unwrap_or(0), operands))
    }

    fn add_wiring(&mut self, wiring: &Wiring) {
        let mut lists = Vec::new();
        for (procedure, values) in &wiring.runs {
            lists.push(self.list(self.slots(values, &self.assembled[procedure].1)));
        }
        for runs in &wiring.components {
            self.assembly.wiring.extend(runs.iter().flat_map(|&(first_wire, run)| [first_wire, lists[run]]));
            let last_wire = self.assembly.wiring.iter().nth_back(1).copied();
            self.assembly.wiring.extend([last_wire.unwrap_or(0), END_OF_ENTRY]);
        }
    }

    fn slots(&self, values: &[Value], frame: &Frame) -> Vec<u32> {
        let constant = |value| self.constants.values.get_index_of(value).expect("every constant has a slot") as u32;
        values
            .iter()
            .map(|value| value.register().map_or_else(|| constant(value), |register| frame.slot(register)))
            .collect()
    }

    fn list(&mut self, words: Vec<u32>) -> u32 {
        let lists = &mut self.assembly.lists;
        *self.list_offsets.entry(words).or_insert_with_key(|words| {
            lists.extend([words.len() as u32].iter().chain(words));
            (lists.len() - words.len() - 1) as u32
        })
    }

    fn events(&mut self, number: u32) -> u32 {
        let mut words = Vec::new();
        for event in &self.residual.events[number as usize] {
            let texts = &mut self.assembly.texts;
            let text = *self.text_offsets.entry(&event.message).or_insert_with(|| {
                texts.extend(event.message.iter().chain(&[0]));
                (texts.len() - event.message.len() - 1) as u32
            });
            words.extend(bytemuck::cast::<_, [u32; 3]>(bytecode::Event {
                call: event.call as u32,
                code: event.code,
                text,
            }));
        }
        self.list(words)
    }
}
