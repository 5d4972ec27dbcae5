//! FRI's codewords, and their folds.

use primeshade_host::Result;

use super::field::{Challenge, ProofField};
use super::fri::program;
use crate::gpu::{Buffer, Matrix, kernels};

/// A polynomial's bit-reversed values in the extension, on the GPU. FRI tests that its degree is low.
pub struct Codeword {
    /// It is laid out as the leaves of its tree: see `codeword.wgsl`.
    pub(super) matrix: Matrix,
    pub(super) log_arity: u32,
}

impl Codeword {
    pub(super) fn allocate(field: &ProofField, length: u32, log_arity: u32, salt: u32) -> Result<Self> {
        Ok(Self { matrix: field.allocate(length >> log_arity, (field.degree << log_arity) + salt)?, log_arity })
    }

    /// The count of its values.
    pub fn length(&self) -> u32 {
        self.matrix.rows() << self.log_arity
    }

    pub(super) fn values_per_chunk(&self) -> u32 {
        self.matrix.rows().min(self.matrix.rows_per_chunk()) << self.log_arity
    }

    pub(super) fn locate(&self, index: u32) -> (&Buffer, [u32; 3]) {
        let (buffer, first_row) = self.matrix.chunk_with_row(index >> self.log_arity);
        (buffer, [self.log_arity, self.matrix.columns(), first_row])
    }

    /// Queues a fold into a codeword of half the length.
    pub(super) fn fold(&self, field: &ProofField, beta: Challenge, output: &Self) {
        let (half, log_length) = (field.modulus.div_ceil(2), output.length().ilog2());
        let inverse_root = field.inverse(field.root(log_length + 1));
        let batch = output.values_per_chunk().min(self.values_per_chunk() / 2);
        for index in (0..output.length()).step_by(batch as usize) {
            let ((from, input_shape), (to, output_shape)) = (self.locate(2 * index), output.locate(index));
            let arguments = kernels::scheme::Fold {
                count: batch,
                first_index: index,
                log_length,
                input_shape: &input_shape,
                output_shape: &output_shape,
                inverse_root: &field.factor(inverse_root),
                half: &field.factor(half),
                half_beta: &field.extension_factor(field.scale(beta, half)),
                input: from,
                output: to,
            };
            field
                .gpu()
                .dispatch(&program(field), arguments)
                .threads(batch, field.work(2 * log_length + 2 * field.degree.pow(2)));
        }
    }
}
