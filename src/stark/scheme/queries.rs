//! The answers to a verifier's queries: rows of committed matrices, with their salts and Merkle paths.

use std::sync::Arc;

use primeshade_host::{Result, ensure};

use super::commitment::Commitment;
use super::field::ProofField;
use super::level::{Level, Placement};
use crate::stark::opening::{Gathered, Opening, Request};

/// What a [`Commitment`] shows at one leaf.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    /// A row of each matrix, in the order that they were committed. A matrix that is 2^k times shorter than the tallest
    /// shows its row at the index divided by 2^k.
    pub rows: Vec<Vec<u64>>,
    /// The salt of each of those rows, which is empty without hiding.
    pub salts: Vec<Vec<u64>>,
    /// From the leaf up.
    pub siblings: Vec<[u8; 32]>,
}

/// A commitment's part of all the openings that are gathered.
struct Pending {
    groups: Vec<(usize, Placement)>,
    /// For each query, the place of its path among the openings. A tree of one leaf has no paths.
    paths: Vec<usize>,
    /// For each level and query, the place of each part of its row.
    rows: Vec<Vec<Vec<usize>>>,
}

/// Rows that a compact level has yet to make again, for a commitment and a level of it.
struct Deferred {
    owner: (usize, usize),
    level: Arc<Level>,
    rows: Vec<usize>,
}

/// Reads all the answers at once. It drops every tree and whole level before it extends a compact one again, since a
/// proof's memory is fullest just now.
pub(super) async fn answer(field: &ProofField, queries: Vec<(Commitment, Vec<usize>)>) -> Result<Vec<Vec<Answer>>> {
    let (mut gathered, mut pending, mut deferred) = (Gathered::default(), Vec::new(), Vec::new());
    let (mut places, mut requests) = (0.., Vec::new());
    for (number, (commitment, indices)) in queries.iter().enumerate() {
        let (leaves, last) = (commitment.levels[0].rows() as usize, indices.iter().copied().max().unwrap_or(0));
        ensure!(last < leaves, InvalidInput, "an index is {last}; expected a leaf below {leaves}");
        let mut own = Pending { groups: commitment.groups.clone(), paths: Vec::new(), rows: Vec::new() };
        if leaves > 1 {
            requests.push((None, Some(&commitment.nodes), indices.clone()));
            own.paths.extend(places.by_ref().take(indices.len()));
        }
        for level in &commitment.levels {
            let rows = indices.iter().map(|index| index / (leaves / level.rows() as usize)).collect();
            if let Level::Whole(matrix) = &**level {
                requests.push((Some(matrix), None, rows));
                own.rows.push(places.by_ref().take(indices.len()).map(|place| vec![place]).collect());
            } else {
                deferred.push(Deferred { owner: (number, own.rows.len()), level: level.clone(), rows });
                own.rows.push(vec![Vec::new(); indices.len()]);
            }
        }
        pending.push(own);
    }
    let at_hand = requests.iter().map(|&(matrix, nodes, ref indices)| Request { matrix, nodes, indices });
    gathered.add(&field.base, &at_hand.collect::<Vec<_>>())?;
    drop(queries);

    for Deferred { owner, level, rows } in deferred {
        let own = &mut pending[owner.0];
        let placements = own.groups.iter().filter(|(level, _)| *level == owner.1);
        // A window of whole rows would evict the trees' buffers, which the next proof would have to make again.
        for slab in placements.flat_map(|&(_, placement)| level.slabs(placement)) {
            for start in level.window_starts() {
                let within = |query: &usize| rows[*query].wrapping_sub(start as usize) < level.window_rows() as usize;
                let queries: Vec<usize> = (0..rows.len()).filter(within).collect();
                if queries.is_empty() {
                    continue;
                }
                let indices: Vec<usize> = queries.iter().map(|&query| rows[query] - start as usize).collect();
                let window = level.window(field, start, slab.clone())?;
                gathered
                    .add(&field.base, &[Request { matrix: Some(&window.matrix), nodes: None, indices: &indices }])?;
                queries.into_iter().zip(&mut places).for_each(|(query, place)| own.rows[owner.1][query].push(place));
            }
        }
    }

    let openings = gathered.read(field.gpu()).await?;
    Ok(pending.iter().map(|own| (0..own.rows[0].len()).map(|query| own.answer(query, &openings)).collect()).collect())
}

impl Pending {
    fn answer(&self, query: usize, openings: &[Opening]) -> Answer {
        let siblings = self.paths.get(query).map_or_else(Vec::new, |&place| openings[place].siblings.clone());
        let mut answer = Answer { siblings, ..Answer::default() };
        let row_of =
            |level: &Vec<Vec<usize>>| level[query].iter().flat_map(|&place| &openings[place].row).copied().collect();
        let rows: Vec<Vec<u64>> = self.rows.iter().map(row_of).collect();
        for &(level, placement) in &self.groups {
            let (row, span) = (&rows[level], placement.span());
            for salted in row[span.start as usize..span.end as usize].chunks(placement.stride() as usize) {
                let (values, salt) = salted.split_at(placement.columns as usize);
                answer.rows.push(values.into());
                answer.salts.push(salt.into());
            }
        }
        answer
    }
}
