//! Adds operations to a procedure, unless their results are known already.

use primeshade_runtime::field::{Operator, U256};
use smallvec::SmallVec;

use super::residual::{Action, Constants, ONE, Operation, Value, ZERO};

/// A constant power up to this one becomes a few products.
const LARGEST_EXPANDED_POWER: i32 = 32;

#[derive(Clone, Copy, Default)]
struct Register {
    /// The place of the operation that computes it, if that applies an operator.
    definition: Option<u32>,
    /// A number that its residue cannot exceed.
    bound: Option<u32>,
}

#[derive(Default)]
pub struct Builder {
    pub operations: Vec<Operation>,
    pub tables: Vec<Vec<Value>>,
    registers: Vec<Register>,
    label_count: u32,
}

impl Builder {
    pub fn register_count(&self) -> u32 {
        self.registers.len() as u32
    }

    pub fn register(&mut self, bound: Option<u32>) -> u32 {
        self.registers.push(Register { definition: None, bound });
        self.register_count() - 1
    }

    pub fn label(&mut self) -> u32 {
        self.label_count += 1;
        self.label_count - 1
    }

    /// Adds an operation with no result.
    pub fn effect(&mut self, action: Action, operands: &[Value]) {
        self.operations.push(Operation { action, results: 0..0, operands: SmallVec::from_slice(operands) });
    }

    /// Adds an operation whose results go to new registers, with these bounds. It gives the first.
    pub fn compute(&mut self, action: Action, operands: &[Value], bounds: &[Option<u32>]) -> u32 {
        let first = self.register_count();
        self.registers.extend(bounds.iter().map(|&bound| Register { definition: None, bound }));
        let results = first..self.register_count();
        self.operations.push(Operation { action, results, operands: SmallVec::from_slice(operands) });
        first
    }

    pub fn assign(&mut self, register: u32, value: Value) {
        let (results, operands) = (register..register + 1, SmallVec::from_slice(&[value]));
        self.operations.push(Operation { action: Action::Move, results, operands });
    }

    pub fn bound(&self, value: Value) -> Option<u32> {
        match value {
            Value::Small(small) => small.try_into().ok(),
            Value::Large(_) => None,
            Value::Register(register) => self.registers[register as usize].bound,
        }
    }

    /// The bound of a value that is any one of these.
    pub fn common_bound(&self, values: &[Value]) -> Option<u32> {
        values.iter().try_fold(0, |most, &value| Some(self.bound(value)?.max(most)))
    }

    fn definition(&self, value: Value) -> Option<(Operator, Value, Value)> {
        let operation = &self.operations[self.registers[value.register()? as usize].definition? as usize];
        let Action::Apply(operator) = operation.action else { return None };
        Some((operator, operation.operands[0], operation.operands[1]))
    }

    /// Fails unless the condition's truth is as expected.
    pub fn assert(&mut self, constants: &mut Constants, condition: Value, expected: bool, failure: u32) {
        let (a, b) = match self.definition(condition) {
            _ if !expected => (condition, ZERO),
            Some((Operator::Equal, a, b)) => (a, b),
            _ => (self.apply(constants, Operator::NotEqual, condition, ZERO), ONE),
        };
        self.effect(Action::AssertEqual { failure }, &[a, b]);
    }

    /// Looks for a branch that has just ended, and that does nothing but invert a value unless it is zero. Inverting zero gives
    /// zero, so the branch is removed. `label` is where the arm that inverts has jumped to. Gives the condition and the inverse.
    pub fn remove_guard_of_inverse(&mut self, label: u32) -> Option<(Value, Value)> {
        let [.., test, invert, jump, other_arm] = &self.operations[..] else { return None };
        let (Action::JumpIfZero(target), &[condition]) = (test.action, &test.operands[..]) else { return None };
        let actions = [Action::Apply(Operator::Invert), Action::Jump(label), Action::Label(target)];
        if [invert.action, jump.action, other_arm.action] != actions
            || self.definition(condition)? != (Operator::NotEqual, invert.operands[0], ZERO)
        {
            return None;
        }
        let (inverse, place) = (Value::Register(invert.results.start), self.operations.len() - 4);
        self.operations.truncate(place + 2);
        // An unused label keeps the other operations in their places.
        self.operations[place] = Operation { action: Action::Label(target), results: 0..0, operands: SmallVec::new() };
        Some((condition, inverse))
    }

    pub fn apply(&mut self, constants: &mut Constants, operator: Operator, a: Value, b: Value) -> Value {
        if let Some(value) = constants.apply(operator, a, b).or_else(|| self.simplified(constants, operator, a, b)) {
            return value;
        }
        let definition = Some(self.operations.len() as u32);
        let result = self.compute(Action::Apply(operator), &[a, b], &[self.bound_of(operator, a, b)]);
        self.registers[result as usize].definition = definition;
        Value::Register(result)
    }

    fn simplified(&mut self, constants: &mut Constants, operator: Operator, a: Value, b: Value) -> Option<Value> {
        use Operator::*;
        let is_bit = |value| self.bound(value).is_some_and(|bound| bound <= 1);
        // Circuits check that x is a bit by x·(x − 1) = 0.
        let is_other_root =
            |factor, x| [Some((Subtract, x, ONE)), Some((Subtract, ONE, x))].contains(&self.definition(factor));
        Some(match (operator, a, b) {
            (Add | Or | Xor, ZERO, x) | (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight, x, ZERO) => x,
            (Multiply, ONE, x) | (Multiply | Power, x, ONE) => x,
            (Multiply | And, ZERO, _) | (Multiply | And, _, ZERO) => ZERO,
            (Multiply, ..) if is_bit(a) && is_other_root(b, a) || is_bit(b) && is_other_root(a, b) => ZERO,
            // circomlib tests x for zero by 1 − x·x⁻¹, and checks that x times that is 0.
            (Multiply, x, y) if self.definition(y) == Some((Equal, x, ZERO)) => ZERO,
            (Multiply, x, y) => match (self.definition(x)?, self.definition(y)?) {
                ((Subtract, ZERO, negated), (Invert, inverted, _)) if negated == inverted => {
                    let is_zero = self.apply(constants, Equal, inverted, ZERO);
                    self.apply(constants, Subtract, is_zero, ONE)
                }
                _ => return None,
            },
            (Add, x, y) => match self.definition(x)? {
                (Subtract, whole, subtracted) if subtracted == y => whole,
                _ => return None,
            },
            (Equal, ..) if a == b => ONE,
            (NotEqual, x, ZERO) if is_bit(x) => x,
            (ToIndex, x, _) if self.bound(x).is_some_and(|bound| bound <= i32::MAX as u32) => x,
            (And, x, ONE) | (And, ONE, x) => match self.definition(x) {
                Some((ShiftRight, whole, place @ Value::Small(0..256))) => self.apply(constants, Bit, whole, place),
                _ => self.apply(constants, Bit, x, ZERO),
            },
            (Power, x, Value::Small(exponent @ 2..=LARGEST_EXPANDED_POWER)) => {
                let root = self.apply(constants, Power, x, Value::Small(exponent / 2));
                let square = self.apply(constants, Multiply, root, root);
                self.apply(constants, Multiply, square, if exponent % 2 == 1 { x } else { ONE })
            }
            (Quotient | Remainder, ..) => {
                let divisor = Some(constants.field.residue(&constants.element(b)?)).filter(|b| b.is_power_of_two())?;
                let (operator, b) = match operator {
                    Quotient => (ShiftRight, Value::Small(divisor.trailing_zeros() as i32)),
                    _ => (And, constants.integer(divisor - U256::ONE)),
                };
                self.apply(constants, operator, a, b)
            }
            _ => return None,
        })
    }

    fn bound_of(&self, operator: Operator, a: Value, b: Value) -> Option<u32> {
        use Operator::*;
        let (a_bound, b_bound) = (self.bound(a), self.bound(b));
        match operator {
            Bit | Equal | NotEqual | Less | LessOrEqual | LogicalAnd | LogicalOr => Some(1),
            Add => a_bound?.checked_add(b_bound?),
            Multiply => a_bound?.checked_mul(b_bound?),
            Quotient => a_bound,
            ShiftRight => b_bound.and(a_bound),
            Remainder => b_bound.map(|bound| bound.saturating_sub(1)).or(a_bound),
            And => a_bound.into_iter().chain(b_bound).min(),
            _ => None,
        }
    }
}
