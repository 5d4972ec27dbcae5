//! The kernels that open committed matrices at points, and that fold FRI's codewords.
//!
//! FRI is the test that a list of values, the *codeword*, is close to a polynomial of low degree. Applied to the
//! quotients (p(z) − p(x))/(z − x), it also proves each value p(z). That is the method of Ben-Sasson, Goldberg,
//! Kopparty and Saraf, "DEEP-FRI: Sampling Outside the Box Improves Soundness" (2019).

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use primeshade_host::Result;

use super::field::{ProofField, scheme_prelude};
use super::self_test;
use crate::field::Prime;
use crate::gpu::{Family, Gpu, Kernel, Prelude, Program, Target, kernels};

#[derive(PartialEq)]
pub(crate) struct DeepFri(pub(crate) Arc<Prime>);

impl Family for DeepFri {
    fn subject(&self) -> String {
        format!("openings and FRI's folds in the field {}", self.0.name)
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        vec![
            &kernels::scheme::RECIPROCALS,
            &kernels::scheme::BARYCENTRIC,
            &kernels::scheme::COLUMN_TOTALS,
            &kernels::scheme::DEEP,
            &kernels::scheme::FOLD,
        ]
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        vec![scheme_prelude(&self.0, target)]
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        async { self_test::opens_and_folds_known_polynomials(&ProofField::for_self_test(gpu, &self.0)?).await }.boxed()
    }
}

pub(super) fn program(field: &ProofField) -> Program {
    field.gpu().program(DeepFri(field.prime()))
}
