//! The curves, each one record, and the WGSL that makes a kernel work on one.

pub(crate) mod host;

use ark_ec::short_weierstrass::SWCurveConfig;
use num_bigint::BigUint;

use self::host::WindowSum;
use crate::error::{Error, ErrorCode, Result};
use crate::field::{Multiplier, Prime, preludes_with};
use crate::gpu::{Prelude, Target, wgsl};

/// A curve y² = x³ + b of odd order, over a prime field or its extension by √−1. Points are lists of
/// plain base-field values: x and then y, with c0 before c1, and all zeros for infinity.
pub(crate) struct Record {
    pub(crate) name: &'static str,
    pub(crate) base_field: &'static str,
    pub(crate) scalar_field: &'static str,
    b: fn() -> Vec<BigUint>,
    /// A scalar times the generator. It takes time in proportion to the scalar's length.
    pub(crate) multiple: fn(&BigUint) -> Vec<BigUint>,
    pub(crate) total: fn(&[WindowSum]) -> Result<Vec<BigUint>>,
}

pub(crate) static RECORDS: [Record; 5] = [
    Record::of::<ark_bn254::g1::Config>("bn254.g1", "bn254.fp", "bn254.fr"),
    Record::of::<ark_bn254::g2::Config>("bn254.g2", "bn254.fp", "bn254.fr"),
    Record::of::<ark_bls12_381::g1::Config>("bls12_381.g1", "bls12_381.fp", "bls12_381.fr"),
    Record::of::<ark_bls12_381::g2::Config>("bls12_381.g2", "bls12_381.fp", "bls12_381.fr"),
    Record::of::<ark_secp256k1::Config>("secp256k1", "secp256k1.fp", "secp256k1.fr"),
];

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Record {
    const fn of<C: SWCurveConfig>(name: &'static str, base_field: &'static str, scalar_field: &'static str) -> Self {
        Self {
            name,
            base_field,
            scalar_field,
            b: || host::values(&[C::COEFF_B]),
            multiple: |scalar| host::coordinates(host::scaled(C::GENERATOR.into(), scalar)),
            total: |sums| host::total::<C>(sums).map(host::coordinates),
        }
    }

    /// Letter case and surrounding spaces do not matter.
    pub(crate) fn named(name: &str) -> Result<&'static Self> {
        RECORDS.iter().find(|record| record.name.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            let known = RECORDS.each_ref().map(|record| record.name).join(", ");
            Error::new(ErrorCode::InvalidInput, format!("the curve \"{name}\" is unknown; expected one of {known}"))
        })
    }

    /// The base-field elements in one coordinate.
    pub(crate) fn degree(&self) -> u32 {
        (self.b)().len() as u32
    }

    /// The interface of `shaders/curve/registers.wgsl`, once for each multiplier, fastest first.
    pub(crate) fn preludes(&self, base: &Prime, target: Target) -> Vec<Prelude> {
        let element = |value: &BigUint| format!("array({})", Prelude::literals(&base.kernel_limbs(value)));
        let b: Vec<String> = (self.b)().iter().map(element).collect();
        let complete = |field: Prelude| {
            field
                .constant("DEGREE", self.degree())
                .array("MINUS_ONE", &base.kernel_limbs(&(&base.modulus - 1u32)))
                .line(format_args!("const CURVE_B = array({});", b.join(", ")))
                .line(wgsl!("curve/registers"))
        };
        preludes_with(Multiplier::Looped { terms: self.degree() }, base, target).into_iter().map(complete).collect()
    }
}
