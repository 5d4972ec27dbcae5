//! Branches and loops.
//!
//! A branch on a known condition is simply taken, so such a loop is unrolled. A branch on an input *forks* the path. Jumps go
//! only forward, so the path that is furthest behind always runs next, and paths that reach the same place are joined.
//!
//! A loop that tests an input is *rolled*, which means that it stays a loop. But a function such as long division first counts
//! its divisor's digits in such a loop, and all its indices depend on that count. So that function is *split*: the loop is
//! unrolled, and the rest of the function is evaluated apart for each count.

use std::collections::{BTreeMap, BTreeSet};

use super::Draft;
use super::join::{Parked, forget_differences};
use super::path::{Halt, Integer, Memory, Path, Region, Step};
use crate::optimize::circom::{CELL_BYTES, Instruction, Intrinsic, Role, STACK_POINTER, unknown};
use crate::optimize::residual::{Action, Cause, Value};

/// How many ways out of its loops a split function evaluates apart. After that its loops are rolled.
const MOST_SPLITS: u32 = 64;
/// A loop that might never end is rolled after this many turns, or after this many from which an input could return.
const MOST_UNCERTAIN_TURNS: u32 = 1 << 16;
const MOST_EXITS: usize = 1 << 10;
const MOST_NESTING: usize = 200;

/// One call of one of the original's functions.
struct Activation<'a> {
    function: u32,
    code: &'a [Instruction],
    /// The first key of the cells that end with the call.
    frame: Option<u32>,
    /// By their places.
    parked: BTreeMap<u32, Vec<Parked>>,
    /// Ways out of a split function's loops. Each runs to the function's end by itself.
    deferred: Vec<Parked>,
    splits_left: u32,
    /// How many loops it is in. A deferred path could not take up an outer loop again, so only an outermost one is split.
    loop_depth: u32,
    /// See [`Counters`](super::windows::Counters).
    counters: Vec<u32>,
    /// Whether the innermost loop has tested an input in this turn.
    has_tested_input: bool,
    has_rolled: bool,
}

impl Activation<'_> {
    fn next_parked(&self) -> u32 {
        self.parked.first_key_value().map_or(u32::MAX, |(&place, _)| place)
    }

    fn parked_count(&self) -> usize {
        self.parked.values().map(Vec::len).sum()
    }
}

impl Draft<'_> {
    /// Evaluates a function in place. Gives the memory after it and its result, unless no path returns.
    pub(super) fn run(
        &mut self,
        function: u32,
        arguments: &[Integer],
        memory: Memory,
    ) -> Step<Option<(Memory, Integer)>> {
        if self.evaluator.nesting.len() >= MOST_NESTING {
            return self.end_path(function, Halt::BailOut(Cause::Recursion)).map(|()| None);
        }
        let callee = &self.circuit.functions[function as usize];
        let top = memory.load(self.circuit, STACK_POINTER)?;
        let mut activation = Activation {
            function,
            code: &callee.code,
            frame: (callee.role != Role::Plain).then_some(top / CELL_BYTES),
            parked: BTreeMap::new(),
            deferred: Vec::new(),
            splits_left: if self.is_split && self.callers.is_empty() { MOST_SPLITS } else { 0 },
            loop_depth: 0,
            counters: callee.counters.iter().map(|cell| top.wrapping_add(cell.wrapping_mul(CELL_BYTES))).collect(),
            has_tested_input: false,
            has_rolled: false,
        };
        let mut entry = Path::entering(callee, arguments, memory);
        if callee.role == Role::Template {
            let record = entry.locals[0].known()?;
            entry.locals[0] = Integer::Address(record, Region::Component);
            entry.component = record..record.saturating_add(self.circuit.record_bytes(function));
        }
        self.evaluator.nesting.push(function);
        let outcome = self.run_to_end(&mut activation, entry);
        self.evaluator.nesting.pop();
        Ok(outcome?.map(|mut path| (std::mem::take(&mut path.memory), path.pop())))
    }

    fn run_to_end(&mut self, activation: &mut Activation, entry: Path) -> Step<Option<Path>> {
        let end = activation.code.len() as u32;
        let (mut last, mut returned) = (self.run_until(activation, entry, end)?, Vec::new());
        while let Some((label, path)) = activation.deferred.pop() {
            returned.extend(last.map(|last| self.park(last)));
            self.builder.effect(Action::Label(label), &[]);
            last = self.run_until(activation, path, end)?;
        }
        Ok(self.join(last, returned))
    }

    /// Runs paths until none is before `end`. Gives the one that the residual program falls through to, if there is one. That
    /// is the join of those at `end`, or else one that is further on.
    fn run_until(&mut self, activation: &mut Activation, start: Path, end: u32) -> Step<Option<Path>> {
        let mut current = Some(start);
        loop {
            if let Some(path) = &mut current
                && let Err(halt) = self.advance(activation, path, end)
            {
                self.end_path(activation.function, halt)?;
                current = None;
            }
            let place = activation.next_parked();
            if place > end || current.as_ref().is_some_and(|path| path.place < place) {
                return Ok(current);
            }
            if let Some(ahead) = current.take_if(|path| path.place > place) {
                activation.parked.entry(ahead.place).or_default().push(self.park(ahead));
            }
            current = self.join(current, activation.parked.remove(&place).unwrap_or_default());
        }
    }

    /// Runs one path until it reaches or passes `end` or a parked path.
    fn advance(&mut self, activation: &mut Activation, path: &mut Path, end: u32) -> Step {
        self.check_limits()?;
        let mut limit = end.min(activation.next_parked());
        while path.place < limit {
            let instruction = activation.code[path.place as usize];
            path.place += 1;
            self.evaluator.steps += 1;
            match instruction {
                Instruction::Integer(operator)
                    if matches!(path.stack[..], [.., Integer::Indexed(_), _] | [.., Integer::Indexed(_)]) =>
                {
                    let (b, a) = (path.pop(), path.pop());
                    path.stack.push(self.combine(operator, a, b)?);
                }
                Instruction::Jump(target) => path.place = target,
                Instruction::If(target) | Instruction::JumpIf(target) => {
                    self.branch(activation, path, target, instruction == Instruction::JumpIf(target))?;
                    limit = limit.min(activation.next_parked());
                }
                Instruction::Loop(repeat) => {
                    self.run_loop(activation, path, repeat)?;
                    limit = limit.min(activation.next_parked());
                }
                Instruction::Call(callee) => self.call(activation, path, callee)?,
                Instruction::CallIndirect => {
                    let callee = self.circuit.sections.table.get(path.pop().known()? as usize);
                    self.call(activation, path, *callee.ok_or(Halt::BailOut(Cause::Index))?)?;
                }
                Instruction::Return => {
                    if path.stack.len() > 1 {
                        return Err(unknown("leaves operands on its stack").into());
                    }
                    path.place = activation.code.len() as u32;
                    activation.frame.inspect(|&frame| path.memory.cells.truncate(frame));
                }
                _ => path.compute(self.circuit, instruction)?,
            }
        }
        Ok(())
    }

    fn call(&mut self, activation: &mut Activation, path: &mut Path, function: u32) -> Step {
        let callee = &self.circuit.functions[function as usize];
        let site = (activation.function, path.place);
        let first_argument = path.stack.len().saturating_sub(callee.parameter_count);
        let (arguments, memory) = (&path.stack[first_argument..], &mut path.memory);
        let result = match callee.role {
            Role::Intrinsic(Intrinsic::BuildError) => {
                return self.fail((activation.function, path.place - 1), arguments.to_vec());
            }
            Role::Intrinsic(intrinsic) => {
                self.call_intrinsic((function, intrinsic), arguments, memory, &activation.counters)?
            }
            _ => {
                let is_uncertain = u32::from(!activation.parked.is_empty());
                self.uncertainty += is_uncertain;
                let result = self.call_compiled(site, function, arguments, memory);
                self.uncertainty -= is_uncertain;
                result?
            }
        };
        let may_split = self.signals.is_none() && self.callers.is_empty() && !self.is_split;
        if matches!(result, Integer::Indexed(_)) && activation.has_rolled && may_split {
            self.evaluator.splitting.insert(activation.function);
            return Err(Halt::Restart);
        }
        path.stack.truncate(first_argument);
        path.stack.extend(callee.has_result.then_some(result));
        Ok(())
    }

    /// The test of a loop jumps if its operand is nonzero, and an `if` jumps if it is zero.
    fn branch(&mut self, activation: &mut Activation, path: &mut Path, target: u32, is_loop_test: bool) -> Step {
        let (condition, jumps_when) = match path.pop() {
            Integer::Truth { condition, when } => (condition, when == is_loop_test),
            other => {
                if (other.known()? != 0) == is_loop_test {
                    path.place = target;
                }
                return Ok(());
            }
        };
        if let [Instruction::Constant(_), Instruction::Constant(_), Instruction::Call(callee), ..] =
            activation.code[path.place as usize..]
            && self.circuit.functions[callee as usize].role == Role::Intrinsic(Intrinsic::BuildError)
        {
            let failure = self.failure((activation.function, path.place), Vec::new())?;
            self.builder.assert(&mut self.evaluator.residual.constants, condition, jumps_when, failure);
            path.place = target;
            return Ok(());
        }
        let label = self.builder.label();
        self.builder
            .effect(if jumps_when { Action::JumpUnlessZero(label) } else { Action::JumpIfZero(label) }, &[condition]);
        let fork = (label, Path { place: target, ..path.clone() });
        if is_loop_test && activation.loop_depth == 1 && activation.splits_left > 0 {
            activation.splits_left -= 1;
            activation.deferred.push(fork);
        } else {
            activation.has_tested_input |= is_loop_test;
            activation.parked.entry(target).or_default().push(fork);
        }
        Ok(())
    }

    /// `path` is at the start of the loop's body. It becomes the path that falls out of the loop.
    fn run_loop(&mut self, activation: &mut Activation, path: &mut Path, repeat: u32) -> Step {
        let outer_test = std::mem::take(&mut activation.has_tested_input);
        activation.loop_depth += 1;
        let outcome = self.unroll(activation, std::mem::take(path), repeat);
        activation.loop_depth -= 1;
        activation.has_tested_input = outer_test;
        *path = outcome?.ok_or(Halt::Ended)?;
        Ok(())
    }

    /// Evaluates one turn after another, until the loop ends or has to be rolled.
    fn unroll(&mut self, activation: &mut Activation, entry: Path, repeat: u32) -> Step<Option<Path>> {
        let (start, exits_before) = (entry.place, activation.parked_count());
        let mut current = Some(entry);
        let mut turns = 0;
        while let Some(mut next) = current.take_if(|path| turns == 0 || path.place == repeat) {
            next.place = start;
            let is_uncertain = self.uncertainty > 0 || !activation.parked.is_empty();
            let should_roll = activation.has_tested_input
                || is_uncertain
                    && (turns > MOST_UNCERTAIN_TURNS || activation.parked_count() > exits_before + MOST_EXITS);
            current = if should_roll {
                self.roll(activation, next, repeat)
            } else {
                self.run_until(activation, next, repeat)
            }?;
            turns += 1;
        }
        Ok(current)
    }

    /// Evaluates a loop's body for any turn. Each attempt finds more cells that a turn changes, until one finds no more.
    fn roll(&mut self, activation: &mut Activation, mut entry: Path, repeat: u32) -> Step<Option<Path>> {
        (activation.has_rolled, activation.splits_left) = (true, 0);
        let (operation_count, parked) = (self.builder.operations.len(), activation.parked.clone());
        let mut varying = BTreeSet::new();
        loop {
            let (mut first, mut registers) = (entry.clone(), Vec::new());
            for &key in &varying {
                let Some(value) = self.cell(&entry.memory, key) else { continue };
                let register = self.builder.register(None);
                self.builder.assign(register, value);
                first.memory.cells.set(key, Some(Value::Register(register)));
                registers.push((key, register));
            }
            let head = self.builder.label();
            self.builder.effect(Action::Label(head), &[]);
            self.uncertainty += 1;
            let outcome = self.run_until(activation, first.clone(), repeat);
            self.uncertainty -= 1;
            let last = match outcome? {
                Some(last) if last.place == repeat => last,
                other => return Ok(other),
            };

            let mut has_learnt = forget_differences(&mut entry, &last);
            for key in first.memory.cells.differences(&last.memory.cells) {
                match (self.cell(&first.memory, key), self.cell(&last.memory, key)) {
                    (None, _) => {}
                    (Some(_), Some(_)) => has_learnt |= varying.insert(key),
                    (Some(_), None) => {
                        entry.memory.cells.set(key, None);
                        has_learnt = true;
                    }
                }
            }
            if !has_learnt {
                // The values go through new registers, since one may be the old value of another.
                let values = registers.iter().filter_map(|&(key, _)| self.cell(&last.memory, key)).collect::<Vec<_>>();
                let copies: Vec<_> =
                    values.iter().map(|&value| self.builder.compute(Action::Move, &[value], &[None])).collect();
                registers
                    .iter()
                    .zip(copies)
                    .for_each(|(&(_, to), from)| self.builder.assign(to, Value::Register(from)));
                self.builder.effect(Action::Jump(head), &[]);
                return Ok(None);
            }
            self.builder.operations.truncate(operation_count);
            activation.parked.clone_from(&parked);
        }
    }
}
