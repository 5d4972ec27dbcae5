//! Which values of which components make up the witness.
//!
//! circom leaves out the signals that its simplification of the constraints has removed, and those differ from one component
//! of a template to the next. So the code of a template does not store wires. Each component instead has a few *runs* of
//! consecutive wires, which are stored when it returns. Most components share their runs' lists of values with many others.

use crate::optimize::residual::{Interner, Procedure, Value, ZERO};

#[derive(Default)]
pub struct Wiring {
    /// A procedure's number, and values of that procedure.
    pub runs: Interner<(u32, Vec<Value>)>,
    /// For each component, in the order that they return: the first wire of each of its runs, and the run's number.
    pub components: Vec<Vec<(u32, usize)>>,
}

#[derive(Clone, Copy)]
struct Wire {
    signal: u32,
    number: u32,
}

impl Wiring {
    /// `signals` has the signal of each wire.
    pub fn new(procedures: &[Procedure], signals: &[u32]) -> Self {
        let mut wires: Vec<_> = signals.iter().zip(0..).map(|(&signal, number)| Wire { signal, number }).collect();
        wires.sort_by_key(|wire| wire.signal);
        let mut wiring = Self::default();
        wiring.add_component(procedures, procedures.len() as u32 - 1, 0, &wires);
        wiring
    }

    /// `wires` are those of the component and its subcomponents, in the order of their signals.
    fn add_component(&mut self, procedures: &[Procedure], procedure: u32, first_signal: u32, wires: &[Wire]) {
        let signals = procedures[procedure as usize].signals.as_ref().expect("a component is of a template");
        let place_of = |signal: u32| wires.partition_point(|wire| wire.signal < first_signal + signal);
        let mut delegated = Vec::new();
        for subcomponent in &signals.subcomponents {
            let (start, end) = (place_of(subcomponent.signals.start), place_of(subcomponent.signals.end));
            let its_first_signal = first_signal + subcomponent.signals.start;
            self.add_component(procedures, subcomponent.procedure, its_first_signal, &wires[start..end]);
            delegated.push((start, end));
        }
        delegated.push((wires.len(), wires.len()));
        delegated.sort_unstable();

        let value_of = |wire: &Wire| {
            let place = signals.values.binary_search_by_key(&(wire.signal - first_signal), |&(signal, _)| signal);
            place.map_or(ZERO, |place| signals.values[place].1)
        };
        let (mut runs, mut next) = (Vec::new(), 0);
        for (start, end) in delegated {
            for run in wires[next..start].chunk_by(|wire, following| wire.number + 1 == following.number) {
                runs.push((run[0].number, self.runs.insert_full((procedure, run.iter().map(value_of).collect())).0));
            }
            next = end;
        }
        self.components.push(runs);
    }
}
