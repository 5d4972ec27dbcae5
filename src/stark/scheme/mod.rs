//! A polynomial commitment scheme on the GPU, equal to Plonky3 0.8's `TwoAdicFriPcs` and `HidingFriPcs`.
//!
//! A *polynomial commitment scheme* lets a prover fix polynomials by a short root, and later prove their values at points.
//! Here each column of a matrix is a polynomial. It is extended to a coset that is 2^log_blowup times as large, and the
//! rows of that go under a Merkle tree. FRI then shows that the claimed values are right.
//!
//! This module does all the work whose size follows the trace's. It has no transcript, and does no arithmetic on
//! challenges. A protocol supplies both, as those of the crate `primeshade-plonky3` do. It takes these steps in a [`Job`]:
//!
//! | Step | Methods |
//! |---|---|
//! | Make polynomials | [`Job::upload`] and [`Job::interpolate`] for traces, [`Job::running_sum`] for lookups, and [`Job::quotient`] |
//! | Commit to them, at any mix of heights | [`Job::commit`] |
//! | Open them at points | [`Job::points`] and [`Job::evaluate`] |
//! | Prove those values by FRI | [`Job::codeword`], [`Job::add_quotient`], [`Job::commit_codeword`] and [`Job::fold`] |
//! | Find a proof of work | [`Job::grind`] |
//! | Answer the verifier's queries | [`Job::query`] |
//!
//! This commits to matrices of two heights, and opens the shorter one. Its values are 5 + 2·X at X = 1 and X = −1.
//!
//! ```
//! use primeshade::stark::scheme::{HostMatrix, Plan, Scheme, SchemeOptions, Shape};
//! use primeshade::{Context, ContextOptions, FieldOptions, TaskOptions};
//!
//! # pollster::block_on(async {
//! let gpu = Context::new(&ContextOptions::new()).await?;
//! let scheme = Scheme::new(&gpu.field("koalabear", &FieldOptions::new())?, &SchemeOptions::new(1))?;
//! let matrices = [&[1u32, 2, 3, 4][..], &[7, 3]].map(|values| HostMatrix::of_slice(values, 1, 4, |&value| value.into()));
//! let shapes = [2, 1].map(|log_rows| Shape { log_rows, count: 1, columns: 1 });
//! let plan = Plan { commitments: vec![("trace", shapes.into())], ..Plan::default() };
//!
//! let mut job = scheme.begin(&plan, &TaskOptions::new()).await?;
//! let uploaded = job.upload(&[&matrices[0], &matrices[1]]).await?;
//! let groups = vec![job.interpolate(&uploaded[0])?, job.interpolate(&uploaded[1])?];
//! let commitment = job.commit(groups).await?;
//!
//! let shorter = commitment.groups().last().unwrap();
//! let points = job.points(shorter.log_height(), [[10, 0, 0, 0], [0, 1, 0, 0]])?;
//! let values = job.evaluate(&[(shorter, &points)]).await?;
//! assert_eq!(values[0][0], [[[25, 0, 0, 0]], [[5, 2, 0, 0]]]);
//! # Ok::<_, primeshade::Error>(())
//! # }).unwrap();
//! ```

mod bytecode;
mod codeword;
mod combination;
mod commitment;
mod field;
pub(crate) mod fractions;
pub(crate) mod fri;
pub(crate) mod grind;
mod job;
mod level;
pub(crate) mod machine;
pub(crate) mod masks;
mod matrix;
mod plan;
mod points;
mod polynomials;
mod queries;
mod quotient;
mod self_test;

use std::ops::Range;

use primeshade_host::{Result, ensure};

use self::bytecode::{Bytecode, SEGMENT_NODES};
pub use self::bytecode::{Node, Rotation};
pub use self::codeword::Codeword;
use self::commitment::Method;
pub use self::commitment::{Commitment, Group};
pub use self::field::Challenge;
use self::field::ProofField;
pub use self::fractions::Fractions;
pub use self::grind::Puzzle;
pub use self::job::Job;
use self::level::Salts;
pub use self::machine::Values;
use self::matrix::{Destination, copy_rows, upload_all};
pub use self::matrix::{GpuMatrix, HostMatrix};
pub use self::plan::{Plan, Shape};
pub use self::points::{Claim, Points};
use self::polynomials::Basis;
pub use self::polynomials::Polynomials;
pub use self::queries::Answer;
pub use self::quotient::{Source, WeightedSum};
use super::Hash;
use super::hash::Hashing;
use super::opening::Openings;
use crate::gpu::Program;
use crate::runner::{Call, Stage, warm_up};
use crate::{Field, TaskOptions};

/// The self-tests need a binding of this size.
const LEAST_BINDING_BYTES: u64 = 4096;
/// For the blow-up's logarithm, and for what hiding adds to a row.
const MOST_OF_AN_OPTION: u32 = 30;

/// The parameters of a [`Scheme`].
#[derive(Clone, Debug)]
pub struct SchemeOptions {
    log_blowup: u32,
    hash: Hash,
    /// Both are zero without hiding.
    random_columns: u32,
    salt: u32,
    grinds: bool,
    has_fractions: bool,
}

impl SchemeOptions {
    /// For matrices that are extended by 2^log_blowup, with Poseidon2 and no hiding.
    pub fn new(log_blowup: u32) -> Self {
        Self { log_blowup, hash: Hash::default(), random_columns: 0, salt: 0, grinds: false, has_fractions: false }
    }

    /// Sets the hash.
    pub fn hash(self, hash: Hash) -> Self {
        Self { hash, ..self }
    }

    /// Hides what a job commits to. Each matrix gains a random row for each of its own and so many random columns, and
    /// each of its extended rows a salt of so many values. With zeros for both, nothing is hidden.
    pub fn hiding(self, random_columns: u32, salt: u32) -> Self {
        Self { random_columns, salt, ..self }
    }

    /// Sets whether proofs will call [`Job::grind`], so that its kernel compiles with the others.
    pub fn grinds(self, grinds: bool) -> Self {
        Self { grinds, ..self }
    }

    /// Sets whether proofs will call [`Job::running_sum`], so that its kernels compile with the others.
    pub fn has_fractions(self, has_fractions: bool) -> Self {
        Self { has_fractions, ..self }
    }
}

/// The scheme in one field, on one context. It serves any number of jobs, which may overlap.
pub struct Scheme {
    field: ProofField,
    options: SchemeOptions,
}

impl Scheme {
    /// Starts to compile the kernels for matrices of any usual height. The field is Goldilocks, BabyBear or KoalaBear. Its
    /// options do not matter, since all values here are plain.
    pub fn new(field: &Field, options: &SchemeOptions) -> Result<Self> {
        let SchemeOptions { log_blowup, random_columns, salt, .. } = *options;
        ensure!(
            log_blowup.max(random_columns).max(salt) <= MOST_OF_AN_OPTION && (random_columns > 0) == (salt > 0),
            InvalidInput,
            "log_blowup, random_columns and salt are {log_blowup}, {random_columns} and {salt}; expected at most \
             {MOST_OF_AN_OPTION} each, and both of the last two or neither"
        );
        let field = ProofField::new(Field::plain(field.gpu.clone(), &field.prime))?;
        field.check_fits("the prover's tables", LEAST_BINDING_BYTES)?;
        let scheme = Self { field, options: options.clone() };
        warm_up(&scheme.programs(&[32]));
        Ok(scheme)
    }

    /// Compiles the sum of these nodes, for [`Job::quotient`].
    pub fn compile_sum(&self, nodes: &[Node], terms: &[u32]) -> Result<WeightedSum> {
        Bytecode::compile(nodes, &[terms], self.field.degree, SEGMENT_NODES).map(WeightedSum)
    }

    /// Compiles fractions, for [`Job::running_sum`]. Each is the terms of its numerator, and those of its denominator.
    pub fn compile_fractions(&self, nodes: &[Node], fractions: &[[&[u32]; 2]]) -> Result<Fractions> {
        ensure!(!fractions.is_empty(), InvalidInput, "there are no fractions; expected at least one");
        Bytecode::compile(nodes, fractions.as_flattened(), self.field.degree, usize::MAX).map(Fractions)
    }

    /// Commits to matrices that prover and verifier both know, for any number of jobs. Each is a group of its own.
    ///
    /// With hiding, a row of zeros follows each row in place of a random one, and `salts` has a matrix for each, with a row
    /// for each extended row. So a verifier can make the same commitment. Without hiding, `salts` is empty.
    pub async fn commit_public(
        &self,
        matrices: &[HostMatrix<'_>],
        salts: &[HostMatrix<'_>],
        task: &TaskOptions,
    ) -> Result<Commitment> {
        let (field, salt) = (&self.field, self.options.salt);
        let log_rows = matrices.iter().map(|matrix| Ok(matrix.rows(field)?.ilog2())).collect::<Result<Vec<_>>>()?;
        let given =
            salts.iter().map(|salts| Ok((salts.rows(field)?.ilog2(), salts.columns()))).collect::<Result<Vec<_>>>()?;
        ensure!(
            log_rows.iter().filter(|_| salt > 0).map(|&log_rows| (self.log_height(log_rows), salt)).eq(given),
            InvalidInput,
            "the salts have the wrong shapes; expected {salt} values for each extended row of each matrix"
        );
        let shape = |(matrix, &log_rows): (&HostMatrix<'_>, _)| Shape { log_rows, count: 1, columns: matrix.columns() };
        let shapes = matrices.iter().zip(&log_rows).map(shape).collect();
        let estimate = self.estimate(&Plan { commitments: vec![("commit", shapes)], log_periods: Vec::new() })?;

        let mut call =
            Call::begin(field.gpu(), estimate.stages.into_iter().take(2).collect::<Vec<Stage>>(), task).await?;
        let [upload, commit] = call.next_stages();
        let mut uploaded = upload_all(field, &matrices.iter().chain(salts).collect::<Vec<_>>(), &upload).await?;
        call.compiled().await?;
        commit.report("commit", 0.0);
        let mut salts = uploaded.split_off(matrices.len()).into_iter();
        let group = |GpuMatrix(mut matrix)| {
            if salt > 0 {
                let spread = field.allocate(2 * matrix.rows(), matrix.columns())?;
                spread.chunks().clear_from(field.gpu(), 0);
                copy_rows(
                    field,
                    &matrix,
                    0..matrix.rows(),
                    Destination { step: 2, ..Destination::at_column(&spread, 0) },
                );
                matrix = spread;
            }
            let salts = salts.next().map_or(Salts::None, |salts| Salts::Given(salts.0));
            Ok((Polynomials { matrix, count: 1, basis: Basis::Values }, salts))
        };
        let groups = uploaded.into_iter().map(group).collect::<Result<_>>()?;
        // It stays for as long as its proofs, which need most of the budget for themselves.
        let is_compact = estimate.commitment_bytes > field.gpu().memory().budget() / 8;
        let commitment = Commitment::new(field, groups, self.method(is_compact)).await?;
        commit.report("commit", 1.0);
        Ok(commitment)
    }

    /// The plain values of some rows of a matrix.
    pub fn read_rows(&self, matrix: &HostMatrix<'_>, rows: Range<u32>) -> Result<Vec<u64>> {
        matrix.read_rows(&self.field, rows)
    }

    /// 1 with hiding, which doubles each matrix's rows, and otherwise 0.
    fn log_masking(&self) -> u32 {
        (self.options.salt > 0).into()
    }

    /// The logarithm of the count of rows that a matrix has once it is masked and extended.
    fn log_height(&self, log_rows: u32) -> u32 {
        log_rows + self.log_masking() + self.options.log_blowup
    }

    fn method(&self, is_compact: bool) -> Method {
        let SchemeOptions { hash, log_blowup, salt, .. } = self.options;
        Method { hash, log_blowup, salt, is_compact }
    }

    /// All that a proof dispatches, if it transforms matrices of these heights.
    fn programs(&self, log_heights: &[u32]) -> Vec<Program> {
        let (base, prime, options) = (&self.field.base, || self.field.prime(), &self.options);
        let hashing = || Hashing::new(options.hash, base);
        let mut programs: Vec<_> = log_heights.iter().map(|&log_rows| base.transform_program(log_rows)).collect();
        programs.extend([
            base.gpu.program(hashing()),
            base.column_program(),
            base.gpu.program(machine::Interpreting(prime())),
            base.gpu.program(fri::DeepFri(prime())),
            base.gpu.program(Openings(prime())),
        ]);
        programs.extend(options.has_fractions.then(|| fractions::programs(&self.field)).into_iter().flatten());
        programs.extend((options.salt > 0).then(|| base.gpu.program(masks::Masking(prime()))));
        programs.extend(options.grinds.then(|| base.gpu.program(grind::Grinding(hashing()))));
        programs
    }
}
