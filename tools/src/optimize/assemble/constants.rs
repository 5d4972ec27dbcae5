//! Which constants are stored, and which are computed again for each witness.
//!
//! A large constant takes 32 bytes that do not compress, and so about 5 µs to download at 50 Mbit/s. A sum or a product takes
//! a fiftieth of that to compute. A table of multiples of a curve's point is mostly such constants.

use std::collections::BTreeSet;

use crate::optimize::residual::{Constants, Derivation, Interner, Value};

/// The most operations that may stand in for one stored constant.
const MOST_STEPS: usize = 8;

pub struct Pool {
    /// In the order of their slots: those that are stored, and then those that are derived.
    pub values: Interner<Value>,
    /// One for each of the last values. Its operands come before it.
    pub derivations: Vec<Derivation>,
}

impl Pool {
    pub fn new(constants: &Constants, needed: Interner<Value>) -> Self {
        let mut available: BTreeSet<u32> = needed.iter().filter_map(|value| value.large()).collect();
        let mut derived = BTreeSet::new();
        for number in available.clone() {
            if let Some(steps) = steps_to(number, constants, &available) {
                available.extend(&steps);
                derived.extend(steps);
            }
        }

        // A constant has a higher number than those that it was first computed from.
        let derivations: Vec<_> = derived.iter().filter_map(|&number| constants.derivation(number)).collect();
        let operands = derivations.iter().flat_map(|&(_, a, b)| [a, b]);
        let is_stored = |value: &Value| value.large().is_none_or(|number| !derived.contains(&number));
        let stored = needed.into_iter().chain(operands).filter(is_stored);
        Self { values: stored.chain(derived.iter().map(|&number| Value::Large(number))).collect(), derivations }
    }
}

/// The constants to compute on the way from the available ones to this one, itself included.
fn steps_to(number: u32, constants: &Constants, available: &BTreeSet<u32>) -> Option<Vec<u32>> {
    let mut steps = vec![number];
    for place in 0..MOST_STEPS {
        let (_, a, b) = constants.derivation(steps[place])?;
        steps.extend([a, b].iter().filter_map(|operand| operand.large()).filter(|number| !available.contains(number)));
        if steps.len() == place + 1 {
            return Some(steps);
        }
    }
    None
}
