//! Calls of templates and circom functions, and the failures that pass back through them.

use std::ops::Range;
use std::rc::Rc;

use primeshade_runtime::bytecode::FAILED_ASSERT;

use super::Draft;
use super::messages::Messenger;
use super::path::{Halt, Integer, Memory, Region, Step};
use crate::optimize::builder::Builder;
use crate::optimize::circom::{CELL_BYTES, Role, STACK_POINTER};
use crate::optimize::residual::{Action, Cause, ONE, Procedure, Signals, Subcomponent, Value, ZERO};

/// A call copies its arguments and results. A procedure is inlined if it has fewer operations than that, plus this many.
const INLINING_ALLOWANCE: usize = 24;
const MOST_RECURSIVE_PROCEDURES: usize = 1 << 11;
/// Within a component, the offset of the word that has the address of its first signal.
const SIGNALS_OFFSET: u32 = 4;
/// The cells between a function's results and its frame, while its procedure is made. A stray index finds nothing there.
const GAP_CELLS: u32 = 1 << 16;

/// A function of the original, and a place in it.
type Site = (u32, u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Argument {
    Parameter,
    /// It is built into the procedure.
    Constant(Value),
    Unassigned,
}

/// All that a procedure depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Signature {
    function: u32,
    /// How many calls of the same function it is inside. Each level of a recursion has a procedure of its own.
    depth: usize,
    /// The cells for a function's results, or those for a template's outputs, which lie just before its inputs.
    result_count: u32,
    arguments: Vec<Argument>,
}

#[derive(PartialEq)]
enum Outcome {
    Called,
    ToInline,
}

/// What a procedure leaves in one of the cells for its results.
#[derive(Clone, Copy)]
enum Output {
    /// Its result of this number.
    Computed(u32),
    Constant(Value),
    Unassigned,
}

/// What a caller needs to know of a procedure.
pub struct Summary {
    procedure: u32,
    /// The cells that it writes, by their place among those for its results. There is no list if it never returns.
    outputs: Option<Vec<(u32, Output)>>,
    /// One for each result that it computes.
    bounds: Vec<Option<u32>>,
    /// The count of signals in a template and its subcomponents.
    signal_count: u32,
    may_fail: bool,
    should_inline: bool,
}

impl Draft<'_> {
    /// `site` is just after the call. Gives the function's result, if it has one.
    pub(super) fn call_compiled(
        &mut self,
        site: Site,
        function: u32,
        arguments: &[Integer],
        memory: &mut Memory,
    ) -> Step<Integer> {
        let (outcome, is_uncertain) = match (self.circuit.functions[function as usize].role, arguments) {
            (Role::Template, &[component]) => (self.call_template(site, function, component.known()?, memory)?, false),
            (Role::Function, &[results, count]) => {
                let inputs = self.function_arguments(memory)?;
                if inputs.iter().flatten().any(|value| value.register().is_some()) {
                    (self.call_function(site, function, (results, count.known()?), &inputs, memory)?, true)
                } else {
                    (Outcome::ToInline, false)
                }
            }
            _ => (Outcome::ToInline, false),
        };
        if outcome == Outcome::Called {
            return Ok(Integer::Known(0));
        }
        self.callers.push(site);
        self.uncertainty += u32::from(is_uncertain);
        let outcome = self.run(function, arguments, std::mem::take(memory));
        self.uncertainty -= u32::from(is_uncertain);
        self.callers.pop();
        let result;
        (*memory, result) = outcome?.ok_or(Halt::Ended)?;
        Ok(result)
    }

    /// The caller has written them on top of the stack.
    fn function_arguments(&self, memory: &Memory) -> Step<Vec<Option<Value>>> {
        let top = memory.load(self.circuit, STACK_POINTER)? / CELL_BYTES;
        Ok((top..).map_while(|key| memory.cells.get(key)).collect())
    }

    fn call_function(
        &mut self,
        site: Site,
        function: u32,
        (results, result_count): (Integer, u32),
        inputs: &[Option<Value>],
        memory: &mut Memory,
    ) -> Step<Outcome> {
        let arguments = inputs.iter().map(|input| match *input {
            Some(Value::Register(_)) => Argument::Parameter,
            Some(constant) => Argument::Constant(constant),
            None => Argument::Unassigned,
        });
        let signature = self.signature(function, result_count, arguments.collect());
        let summary = self.summary(&signature, 0, memory)?;
        if summary.should_inline || results.known().is_err() {
            return Ok(Outcome::ToInline);
        }
        memory.cells.truncate(memory.load(self.circuit, STACK_POINTER)? / CELL_BYTES);
        self.call_procedure(site, &signature, &summary, inputs, results, memory)?;
        Ok(Outcome::Called)
    }

    fn call_template(&mut self, site: Site, function: u32, component: u32, memory: &mut Memory) -> Step<Outcome> {
        // A template's signals are its outputs, its inputs, and then the rest. So far only the inputs have been written.
        let start = memory.load(self.circuit, component.saturating_add(SIGNALS_OFFSET))?;
        let first_key = start / CELL_BYTES;
        let input_count = self.circuit.input_count(function);
        let first_input = memory.cells.items_from(first_key).next().map_or(first_key, |(key, _)| key);
        let inputs: Vec<_> =
            (first_input..first_input + input_count).map(|key| memory.cells.get(key).flatten()).collect();
        let has_input = inputs.iter().flatten().any(|value| value.register().is_some());
        if self.uncertainty > 0
            || !has_input
            || inputs.contains(&None)
            || self.read_at(memory, Integer::Known(start)).is_err()
        {
            return Ok(Outcome::ToInline);
        }

        // Large constants are such things as a curve's fixed base, on which much can be done ahead of time. Small ones are
        // such things as the bits of a round constant, for which a procedure each would cost more than it saves.
        let is_specialised = inputs.iter().any(|input| matches!(input, Some(Value::Large(_))));
        let arguments = inputs.iter().flatten().map(|&value| match value {
            Value::Small(_) | Value::Large(_) if is_specialised => Argument::Constant(value),
            _ => Argument::Parameter,
        });
        let signature = self.signature(function, first_input - first_key, arguments.collect());
        let summary = self.summary(&signature, component, memory)?;
        let signals = start..start.saturating_add(summary.signal_count * CELL_BYTES);
        if summary.should_inline || !self.is_vacant(memory, &signals, first_input + input_count) {
            return Ok(Outcome::ToInline);
        }

        let own = self.signals.as_ref().map_or(0, |own| own.start);
        let numbers = (signals.start - own) / CELL_BYTES..(signals.end - own) / CELL_BYTES;
        self.read_at(memory, Integer::Known(signals.end - CELL_BYTES))?;
        self.call_procedure(site, &signature, &summary, &inputs, Integer::Known(start), memory)?;
        self.subcomponents.push(Subcomponent { procedure: summary.procedure, signals: numbers });
        self.delegated.insert(signals.start, signals.end);
        Ok(Outcome::Called)
    }

    /// A template's procedure takes every signal but its inputs to start as 0, and to be its own. Only a stray index breaks that.
    fn is_vacant(&self, memory: &Memory, signals: &Range<u32>, after_inputs: u32) -> bool {
        signals.end <= self.circuit.layout.signals.end
            && memory.cells.items_from(after_inputs).next().is_none_or(|(key, _)| key >= signals.end / CELL_BYTES)
            && self.delegated.range(..signals.end).next_back().is_none_or(|(_, &end)| end <= signals.start)
    }

    fn call_procedure(
        &mut self,
        site: Site,
        signature: &Signature,
        summary: &Summary,
        inputs: &[Option<Value>],
        first_result: Integer,
        memory: &mut Memory,
    ) -> Step {
        let parameters =
            inputs.iter().zip(&signature.arguments).filter(|(_, argument)| **argument == Argument::Parameter);
        let operands: Vec<_> = parameters.filter_map(|(input, _)| *input).collect();
        let failure = if summary.may_fail { self.failure(site, vec![Integer::Known(FAILED_ASSERT)])? } else { 0 };
        let first =
            self.builder.compute(Action::Call { procedure: summary.procedure, failure }, &operands, &summary.bounds);
        for &(place, output) in summary.outputs.as_ref().ok_or(Halt::Ended)? {
            let value = match output {
                Output::Computed(number) => Some(Value::Register(first + number)),
                Output::Constant(value) => Some(value),
                Output::Unassigned => None,
            };
            let address = first_result.known()?.wrapping_add(place * CELL_BYTES);
            self.write_at(memory, Integer::new(address, first_result.region()), value)?;
        }
        Ok(())
    }

    fn signature(&self, function: u32, result_count: u32, arguments: Vec<Argument>) -> Signature {
        let depth = self.evaluator.nesting.iter().filter(|&&outer| outer == function).count();
        Signature { function, depth, result_count, arguments }
    }

    /// Makes the procedure, unless an earlier call has. A template needs one of its components for that.
    fn summary(&mut self, signature: &Signature, component: u32, memory: &Memory) -> Step<Rc<Summary>> {
        if let Some(summary) = self.evaluator.summaries.get(signature) {
            return Ok(summary.clone());
        }
        // A function that calls itself twice, with other constants each time, would double its procedures at every level.
        if signature.depth > 0 && self.uncertainty > 0 {
            self.evaluator.recursive_procedures += 1;
            if self.evaluator.recursive_procedures > MOST_RECURSIVE_PROCEDURES {
                return Err(Halt::BailOut(Cause::Recursion));
            }
        }
        let summary = loop {
            match self.summarise(signature, component, Memory { words: memory.words.clone(), ..Memory::default() }) {
                Err(Halt::Restart) => {}
                outcome => break Rc::new(outcome?),
            }
        };
        self.evaluator.summaries.insert(signature.clone(), summary.clone());
        Ok(summary)
    }

    fn summarise(&mut self, signature: &Signature, component: u32, mut memory: Memory) -> Step<Summary> {
        let &Signature { function, result_count, ref arguments, .. } = signature;
        let bytes = |cells: u32| {
            cells.checked_mul(CELL_BYTES).filter(|&bytes| bytes < 1 << 31).ok_or(Halt::BailOut(Cause::Index))
        };
        let stack = self.circuit.layout.constants.end;
        let (mut draft, results, first_argument, parameters);
        if self.circuit.functions[function as usize].role == Role::Template {
            results = memory.load(self.circuit, component + SIGNALS_OFFSET)?;
            first_argument = results + bytes(result_count)?;
            let signals = results..first_argument + bytes(arguments.len() as u32)?;
            draft = Draft::new(self.circuit, self.evaluator, Some(signals), [0..0, stack..u32::MAX]);
            parameters = vec![Integer::Known(component)];
        } else {
            results = stack;
            first_argument = stack.saturating_add(bytes(result_count.saturating_add(GAP_CELLS))?);
            let cells = [results..results.saturating_add(bytes(result_count)?), first_argument..u32::MAX];
            draft = Draft::new(self.circuit, self.evaluator, None, cells);
            draft.is_split = draft.evaluator.splitting.contains(&function);
            parameters = vec![Integer::Address(results, Region::Stack), Integer::Known(result_count)];
        }
        memory.store(draft.circuit, STACK_POINTER, draft.stack[1].start)?;
        for (key, argument) in (first_argument / CELL_BYTES..).zip(arguments) {
            let value = match *argument {
                Argument::Parameter => Some(Value::Register(draft.builder.register(None))),
                Argument::Constant(value) => Some(value),
                Argument::Unassigned => None,
            };
            memory.cells.set(key, value);
        }
        let parameter_count = draft.builder.register_count();
        let memory = if draft.evaluator.too_long.contains(&function) {
            draft.end_path(function, Halt::BailOut(Cause::Length)).map(|()| None)
        } else {
            draft.run(function, &parameters, memory)
        };
        let memory = memory?.map(|(memory, _)| memory);
        Ok(draft.into_summary(parameter_count, memory, results / CELL_BYTES..results / CELL_BYTES + result_count))
    }

    fn into_summary(self, parameter_count: u32, memory: Option<Memory>, result_keys: Range<u32>) -> Summary {
        let mut registers = Vec::new();
        let outputs = memory.as_ref().map(|memory| {
            // A template's output that is never assigned is 0, but a function leaves such a cell as it was.
            let written = result_keys.clone().filter(|&key| self.signals.is_some() || memory.cells.get(key).is_some());
            let mut output_at = |key| match self.cell(memory, key) {
                Some(register @ Value::Register(_)) => {
                    registers.push(register);
                    Output::Computed(registers.len() as u32 - 1)
                }
                constant => constant.map_or(Output::Unassigned, Output::Constant),
            };
            written.map(|key| (key - result_keys.start, output_at(key))).collect()
        });
        let size: usize = self.builder.operations.iter().map(|operation| operation.operands.len().div_ceil(4)).sum();
        Summary {
            outputs,
            bounds: registers.iter().map(|&register| self.builder.bound(register)).collect(),
            signal_count: self.signals.as_ref().map_or(0, |signals| signals.len() as u32 / CELL_BYTES),
            may_fail: self.may_fail,
            should_inline: memory.is_some()
                && !self.is_split
                && size <= parameter_count as usize + registers.len() + INLINING_ALLOWANCE,
            procedure: self.finish(parameter_count, registers, &memory.unwrap_or_default()),
        }
    }

    /// Adds the procedure to the residual program, and gives its number.
    pub(super) fn finish(self, parameter_count: u32, results: Vec<Value>, memory: &Memory) -> u32 {
        let signals = self.signals.map(|own| {
            let first = own.start / CELL_BYTES;
            let values = memory.cells.items_from(first).filter_map(|(key, value)| Some((key - first, value?)));
            Signals { values: values.collect(), subcomponents: self.subcomponents }
        });
        let register_count = self.builder.register_count();
        let Builder { operations, tables, .. } = self.builder;
        self.evaluator.item_count += operations.len();
        let procedures = &mut self.evaluator.residual.procedures;
        procedures.push(Procedure { parameter_count, register_count, operations, tables, results, signals });
        procedures.len() as u32 - 1
    }

    /// Ends a path that is sure to fail.
    pub(super) fn fail(&mut self, site: Site, stack: Vec<Integer>) -> Step {
        let failure = self.failure(site, stack)?;
        self.builder.effect(Action::AssertEqual { failure }, &[ZERO, ONE]);
        Err(Halt::Ended)
    }

    /// The events of a failure, from the site where it starts with this operand stack, out through the inlined calls.
    pub(super) fn failure(&mut self, site: Site, stack: Vec<Integer>) -> Step<u32> {
        let callers = self.callers.iter().rev().map(|&caller| (caller, vec![Integer::Known(FAILED_ASSERT)]));
        let (mut events, mut returns) = (Vec::new(), true);
        for (site, stack) in std::iter::once((site, stack)).chain(callers) {
            if !self.evaluator.unwindings.contains_key(&site) {
                let unwinding = Messenger::new(self.circuit, Memory::default()).unwind(site.0, site.1, stack)?;
                self.evaluator.unwindings.insert(site, unwinding);
            }
            let unwinding = &self.evaluator.unwindings[&site];
            events.extend_from_slice(&unwinding.events);
            returns = unwinding.returns;
            if !returns {
                break;
            }
        }
        self.may_fail |= returns;
        Ok(self.evaluator.residual.events.insert_full(events).0 as u32)
    }
}
