//! The bytecode's interpreter.
//!
//! A browser optimises only the functions that run often, and a call that is under way keeps its unoptimised code. Generated
//! code would mostly run once, and never be optimised. Here all the arithmetic is in one small function, which returns at
//! every jump or call, and so it is optimised within the first milliseconds of the first witness.
//!
//! # Safety
//! The optimiser wrote every slot number and opcode, and they are not checked again.

use core::mem::transmute;
use core::slice;

use bytemuck::{Contiguous, cast_slice};
use ruint::aliases::U256;

use super::inverses::inverse;
use super::{divide_by_zero, host};
use crate::bytecode::{END_OF_ENTRY, Event, HostCall, Instruction, Opcode, Procedure, Program, UNPACKED};
use crate::field::{Element, Field, Operator};
use crate::packing::{unpack_instructions, unpack_words};

pub enum Stop {
    Failed,
    BailedOut,
}

/// The slots are reached through a pointer, since a result may replace one of its operands.
#[derive(Clone, Copy)]
struct Slots(*mut Element);

impl Slots {
    #[inline(always)]
    fn at(self, slot: u32) -> *mut Element {
        // SAFETY: see the module's comment.
        unsafe { self.0.add(slot as usize) }
    }

    #[inline(always)]
    fn get(&self, slot: u32) -> &Element {
        // SAFETY: each reference ends before the next write.
        unsafe { &*self.at(slot) }
    }

    #[inline(always)]
    fn small(self, slot: u32) -> i64 {
        self.get(slot).small
    }

    #[inline(always)]
    fn set_small(self, slot: u32, value: i64) {
        // SAFETY: as in `get`.
        unsafe { (*self.at(slot)).small = value }
    }

    #[inline(always)]
    fn set(self, slot: u32, value: Element) {
        // SAFETY: as in `get`.
        unsafe { *self.at(slot) = value }
    }

    #[inline(always)]
    fn copy(self, to: u32, from: u32) {
        match self.get(from).as_small() {
            Some(small) => self.set_small(to, small),
            None => self.set(to, *self.get(from)),
        }
    }
}

impl Instruction {
    #[inline(always)]
    fn opcode(&self) -> Opcode {
        // SAFETY: see the module's comment.
        unsafe { transmute::<u32, Opcode>(self.head & 0xff) }
    }

    #[inline(always)]
    fn result(&self) -> u32 {
        self.head >> 8
    }
}

pub struct Machine {
    field: &'static Field,
    packed_instructions: &'static [u8],
    instructions: &'static mut [Instruction],
    procedures: &'static mut [Procedure],
    lists: &'static [u32],
    texts: &'static [u8],
    /// The entries that have not been used yet.
    wiring: slice::Iter<'static, [u32; 2]>,
    slots: Slots,
    witness: &'static mut [U256],
}

impl Machine {
    /// Computes the witness from the inputs.
    pub fn run(program: &'static Program) -> Result<(), Stop> {
        // SAFETY: the spans have these types and do not overlap.
        let (mut machine, inputs): (_, &[Element]) = unsafe {
            unpack_words::<1>(program.packed_lists.view(), program.lists.view());
            unpack_words::<2>(program.packed_wiring.view(), program.wiring.view());
            let machine = Self {
                field: &program.field,
                packed_instructions: program.packed_instructions.view(),
                instructions: program.instructions.view(),
                procedures: program.procedures.view(),
                lists: program.lists.view(),
                texts: program.texts.view(),
                wiring: program.wiring.view().as_chunks().0.iter(),
                slots: Slots(program.slots.view().as_mut_ptr()),
                witness: program.witness.view(),
            };
            (machine, program.inputs.view())
        };
        let main = &machine.procedure(machine.procedures.len() - 1);
        (main.first_parameter..).zip(inputs).for_each(|(slot, input)| machine.slots.set(slot, *input));
        machine.execute(main)
    }

    fn procedure(&mut self, number: usize) -> Procedure {
        let procedure = &mut self.procedures[number];
        if procedure.packed_at != UNPACKED {
            let instructions = &mut self.instructions[procedure.entry as usize..][..procedure.length as usize];
            unpack_instructions(&self.packed_instructions[procedure.packed_at as usize..], instructions);
            procedure.packed_at = UNPACKED;
        }
        *procedure
    }

    fn list(&self, offset: u32) -> &'static [u32] {
        &self.lists[offset as usize + 1..][..self.lists[offset as usize] as usize]
    }

    fn instruction(&self, number: u32) -> *const Instruction {
        self.instructions.as_ptr().wrapping_add(number as usize)
    }

    fn execute(&mut self, procedure: &Procedure) -> Result<(), Stop> {
        let slots = self.slots;
        let mut next: *const Instruction = self.instruction(procedure.entry);
        loop {
            let instruction = compute(self.field, slots, next);
            // SAFETY: a procedure ends with a `Return`, after which this is not read.
            let (&Instruction { a, b, c, .. }, instruction) = unsafe {
                next = instruction.add(1);
                (&*instruction, &*instruction)
            };
            match instruction.opcode() {
                Opcode::AssertEqual => return self.fail(c),
                Opcode::Select => {
                    let index = usize::try_from(slots.small(a)).ok();
                    let from = index.and_then(|index| self.list(b)[..c as usize].get(index)).ok_or(Stop::BailedOut)?;
                    slots.copy(instruction.result(), *from);
                }
                Opcode::JumpIfZero if slots.small(a) != 0 => {}
                Opcode::JumpUnlessZero if slots.small(a) == 0 => {}
                Opcode::Jump | Opcode::JumpIfZero | Opcode::JumpUnlessZero => next = self.instruction(b),
                Opcode::Call => match self.call(a, self.list(b)) {
                    Err(Stop::Failed) => return self.fail(c),
                    outcome => outcome?,
                },
                Opcode::Return => break,
                Opcode::Share => host::SHARED.set(self.field.residue(slots.get(a))),
                Opcode::Report => self.report(a),
                Opcode::BailOut => return Err(Stop::BailedOut),
                _ => unreachable!(),
            }
        }
        if procedure.has_wires != 0 {
            self.store_wires();
        }
        Ok(())
    }

    fn call(&mut self, procedure: u32, operands: &[u32]) -> Result<(), Stop> {
        let procedure = &self.procedure(procedure as usize);
        let (arguments, results) = operands.split_at(procedure.parameter_count as usize);
        (procedure.first_parameter..).zip(arguments).for_each(|(to, &from)| self.slots.copy(to, from));
        self.execute(procedure)?;
        results.iter().zip(self.list(procedure.results)).for_each(|(&to, &from)| self.slots.copy(to, from));
        Ok(())
    }

    #[inline(never)]
    fn store_wires(&mut self) {
        while let Some(&[first_wire, list]) = self.wiring.next().filter(|[_, list]| *list != END_OF_ENTRY) {
            let slots = self.list(list);
            for (value, &slot) in self.witness[first_wire as usize..].iter_mut().zip(slots) {
                *value = self.field.residue(self.slots.get(slot));
            }
        }
    }

    fn report(&self, events: u32) {
        for event in cast_slice::<u32, Event>(self.list(events)) {
            host::call(HostCall::from_integer(event.call).unwrap(), event.code, &self.texts[event.text as usize..]);
        }
    }

    fn fail(&self, events: u32) -> Result<(), Stop> {
        self.report(events);
        Err(Stop::Failed)
    }
}

/// Runs arithmetic from `next` on. It gives the first instruction that is anything else, or an assert that does not hold.
#[inline(never)]
fn compute(field: &Field, slots: Slots, mut next: *const Instruction) -> *const Instruction {
    loop {
        // SAFETY: a procedure ends with a `Return`.
        let instruction = unsafe { &*next };
        let (a, b) = (instruction.a, instruction.b);
        let on_small = |operator: Operator| operator.on_small(slots.small(a), slots.small(b));
        let small = match instruction.opcode() {
            Opcode::Add => on_small(Operator::Add),
            Opcode::Subtract => on_small(Operator::Subtract),
            Opcode::Multiply => on_small(Operator::Multiply),
            Opcode::MultiplyAdd => on_small(Operator::Multiply)
                .and_then(|product| Operator::Add.on_small(product, slots.small(instruction.c))),
            Opcode::Bit => Operator::Bit.on_small(slots.small(a), b.into()),
            Opcode::Move => slots.get(a).as_small(),
            Opcode::Apply => Operator::from_integer(instruction.c).and_then(on_small),
            Opcode::Invert => None,
            Opcode::AssertEqual => {
                if on_small(Operator::Equal).map_or_else(|| slots.get(a).wide != slots.get(b).wide, |equal| equal == 0)
                {
                    return next;
                }
                next = next.wrapping_add(1);
                continue;
            }
            _ => return next,
        };
        match small {
            Some(small) => slots.set_small(instruction.result(), small),
            None => compute_wide(field, slots, instruction),
        }
        next = next.wrapping_add(1);
    }
}

#[inline(never)]
fn compute_wide(field: &Field, slots: Slots, instruction: &Instruction) {
    let &Instruction { a, b, c, .. } = instruction;
    let a = slots.get(a);
    let result = match instruction.opcode() {
        Opcode::Add => field.add(a, slots.get(b)),
        Opcode::Subtract => field.subtract(a, slots.get(b)),
        Opcode::Multiply => field.multiply(a, slots.get(b)),
        Opcode::MultiplyAdd => field.multiply_add(a, slots.get(b), slots.get(c)),
        Opcode::Bit => Element::from_i32(field.residue(a).bit(b as usize).into()),
        Opcode::Move => *a,
        Opcode::Invert => inverse(field, a),
        _ => field.apply(Operator::from_integer(c).unwrap(), a, slots.get(b)).unwrap_or_else(|| divide_by_zero()),
    };
    slots.set(instruction.result(), result);
}
