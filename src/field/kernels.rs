//! The element-wise kernels.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::{Arithmetic, Field, Multiplier, self_test};
use crate::error::Result;
use crate::gpu::{Family, Gpu, Kernel, Prelude, Program, Registration, Target, kernel};

static LINEAR: Kernel = kernel!("field/linear", "field/in_place");
static NEG_LAZY: Kernel = kernel!("field/neg_lazy", "field/in_place");
static PRODUCT: Kernel = kernel!("field/product", "field/in_place");
pub(super) static POWER: Kernel = kernel!("field/power");
pub(super) static INVERSE_UP: Kernel = kernel!("field/inverse_up", "field/is_zero");
pub(super) static INVERSE_DOWN: Kernel = kernel!("field/inverse_down", "field/is_zero");

/// Operations that share their kernels.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Operations {
    Linear,
    NegLazy,
    Product,
    Power,
    Inverse,
}

impl Operations {
    pub(crate) const ALL: [Self; 5] = [Self::Inverse, Self::Power, Self::Product, Self::Linear, Self::NegLazy];

    pub(super) fn kernels(self) -> Vec<&'static Kernel> {
        match self {
            Self::Linear => vec![&LINEAR],
            Self::NegLazy => vec![&NEG_LAZY],
            Self::Product => vec![&PRODUCT],
            Self::Power => vec![&POWER],
            Self::Inverse => vec![&INVERSE_UP, &INVERSE_DOWN],
        }
    }
}

#[derive(PartialEq)]
pub(crate) struct Elementwise {
    pub(crate) arithmetic: Arithmetic,
    pub(crate) operations: Operations,
}

impl Family for Elementwise {
    fn subject(&self) -> String {
        let operations = match self.operations {
            Operations::Linear => "sums",
            Operations::NegLazy => "lazy negations",
            Operations::Product => "products",
            Operations::Power => "powers",
            Operations::Inverse => "inverses",
        };
        format!("{operations} in the field {}", self.arithmetic.name())
    }

    fn kernels(&self) -> Vec<&'static Kernel> {
        self.operations.kernels()
    }

    fn preludes(&self, target: Target) -> Vec<Prelude> {
        self.arithmetic.preludes(Multiplier::Unrolled, target)
    }

    fn prerequisites(&self, gpu: &Gpu) -> Vec<Registration> {
        match self.operations {
            Operations::Inverse => {
                vec![gpu.register(Self { arithmetic: self.arithmetic.clone(), operations: Operations::Power })]
            }
            _ => Vec::new(),
        }
    }

    fn self_test(&self, gpu: Gpu) -> BoxFuture<'_, Result<bool>> {
        self_test::computes_known_answers(Field::plain(gpu, &self.arithmetic.prime), self.operations).boxed()
    }
}

impl Field {
    pub(super) fn elementwise(&self, operations: Operations) -> Program {
        self.gpu.program(Elementwise { arithmetic: self.arithmetic(), operations })
    }
}
