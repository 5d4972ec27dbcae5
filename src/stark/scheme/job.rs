//! The steps of one proof. Each queues its work, and waits only for what a transcript must observe next.

use primeshade_host::{Result, ensure};

use super::codeword::Codeword;
use super::commitment::{Commitment, Group};
use super::field::Challenge;
use super::fractions::Fractions;
use super::grind::{Puzzle, grind};
use super::level::{Level, Placement, Salts};
use super::machine::{Machine, Values, View};
use super::masks::{Masks, SaltPlaces};
use super::matrix::{Destination, GpuMatrix, HostMatrix, copy_rows, upload_all};
use super::points::{Claim, Points};
use super::polynomials::{Basis, Polynomials, interpolate};
use super::queries::{Answer, answer};
use super::quotient::{Source, WeightedSum, finish_chunks};
use super::{Plan, Scheme};
use crate::runner::Call;
use crate::{NttOptions, Order, TaskOptions};

/// One proof in the making. Under a budget, other jobs wait until it is dropped.
pub struct Job<'a> {
    scheme: &'a Scheme,
    masks: Option<Masks>,
    /// Whether its commitments keep only coefficients.
    is_compact: bool,
    /// Of FRI's first codeword.
    log_length: u32,
    call: Call<'a>,
    stages: Stages,
}

struct Stages {
    upload: Option<TaskOptions>,
    commitments: std::vec::IntoIter<(&'static str, TaskOptions)>,
    open: TaskOptions,
    fri: TaskOptions,
    rest: TaskOptions,
}

impl Scheme {
    /// Starts a proof. With hiding, it gets a fresh seed from the platform's secure generator.
    ///
    /// If the budget has no room for the extended matrices, the job keeps only their coefficients, and extends one coset at
    /// a time whenever it needs their values. Its results are the same. If even those cannot fit, this fails at once.
    pub async fn begin(&self, plan: &Plan, task: &TaskOptions) -> Result<Job<'_>> {
        let (estimate, memory) = (self.estimate(plan)?, self.field.gpu().memory());
        let mut call = Call::begin(self.field.gpu(), estimate.stages, task).await?;
        let [upload] = call.next_stages();
        let commitment = |&(name, _): &(&'static str, _)| (name, call.next_stages::<1>()[0].clone());
        let commitments = plan.commitments.iter().map(commitment).collect::<Vec<_>>().into_iter();
        let [open, fri, rest] = call.next_stages();

        let is_compact = estimate.peak_bytes > memory.spare() || memory.is_short();
        // The steps' scratch is never all in use at once, and making it again would slow the next proof.
        // This is just short of twice the commitments.
        memory.keep_for_reuse(estimate.commitment_bytes * 127 / 64);
        let masks = (self.options.salt > 0).then(|| Masks::fresh(&self.field)).transpose()?;
        let stages = Stages { upload: Some(upload), commitments, open, fri, rest };
        Ok(Job { scheme: self, masks, is_compact, log_length: estimate.log_length, call, stages })
    }
}

/// Polynomials, and their commitments.
impl Job<'_> {
    /// Copies matrices to the GPU, and waits until the job's kernels have compiled. Only the first call reports progress.
    pub async fn upload(&mut self, matrices: &[&HostMatrix<'_>]) -> Result<Vec<GpuMatrix>> {
        let uploaded = upload_all(&self.scheme.field, matrices, &self.stages.upload.take().unwrap_or_default()).await?;
        self.call.compiled().await.map(|()| uploaded)
    }

    /// Two matrices side by side. If one is shorter, zeros follow its rows.
    pub fn join(&self, GpuMatrix(left): &GpuMatrix, GpuMatrix(right): &GpuMatrix) -> Result<GpuMatrix> {
        let field = &self.scheme.field;
        let joined = field.allocate(left.rows().max(right.rows()), left.columns() + right.columns())?;
        joined.chunks().clear_from(field.gpu(), 0);
        copy_rows(field, left, 0..left.rows(), Destination::at_column(&joined, 0));
        copy_rows(field, right, 0..right.rows(), Destination::at_column(&joined, left.columns()));
        Ok(GpuMatrix(joined))
    }

    /// The polynomials that have a matrix's values on the subgroup of its height. With hiding they are masked, so that
    /// their values elsewhere are random.
    pub fn interpolate(&mut self, GpuMatrix(values): &GpuMatrix) -> Result<Polynomials> {
        let (Scheme { field, options }, mut matrix) = (self.scheme, values.clone());
        if let Some(masks) = &mut self.masks {
            matrix = masks.random_matrix(2 * values.rows(), values.columns() + options.random_columns)?;
            copy_rows(field, values, 0..values.rows(), Destination { step: 2, ..Destination::at_column(&matrix, 0) });
        }
        Ok(Polynomials { matrix, count: 1, basis: Basis::Values })
    }

    /// Evaluates fractions on each row of some matrices, of which shorter ones are repeated. A zero denominator gives zero.
    ///
    /// Each row of the result has the sum of all earlier rows' fractions and then its own fractions, with a column for each
    /// coefficient. The future gives the sum over all rows. It does not borrow the job, so it can share a wait with a step.
    pub fn running_sum(
        &self,
        fractions: &Fractions,
        matrices: &[Option<&GpuMatrix>],
        values: Values<'_>,
    ) -> Result<(GpuMatrix, impl Future<Output = Result<Challenge>> + use<>)> {
        let (field, (views, log_rows)) = (self.scheme.field.clone(), View::of_rows(matrices));
        let (matrix, total) = Machine::new(&field, &fractions.0, values, log_rows)?.running_sum(&views)?;
        let parts = [(total, u64::from(field.degree) * field.value_bytes())];
        Ok((GpuMatrix(matrix), async move { Ok(field.challenges(&field.read_values(&parts).await?)[0]) }))
    }

    /// The first row of some matrices where a sum is not zero. Shorter matrices are repeated.
    pub async fn first_nonzero_row(
        &self,
        sum: &WeightedSum,
        matrices: &[Option<&GpuMatrix>],
        values: Values<'_>,
    ) -> Result<Option<u32>> {
        let (field, (views, log_rows)) = (&self.scheme.field, View::of_rows(matrices));
        let sums = field.read_matrix(&Machine::new(field, &sum.0, values, log_rows)?.sums(&views)?).await?;
        Ok(sums.iter().position(|&coefficient| coefficient > 0).map(|place| place as u32 / field.degree))
    }

    /// Divides a sum by the vanishing polynomial of a trace of 2^log_rows rows. The result is a group of 2^log_chunks
    /// *chunks*, each as long as the trace and with a column for each coefficient, as Plonky3 splits a quotient. They cannot
    /// have more rows in all than the extended trace. With hiding they are masked, and there must be at least two.
    pub fn quotient(
        &mut self,
        sum: &WeightedSum,
        sources: &[Option<Source<'_>>],
        values: Values<'_>,
        [log_rows, log_chunks]: [u32; 2],
    ) -> Result<Polynomials> {
        let (scheme, field) = (self.scheme, &self.scheme.field);
        let allowed = scheme.log_masking()..=scheme.log_height(0);
        ensure!(allowed.contains(&log_chunks), InvalidInput, "log_chunks is {log_chunks}; expected one of {allowed:?}");
        let log_height = scheme.log_height(log_rows.min(32));
        let is_other =
            |source: &Source<'_>| matches!(source, Source::Committed(group) if group.log_height() != log_height);
        ensure!(
            log_height <= self.log_length && !sources.iter().flatten().any(is_other),
            InvalidInput,
            "log_rows is {log_rows}; expected that of the committed sources, and of a planned group"
        );

        let quotient = Machine::new(field, &sum.0, values, log_rows)?.quotient(sources, log_chunks)?;
        let interpolated = interpolate(field, &quotient, NttOptions::new().input_order(Order::BitReversed))?;
        drop(quotient);
        let (rows, columns) = (1 << log_rows, (field.degree + scheme.options.random_columns) << log_chunks);
        let matrix = match &mut self.masks {
            Some(masks) => masks.random_matrix(2 * rows, columns)?,
            None => field.allocate(rows, columns)?,
        };
        finish_chunks(field, &interpolated, &matrix);
        Ok(Polynomials { matrix, count: 1 << log_chunks, basis: Basis::Coefficients })
    }

    /// With hiding, a random polynomial over the extension, which masks the codeword of a trace of 2^log_rows rows.
    pub fn random(&mut self, log_rows: u32) -> Result<Option<Polynomials>> {
        self.check_planned(self.scheme.log_height(log_rows.min(32)))?;
        let (Scheme { field, options }, Some(masks)) = (self.scheme, &mut self.masks) else { return Ok(None) };
        let matrix = masks.random_matrix(2 << log_rows, field.degree + options.random_columns)?;
        Ok(Some(Polynomials { matrix, count: 1, basis: Basis::Coefficients }))
    }

    /// Extends groups of any heights, and builds one Merkle tree over them.
    pub async fn commit(&mut self, groups: Vec<Polynomials>) -> Result<Commitment> {
        if let Some((name, stage)) = self.stages.commitments.next() {
            stage.report(name, 0.0);
        }
        let salted = |group: Polynomials| {
            let salts = self.masks.as_mut().map_or(Salts::None, |masks| Salts::Streams(masks.salts(group.count)));
            (group, salts)
        };
        let groups = groups.into_iter().map(salted).collect();
        Commitment::new(&self.scheme.field, groups, self.scheme.method(self.is_compact)).await
    }
}

/// Openings, and their proof.
impl Job<'_> {
    /// Prepares two points, for the groups with this [`Group::log_height`].
    pub fn points(&self, log_height: u32, points: [Challenge; 2]) -> Result<Points> {
        self.check_planned(log_height)?;
        Points::new(&self.scheme.field, points, log_height)
    }

    /// The values of groups at their points: for each group, matrix, point and column. They include hiding's columns.
    pub async fn evaluate(&self, groups: &[(Group<'_>, &Points)]) -> Result<Vec<Vec<[Vec<Challenge>; 2]>>> {
        let Scheme { field, options } = self.scheme;
        self.stages.open.report("open", 0.0);
        let mut parts = Vec::new();
        for &(group, points) in groups {
            parts.extend(points.evaluate(group, options.log_blowup)?);
        }
        let pairs = field.challenges(&field.read_values(&parts).await?);
        let mut rest = pairs.as_chunks::<2>().0;
        let mut next_matrix = |placement: Placement| {
            let salted = rest.split_off(..placement.stride() as usize).expect("every column was read");
            [0, 1].map(|point| salted[..placement.columns as usize].iter().map(|pair| pair[point]).collect())
        };
        let of_group =
            |&(Group { placement, .. }, _): &_| (0..placement.count).map(|_| next_matrix(placement)).collect();
        Ok(groups.iter().map(of_group).collect())
    }

    /// A codeword of 2^log_length zeros. If it will be committed, each leaf will have 2^log_arity of its values.
    pub fn codeword(&self, log_length: u32, log_arity: Option<u32>) -> Result<Codeword> {
        let codeword = self.allocate_codeword(log_length, log_arity)?;
        codeword.matrix.chunks().clear_from(self.scheme.field.gpu(), 0);
        Ok(codeword)
    }

    /// Adds a group's *DEEP quotient* to a codeword of its height. That is Σ w·(p(z) − p(X))/(z − X) over its columns p and
    /// its points z, which is a polynomial only if the claim is true.
    pub fn add_quotient(
        &self,
        codeword: &mut Codeword,
        group: Group<'_>,
        points: &Points,
        claim: &Claim<'_>,
    ) -> Result<()> {
        points.add_quotient(group, claim, codeword)
    }

    /// Builds a Merkle tree over a codeword. Its one matrix has a row for each leaf, with a column for each coefficient.
    /// The codeword must not change afterwards.
    pub async fn commit_codeword(&mut self, codeword: &Codeword) -> Result<Commitment> {
        let (Scheme { field, options }, matrix) = (self.scheme, &codeword.matrix);
        self.stages.fri.report("fri", 1.0 - f64::from(codeword.length()) / f64::from(1u32 << self.log_length));
        let (columns, salt) = (field.degree << codeword.log_arity, options.salt);
        ensure!(
            matrix.columns() == columns + salt,
            InvalidInput,
            "the codeword has no log_arity; expected one, for its salts"
        );
        if let Some(masks) = &mut self.masks {
            masks.salts(1).fill(
                field,
                0..1,
                SaltPlaces { matrix, first_row: 0, first_column: columns, stride: 0, salt },
            );
        }
        let placement = Placement { first_column: 0, count: 1, columns, salt };
        Commitment::of_levels(field, vec![Level::Whole(matrix.clone())], vec![(0, placement)], options.hash).await
    }

    /// Halves a codeword: f(X) = e(X²) + X·o(X²) becomes e + β·o. `log_arity` is as in [`Job::codeword`].
    pub fn fold(&self, codeword: &Codeword, beta: Challenge, log_arity: Option<u32>) -> Result<Codeword> {
        ensure!(codeword.length() > 1, InvalidInput, "the codeword has one value; expected at least two");
        self.scheme.field.check_canonical("β's coefficients", &beta)?;
        let folded = self.allocate_codeword(codeword.length().ilog2() - 1, log_arity)?;
        codeword.fold(&self.scheme.field, beta, &folded);
        Ok(folded)
    }

    /// A codeword's first values, up to so many. The read does not borrow the job, so it can share a wait with a step.
    pub fn read_codeword(
        &self,
        codeword: &Codeword,
        most: usize,
    ) -> impl Future<Output = Result<Vec<Challenge>>> + use<> {
        let (field, matrix) = (self.scheme.field.clone(), codeword.matrix.clone());
        let unsalted = (field.degree << codeword.log_arity) as usize;
        async move {
            let leaves = field.read_matrix(&matrix).await?;
            let values = leaves.chunks(matrix.columns() as usize).flat_map(|leaf| field.challenges(&leaf[..unsalted]));
            Ok(values.take(most).collect())
        }
    }

    /// The least witness after which a challenger samples so many zero bits, up to 30.
    pub async fn grind(&self, puzzle: &Puzzle, bits: u32) -> Result<u64> {
        ensure!(bits <= 30, InvalidInput, "a proof of work has {bits} bits; expected at most 30");
        grind(&self.scheme.field, self.scheme.options.hash, puzzle, bits).await
    }

    /// Each commitment's answers at its leaves. Pass the last clone of each, so that its memory serves the others.
    pub async fn query(&self, queries: Vec<(Commitment, Vec<usize>)>) -> Result<Vec<Vec<Answer>>> {
        self.report("queries", 0.0);
        answer(&self.scheme.field, queries).await
    }

    /// Reports the progress of whatever the caller does after the queries, from 0 to 1.
    pub fn report(&self, stage: &'static str, fraction: f64) {
        self.stages.rest.report(stage, fraction);
    }

    fn allocate_codeword(&self, log_length: u32, log_arity: Option<u32>) -> Result<Codeword> {
        let (Scheme { field, options }, log_leaf) = (self.scheme, log_arity.unwrap_or(0));
        self.check_planned(log_length)?;
        ensure!(log_leaf <= log_length, InvalidInput, "log_arity is {log_leaf}; expected at most {log_length}");
        Codeword::allocate(field, 1 << log_length, log_leaf, log_arity.map_or(0, |_| options.salt))
    }

    fn check_planned(&self, log_height: u32) -> Result<()> {
        let most = self.log_length;
        ensure!(
            log_height <= most,
            InvalidInput,
            "a height is 2^{log_height}; expected at most 2^{most}, as was planned"
        );
        Ok(())
    }
}
