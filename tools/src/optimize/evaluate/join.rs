//! Joining paths that have reached the same place. A cell in which they differ gets a new register, and each path ends by
//! moving its own value there.

use std::collections::BTreeSet;

use super::Draft;
use super::path::{Integer, Path};
use crate::optimize::residual::{Action, Value, ZERO};

/// A path that waits, and the label to which the residual program jumps for it.
pub type Parked = (u32, Path);

impl Draft<'_> {
    pub(super) fn park(&mut self, path: Path) -> Parked {
        let label = self.builder.label();
        self.builder.effect(Action::Jump(label), &[]);
        (label, path)
    }

    /// `current` is the path that the residual program falls through to.
    pub(super) fn join(&mut self, current: Option<Path>, mut parked: Vec<Parked>) -> Option<Path> {
        match (&current, &parked[..]) {
            (_, []) => return current,
            (None, &[(label, _)]) => {
                self.builder.effect(Action::Label(label), &[]);
                return parked.pop().map(|(_, path)| path);
            }
            (Some(_), &[(label, ref inverting)]) => {
                if let Some(guard) = self.builder.remove_guard_of_inverse(label) {
                    return current.map(|current| self.join_without_jumps(current, inverting, guard));
                }
            }
            _ => {}
        }
        let entries = current.into_iter().map(|path| (None, path));
        let paths: Vec<_> = entries.chain(parked.into_iter().map(|(label, path)| (Some(label), path))).collect();
        let (mut joined, mut keys) = (paths[0].1.clone(), BTreeSet::new());
        for pair in paths.windows(2) {
            keys.extend(pair[0].1.memory.cells.differences(&pair[1].1.memory.cells));
            forget_differences(&mut joined, &pair[1].1);
        }

        let mut moves = Vec::new();
        for key in keys {
            let values: Option<Vec<_>> = paths.iter().map(|(_, path)| self.cell(&path.memory, key)).collect();
            let value = values.map(|values| {
                let register = self.builder.register(self.builder.common_bound(&values));
                moves.push((register, values));
                Value::Register(register)
            });
            joined.memory.cells.set(key, value);
        }
        let meeting = self.builder.label();
        for (place, (label, _)) in paths.iter().enumerate() {
            label.inspect(|&label| self.builder.effect(Action::Label(label), &[]));
            moves.iter().for_each(|(register, values)| self.builder.assign(*register, values[place]));
            self.builder.effect(Action::Jump(meeting), &[]);
        }
        self.builder.effect(Action::Label(meeting), &[]);
        Some(joined)
    }

    /// Joins the arms of `x != 0 ? 1 / x : 0`, which is how circomlib's `IsZero` starts. Some circuits have little else.
    fn join_without_jumps(&mut self, mut path: Path, inverting: &Path, (condition, inverse): (Value, Value)) -> Path {
        forget_differences(&mut path, inverting);
        for key in path.memory.cells.differences(&inverting.memory.cells) {
            let value = self.cell(&path.memory, key).zip(self.cell(&inverting.memory, key));
            let value =
                value.map(|(a, b)| if (a, b) == (ZERO, inverse) { inverse } else { self.select(condition, &[a, b]) });
            path.memory.cells.set(key, value);
        }
        path
    }
}

/// Forgets each of a path's integers in which another path differs. Gives whether there was one.
pub fn forget_differences(path: &mut Path, other: &Path) -> bool {
    let mut has_forgotten = false;
    for (own, others) in path.locals.iter_mut().zip(&other.locals).chain(path.stack.iter_mut().zip(&other.stack)) {
        if own != others {
            has_forgotten |= std::mem::replace(own, Integer::Unknown) != Integer::Unknown;
        }
    }
    for key in path.memory.words.differences(&other.memory.words) {
        has_forgotten |= path.memory.words.get(key) != Some(None);
        path.memory.words.set(key, None);
    }
    has_forgotten
}
