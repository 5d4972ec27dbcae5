//! A statement that is loaded on a GPU. Nothing here depends on the hash, or on the types that hiding changes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use p3_air::BaseAir;
use p3_lookup::check_multiplicity_height_bound;
use primeshade::stark::scheme::{Commitment, HostMatrix, Plan, Scheme, SchemeOptions, Shape};
use primeshade::{Context, FieldOptions, TaskOptions};
use primeshade_host::{Result, ensure};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::field::{degree, matrix_of};
use crate::program::Program;
use crate::settings::PREPROCESSED_SALT_SEED;
use crate::size::{ProofSize, TableSize};
use crate::statement::{LayoutKey, Statement};
use crate::{DataAir, GpuField};

/// A tree's nodes are one array, of less than 4 GiB.
const LOG_MOST_LEAVES: usize = 25;
/// In the rows that are queried, and the final polynomial. With their paths, they then fit the 64 MiB that a verifier takes.
const MOST_PROOF_VALUES: u64 = 1 << 22;

pub(crate) struct Instance<F: GpuField> {
    pub(crate) statement: Arc<Statement<F>>,
    pub(crate) scheme: Scheme,
    /// It has a group for each table that has such columns.
    pub(crate) preprocessed: Option<Commitment>,
    /// Each table's periodic columns, row-major, for their longest period.
    periodic: Vec<Vec<F>>,
    programs: Mutex<HashMap<LayoutKey, Arc<Program<F>>>>,
}

/// One table of one proof, checked.
pub(crate) struct Table<'a, F: GpuField> {
    pub(crate) air: &'a DataAir<F>,
    pub(crate) program: Arc<Program<F>>,
    pub(crate) log_rows: usize,
    /// The logarithm of the quotient's count of chunks, after hiding has doubled that.
    pub(crate) log_chunks: usize,
    pub(crate) trace: &'a HostMatrix<'a>,
    pub(crate) periodic: Option<HostMatrix<'a>>,
    pub(crate) public_values: &'a [F],
}

impl<F: GpuField> Table<'_, F> {
    /// The count of its columns of fractions.
    pub(crate) fn lookups(&self) -> usize {
        self.program.layout.lookups.len()
    }
}

impl<F: GpuField> Instance<F> {
    /// Of an extended trace.
    const LOG_MOST_HEIGHT: usize = if F::TWO_ADICITY < LOG_MOST_LEAVES { F::TWO_ADICITY } else { LOG_MOST_LEAVES };

    pub(crate) async fn load(context: &Context, statement: Arc<Statement<F>>, task: &TaskOptions) -> Result<Self> {
        let Statement { airs, fri, settings, .. } = &*statement;
        let options = SchemeOptions::new(fri.log_blowup as u32)
            .hash(settings.hash)
            .hiding(settings.random_columns() as u32, settings.salt as u32)
            .grinds(fri.batch_proof_of_work_bits + fri.commit_proof_of_work_bits + fri.query_proof_of_work_bits > 0)
            .has_fractions(airs.iter().any(|air| !air.0.file.lookups().is_empty()));
        let mut instance = Self {
            scheme: Scheme::new(&context.field(F::NAME, &FieldOptions::new())?, &options)?,
            periodic: airs
                .iter()
                .map(|air| air.periodic_columns_matrix().map_or_else(Vec::new, |own| own.values))
                .collect(),
            preprocessed: None,
            programs: Mutex::default(),
            statement: statement.clone(),
        };
        // A periodic column's degree is a smaller share of a taller trace's, so the tallest allows the most.
        let tallest = 1 << Self::LOG_MOST_HEIGHT.saturating_sub(statement.log_height(0));
        for (table, air) in airs.iter().enumerate() {
            let fixed_rows = air.0.fixed_rows();
            statement.about(table, instance.program(table, fixed_rows.unwrap_or(tallest)))?;
            statement.about(table, fixed_rows.map_or(Ok(()), |rows| instance.check_rows(table, rows as u64)))?;
        }
        instance.preprocessed = instance.commit_preprocessed(task).await?;
        Ok(instance)
    }

    async fn commit_preprocessed(&self, task: &TaskOptions) -> Result<Option<Commitment>> {
        let (statement, salt) = (&self.statement, self.statement.settings.salt);
        let matrices: Vec<_> = statement.airs.iter().filter_map(|air| air.0.preprocessed_matrix()).collect();
        if matrices.is_empty() {
            return Ok(None);
        }
        // Plonky3 draws the salts of each matrix in turn, row by row.
        let mut generator = StdRng::from_seed(PREPROCESSED_SALT_SEED);
        let heights = statement.airs.iter().filter_map(|air| air.0.fixed_rows()).filter(|_| salt > 0);
        let draw = |rows: usize| {
            Vec::from_iter((0..(rows * salt) << statement.log_height(0)).map(|_| F::draw(&mut generator)))
        };
        let salts: Vec<Vec<F>> = heights.map(draw).collect();
        let salts: Vec<_> = salts.iter().map(|values| matrix_of(values, salt)).collect();
        self.scheme.commit_public(&matrices, &salts, task).await.map(Some)
    }

    /// Fails unless a proof of these traces can be made. There is a trace for each AIR.
    pub(crate) fn tables<'a>(
        &'a self,
        traces: &'a [HostMatrix<'a>],
        public_values: &'a [Vec<F>],
    ) -> Result<Vec<Table<'a, F>>> {
        let (statement, count) = (&self.statement, public_values.len());
        ensure!(
            count == traces.len(),
            InvalidInput,
            "there are {count} lists of public values; expected {}, one for each AIR",
            traces.len()
        );
        let table = |table: usize| statement.about(table, self.table(table, &traces[table], &public_values[table]));
        let tables = (0..count).map(table).collect::<Result<Vec<_>>>()?;

        let lookups: Vec<_> = tables.iter().map(|table| table.program.layout.lookups.clone()).collect();
        let heights: Vec<usize> = tables.iter().map(|table| 1 << table.log_rows).collect();
        ensure!(
            check_multiplicity_height_bound(&lookups, &heights).is_ok(),
            InvalidInput,
            "at these heights the lookups' counts could add up to the modulus, and so wrap around to zero; expected fewer \
             rows or lookups, or a larger field"
        );
        let size = |table: &Table<'_, F>| TableSize {
            log_rows: table.log_rows,
            chunks: 1 << table.log_chunks,
            lookups: table.lookups(),
        };
        let values = ProofSize::new(statement, &Vec::from_iter(tables.iter().map(size))).queried_values;
        ensure!(
            values <= MOST_PROOF_VALUES,
            TooLarge,
            "the proof would have {values} values; expected at most {MOST_PROOF_VALUES}, so lower numQueries, maxLogArity \
             or logFinalPolyLen"
        );
        Ok(tables)
    }

    fn table<'a>(&'a self, table: usize, trace: &'a HostMatrix<'a>, public_values: &'a [F]) -> Result<Table<'a, F>> {
        let air = &self.statement.airs[table].0;
        let (given, expected) = (public_values.len(), air.num_public_values());
        ensure!(
            given == expected,
            InvalidInput,
            "there are {given} public values; expected {expected}, as the AIR has"
        );
        let (bytes, columns, size) = (trace.byte_length(), self.statement.given_columns(table), size_of::<F::Word>());
        ensure!(
            bytes.is_multiple_of((columns * size) as u64),
            InvalidInput,
            "the trace has {bytes} bytes, which cuts a row; expected rows of {columns} elements, each of {size} bytes"
        );
        let rows = bytes / (columns * size) as u64;
        self.check_rows(table, rows)?;
        let (program, periodic) = (self.program(table, rows as usize)?, &self.periodic[table]);
        let periodic = (!periodic.is_empty()).then(|| matrix_of(periodic, air.num_periodic_columns()));
        let (log_rows, log_chunks) =
            (rows.ilog2() as usize, program.layout.log_chunks + self.statement.settings.hiding());
        Ok(Table { air, program, log_rows, log_chunks, trace, periodic, public_values })
    }

    fn check_rows(&self, table: usize, rows: u64) -> Result<()> {
        ensure!(rows.is_power_of_two(), InvalidInput, "the trace has {rows} rows; expected a power of two");
        let (log_height, log_most) = (self.statement.log_height(rows.ilog2() as usize), Self::LOG_MOST_HEIGHT);
        ensure!(
            log_height <= log_most,
            TooLarge,
            "the trace's {rows} rows would be extended to 2^{log_height}; expected at most 2^{log_most} in {}",
            F::NAME
        );
        let rows = rows as usize;
        let fixed = self.statement.airs[table].0.fixed_rows().unwrap_or(rows);
        ensure!(
            rows == fixed,
            InvalidInput,
            "the trace has {rows} rows; expected {fixed}, as the preprocessed columns have"
        );

        self.statement.check_least_rows(table, rows)
    }

    /// The quotient is computed from the extended trace, so this fails if it would have more chunks than the blow-up.
    fn program(&self, table: usize, rows: usize) -> Result<Arc<Program<F>>> {
        let (statement, log_blowup) = (&self.statement, self.statement.fri.log_blowup);
        let mut known = self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        let key = statement.key(table, rows);
        if let Some(program) = known.get(&key) {
            return Ok(program.clone());
        }
        let layout = statement.layout(table, rows);
        ensure!(
            layout.log_chunks <= log_blowup,
            InvalidInput,
            "logBlowup is {log_blowup}, which allows constraints of degree {}; expected at least {} for this AIR{}",
            (1 << log_blowup) + 1 - statement.settings.hiding(),
            layout.log_chunks,
            if layout.lookups.is_empty() { "" } else { ", whose lookups and their flags add constraints too" }
        );
        // Another height has the same program if it has as many chunks, since those decide which lookups share a column.
        let twin =
            known.iter().find(|(other, program)| other.0 == table && program.layout.log_chunks == layout.log_chunks);
        let program = match twin {
            Some((_, program)) => program.clone(),
            None => Arc::new(Program::new(&self.scheme, &statement.airs[table].0, layout)?),
        };
        known.insert(key, program.clone());
        Ok(program)
    }

    pub(crate) fn plan(&self, tables: &[Table<'_, F>]) -> Plan {
        let (degree, hiding) = (degree::<F>(), self.statement.settings.hiding());
        // From a table's count of matrices, and their columns.
        let groups = |shape: &dyn Fn(&Table<'_, F>) -> (usize, usize)| {
            let group = |table: &Table<'_, F>| {
                let (count, columns) = shape(table);
                (count > 0).then_some(Shape {
                    log_rows: table.log_rows as u32,
                    count: count as u32,
                    columns: columns as u32,
                })
            };
            Vec::from_iter(tables.iter().filter_map(group))
        };
        let mut commitments = vec![
            ("trace", groups(&|table| (1, table.air.width()))),
            ("lookups", groups(&|table| (table.lookups().min(1), (table.lookups() + 1) * degree))),
            ("quotient", groups(&|table| (1 << table.log_chunks, degree))),
            ("quotient", groups(&|_| (hiding, degree))),
        ];
        commitments.retain(|(_, groups)| !groups.is_empty());
        let log_periods = tables.iter().filter_map(|table| table.air.file.longest_period().checked_ilog2()).collect();
        Plan { commitments, log_periods }
    }
}
