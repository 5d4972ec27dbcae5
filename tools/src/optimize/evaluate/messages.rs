//! The texts of logs and failures. They come from running the original's own code for them, in which all is known.

use primeshade_runtime::bytecode::{FAILED_ASSERT, HostCall};

use super::path::{Integer, Memory, Path, Step};
use crate::optimize::circom::{Circuit, Instruction, Intrinsic, Role, unknown};
use crate::optimize::residual::Event;

/// A message takes a few thousand.
const MOST_STEPS: u32 = 1 << 20;
const MOST_DEPTH: u32 = 4;

/// What a function does from the moment that it fails.
pub struct Unwinding {
    pub events: Vec<Event>,
    /// Whether it then leaves its caller to report more. Before 2.0.8 it calls the exception handler itself.
    pub returns: bool,
}

pub struct Messenger<'a> {
    circuit: &'a Circuit<'a>,
    memory: Memory,
    events: Vec<Event>,
    steps: u32,
}

impl<'a> Messenger<'a> {
    pub fn new(circuit: &'a Circuit<'a>, memory: Memory) -> Self {
        Self { circuit, memory, events: Vec::new(), steps: 0 }
    }

    /// Follows a function from `place`, where its operand stack is as given.
    pub fn unwind(mut self, function: u32, place: u32, stack: Vec<Integer>) -> Step<Unwinding> {
        let fresh = Path::entering(&self.circuit.functions[function as usize], &[], self.memory.clone());
        let result = self.run(function, Path { place, stack, ..fresh }, 0)?;
        if !self.has_thrown() && result != Integer::Known(FAILED_ASSERT) {
            return Err(unknown("goes on after a failure").into());
        }
        Ok(Unwinding { returns: !self.has_thrown(), events: self.events })
    }

    /// The message that a function leaves for the host.
    pub fn build(mut self, function: u32, arguments: &[Integer]) -> Step<Vec<u8>> {
        self.call(function, arguments, 0)?;
        self.read()
    }

    /// Reads the message as a host does.
    pub fn read(&mut self) -> Step<Vec<u8>> {
        let (next_byte, mut message) = (self.circuit.sections.function_named("getMessageChar")?, Vec::new());
        while let byte @ 1.. = self.call(next_byte, &[], MOST_DEPTH)?.known()? {
            message.push(byte as u8);
        }
        Ok(message)
    }

    fn has_thrown(&self) -> bool {
        self.events.last().is_some_and(|event| event.call == HostCall::ExceptionHandler)
    }

    fn call(&mut self, function: u32, arguments: &[Integer], depth: u32) -> Step<Integer> {
        let callee = &self.circuit.functions[function as usize];
        let Role::Intrinsic(Intrinsic::Host(call)) = callee.role else {
            return self.run(function, Path::entering(callee, arguments, self.memory.clone()), depth);
        };
        let code = arguments.first().map_or(Ok(0), |code| code.known())?;
        let message = self.read()?;
        self.events.push(Event { call, code, message });
        Ok(Integer::Unknown)
    }

    fn run(&mut self, function: u32, mut path: Path, depth: u32) -> Step<Integer> {
        let code = &self.circuit.functions[function as usize].code;
        let mut loop_starts = Vec::new();
        while !self.has_thrown() {
            self.steps += 1;
            if self.steps > MOST_STEPS {
                return Err(unknown("does not finish a message").into());
            }
            path.place += 1;
            match code[path.place as usize - 1] {
                Instruction::Jump(target) => path.place = target,
                instruction @ (Instruction::If(target) | Instruction::JumpIf(target)) => {
                    if (path.pop().known()? == 0) == (instruction == Instruction::If(target)) {
                        path.place = target;
                    }
                }
                Instruction::Loop(repeat) => loop_starts.push((repeat + 1, path.place)),
                Instruction::Repeat => {
                    let start = loop_starts.iter().rfind(|(end, _)| *end == path.place);
                    path.place = start.ok_or_else(|| unknown("goes on after a failure"))?.1;
                }
                Instruction::Call(function) if depth < MOST_DEPTH => {
                    let callee = &self.circuit.functions[function as usize];
                    let arguments = path.stack.split_off(path.stack.len().saturating_sub(callee.parameter_count));
                    self.memory = path.memory;
                    let result = self.call(function, &arguments, depth + 1)?;
                    path.memory = self.memory.clone();
                    path.stack.extend(callee.has_result.then_some(result));
                }
                Instruction::Return => break,
                instruction => path.compute(self.circuit, instruction)?,
            }
        }
        let result = path.pop();
        self.memory = path.memory;
        Ok(result)
    }
}
