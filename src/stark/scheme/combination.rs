//! A weighted sum of a compact group's columns, taken on their coefficients.
//!
//! Extending is linear. So whoever needs only that sum's values can extend the sum, in place of every column.

use primeshade_host::Result;

use super::bytecode::{Bytecode, Node, Rotation, SEGMENT_NODES};
use super::commitment::Group;
use super::field::{Challenge, ProofField};
use super::level::{Level, Placement, Recipe, Salts};
use super::machine::{Machine, Values, View};
use super::polynomials::Polynomials;

/// Queues the sum, as a compact level with a column for each coefficient of the extension. `weights` has one for each column
/// of each matrix. Gives `None` if the group's level is whole, since that has the values already.
pub(super) fn combine(
    field: &ProofField,
    group: Group<'_>,
    weights: &[Challenge],
) -> Result<Option<(Level, Placement)>> {
    let Level::Compact { recipes, log_blowup } = group.level else { return Ok(None) };
    let place = recipes.partition_point(|recipe| recipe.placement.first_column < group.placement.first_column);
    let Polynomials { matrix, basis, .. } = &recipes[place].polynomials;

    let terms = Vec::from_iter(0..matrix.columns());
    let nodes = Vec::from_iter(terms.iter().map(|&column| Node::Column { matrix: 0, rotation: Rotation(0), column }));
    let bytecode = Bytecode::compile(&nodes, &[&terms], field.degree, SEGMENT_NODES)?;
    let machine = Machine::new(field, &bytecode, Values { constants: &[], weights }, matrix.rows().ilog2())?;
    let sum = machine.sums(&[Some(View::whole(matrix.clone(), 0))])?;

    let placement = Placement { first_column: 0, count: 1, columns: field.degree, salt: 0 };
    let polynomials = Polynomials { matrix: sum, count: 1, basis: *basis };
    let recipes = vec![Recipe { placement, polynomials, salts: Salts::None }];
    Ok(Some((Level::Compact { recipes, log_blowup: *log_blowup }, placement)))
}
