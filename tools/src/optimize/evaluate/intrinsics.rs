//! The calls into circom's library, and to the host.

use primeshade_runtime::bytecode::HostCall;
use primeshade_runtime::field::Operator;

use super::Draft;
use super::messages::Messenger;
use super::path::{Halt, Indexed, Integer, Memory, Region, Step};
use super::windows::Counters;
use crate::optimize::circom::{Intrinsic, STACK_POINTER, unknown};
use crate::optimize::residual::{Action, Cause, Event, Value, ZERO};

impl Draft<'_> {
    /// Gives the function's result, if it has one.
    pub(super) fn call_intrinsic(
        &mut self,
        (function, intrinsic): (u32, Intrinsic),
        arguments: &[Integer],
        memory: &mut Memory,
        counters: &Counters,
    ) -> Step<Integer> {
        match (intrinsic, arguments) {
            (Intrinsic::Copy, &[to, from]) => {
                let value = self.read(memory, from, counters)?;
                self.write(memory, to, value, counters)?;
            }
            (Intrinsic::IsTrue, &[cell]) => {
                return Ok(match self.operand(memory, cell, counters)? {
                    condition @ Value::Register(_) => Integer::Truth { condition, when: true },
                    constant => Integer::Known((constant != ZERO).into()),
                });
            }
            (Intrinsic::ToIndex, &[cell]) => {
                let value = self.operand(memory, cell, counters)?;
                return Ok(match self.apply(Operator::ToIndex, value, ZERO) {
                    Value::Small(index) => Integer::Known(index as u32),
                    index => Integer::Indexed(Indexed { base: 0, stride: 1, index, region: None }),
                });
            }
            (Intrinsic::ReserveStack, &[bytes]) => {
                let top = memory.load(self.circuit, STACK_POINTER)?;
                let new_top = top.checked_add(bytes.known()?).ok_or(Halt::BailOut(Cause::Recursion))?;
                memory.store(self.circuit, STACK_POINTER, new_top)?;
                return Ok(Integer::Address(top, Region::Stack));
            }
            (Intrinsic::Share, &[cell]) => {
                let value = self.operand(memory, cell, counters)?;
                self.builder.effect(Action::Share, &[value]);
            }
            (Intrinsic::BuildLog, _) => {
                self.message = Some(Messenger::new(self.circuit, Memory::default()).build(function, arguments)?);
            }
            (Intrinsic::Host(call @ HostCall::ShowSharedMemory), []) => self.report(call, Vec::new()),
            (Intrinsic::Host(call @ HostCall::WriteBufferMessage), []) => {
                // circom stores the end of a line with no call.
                let stored = || Messenger::new(self.circuit, memory.clone()).read();
                let message = self.message.take().map_or_else(stored, Ok)?;
                self.report(call, message);
            }
            (_, &[result, ref operands @ ..]) => {
                if operands.contains(&result) && !intrinsic.works_in_place() {
                    return Err(Halt::BailOut(Cause::Log));
                }
                let value = self.arithmetic(intrinsic, operands, memory, counters)?;
                self.write(memory, result, Some(value), counters)?;
            }
            _ => return Err(unknown("calls its library in a new way").into()),
        }
        Ok(Integer::Unknown)
    }

    fn operand(&mut self, memory: &Memory, pointer: Integer, counters: &Counters) -> Step<Value> {
        self.read(memory, pointer, counters)?.ok_or(Halt::BailOut(Cause::Unassigned))
    }

    fn arithmetic(
        &mut self,
        intrinsic: Intrinsic,
        cells: &[Integer],
        memory: &Memory,
        counters: &Counters,
    ) -> Step<Value> {
        let (a, b) = match *cells {
            [a] => (self.operand(memory, a, counters)?, ZERO),
            [a, b] => (self.operand(memory, a, counters)?, self.operand(memory, b, counters)?),
            _ => return Err(unknown("calls its library in a new way").into()),
        };
        Ok(match intrinsic {
            Intrinsic::Apply(Operator::Power) => {
                let base = self.base_of_power(a, cells)?;
                self.apply(Operator::Power, base, b)
            }
            Intrinsic::Apply(operator) => self.apply(operator, a, b),
            Intrinsic::ApplySwapped(operator) => self.apply(operator, b, a),
            Intrinsic::Divide => {
                let inverse = self.apply(Operator::Invert, b, ZERO);
                self.apply(Operator::Multiply, a, inverse)
            }
            Intrinsic::Negate => self.apply(Operator::Subtract, ZERO, a),
            Intrinsic::LogicalNot => self.apply(Operator::Equal, a, ZERO),
            Intrinsic::Complement => {
                let mask = self.evaluator.residual.constants.integer(self.circuit.field.mask());
                self.apply(Operator::Subtract, mask, a)
            }
            _ => return Err(unknown("calls its library in a new way").into()),
        })
    }

    /// circom's power converts the base to Montgomery form in place, and then the exponent back to plain form. So in `x ** x`,
    /// where both are one cell, it takes a plain base for a Montgomery one. That is a fault of circom's, which is kept.
    fn base_of_power(&mut self, base: Value, cells: &[Integer]) -> Step<Value> {
        // An index that is not bailed out on is at least 0.
        let may_reach = |from: Integer, to: Integer| match (from, to.known()) {
            (Integer::Indexed(pointer), address) => {
                from.region() == to.region() && !address.is_ok_and(|to| to < pointer.base)
            }
            _ => false,
        };
        match *cells {
            [a, b] if a == b => Ok(self.out_of_montgomery_form(base)),
            [a, b] if may_reach(a, b) || may_reach(b, a) => Err(Halt::BailOut(Cause::Power)),
            _ => Ok(base),
        }
    }

    fn report(&mut self, call: HostCall, message: Vec<u8>) {
        let events = self.evaluator.residual.events.insert_full(vec![Event { call, code: 0, message }]).0 as u32;
        self.builder.effect(Action::Report { events }, &[]);
    }
}
