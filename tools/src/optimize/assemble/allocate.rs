//! Gives each register a slot, by linear scan (Poletto and Sarkar, 1999). A slot is reused once its register's last use has
//! passed, so that a procedure's values stay in the processor's cache.

use rustc_hash::FxHashMap;

use crate::optimize::residual::{Action, Operation, Procedure, Value};

const NONE: u32 = u32::MAX;

pub struct Frame {
    /// The range of its slots. The parameters are first.
    pub start: u32,
    pub end: u32,
    slots: Vec<u32>,
}

impl Frame {
    /// `kept` has the values that are needed after the procedure returns.
    pub fn new(procedure: &Procedure, kept: &[Value], start: u32) -> Self {
        let mut last_uses = last_uses(procedure);
        kept.iter().filter_map(|value| value.register()).for_each(|register| last_uses[register as usize] = NONE);
        let mut deaths: Vec<_> =
            (0..procedure.register_count).map(|register| (last_uses[register as usize], register)).collect();
        deaths.sort_unstable();
        let mut deaths = deaths.into_iter().peekable();

        let mut end = start + procedure.parameter_count;
        let mut slots: Vec<_> = (start..end).collect();
        slots.resize(procedure.register_count as usize, NONE);
        let mut free = Vec::new();
        for (operation, place) in procedure.operations.iter().zip(1..) {
            // An operation reads all its operands before it writes, so a result can take the slot of one.
            while let Some((_, register)) = deaths.next_if(|&(last_use, _)| last_use <= place) {
                free.extend(Some(slots[register as usize]).filter(|&slot| slot != NONE));
            }
            for register in operation.results.clone() {
                if slots[register as usize] == NONE {
                    slots[register as usize] = free.pop().unwrap_or(end);
                    end = end.max(slots[register as usize] + 1);
                }
            }
        }
        Self { start, end, slots }
    }

    pub fn slot(&self, register: u32) -> u32 {
        self.slots[register as usize]
    }
}

/// For each register, the place of the first operation that may write over it. Places count from 1.
fn last_uses(procedure: &Procedure) -> Vec<u32> {
    let loop_ends = loop_ends(&procedure.operations);
    let mut first_writes = vec![0; procedure.parameter_count as usize];
    first_writes.resize(procedure.register_count as usize, NONE);
    let mut last_uses = vec![0; procedure.register_count as usize];
    // The start and the end of each loop around the operation, outermost first.
    let mut loops: Vec<(u32, u32)> = Vec::new();
    for (operation, place) in procedure.operations.iter().zip(1..) {
        loops.retain(|&(_, end)| place <= end);
        loops.extend(loop_ends.get(&place).map(|&end| (place, end)));
        let reads = operation.operands.iter().filter_map(|value| Some((value.register()?, place)));
        for (register, until) in reads.chain(operation.results.clone().map(|register| (register, place + 1))) {
            let register = register as usize;
            first_writes[register] = first_writes[register].min(place);
            // A value from before a loop is needed in every turn.
            let outermost = loops.iter().find(|&&(start, _)| first_writes[register] < start);
            last_uses[register] = last_uses[register].max(outermost.map_or(until, |&(_, end)| end + 1));
        }
    }
    last_uses
}

/// The place of each jump that goes back, by that of its label.
fn loop_ends(operations: &[Operation]) -> FxHashMap<u32, u32> {
    let (mut labels, mut ends) = (FxHashMap::default(), FxHashMap::default());
    for (operation, place) in operations.iter().zip(1..) {
        if let Action::Label(label) = operation.action {
            labels.insert(label, place);
        }
        ends.extend(operation.action.jump_target().and_then(|label| Some((*labels.get(&label)?, place))));
    }
    ends
}
