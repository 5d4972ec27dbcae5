//! STARK commitments that stay on the GPU: a matrix's low-degree extension under a Merkle tree, equal to
//! Plonky3 0.8's. The field is Goldilocks, BabyBear or KoalaBear, or the extension of one.
//!
//! [`commit`] makes one such tree. [`scheme`] has all the GPU's part of a whole proof.

mod config;
pub(crate) mod hash;
mod nodes;
pub(crate) mod opening;
mod poseidon2;
pub mod scheme;
mod self_test;
mod tree;

use futures_util::TryFutureExt;
use futures_util::future::try_join;
use num_bigint::BigUint;
use primeshade_host::Result;
use primeshade_host::bytes::ByteSource;

use self::config::Config;
pub use self::hash::Hash;
use self::hash::Hashing;
pub use self::opening::Opening;
pub use self::tree::Tree;
use crate::gpu::Matrix;
use crate::ntt::{Kind, Transform};
use crate::runner::{Call, Stage};
use crate::{Field, NttOptions, Order, TaskOptions, Vector, Word};

/// The shape, extension and hash of a commitment.
#[derive(Clone, Debug)]
pub struct CommitOptions {
    columns: usize,
    log_blowup: u32,
    shift: Option<BigUint>,
    hash: Hash,
    task: TaskOptions,
}

impl CommitOptions {
    /// For a row-major matrix of so many columns, extended by 2^log_blowup, with Poseidon2.
    pub fn new(columns: usize, log_blowup: u32) -> Self {
        Self { columns, log_blowup, shift: None, hash: Hash::default(), task: TaskOptions::new() }
    }

    /// Sets the coset of the extension, by a plain value that is not zero. The default is the field's generator: 7 for
    /// Goldilocks, 31 for BabyBear and 3 for KoalaBear.
    pub fn shift(self, shift: impl Into<BigUint>) -> Self {
        Self { shift: Some(shift.into()), ..self }
    }

    /// Sets the hash.
    pub fn hash(self, hash: Hash) -> Self {
        Self { hash, ..self }
    }

    /// Sets how progress is reported.
    pub fn task(self, task: TaskOptions) -> Self {
        Self { task, ..self }
    }

    /// The commitment to so many elements, with the sizes of its upload, if it has one.
    async fn begin<'a>(&self, field: &'a Field, length: u64, upload: Option<&[u64]>) -> Result<Commitment<'a>> {
        let generator = Config::of(&field.prime)?.generator;
        let shift = self.shift.clone().unwrap_or(generator.into());
        let options = NttOptions::new().columns(self.columns).shift(shift).output_order(Order::BitReversed);
        let extension =
            Transform::new(field, length, Kind::Extend { log_blowup: self.log_blowup }, &options)?.with_small_scratch();
        let (columns, values) =
            (self.columns as u32 * field.degree, (length * u64::from(field.degree)) << self.log_blowup);
        let rows = values as u32 / columns;
        let (_, tree_sizes) = nodes::layout(field, rows, columns, self.hash)?;
        let (extension, extended) = (extension.in_whole_rows(), field.base().chunking(values)?.in_whole_rows(columns));

        let hashing = Hashing::new(self.hash, field);
        let extension_work = values * u64::from(rows.ilog2()) * field.prime.multiplication_work() / 4;
        let mut stages = Vec::from_iter(
            upload.map(|sizes| Stage::upload(sizes.iter().sum()).dispatching(field.byte_order_program())),
        );
        stages.extend([
            Stage::compute(extension_work)
                .dispatching(extension.programs())
                .with_scratch(upload.unwrap_or_default())
                .with_scratch(&extension.sizes(false)),
            Stage::compute(hashing.work(values))
                .dispatching([field.gpu.program(hashing)])
                .with_results(&extended.sizes())
                .with_results(&tree_sizes),
        ]);
        Ok(Commitment { extension, columns, hash: self.hash, call: Call::begin(&field.gpu, stages, &self.task).await? })
    }
}

/// Extends each column of a matrix, hashes the rows, and builds their tree. Only the root comes back.
pub async fn commit<W: Word>(field: &Field, matrix: &[W], options: &CommitOptions) -> Result<Tree> {
    commit_from(field, &bytemuck::cast_slice::<W, u8>(matrix), options).await
}

/// Like [`commit`], for a matrix that is already on the GPU.
pub async fn commit_vector(matrix: &Vector, options: &CommitOptions) -> Result<Tree> {
    options.begin(&matrix.field, matrix.len() as u64, None).await?.run(matrix.share()).await
}

pub(crate) async fn commit_from(field: &Field, matrix: &dyn ByteSource, options: &CommitOptions) -> Result<Tree> {
    let length = field.count_elements(matrix.byte_length())?;
    let mut commitment = options.begin(field, length, Some(&field.chunking(length)?.sizes())).await?;
    let [upload] = commitment.call.next_stages();
    commitment.run(field.upload_borrowed(matrix, &upload).await?).await
}

/// A commitment whose arguments have been checked, and whose kernels have started to compile.
struct Commitment<'a> {
    extension: Transform,
    /// Of coefficients.
    columns: u32,
    hash: Hash,
    call: Call<'a>,
}

impl Commitment<'_> {
    async fn run(mut self, Vector { field, chunks }: Vector) -> Result<Tree> {
        let ([extend, hash], gpu) = (self.call.next_stages(), field.gpu.clone());
        self.call.compiled().await?;
        extend.report("extend", 0.0);
        let extended = self.extension.run(&chunks, false)?;
        drop(chunks);
        // The tree can then have the memory of the input and the scratch.
        gpu.queue().flush_for(&extended.buffers).await;
        let result = extended.buffers[0].clone();
        let extending = async { gpu.read_words(&result, 1).await.map(|_| hash.report("hash", 0.0)) };
        let matrix = Matrix::new(extended.with_item_bytes(field.prime.byte_length()), self.columns);
        let building = Tree::build(field, matrix, self.hash);
        // The device frees that memory only once the extension has run, which under a budget is worth a wait.
        let tree = if gpu.memory().has_budget() {
            extending.and_then(|()| building).await?
        } else {
            try_join(extending, building).await?.1
        };
        hash.report("hash", 1.0);
        Ok(tree)
    }
}
