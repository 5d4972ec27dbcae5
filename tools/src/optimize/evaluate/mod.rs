//! The partial evaluator. It runs the original's code, with registers in place of the values that depend on inputs.
//!
//! A template is evaluated once, and not once for each component. The result is a procedure, which its callers either call
//! or, if it is small, inline by evaluating it again in place. The same goes for a circom function.
//!
//! | File | Job |
//! |---|---|
//! | [`path`] | What is known at one point, and the integer instructions |
//! | [`cells`] | Reading and writing field elements |
//! | [`windows`] | The same, at an index that depends on an input |
//! | [`intrinsics`] | The calls into circom's library |
//! | [`control`] | Branches and loops, which fork a path |
//! | [`join`] | Making one path of several |
//! | [`calls`] | Procedures for templates and functions |
//! | [`messages`] | The texts of logs and failures |

mod calls;
mod cells;
mod control;
mod intrinsics;
mod join;
mod messages;
mod path;
mod trie;
mod windows;

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use primeshade_host::{Result, error};
use primeshade_runtime::field::Operator;
use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::Builder;
use super::circom::{CELL_BYTES, Circuit};
use super::residual::{Action, Constants, Interner, ONE, Residual, Subcomponent, Value};
use calls::{Signature, Summary};
use messages::Unwinding;
use path::{Halt, Integer, Memory, Step};
use windows::Tabulated;

/// Instructions of the original. This many take some minutes.
const MOST_STEPS: u64 = 1 << 35;
/// Operations and constants, which take about 100 bytes each until the module is written.
const MOST_ITEMS: usize = 1 << 24;

/// In operations. Downloading a longer procedure would take more time than the circom function itself does.
const LONGEST_FUNCTION: usize = 1 << 21;

/// What all the procedures share.
struct Evaluator {
    residual: Residual,
    summaries: FxHashMap<Signature, Rc<Summary>>,
    /// By a function and a place in it.
    unwindings: FxHashMap<(u32, u32), Unwinding>,
    /// By their addresses.
    constant_cells: FxHashMap<u32, Value>,
    /// The circom functions in which a loop that depends on inputs was followed by an index that does.
    splitting: FxHashSet<u32>,
    /// The circom functions that unroll to more than [`LONGEST_FUNCTION`].
    too_long: FxHashSet<u32>,
    /// The functions that are being evaluated, outermost first.
    nesting: Vec<u32>,
    steps: u64,
    /// The operations of the procedures that are finished, and the values in all tables.
    item_count: usize,
    /// How many cells have been written on the condition that an index selects them.
    conditional_writes: usize,
    recursive_procedures: usize,
}

/// A procedure that is being made.
struct Draft<'a> {
    circuit: &'a Circuit<'a>,
    evaluator: &'a mut Evaluator,
    builder: Builder,
    /// The addresses of the signals that it has touched so far. A circom function has none.
    signals: Option<Range<u32>>,
    /// The cells of the stack that it may write: those for its results, and those from the start of its frame on.
    stack: [Range<u32>; 2],
    subcomponents: Vec<Subcomponent>,
    /// The end of each subcomponent's signals, by the address of their start.
    delegated: BTreeMap<u32, u32>,
    /// By the base and the stride of their addresses.
    tabulated: FxHashMap<(u32, u32), Tabulated>,
    /// For each call that is being inlined, its caller and the place after it.
    callers: Vec<(u32, u32)>,
    /// How many of the enclosing branches, rolled loops and circom functions depend on inputs. Inside any, a template is always
    /// inlined, since its call might not run exactly once. And a loop is unrolled only so far, since it might never end.
    uncertainty: u32,
    /// Whether a failure can return to the procedure's caller.
    may_fail: bool,
    /// Whether it evaluates the rest of its function apart for each way out of a loop.
    is_split: bool,
    /// The text that `buildLogMessage` last wrote, until it is logged.
    message: Option<Vec<u8>>,
}

pub fn evaluate(circuit: &Circuit) -> Result<Residual> {
    let constants = Constants::new(circuit.field);
    let mut evaluator = Evaluator {
        residual: Residual {
            procedures: Vec::new(),
            constants,
            events: Interner::from_iter([Vec::new()]),
            can_finish: false,
        },
        summaries: FxHashMap::default(),
        unwindings: FxHashMap::default(),
        constant_cells: FxHashMap::default(),
        splitting: FxHashSet::default(),
        too_long: FxHashSet::default(),
        nesting: Vec::new(),
        steps: 0,
        item_count: 0,
        conditional_writes: 0,
        recursive_procedures: 0,
    };
    let (signals, stack) = (circuit.layout.signals.start, circuit.layout.constants.end);
    let mut draft = Draft::new(circuit, &mut evaluator, Some(signals..signals + CELL_BYTES), [0..0, stack..u32::MAX]);
    let input_count = circuit.layout.inputs.len() as u32;
    match draft.run_main() {
        Ok(memory) => {
            draft.evaluator.residual.can_finish = memory.is_some();
            draft.finish(input_count, Vec::new(), &memory.unwrap_or_default())
        }
        Err(Halt::Refused(error)) => return Err(*error),
        Err(_) => return Err(error!(Internal, "the main component was not evaluated")),
    };
    Ok(evaluator.residual)
}

impl<'a> Draft<'a> {
    fn new(
        circuit: &'a Circuit<'a>,
        evaluator: &'a mut Evaluator,
        signals: Option<Range<u32>>,
        stack: [Range<u32>; 2],
    ) -> Self {
        Self {
            circuit,
            evaluator,
            builder: Builder::default(),
            uncertainty: signals.is_none().into(),
            signals,
            stack,
            subcomponents: Vec::new(),
            delegated: BTreeMap::new(),
            tabulated: FxHashMap::default(),
            callers: Vec::new(),
            may_fail: false,
            is_split: false,
            message: None,
        }
    }

    /// Does what a host does. A circuit with no inputs runs in its `init`, and any other when its last input is set.
    fn run_main(&mut self) -> Step<Option<Memory>> {
        let layout = &self.circuit.layout;
        let key_of = |signal: u32| layout.signals.start / CELL_BYTES + signal;
        let mut memory = Memory::default();
        memory.cells.set(key_of(0), Some(ONE));
        for signal in layout.inputs.clone() {
            memory.cells.set(key_of(signal), Some(Value::Register(self.builder.register(None))));
        }
        let init = self.circuit.sections.function_named("init")?;
        let Some((memory, _)) = self.run(init, &[Integer::Known(0)], memory)? else { return Ok(None) };
        if layout.inputs.is_empty() {
            return Ok(Some(memory));
        }
        let (component, template) = layout.main;
        Ok(self.run(template, &[Integer::Known(component)], memory)?.map(|(memory, _)| memory))
    }

    fn apply(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        self.builder.apply(&mut self.evaluator.residual.constants, operator, a, b)
    }

    /// Ends a path that has halted. It passes on whatever ends more than that.
    fn end_path(&mut self, function: u32, halt: Halt) -> Step {
        match halt {
            Halt::Ended => {}
            Halt::BailOut(cause) => self.builder.effect(Action::BailOut((function, cause)), &[]),
            Halt::Restart | Halt::Refused(_) => return Err(halt),
        }
        Ok(())
    }

    fn check_limits(&mut self) -> Step {
        let Evaluator { steps, item_count, residual, nesting, too_long, .. } = &mut *self.evaluator;
        let length = self.builder.operations.len();
        if self.signals.is_none() && length > LONGEST_FUNCTION {
            let outermost_function = nesting[nesting.len() - 1 - self.callers.len()];
            too_long.insert(outermost_function);
            return Err(Halt::Restart);
        }
        if *steps > MOST_STEPS {
            return Err(error!(TooLarge, "the circuit runs more than {MOST_STEPS} instructions").into());
        }
        if *item_count + length + residual.constants.count() > MOST_ITEMS {
            return Err(error!(TooLarge, "the circuit needs more than {MOST_ITEMS} operations and constants").into());
        }
        Ok(())
    }
}
