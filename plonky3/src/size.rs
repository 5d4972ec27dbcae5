//! How large a proof is, from its AIR, its parameters and its height alone.

use p3_air::BaseAir;
use p3_fri::{FriParameters, FriShape};
use primeshade::stark::Hash;

use crate::config::RANDOM_COLUMNS;
use crate::field::degree;
use crate::{DataAir, GpuConfig, GpuField};

const DIGEST_BYTES: u64 = 32;
/// Postcard writes a list's length, or the tag of an option, in at most this many bytes.
const LENGTH_BYTES: u64 = 5;

/// What a configuration's types say.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) hash: Hash,
    /// The elements that hiding adds to a leaf, or zero.
    pub(crate) salt: usize,
    /// Of the extension.
    pub(crate) degree: usize,
}

impl Settings {
    pub(crate) fn of<SC: GpuConfig>() -> Self {
        Self { hash: SC::HASH, salt: SC::SALT, degree: degree::<SC::Val>() }
    }

    /// 1 with hiding, which doubles the trace's height and adds a random polynomial, and otherwise 0.
    pub(crate) fn hiding(self) -> usize {
        usize::from(self.salt > 0)
    }
}

pub(crate) struct ProofSize {
    /// The field elements in the queried rows and the final polynomial.
    pub(crate) queried_values: u64,
    /// A bound on postcard's bytes.
    pub(crate) most_bytes: u64,
}

impl ProofSize {
    /// For a trace that is extended to 2^`log_height` rows, and a quotient in so many chunks.
    pub(crate) fn new<F: GpuField>(
        air: &DataAir<F>,
        fri: &FriParameters<()>,
        settings: Settings,
        log_height: usize,
        chunks: usize,
    ) -> Self {
        let shape = FriShape::new(fri, &[log_height], log_height);
        let [salt, degree, hiding, queries, chunks, log_height] =
            [settings.salt, settings.degree, settings.hiding(), fri.num_queries, chunks, log_height].map(|n| n as u64);
        // When hiding, each matrix is wider, and the random polynomial is one more.
        let spare = hiding * (RANDOM_COLUMNS as u64 + salt);
        let columns = (air.width() + air.preprocessed_width()) as u64 + spare + (chunks + hiding) * (degree + spare);
        let leaves: u64 = shape.log_arities.iter().map(|log_arity| (degree << log_arity) + salt).sum();
        let queried_values = queries * (columns + leaves) + degree * shape.final_poly_len as u64;

        // There are at most four trees before FRI's. Each column is also opened at two points of the extension, and
        // there is a proof of work for each tree.
        let (trees, matrices) = (4 + shape.log_arities.len() as u64, 3 + chunks + shape.log_arities.len() as u64);
        let values = queried_values + 2 * degree * columns + trees;
        // A level of a tree gives at most one sibling for each query, and for each pair of its nodes.
        let siblings = |levels: u64| (0..levels).map(|level| queries.min(1 << level)).sum::<u64>();
        let (mut digests, mut levels) = (trees + 4 * siblings(log_height), log_height);
        for &log_arity in &shape.log_arities {
            levels -= log_arity as u64;
            digests += siblings(levels);
        }
        // A query has a row and a salt of each matrix, in two lists for each tree. All other lists take less than two
        // more queries would.
        let lists = (queries + 2) * 2 * (matrices + trees);
        let most_bytes = values * size_of::<F::Word>() as u64 + digests * DIGEST_BYTES + lists * LENGTH_BYTES;
        Self { queried_values, most_bytes }
    }
}
