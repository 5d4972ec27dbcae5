//! An AIR that is loaded on a GPU. Nothing here depends on the hash, or on the types that hiding changes.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use p3_air::BaseAir;
use p3_air::symbolic::AirLayout;
use p3_field::PrimeCharacteristicRing;
use p3_fri::FriParameters;
use p3_uni_stark::{StarkShape, get_log_num_quotient_chunks};
use primeshade::stark::scheme::{
    Challenge, Commitment, HostMatrix, Job, Plan, Scheme, SchemeOptions, Shape, Values, WeightedSum,
};
use primeshade::{Context, FieldOptions, TaskOptions};
use primeshade_host::{Error, Result, ensure, error};

use crate::air::Frame;
use crate::config::{RANDOM_COLUMNS, with_trees};
use crate::field::{matrix_of, plain};
use crate::size::{ProofSize, Settings};
use crate::{DataAir, GpuField};

/// A tree's nodes are one array, of less than 4 GiB.
const LOG_MOST_LEAVES: usize = 25;
/// In the rows that are queried, and the final polynomial. With their paths, they then fit the 64 MiB that a verifier takes.
const MOST_PROOF_VALUES: u64 = 1 << 22;

pub(crate) struct Instance<F> {
    pub(crate) air: DataAir<F>,
    pub(crate) fri: FriParameters<()>,
    pub(crate) scheme: Scheme,
    pub(crate) sum: WeightedSum,
    pub(crate) preprocessed: Option<Commitment>,
    pub(crate) settings: Settings,
    constants: Vec<u64>,
    /// Row-major, for the longest period.
    periodic: Vec<F>,
    /// Plonky3 finds the count of chunks from the symbolic constraints, which takes milliseconds. The key is the trace's
    /// height if the AIR has periodic columns, since only then does the count depend on it.
    log_chunks: Mutex<HashMap<Option<usize>, usize>>,
}

impl<F: GpuField> Instance<F> {
    /// Of the extended trace.
    const LOG_MOST_HEIGHT: usize = if F::TWO_ADICITY < LOG_MOST_LEAVES { F::TWO_ADICITY } else { LOG_MOST_LEAVES };

    pub(crate) async fn load(
        context: &Context,
        air: DataAir<F>,
        fri: &FriParameters<()>,
        settings: Settings,
        task: &TaskOptions,
    ) -> Result<Self> {
        let (Settings { hash, salt, .. }, hiding) = (settings, settings.hiding());
        let grinds = fri.batch_proof_of_work_bits + fri.commit_proof_of_work_bits + fri.query_proof_of_work_bits > 0;
        let options = SchemeOptions::new(fri.log_blowup as u32).hash(hash).grinds(grinds);
        let options = options.hiding((hiding * RANDOM_COLUMNS) as u32, salt as u32);
        let scheme = Scheme::new(&context.field(F::NAME, &FieldOptions::new())?, &options)?;
        let (nodes, roots, constants) = air.compile();
        let mut instance = Self {
            sum: scheme.compile_sum(&nodes, &roots)?,
            scheme,
            periodic: air.periodic_columns_matrix().map_or_else(Vec::new, |matrix| matrix.values),
            fri: with_trees(fri, ()),
            air,
            preprocessed: None,
            settings,
            constants,
            log_chunks: Mutex::default(),
        };
        // A periodic column's degree is a smaller share of a taller trace's, so the tallest allows the most.
        let tallest = 1 << Self::LOG_MOST_HEIGHT.saturating_sub(hiding + fri.log_blowup);
        instance.log_chunks(instance.air.fixed_rows().unwrap_or(tallest))?;
        if let Some((table, rows)) = instance.air.preprocessed_table().zip(instance.air.fixed_rows()) {
            instance.shape(rows as u64)?;
            instance.preprocessed = Some(instance.scheme.commit_public(&[table], &[], task).await?);
        }
        Ok(instance)
    }

    /// Fails unless a proof of this trace can be made.
    pub(crate) fn shape_of(&self, trace: &HostMatrix<'_>, public_values: &[F]) -> Result<StarkShape> {
        let (given, expected) = (public_values.len(), self.air.num_public_values());
        ensure!(
            given == expected,
            InvalidInput,
            "there are {given} public values; expected {expected}, as the AIR has"
        );
        let (bytes, columns, size) = (trace.byte_length(), self.air.width(), size_of::<F::Word>());
        ensure!(
            bytes.is_multiple_of((columns * size) as u64),
            InvalidInput,
            "the trace has {bytes} bytes, which cuts a row; expected rows of {columns} elements, each of {size} bytes"
        );
        self.shape(bytes / (columns * size) as u64)
    }

    fn shape(&self, rows: u64) -> Result<StarkShape> {
        let (air, fri, hiding) = (&self.air, &self.fri, self.settings.hiding());
        ensure!(rows.is_power_of_two(), InvalidInput, "the trace has {rows} rows; expected a power of two");
        let (log_rows, log_most) = (rows.ilog2() as usize, Self::LOG_MOST_HEIGHT);
        let log_height = log_rows + hiding + fri.log_blowup;
        ensure!(
            log_height <= log_most,
            TooLarge,
            "the trace's {rows} rows would be extended to 2^{log_height}; expected at most 2^{log_most} in {}",
            F::NAME
        );
        let rows = rows as usize;
        let fixed = air.fixed_rows().unwrap_or(rows);
        ensure!(
            rows == fixed,
            InvalidInput,
            "the trace has {rows} rows; expected {fixed}, as the preprocessed columns have"
        );

        // Hiding adds a random value for each cell. Plonky3 requires a proof to reveal fewer values of a column than that.
        let points = 1 + usize::from(!air.file.next_row_columns.is_empty());
        let least_rows = [
            (air.file.longest_period(), "the longest period of a periodic column"),
            (hiding * 2 * (self.settings.degree * points + fri.num_queries), "to hide it from this many queries"),
            (
                if fri.log_final_poly_len > 0 { (2 << fri.log_final_poly_len) >> hiding } else { 0 },
                "for this logFinalPolyLen",
            ),
        ];
        for (least, reason) in least_rows {
            let least = least.next_power_of_two();
            ensure!(rows >= least, InvalidInput, "the trace has {rows} rows; expected at least {least}, {reason}");
        }

        let chunks = 1 << (self.log_chunks(rows)? + hiding);
        let values = ProofSize::new(air, fri, self.settings, log_height, chunks).queried_values;
        ensure!(
            values <= MOST_PROOF_VALUES,
            TooLarge,
            "the proof would have {values} values; expected at most {MOST_PROOF_VALUES}, so lower numQueries, maxLogArity \
             or logFinalPolyLen"
        );
        Ok(StarkShape::new(air, air.preprocessed_width(), log_rows + hiding, log_rows, chunks, hiding > 0, 0))
    }

    /// The logarithm of the quotient's count of chunks, before hiding doubles that. The quotient is computed from the
    /// extended trace, so this fails if it would have more chunks than the blow-up.
    fn log_chunks(&self, rows: usize) -> Result<usize> {
        let (air, hiding, log_blowup) = (&self.air, self.settings.hiding(), self.fri.log_blowup);
        let mut known = self.log_chunks.lock().unwrap_or_else(PoisonError::into_inner);
        let find = || get_log_num_quotient_chunks::<F, _>(air, AirLayout::from_air(air), rows, hiding);
        let log_chunks = *known.entry((air.num_periodic_columns() > 0).then_some(rows)).or_insert_with(find);
        ensure!(
            log_chunks <= log_blowup,
            InvalidInput,
            "logBlowup is {log_blowup}, which allows constraints of degree {}; expected at least {log_chunks} for this AIR",
            (1 << log_blowup) + 1 - hiding
        );
        Ok(log_chunks)
    }

    pub(crate) fn plan(&self, shape: &StarkShape) -> Plan {
        let group = |count: usize, columns: usize| {
            vec![Shape { log_rows: shape.log_degree as u32, count: count as u32, columns: columns as u32 }]
        };
        let degree = self.settings.degree;
        let mut commitments =
            vec![("trace", group(1, shape.main_width)), ("quotient", group(shape.num_quotient_chunks, degree))];
        commitments.extend((self.settings.hiding() > 0).then(|| ("quotient", group(1, degree))));
        Plan { commitments, log_periods: Vec::from_iter(self.air.file.longest_period().checked_ilog2()) }
    }

    /// Plonky3 folds the constraints by Horner's rule, so the last one has the lowest power.
    pub(crate) fn weights(&self, alpha: F::Extension) -> Vec<Challenge> {
        let powers = alpha.powers().collect_n(self.air.file.constraints.len());
        powers.into_iter().rev().map(plain::<F>).collect()
    }

    pub(crate) fn constants(&self, public_values: &[F]) -> Vec<u64> {
        public_values.iter().map(F::as_canonical_u64).chain(self.constants.iter().copied()).collect()
    }

    pub(crate) fn periodic_table(&self) -> Option<HostMatrix<'_>> {
        (!self.periodic.is_empty()).then(|| matrix_of(&self.periodic, self.air.num_periodic_columns()))
    }

    /// Why a proof failed: the first row and constraint that the trace breaks, or else `cause`.
    pub(crate) async fn explain(
        &self,
        job: &mut Job<'_>,
        (trace, public_values): (&HostMatrix<'_>, &[F]),
        alpha: F::Extension,
        cause: &str,
    ) -> Result<Error> {
        let (log_rows, preprocessed) = (self.shape_of(trace, public_values)?.log_degree, self.air.preprocessed_table());
        let unexplained = error!(
            InvalidProof,
            "the proof does not verify, though the trace breaks no constraint: {cause}. A constraint may have several \
             factors of isTransition, for which Plonky3's quotient can be too short"
        );
        let mut uploaded = Vec::new();
        for matrix in [Some(trace), preprocessed.as_ref(), self.periodic_table().as_ref()] {
            uploaded.push(job.upload(matrix.as_slice()).await?.pop());
        }
        let matrices: Vec<_> = uploaded.iter().map(Option::as_ref).collect();
        let values = Values { constants: &self.constants(public_values), weights: &self.weights(alpha) };
        let Some(row) = job.first_nonzero_row(&self.sum, &matrices, values).await? else { return Ok(unexplained) };

        let rows = 1u32 << log_rows;
        let read = |table: Option<&HostMatrix<'_>>| {
            let values = |row| table.map_or(Ok(Vec::new()), |table| self.scheme.read_rows(table, row..row + 1));
            Result::Ok(
                [values(row)?, values((row + 1) % rows)?].map(|row| Vec::from_iter(row.into_iter().map(F::from_u64))),
            )
        };
        let (trace, preprocessed) = (read(Some(trace))?, read(preprocessed.as_ref())?);
        // The selectors are not normalised, so they are not 1 where they are not 0.
        let (root, peak) = (F::two_adic_generator(log_rows), F::from_u32(rows));
        let only_at = |place: u32, value: F| if row == place { value } else { F::ZERO };
        let values = self.air.evaluate(&Frame {
            trace: trace.each_ref().map(Vec::as_slice),
            preprocessed: preprocessed.each_ref().map(Vec::as_slice),
            periodic: &self.air.periodic_values(row as usize),
            public_values,
            selectors: [only_at(0, peak), only_at(rows - 1, peak * root), root.exp_u64(row.into()) - root.inverse()],
        });
        let broken = values.iter().position(|value| !value.is_zero());
        Ok(broken.map_or(unexplained, |index| {
            error!(InvalidProof, "row {row} of the trace breaks constraint {index}, each counted from 0")
        }))
    }
}
