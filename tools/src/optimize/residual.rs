//! The *residual program*: what is left of a circuit once all that does not depend on its inputs has been done.
//!
//! A procedure is a list of operations on registers. A register is written once, unless it carries a value from several paths
//! to where they meet, or round a loop. Then each path ends with a move into it.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use primeshade_runtime::bytecode::HostCall;
use primeshade_runtime::field::{Element, Field, Operator, U256};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

/// Numbers its items in the order that they were first added.
pub type Interner<T> = IndexSet<T, FxBuildHasher>;

/// Two constants are equal only if they are the same `Value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Small(i32),
    /// Any other constant, by its number in [`Constants`].
    Large(u32),
    Register(u32),
}

pub const ZERO: Value = Value::Small(0);
pub const ONE: Value = Value::Small(1);

impl Value {
    pub fn register(self) -> Option<u32> {
        if let Self::Register(register) = self { Some(register) } else { None }
    }

    pub fn large(self) -> Option<u32> {
        if let Self::Large(number) = self { Some(number) } else { None }
    }
}

/// A sum, a difference or a product of two constants.
pub type Derivation = (Operator, Value, Value);

pub struct Constants {
    pub field: Field,
    /// Each residue, and how it was first computed.
    large: IndexMap<U256, Option<Derivation>, FxBuildHasher>,
}

impl Constants {
    pub fn new(field: Field) -> Self {
        Self { field, large: IndexMap::default() }
    }

    fn value(&mut self, element: Element, derivation: Option<Derivation>) -> Value {
        match element.as_small().map(i32::try_from) {
            Some(Ok(small)) => Value::Small(small),
            _ => {
                let entry = self.large.entry(self.field.residue(&element));
                let number = entry.index();
                entry.or_insert(derivation);
                Value::Large(number as u32)
            }
        }
    }

    /// Takes an integer below twice the prime.
    pub fn integer(&mut self, integer: U256) -> Value {
        self.value(self.field.reduce(integer), None)
    }

    /// Gives nothing for a register.
    pub fn element(&self, value: Value) -> Option<Element> {
        match value {
            Value::Small(small) => Some(Element::from_i32(small)),
            Value::Large(number) => Some(self.field.element(*self.large.get_index(number as usize)?.0)),
            Value::Register(_) => None,
        }
    }

    /// Gives nothing for a register, or for an integer division by zero.
    pub fn apply(&mut self, operator: Operator, a: Value, b: Value) -> Option<Value> {
        let result = self.field.apply(operator, &self.element(a)?, &self.element(b)?)?;
        let is_cheap = matches!(operator, Operator::Add | Operator::Subtract | Operator::Multiply);
        Some(self.value(result, is_cheap.then_some((operator, a, b))))
    }

    pub fn derivation(&self, number: u32) -> Option<Derivation> {
        self.large[number as usize]
    }

    pub fn count(&self) -> usize {
        self.large.len()
    }
}

/// A call to the host.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Event {
    pub call: HostCall,
    /// The argument of the exception handler.
    pub code: u32,
    pub message: Vec<u8>,
}

/// Why the residual program cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Index,
    Unassigned,
    Component,
    Recursion,
    Length,
    Power,
    Log,
}

impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Index => "has an index that may be outside its array",
            Self::Unassigned => "may read a variable that has no value",
            Self::Component => "chooses a component, or when one runs, by an input",
            Self::Recursion => "may call itself very deeply",
            Self::Length => "is too long with its loops unrolled",
            Self::Power => "has a power whose two sides may be the same element of an array",
            Self::Log => "logs an expression that its version of circom computes wrongly",
        })
    }
}

/// A cause, and the original function that has it.
pub type BailOut = (u32, Cause);

/// Events are named by their number in [`Residual::events`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Apply(Operator),
    /// The product of the first two operands, plus the third.
    MultiplyAdd,
    Move,
    /// The first operand is an index into the rest. It may be outside them only if there is a `miss`.
    Select {
        miss: Option<BailOut>,
    },
    /// The operand is an index into the first values of one of the procedure's tables.
    LookUp {
        table: u32,
        length: u32,
        miss: Option<BailOut>,
    },
    /// Fails with these events, unless the two operands are equal.
    AssertEqual {
        failure: u32,
    },
    Label(u32),
    Jump(u32),
    JumpIfZero(u32),
    JumpUnlessZero(u32),
    /// If the procedure fails, this fails with these further events.
    Call {
        procedure: u32,
        failure: u32,
    },
    /// Puts the operand where the host reads it.
    Share,
    Report {
        events: u32,
    },
    BailOut(BailOut),
}

impl Action {
    pub fn jump_target(self) -> Option<u32> {
        if let Self::Jump(label) | Self::JumpIfZero(label) | Self::JumpUnlessZero(label) = self {
            Some(label)
        } else {
            None
        }
    }
}

pub struct Operation {
    pub action: Action,
    pub results: Range<u32>,
    pub operands: SmallVec<[Value; 3]>,
}

/// A call of a template's procedure. Each one that a procedure has runs exactly once.
pub struct Subcomponent {
    pub procedure: u32,
    /// Its signals and those of its own subcomponents, counted from the caller's first signal.
    pub signals: Range<u32>,
}

/// The signals of a template and of the subcomponents that were inlined into it.
pub struct Signals {
    /// In the order of their numbers, which count from the template's first signal. Any other is 0.
    pub values: Vec<(u32, Value)>,
    /// In the order that they run.
    pub subcomponents: Vec<Subcomponent>,
}

pub struct Procedure {
    /// The parameters are the first registers.
    pub parameter_count: u32,
    pub register_count: u32,
    pub operations: Vec<Operation>,
    pub tables: Vec<Vec<Value>>,
    pub results: Vec<Value>,
    /// A circom function has none.
    pub signals: Option<Signals>,
}

impl Procedure {
    /// The part of each table that an operation looks up in.
    pub fn used_tables(&self) -> BTreeMap<u32, &[Value]> {
        let mut used = BTreeMap::<u32, &[Value]>::new();
        for operation in &self.operations {
            // A table only grows, so its last use is its longest.
            if let Action::LookUp { table, length, .. } = operation.action {
                used.insert(table, &self.tables[table as usize][..length as usize]);
            }
        }
        used
    }

    pub fn callees(&self) -> impl Iterator<Item = u32> {
        self.operations.iter().filter_map(|operation| match operation.action {
            Action::Call { procedure, .. } => Some(procedure),
            _ => None,
        })
    }
}

pub struct Residual {
    /// Each calls only earlier ones. The last is the main component.
    pub procedures: Vec<Procedure>,
    pub constants: Constants,
    /// The first list is empty.
    pub events: Interner<Vec<Event>>,
    /// Whether any input can reach the end without failing or bailing out.
    pub can_finish: bool,
}
