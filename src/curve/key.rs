//! What a curve's kernels are made from, and the WGSL that makes a kernel work on that curve.

use std::sync::Arc;

use num_bigint::BigUint;
use primeshade_host::curve::record::Record;

use crate::field::{Arithmetic, Multiplier, Prime, digits_of};
use crate::gpu::{Prelude, Profile, Target, wgsl};

/// A curve with no context and no encoding. Equal keys share their kernels.
#[derive(Clone, PartialEq)]
pub(crate) struct CurveKey {
    pub(crate) record: &'static Record,
    pub(crate) base: Arc<Prime>,
    pub(crate) scalar: Arc<Prime>,
}

impl CurveKey {
    /// The interface of `shaders/curve/point.wgsl`, once for each multiplier, fastest first.
    pub(crate) fn preludes(&self, target: Target) -> Vec<Prelude> {
        let Self { record, base, .. } = self;
        let complete = |field: Prelude| {
            self.with_elements(field, "CURVE_B", &(record.b)())
                .constant("DEGREE", record.degree())
                .constant("POINT_ELEMENTS", point_elements(record.degree(), base.limbs, target.profile))
                .array("MINUS_ONE", &base.kernel_limbs(&(&base.modulus - 1u32)))
                .array("MODULUS_DIGITS", &inversion_digits(base, &base.modulus))
                .array("RADIX_SQUARED_DIGITS", &inversion_digits(base, &base.pow(&base.kernel_radix[0], 2u32)))
                .line(wgsl!("curve/point"))
        };
        let multiplier = Multiplier::Looped { terms: record.degree() };
        Arithmetic::of_prime(base).preludes(multiplier, target).into_iter().map(complete).collect()
    }

    /// Adds a constant array of the base field's elements, in the multiplier's form.
    pub(super) fn with_elements(&self, prelude: Prelude, name: &str, values: &[BigUint]) -> Prelude {
        let element = |value| format!("array({})", Prelude::literals(&self.base.kernel_limbs(value)));
        prelude
            .line(format_args!("const {name} = array({});", values.iter().map(element).collect::<Vec<_>>().join(", ")))
    }
}

/// The length of a point's array of registers, with any padding.
///
/// Mesa's compiler for Adreno keeps an array in the GPU's own registers if it alone would fit there. One that leaves no room
/// for the multiplier is then saved and restored whole, around every product. A longer one lies in memory, and a step
/// moves only the elements that it needs.
fn point_elements(degree: u32, limbs: u32, profile: Profile) -> u32 {
    /// Of four words each.
    const VECTORS_IN_AN_ADRENO_THREAD: u32 = 48;
    let (elements, vectors) = (7 * degree, limbs.div_ceil(4));
    let crowds_out_multiplier = elements * vectors > VECTORS_IN_AN_ADRENO_THREAD / 2;
    match profile {
        Profile::Multiplies24Bits if crowds_out_multiplier => {
            elements.max(VECTORS_IN_AN_ADRENO_THREAD.div_ceil(vectors))
        }
        _ => elements,
    }
}

/// A value as the `Digits` of `shaders/curve/invert.wgsl`.
fn inversion_digits(prime: &Prime, value: &BigUint) -> Vec<u32> {
    const DIGIT_BITS: u32 = 15;
    digits_of(value, DIGIT_BITS, (32 * prime.words + 22) / DIGIT_BITS)
}
