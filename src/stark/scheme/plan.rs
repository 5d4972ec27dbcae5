//! What a proof will commit to, and the memory and time that follow from that.

use primeshade_host::{Result, ensure};

use super::Scheme;
use super::points::PAIR_BYTES;
use crate::runner::Stage;
use crate::stark::hash::Hashing;
use crate::stark::nodes::{self, DIGEST_BYTES};

/// The shape of a group of matrices, before hiding or the blow-up enlarges them.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The logarithm of the count of rows.
    pub log_rows: u32,
    /// The count of matrices.
    pub count: u32,
    /// The columns of each.
    pub columns: u32,
}

/// What a proof will do. A [`Job`](super::Job) derives its memory, its kernels and its progress from this.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The groups of each commitment that it will make, in order, with the name of that stage in its progress. The first
    /// is taken to be of the matrices that it uploads.
    pub commitments: Vec<(&'static str, Vec<Shape>)>,
    /// The logarithm of the rows of each periodic matrix.
    pub log_periods: Vec<u32>,
}

/// What one commitment takes.
#[derive(Default)]
struct Footprint {
    /// The buffers of its tree.
    tree: Vec<u64>,
    /// The bytes of its polynomials, and of their extension with its salts.
    coefficient_bytes: u64,
    extended_bytes: u64,
    /// Of the largest coset that it extends at once, if it keeps only coefficients.
    window_bytes: u64,
    work: u64,
}

/// A plan that has been checked against the device's limits.
pub(super) struct Estimate {
    /// The upload, each commitment, the openings, FRI and the rest. They declare memory that any proof needs, and some need more.
    pub(super) stages: Vec<Stage>,
    /// The bytes of all its commitments if they are kept whole, and about the most that the proof then holds.
    pub(super) commitment_bytes: u64,
    pub(super) peak_bytes: u64,
    /// Of FRI's first codeword.
    pub(super) log_length: u32,
}

impl Scheme {
    pub(super) fn estimate(&self, plan: &Plan) -> Result<Estimate> {
        let (field, salt) = (&self.field, self.options.salt);
        let footprints =
            plan.commitments.iter().map(|(_, shapes)| self.footprint(shapes)).collect::<Result<Vec<_>>>()?;
        let Some((_, uploaded)) = plan.commitments.first() else {
            return Err(primeshade_host::error!(InvalidInput, "the plan has no commitments; expected at least one"));
        };
        let bytes_of = |shape: &Shape| (u64::from(shape.count * shape.columns) * field.value_bytes()) << shape.log_rows;
        let upload_bytes = uploaded.iter().map(bytes_of).sum();
        let mut log_heights: Vec<u32> =
            plan.commitments.iter().flat_map(|own| &own.1).map(|shape| shape.log_rows).collect();
        let log_rows = log_heights.iter().copied().max().unwrap_or(0);
        let log_length = self.log_height(log_rows);
        log_heights.extend(log_heights.clone().iter().map(|log_rows| log_rows + self.log_masking()));
        log_heights.extend(&plan.log_periods);

        let mut stages =
            vec![Stage::upload(upload_bytes).dispatching(self.programs(&log_heights)).filling_spare_memory()];
        // Constraints and openings read the first commitment, and take a fraction of its time.
        let first_work = footprints[0].work;
        stages.extend(footprints.iter().map(|own| {
            let stage = Stage::compute(own.work + first_work / 16).with_scratch(&[own.window_bytes]);
            stage.with_results(&own.tree).with_results(&[own.coefficient_bytes])
        }));
        let layer_columns = 2 * field.degree + salt;
        stages.extend([
            // The reciprocals at two points, and the first codeword.
            Stage::compute(first_work / 16).with_scratch(&[PAIR_BYTES << log_length, (PAIR_BYTES / 2) << log_length]),
            // FRI also waits for a root in each round, and has about one for each halving.
            Stage::compute(self.hash_work(1 << log_length, layer_columns)).with_waits(log_rows),
            Stage::compute(0),
        ]);

        let commitment_bytes = footprints.iter().map(|own| own.extended_bytes + own.tree.iter().sum::<u64>()).sum();
        // All FRI's layers together have as many leaves as the first codeword has values, and so have the reciprocals of
        // the tallest matrices. A commitment's polynomials, and its transforms' scratch, last only while it is made.
        let leaf_bytes = u64::from(layer_columns) * field.value_bytes() + 2 * DIGEST_BYTES + 2 * PAIR_BYTES;
        let scratch = footprints.iter().map(|own| own.coefficient_bytes + own.extended_bytes / 2).max().unwrap_or(0);
        let peak_bytes = commitment_bytes + (leaf_bytes << log_length) + upload_bytes + scratch;
        Ok(Estimate { stages, commitment_bytes, peak_bytes, log_length })
    }

    /// Fails unless a commitment to these groups is within the device's limits.
    fn footprint(&self, shapes: &[Shape]) -> Result<Footprint> {
        let (field, options, mut footprint) = (&self.field, &self.options, Footprint::default());
        let log_most = field.base.roots.len().min(32) as u32 - 1;
        let mut level_columns = [0u32; 32];
        for shape in shapes {
            let log_height = self.log_height(shape.log_rows.min(32));
            ensure!(
                log_height <= log_most,
                TooLarge,
                "a matrix would have 2^{log_height} rows; expected at most 2^{log_most}"
            );
            ensure!(
                shape.count > 0 && shape.columns > 0,
                InvalidInput,
                "a group is empty; expected at least one column"
            );
            let stride = u64::from(shape.columns) + u64::from(options.random_columns + options.salt);
            let columns = stride.saturating_mul(shape.count.into());
            field.check_fits("a row's values at the opening points", columns.saturating_mul(PAIR_BYTES))?;
            level_columns[log_height as usize] = level_columns[log_height as usize].saturating_add(columns as u32);
            let unsalted = columns - u64::from(shape.count * options.salt);
            footprint.coefficient_bytes += (unsalted * field.value_bytes()) << (log_height - options.log_blowup);
        }
        for (log_height, columns) in (0..).zip(level_columns).filter(|&(_, columns)| columns > 0) {
            let rows = 1u32 << log_height;
            field.check_fits("one column of the extended trace", u64::from(rows) * field.value_bytes())?;
            let bytes = field.chunking(rows, columns)?.bytes();
            footprint.extended_bytes += bytes;
            footprint.window_bytes = footprint.window_bytes.max(bytes >> options.log_blowup);
            footprint.work += self.hash_work(rows, columns);
            // The tallest comes last, and has the tree.
            footprint.tree = nodes::layout(&field.base, rows, columns, options.hash)?.0.sizes();
        }
        Ok(footprint)
    }

    /// A leaf also has a parent, which takes as long as 32 bytes more.
    pub(super) fn hash_work(&self, rows: u32, columns: u32) -> u64 {
        let hashing = Hashing::new(self.options.hash, &self.field.base);
        hashing.work(u64::from(rows) * u64::from(columns + hashing.rate()))
    }
}
