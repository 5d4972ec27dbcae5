//! How large a proof is, from its AIRs, its parameters and its heights alone.

use p3_air::BaseAir;
use p3_fri::FriShape;

use crate::GpuField;
use crate::field::degree;
use crate::statement::Statement;

const DIGEST_BYTES: u64 = 32;
/// Postcard writes a list's length, or the tag of an option, in at most this many bytes.
const LENGTH_BYTES: u64 = 5;
/// The commitments before FRI's: to traces, lookups, quotients, preprocessed columns and random polynomials.
const MOST_COMMITMENTS: u64 = 5;

/// What a table's share of a proof depends on, besides its AIR.
#[derive(Clone, Copy)]
pub(crate) struct TableSize {
    pub(crate) log_rows: usize,
    pub(crate) chunks: usize,
    /// The columns of fractions.
    pub(crate) lookups: usize,
}

pub(crate) struct ProofSize {
    /// The field elements in the queried rows and the final polynomial.
    pub(crate) queried_values: u64,
    /// A bound on postcard's bytes, which also holds if any table is shorter.
    pub(crate) most_bytes: u64,
}

impl ProofSize {
    pub(crate) fn new<F: GpuField>(statement: &Statement<F>, tables: &[TableSize]) -> Self {
        let Statement { fri, settings, airs, .. } = statement;
        let mut log_heights: Vec<usize> = tables.iter().map(|table| statement.log_height(table.log_rows)).collect();
        log_heights.sort_unstable_by(|left, right| right.cmp(left));
        log_heights.dedup();
        let shape = FriShape::new(fri, &log_heights, log_heights[0]);
        let [salt, degree, hiding, queries] =
            [settings.salt, degree::<F>(), settings.hiding(), fri.num_queries].map(|n| n as u64);

        // When hiding, each matrix is wider, and a random polynomial is one more.
        let (mut columns, mut matrices) = (0, 0);
        for (air, &TableSize { chunks, lookups, .. }) in airs.iter().zip(tables) {
            let (has_preprocessed, has_lookups) = (u64::from(air.preprocessed_width() > 0), u64::from(lookups > 0));
            let masked = 1 + chunks as u64 + hiding + has_lookups;
            columns += (air.width() + air.preprocessed_width()) as u64 + degree * (masked - 1 + lookups as u64);
            columns += masked * (settings.random_columns() as u64 + salt) + has_preprocessed * salt;
            matrices += masked + has_preprocessed;
        }
        let queried_values = |log_arities: &[usize]| {
            let leaves: u64 = log_arities.iter().map(|log_arity| (degree << log_arity) + salt).sum();
            queries * (columns + leaves) + degree * shape.final_poly_len as u64
        };

        // Each layer's arity, and the levels of its tree. Another table's height can start a layer on any level.
        let mut levels = log_heights[0];
        let layer = |&log_arity: &usize| {
            levels -= log_arity;
            (log_arity, levels)
        };
        let (log_arities, depths): (Vec<usize>, Vec<usize>) = match tables {
            [_] => shape.log_arities.iter().map(layer).unzip(),
            _ => (0..log_heights[0]).map(|levels| (fri.max_log_arity.min(levels + 1), levels)).unzip(),
        };
        // Each column is also opened at two points of the extension. Each tree has a proof of work, and each table a sum.
        let trees = MOST_COMMITMENTS + depths.len() as u64;
        let values = queried_values(&log_arities) + degree * (2 * columns + tables.len() as u64) + trees;
        // A level of a tree gives at most one sibling for each query, and for each pair of its nodes.
        let siblings = |levels: usize| (0..levels).map(|level| queries.min(1 << level)).sum::<u64>();
        let digests =
            trees + MOST_COMMITMENTS * siblings(log_heights[0]) + depths.iter().copied().map(siblings).sum::<u64>();
        // A query has a row and a salt of each matrix, in two lists for each tree. All other lists take less than four
        // more queries would.
        let lists = (queries + 4) * 2 * (matrices + depths.len() as u64 + trees);
        let most_bytes = values * size_of::<F::Word>() as u64 + digests * DIGEST_BYTES + lists * LENGTH_BYTES;
        Self { queried_values: queried_values(&shape.log_arities), most_bytes }
    }
}
