//! The bytecode's interpreter.
//!
//! A browser optimises only the functions that run often, and a call that is under way keeps its unoptimised code. Generated
//! code would mostly run once, and never be optimised. Here all the arithmetic is in one small function, which returns at
//! every jump or call, and so it is optimised within the first milliseconds of the first witness.
//!
//! # Safety
//! The optimiser wrote every slot number and opcode, and they are not checked again.

use core::mem::transmute;

use bytemuck::{Contiguous, cast_slice};
use ruint::aliases::U256;

use super::{divide_by_zero, host};
use crate::bytecode::{Event, HostCall, Instruction, Opcode, Procedure, Program};
use crate::field::{Element, Field, Operator};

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
    instructions: &'static [Instruction],
    procedures: &'static [Procedure],
    lists: &'static [u32],
    texts: &'static [u8],
    /// The entries that have not been used yet.
    wiring: &'static [u32],
    slots: Slots,
    witness: &'static mut [U256],
}

impl Machine {
    /// Computes the witness from the inputs.
    pub fn run(program: &'static Program) -> Result<(), Stop> {
        // SAFETY: the spans have these types and do not overlap.
        let (mut machine, inputs): (_, &[Element]) = unsafe {
            let machine = Self {
                field: &program.field,
                instructions: program.instructions.view(),
                procedures: program.procedures.view(),
                lists: program.lists.view(),
                texts: program.texts.view(),
                wiring: program.wiring.view(),
                slots: Slots(program.slots.view().as_mut_ptr()),
                witness: program.witness.view(),
            };
            (machine, program.inputs.view())
        };
        let main = &machine.procedures[machine.procedures.len() - 1];
        (main.first_parameter..).zip(inputs).for_each(|(slot, input)| machine.slots.set(slot, *input));
        machine.execute(main)
    }

    fn list(&self, offset: u32) -> &'static [u32] {
        &self.lists[offset as usize + 1..][..self.lists[offset as usize] as usize]
    }

    fn execute(&mut self, procedure: &Procedure) -> Result<(), Stop> {
        let slots = self.slots;
        let mut next: *const Instruction = &self.instructions[procedure.entry as usize];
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
                    let from = index.and_then(|index| self.list(b).get(index)).ok_or(Stop::BailedOut)?;
                    slots.copy(instruction.result(), *from);
                }
                Opcode::JumpIfZero if slots.small(a) != 0 => {}
                Opcode::JumpUnlessZero if slots.small(a) == 0 => {}
                Opcode::Jump | Opcode::JumpIfZero | Opcode::JumpUnlessZero => next = &self.instructions[b as usize],
                Opcode::Call => match self.call(&self.procedures[a as usize], self.list(b)) {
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

    fn call(&mut self, procedure: &Procedure, operands: &[u32]) -> Result<(), Stop> {
        let (arguments, results) = operands.split_at(procedure.parameter_count as usize);
        (procedure.first_parameter..).zip(arguments).for_each(|(to, &from)| self.slots.copy(to, from));
        self.execute(procedure)?;
        results.iter().zip(self.list(procedure.results)).for_each(|(&to, &from)| self.slots.copy(to, from));
        Ok(())
    }

    #[inline(never)]
    fn store_wires(&mut self) {
        let (runs, rest) = self.wiring[1..].split_at(2 * self.wiring[0] as usize);
        self.wiring = rest;
        for &[first_wire, list] in runs.as_chunks().0 {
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
            Opcode::Apply => None,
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
        Opcode::MultiplyAdd => field.add(&field.multiply(a, slots.get(b)), slots.get(c)),
        Opcode::Bit => Element::from_i32(field.residue(a).bit(b as usize).into()),
        Opcode::Move => *a,
        _ => field.apply(Operator::from_integer(c).unwrap(), a, slots.get(b)).unwrap_or_else(|| divide_by_zero()),
    };
    slots.set(instruction.result(), result);
}
