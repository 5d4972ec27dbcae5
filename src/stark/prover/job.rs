//! The stages of one proof. Each queues its work, and waits only for what the transcript must observe next.

use futures_util::future::try_join_all;
use primeshade_host::Result;

use super::commitment::{Commitment, MatrixBatch, transform};
use super::field::{Challenge, lift, reversed};
use super::fri::{Codeword, OpenedMatrix, PAIR_BYTES, Points};
use super::grind::{Puzzle, grind};
use super::masks::Masks;
use super::quotient::{Evaluation, finish_chunks};
use super::{Backend, Table};
use crate::gpu::Matrix;
use crate::ntt::Kind;
use crate::runner::{Call, Stage};
use crate::stark::hash::Hashing;
use crate::stark::opening::open_together;
use crate::stark::{Opening, tree};
use crate::{NttOptions, Order, TaskOptions};

/// What is to be proved. The trace has a power of two of rows.
pub struct Statement<'a> {
    pub trace: &'a Table<'a>,
    /// The periodic columns, each repeated to the longest period.
    pub periodic: Option<&'a Table<'a>>,
    /// What `Node::Constant` reads.
    pub constants: &'a [u64],
    /// The quotient has 2^log_chunks chunks, each as long as the trace.
    pub log_chunks: u32,
}

/// One proof in the making. Under a budget, others wait until it is dropped.
pub struct Job<'a> {
    backend: &'a Backend,
    statement: &'a Statement<'a>,
    log_rows: u32,
    masks: Option<Masks>,
    call: Call<'a>,
    stages: Stages,
}

struct Stages {
    upload: TaskOptions,
    trace: TaskOptions,
    quotient: TaskOptions,
    open: TaskOptions,
    fri: TaskOptions,
    rest: TaskOptions,
}

/// Commitments that are open at ζ, and some of them at the next point too.
pub struct Opened<'a> {
    /// For each commitment, matrix, point and column.
    pub values: Vec<Vec<Vec<Vec<Challenge>>>>,
    commitments: Vec<&'a Commitment>,
    points: Points,
}

impl Backend {
    /// Fails at once if the proof's commitments could not all be held.
    pub async fn begin<'a>(&'a self, statement: &'a Statement<'a>, task: &TaskOptions) -> Result<Job<'a>> {
        let (field, setup, gpu) = (&self.field, &self.setup, self.field.gpu());
        let log_rows = statement.trace.rows(field).ilog2();
        let log_masked_rows = log_rows + u32::from(setup.is_hiding());
        let rows = 1 << (log_masked_rows + setup.log_blowup);
        let shapes = [self.batch(1, statement.trace.columns()), self.batch(1 << statement.log_chunks, field.degree)];
        field.check_fits("one column of the extended trace", u64::from(rows) * field.value_bytes())?;
        let mut sizes = Vec::new();
        for columns in shapes.map(MatrixBatch::all_columns) {
            field.check_fits("a row's values at the opening points", u64::from(columns) * PAIR_BYTES)?;
            sizes.extend(field.chunking(rows, columns)?.sizes());
            sizes.extend(tree::layout(&field.base, rows, columns, setup.hash)?.1);
        }

        let log_period = statement.periodic.map_or(log_rows, |table| table.rows(field).ilog2());
        let programs = self.programs(&[log_rows, log_masked_rows, log_period]);
        // A leaf also has a parent, which takes as long as 32 bytes more.
        let hashing = Hashing::new(setup.hash, &field.base);
        let hash_work = |columns: u32| hashing.work(u64::from(rows) * u64::from(columns + hashing.rate()));
        let [trace_work, quotient_work] = shapes.map(|batch| hash_work(batch.all_columns()));
        let stages = vec![
            Stage::upload(statement.trace.byte_length()),
            Stage::compute(trace_work).dispatching(programs).with_results(&sizes).filling_spare_memory(),
            Stage::compute(quotient_work + trace_work / 8),
            Stage::compute(trace_work / 16),
            // FRI also waits for a root in each round, and has about one for each halving.
            Stage::compute(hash_work(2 * field.degree + setup.salt)).with_waits(log_rows),
            Stage::compute(0),
        ];
        let mut call = Call::begin(gpu, stages, task).await?;
        let [upload, trace, quotient, open, fri, rest] = call.next_stages();
        let stages = Stages { upload, trace, quotient, open, fri, rest };
        // The stages' scratch is never all in use at once, and making it again would slow the next proof.
        // This is just short of twice the commitments.
        gpu.memory().keep_for_reuse(sizes.iter().sum::<u64>() * 127 / 64);
        let masks = setup.is_hiding().then(|| Masks::fresh(field)).transpose()?;
        Ok(Job { backend: self, statement, log_rows, masks, call, stages })
    }

    fn batch(&self, count: u32, columns: u32) -> MatrixBatch {
        MatrixBatch { count, columns: columns + self.setup.random_columns, salt: self.setup.salt }
    }
}

impl Job<'_> {
    /// Of the last stages, which are the caller's.
    pub fn report(&self, stage: &'static str, fraction: f64) {
        self.stages.rest.report(stage, fraction);
    }

    pub async fn commit_trace(&mut self) -> Result<Commitment> {
        let (backend, Backend { field, setup, .. }) = (self.backend, self.backend);
        let mut trace = self.statement.trace.upload(field, &self.stages.upload).await?;
        self.call.compiled().await?;
        self.stages.trace.report("trace", 0.0);
        let batch = backend.batch(1, trace.columns());
        if let Some(masks) = &mut self.masks {
            trace = masks.mask_trace(&trace, setup.random_columns)?;
        }
        let extended = backend.extend(&trace, batch, setup.log_blowup, field.generator)?;
        drop(trace);
        self.commit(extended, batch).await
    }

    pub async fn commit_quotient(
        &mut self,
        trace: &Commitment,
        preprocessed: Option<&Commitment>,
        alpha: Challenge,
    ) -> Result<Commitment> {
        let (backend, field, log_chunks) = (self.backend, &self.backend.field, self.statement.log_chunks);
        self.stages.quotient.report("quotient", 0.0);
        let matrices = (trace.matrix(), preprocessed.map(Commitment::matrix));
        let values = self.evaluate(matrices, alpha, field.generator, log_chunks).await?;
        let whole = MatrixBatch { count: 1, columns: values.columns(), salt: 0 };
        let bit_reversed = NttOptions::new().input_order(Order::BitReversed);
        let interpolated =
            transform(field, &values, whole, 0, |columns| backend.plan(&values, columns, Kind::Inverse, bit_reversed))?;
        drop(values);

        let batch = backend.batch(1 << log_chunks, field.degree);
        let (rows, columns) = (interpolated.rows(), batch.count * batch.columns);
        let coefficients = match &mut self.masks {
            Some(masks) => masks.random_matrix(2 * rows, columns)?,
            None => field.allocate(rows, columns)?,
        };
        finish_chunks(field, &interpolated, &coefficients);
        drop(interpolated);
        self.commit_coefficients(coefficients, batch).await
    }

    /// When hiding, the random polynomial that masks FRI's first codeword.
    pub async fn commit_random(&mut self) -> Result<Option<Commitment>> {
        let Some(masks) = &mut self.masks else { return Ok(None) };
        let batch = self.backend.batch(1, self.backend.field.degree);
        let coefficients = masks.random_matrix(2 << self.log_rows, batch.columns)?;
        self.commit_coefficients(coefficients, batch).await.map(Some)
    }

    /// Each commitment comes with whether to open it at the next point too.
    pub async fn open<'a>(&self, requests: &[(&'a Commitment, bool)], zeta: Challenge) -> Result<Opened<'a>> {
        let Backend { field, setup, .. } = self.backend;
        self.stages.open.report("open", 0.0);
        let rows = requests[0].0.matrix().rows();
        let points = Points::new(field, zeta, field.root(self.log_rows), rows.ilog2())?;
        let values = try_join_all(requests.iter().map(|&(commitment, has_next)| {
            let (result, batch) = (points.evaluate(commitment.matrix(), rows >> setup.log_blowup), commitment.batch);
            async move {
                let pairs = field.challenges(&field.read_values(&[result?]).await?);
                let matrix = |pairs: &[Challenge]| {
                    let at =
                        |point| pairs.iter().skip(point).step_by(2).take(batch.columns as usize).copied().collect();
                    (0..=usize::from(has_next)).map(at).collect()
                };
                Result::Ok(pairs.chunks(pairs.len() / batch.count as usize).map(matrix).collect())
            }
        }));
        let values = values.await?;
        Ok(Opened { values, commitments: requests.iter().map(|request| request.0).collect(), points })
    }

    /// FRI's first codeword. `log_arity` is that of its fold, if it has one.
    pub fn combine(&self, opened: Opened<'_>, alpha: Challenge, log_arity: Option<u32>) -> Result<Codeword> {
        let field = &self.backend.field;
        let codeword = self.codeword(opened.commitments[0].matrix().rows(), log_arity)?;
        codeword.matrix.chunks().clear_from(field.gpu(), 0);
        let mut powers = field.series(lift(1), alpha);
        for (commitment, matrices) in opened.commitments.iter().zip(&opened.values) {
            // Only a commitment of one matrix is opened at two points.
            let ratio = field.extension_pow(alpha, commitment.batch.columns);
            let claims = vec![lift(0); matrices[0].len()];
            let mut opening = OpenedMatrix { matrix: commitment.matrix(), weights: Vec::new(), claims, ratio };
            for matrix in matrices {
                for (point, values) in matrix.iter().enumerate() {
                    for (&value, power) in values.iter().zip(&mut powers) {
                        opening.claims[point] =
                            field.extension_add(opening.claims[point], field.extension_mul(value, power));
                        opening.weights.extend((point == 0).then_some(power));
                    }
                }
                opening.weights.extend((0..commitment.batch.salt).map(|_| lift(0)));
            }
            opened.points.add_quotient(&opening, &codeword)?;
        }
        Ok(codeword)
    }

    pub async fn commit_codeword(&mut self, codeword: &Codeword) -> Result<Commitment> {
        let Backend { field, setup, .. } = self.backend;
        let first_length = 1u32 << (self.log_rows + u32::from(setup.is_hiding()) + setup.log_blowup);
        self.stages.fri.report("fri", 1.0 - f64::from(codeword.length()) / f64::from(first_length));
        let batch = MatrixBatch { count: 1, columns: field.degree << codeword.log_arity, salt: setup.salt };
        self.commit(codeword.matrix.clone(), batch).await
    }

    /// A fold of any arity is binary ones, by β, β², β⁴ and so on. `log_arity` is that of the next fold, if there is one.
    pub fn fold(&self, mut codeword: Codeword, mut beta: Challenge, log_arity: Option<u32>) -> Result<Codeword> {
        let field = &self.backend.field;
        for folds_left in (0..codeword.log_arity).rev() {
            let folded = self.codeword(codeword.length() / 2, log_arity.filter(|_| folds_left == 0))?;
            codeword.fold(field, beta, &folded);
            (codeword, beta) = (folded, field.extension_mul(beta, beta));
        }
        Ok(codeword)
    }

    /// A codeword's first values, up to so many. The read does not borrow the job, so it can share a wait with a stage.
    pub fn read_codeword(
        &self,
        codeword: &Codeword,
        most: usize,
    ) -> impl Future<Output = Result<Vec<Challenge>>> + use<> {
        let (field, matrix) = (self.backend.field.clone(), codeword.matrix.clone());
        let unsalted = (field.degree << codeword.log_arity) as usize;
        async move {
            let leaves = field.read_matrix(&matrix).await?;
            let values = leaves.chunks(matrix.columns() as usize).flat_map(|leaf| field.challenges(&leaf[..unsalted]));
            Ok(values.take(most).collect())
        }
    }

    pub async fn grind(&self, puzzle: &Puzzle, bits: u32) -> Result<u64> {
        grind(&self.backend.field, self.backend.setup.hash, puzzle, bits).await
    }

    /// The rows of each commitment at its indices, with their salts and paths.
    pub async fn query(&self, queries: &[(&Commitment, &[usize])]) -> Result<Vec<Vec<Opening>>> {
        self.report("queries", 0.0);
        let requests: Vec<_> = queries.iter().map(|&(commitment, indices)| (&commitment.tree, indices)).collect();
        open_together(self.backend.field.gpu(), &requests).await
    }

    /// The first row where the constraints, combined by a random α, are not zero. This uploads the trace again.
    pub async fn first_broken_row(&self, preprocessed: Option<&Table<'_>>, alpha: Challenge) -> Result<Option<u32>> {
        let field = &self.backend.field;
        let trace = self.extended(self.statement.trace, 0, 1).await?;
        let preprocessed = match preprocessed {
            Some(table) => Some(self.extended(table, 0, 1).await?),
            None => None,
        };
        let values = field.read_matrix(&self.evaluate((&trace, preprocessed.as_ref()), alpha, 1, 0).await?).await?;
        let broken =
            (0..).zip(values.chunks(field.degree as usize)).filter(|(_, sum)| sum.iter().any(|&value| value > 0));
        Ok(broken.map(|(place, _)| reversed(place, self.log_rows)).min())
    }

    async fn extended(&self, table: &Table<'_>, log_blowup: u32, shift: u64) -> Result<Matrix> {
        let uploaded = table.upload(&self.backend.field, &TaskOptions::new()).await?;
        self.backend.extend(&uploaded, MatrixBatch { count: 1, columns: table.columns(), salt: 0 }, log_blowup, shift)
    }

    /// Queues [`Evaluation::quotient`], on the trace and any preprocessed columns.
    async fn evaluate(
        &self,
        (trace, preprocessed): (&Matrix, Option<&Matrix>),
        alpha: Challenge,
        shift: u64,
        log_cosets: u32,
    ) -> Result<Matrix> {
        let (Backend { field, bytecode, .. }, log_rows) = (self.backend, self.log_rows);
        // A column with a period of m rows is a polynomial in X^(n/m).
        let periodic = match self.statement.periodic {
            Some(table) => {
                Some(self.extended(table, log_cosets, field.pow(shift, (1 << log_rows) / table.rows(field))).await?)
            }
            None => None,
        };
        let (constants, periodic) = (self.statement.constants, periodic.as_ref());
        Evaluation { field, bytecode, constants, alpha, log_rows, log_cosets, shift, trace, preprocessed, periodic }
            .quotient()
    }

    fn codeword(&self, length: u32, log_arity: Option<u32>) -> Result<Codeword> {
        let Backend { field, setup, .. } = self.backend;
        Codeword::allocate(field, length, log_arity.unwrap_or(0), log_arity.map_or(0, |_| setup.salt))
    }

    /// Takes bit-reversed coefficients of polynomials in X/g.
    async fn commit_coefficients(&mut self, coefficients: Matrix, batch: MatrixBatch) -> Result<Commitment> {
        let (backend, log_blowup) = (self.backend, self.backend.setup.log_blowup);
        let options = NttOptions::new().input_order(Order::BitReversed);
        let extended = transform(&backend.field, &coefficients, batch, log_blowup, |columns| {
            Ok(backend.plan(&coefficients, columns, Kind::Extend { log_blowup }, options)?.of_coefficients())
        })?;
        drop(coefficients);
        self.commit(extended, batch).await
    }

    async fn commit(&mut self, matrix: Matrix, batch: MatrixBatch) -> Result<Commitment> {
        Commitment::new(&self.backend.field, matrix, batch, self.backend.setup.hash, self.masks.as_mut()).await
    }
}
