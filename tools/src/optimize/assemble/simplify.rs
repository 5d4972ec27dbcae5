//! Removes operations whose results are never used, and fuses each product with the one sum that uses it.

use primeshade_runtime::field::Operator;
use rustc_hash::FxHashSet;
use smallvec::smallvec;

use crate::optimize::residual::{Action, Operation, Procedure, Value, ZERO};

/// `kept` has the values that are needed after the procedure returns.
pub fn simplify(procedure: &mut Procedure, kept: &[Value]) {
    remove_dead(procedure, kept);
    fuse_products(procedure, kept);
    remove_dead(procedure, kept);
    remove_idle_jumps(&mut procedure.operations);
}

fn has_effect(operation: &Operation) -> bool {
    match operation.action {
        // An integer division traps if its divisor is zero.
        Action::Apply(Operator::Quotient | Operator::Remainder) => {
            matches!(operation.operands[1], ZERO | Value::Register(_))
        }
        Action::Apply(_) | Action::MultiplyAdd | Action::Move | Action::Select { miss: None } => false,
        Action::LookUp { miss, .. } => miss.is_some(),
        _ => true,
    }
}

fn registers(values: &[Value]) -> impl Iterator<Item = usize> {
    values.iter().filter_map(|value| value.register()).map(|register| register as usize)
}

fn remove_dead(procedure: &mut Procedure, kept: &[Value]) {
    let mut is_live = vec![false; procedure.register_count as usize];
    registers(kept).for_each(|register| is_live[register] = true);
    let is_needed =
        |operation: &Operation, is_live: &[bool]| has_effect(operation) || is_live[operation.results.start as usize];
    // One pass from the end finds all but what a loop carries to its next turn.
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for operation in procedure.operations.iter().rev() {
            if is_needed(operation, &is_live) {
                registers(&operation.operands)
                    .for_each(|register| has_grown |= !std::mem::replace(&mut is_live[register], true));
            }
        }
    }
    procedure.operations.retain(|operation| is_needed(operation, &is_live));
}

fn fuse_products(procedure: &mut Procedure, kept: &[Value]) {
    let mut uses = vec![0u8; procedure.register_count as usize];
    let operands = procedure.operations.iter().flat_map(|operation| registers(&operation.operands));
    operands.chain(registers(kept)).for_each(|register| uses[register] = uses[register].saturating_add(1));

    // The factors of each product that has one use.
    let mut factors = vec![None; uses.len()];
    for operation in &mut procedure.operations {
        let factors_of = |value: Value| factors[value.register()? as usize];
        let negated = |value: Value| match factors_of(value)? {
            (Value::Small(small), other) | (other, Value::Small(small)) => {
                Some((Value::Small(small.checked_neg()?), other))
            }
            _ => None,
        };
        let fused = match (operation.action, &operation.operands[..]) {
            (Action::Apply(Operator::Add), &[a, b]) => factors_of(b).zip(Some(a)).or(factors_of(a).zip(Some(b))),
            (Action::Apply(Operator::Subtract), &[a, b]) => negated(b).zip(Some(a)),
            (Action::Apply(Operator::Multiply), &[a, b]) => {
                let result = operation.results.start as usize;
                factors[result] = (uses[result] == 1).then_some((a, b));
                None
            }
            _ => None,
        };
        if let Some(((a, b), term)) = fused {
            (operation.action, operation.operands) = (Action::MultiplyAdd, smallvec![a, b, term]);
        }
    }
}

/// A jump is idle if only labels lie between it and its target.
fn remove_idle_jumps(operations: &mut Vec<Operation>) {
    let mut labels_ahead = FxHashSet::default();
    operations.reverse();
    operations.retain(|operation| {
        if let Action::Label(label) = operation.action {
            return labels_ahead.insert(label);
        }
        let is_idle = operation.action.jump_target().is_some_and(|label| labels_ahead.contains(&label));
        if !is_idle {
            labels_ahead.clear();
        }
        !is_idle
    });
    operations.reverse();
}
