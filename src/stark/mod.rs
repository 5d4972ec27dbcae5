//! STARK commitments that stay on the GPU: a Goldilocks matrix's extension under a Merkle tree, equal to
//! Plonky3 0.8's.

pub(crate) mod hash;
pub(crate) mod opening;
mod tree;

use num_bigint::BigUint;

pub use self::hash::Hash;
pub use self::opening::Opening;
pub use self::tree::Tree;
use crate::error::{Result, ensure};
use crate::gpu::ByteSource;
use crate::ntt::{Kind, Transform};
use crate::{Field, NttOptions, Order, TaskOptions, Vector, Word};

/// The shape, extension and hash of a commitment.
#[derive(Clone, Debug)]
pub struct CommitOptions {
    columns: usize,
    log_blowup: u32,
    shift: BigUint,
    hash: Hash,
    task: TaskOptions,
}

impl CommitOptions {
    /// For a row-major matrix of so many columns, extended by 2^log_blowup, with a shift of 7 and Poseidon2.
    pub fn new(columns: usize, log_blowup: u32) -> Self {
        Self { columns, log_blowup, shift: 7u32.into(), hash: Hash::default(), task: TaskOptions::new() }
    }

    /// Sets the coset of the extension, by a plain value that is not zero.
    pub fn shift(self, shift: impl Into<BigUint>) -> Self {
        Self { shift: shift.into(), ..self }
    }

    /// Sets the hash.
    pub fn hash(self, hash: Hash) -> Self {
        Self { hash, ..self }
    }

    /// Sets how progress is reported.
    pub fn task(self, task: TaskOptions) -> Self {
        Self { task, ..self }
    }

    /// The extension of so many elements, unless it or its tree would be refused beside this upload.
    fn extension(&self, field: &Field, length: u64, upload: &[u64]) -> Result<Transform> {
        ensure!(field.prime.is_goldilocks(), InvalidInput, "the field is {}; expected goldilocks", field.prime.name);
        let options =
            NttOptions::new().columns(self.columns).shift(self.shift.clone()).output_order(Order::BitReversed);
        let extension = Transform::new(field, length, Kind::Extend { log_blowup: self.log_blowup }, &options)?.frugal();
        let extended = field.chunking(length << self.log_blowup)?;
        let (_, tree_sizes) =
            tree::layout(field, extended.length / self.columns as u32, self.columns as u32, self.hash)?;
        field.gpu.check_room(&[upload, &extension.sizes(false)].concat())?;
        field.gpu.check_room(&[extended.sizes(), tree_sizes].concat())?;
        Ok(extension)
    }
}

/// Extends each column of a matrix, hashes the rows, and builds their tree. Only the root comes back.
pub async fn commit<W: Word>(field: &Field, matrix: &[W], options: &CommitOptions) -> Result<Tree> {
    commit_from(field, bytemuck::cast_slice::<W, u8>(matrix), options).await
}

/// Like [`commit`], for a matrix that is already on the GPU.
pub async fn commit_vector(matrix: &Vector, options: &CommitOptions) -> Result<Tree> {
    finish(options.extension(&matrix.field, matrix.len() as u64, &[])?, matrix.share(), options).await
}

pub(crate) async fn commit_from(
    field: &Field,
    matrix: &(impl ByteSource + ?Sized),
    options: &CommitOptions,
) -> Result<Tree> {
    let length = field.count_elements(matrix.byte_length())?;
    let extension = options.extension(field, length, &field.chunking(length)?.sizes())?;
    options.task.report("upload", 0.0);
    finish(extension, field.upload_from(matrix)?, options).await
}

async fn finish(extension: Transform, matrix: Vector, options: &CommitOptions) -> Result<Tree> {
    let Vector { field, chunks } = matrix;
    options.task.report("extend", 0.2);
    // In a browser this starts the hash's compilation beside the transform's.
    drop(options.hash.program(&field));
    let extended = extension.run(&chunks, false)?;
    drop(chunks);
    // The tree can then have the memory of the input and the scratch.
    field.gpu.read_words(&extended.buffers[0], 1).await?;
    options.task.report("hash", 0.5);
    let tree = Tree::build(Vector { field, chunks: extended }, options.columns as u32, options.hash).await?;
    options.task.report("hash", 1.0);
    Ok(tree)
}
