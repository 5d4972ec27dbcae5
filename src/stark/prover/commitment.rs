//! The matrices that a proof commits to, and the transforms that make them.

use primeshade_host::Result;

use super::field::ProofField;
use super::masks::Masks;
use crate::field::ColumnGroup;
use crate::gpu::Matrix;
use crate::ntt::Transform;
use crate::stark::{Hash, Tree};

/// A group of columns covers at least a sector of memory in each row.
const LEAST_GROUP_BYTES: u64 = 32;
/// Scratch of this size is too small to be worth the dispatches of more groups.
const SMALL_SCRATCH_BYTES: u64 = 2 << 20;

/// The shape of several of Plonky3's matrices of one size under one tree. Here they lie side by side in one matrix, and
/// each is followed by its salt.
#[derive(Clone, Copy)]
pub struct MatrixBatch {
    pub count: u32,
    /// Of each matrix, without its salt.
    pub columns: u32,
    pub salt: u32,
}

impl MatrixBatch {
    pub(super) fn all_columns(self) -> u32 {
        self.count * (self.columns + self.salt)
    }
}

/// A matrix under its Merkle tree.
pub struct Commitment {
    pub tree: Tree,
    pub batch: MatrixBatch,
}

impl Commitment {
    /// Takes a matrix whose salts are yet to be filled.
    pub(super) async fn new(
        field: &ProofField,
        matrix: Matrix,
        batch: MatrixBatch,
        hash: Hash,
        masks: Option<&mut Masks>,
    ) -> Result<Self> {
        if let Some(masks) = masks {
            masks.salt(&matrix, batch.count, batch.salt);
        }
        Ok(Self { tree: Tree::build(field.base.clone(), matrix, hash).await?, batch })
    }

    pub(super) fn matrix(&self) -> &Matrix {
        &self.tree.matrix
    }
}

/// Queues a transform of every column into a new matrix, which has room for the salts. `plan` gives the transform
/// for so many columns. It takes about a sixteenth of them at a time, so that its scratch is an eighth of the result.
pub(super) fn transform(
    field: &ProofField,
    input: &Matrix,
    batch: MatrixBatch,
    log_blowup: u32,
    plan: impl FnOnce(u32) -> Result<Transform>,
) -> Result<Matrix> {
    let rows = input.rows() << log_blowup;
    let fitting = field.gpu().limits().binding_bytes() / field.value_bytes() / u64::from(rows);
    let small_scratch = SMALL_SCRATCH_BYTES.min(field.gpu().memory().spare() / 16);
    let least_bytes = LEAST_GROUP_BYTES.max(small_scratch / u64::from(rows));
    let wanted = (u64::from(input.columns()) / 16).max(least_bytes / field.value_bytes());
    let most = wanted.min(fitting).max(1) as u32;
    let group_columns = batch.columns.div_ceil(batch.columns.div_ceil(most));
    let transform = plan(group_columns)?;

    let output = field.allocate(rows, batch.all_columns())?;
    let groups = (0..batch.count).flat_map(|matrix| {
        (0..batch.columns).step_by(group_columns as usize).map(move |column| {
            let count = group_columns.min(batch.columns - column);
            let group = |matrix_columns| ColumnGroup {
                matrix_columns: batch.count * matrix_columns,
                first: matrix * matrix_columns + column,
                count,
            };
            (group(batch.columns), group(batch.columns + batch.salt))
        })
    });
    transform.run_between(input.chunks(), groups, output.chunks())?;
    Ok(output)
}
