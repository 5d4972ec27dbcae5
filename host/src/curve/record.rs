//! The curves, each as one record of its names, constants and arithmetic.

use ark_ec::short_weierstrass::SWCurveConfig;
use num_bigint::BigUint;

use super::compression::{ARKWORKS, Format, SEC_1, ZCASH_BLS, ZCASH_PASTA};
use super::configs::{Bls12_377G1, Grumpkin, Pallas, Secp256k1, Vesta, bls12_381, bn254};
use super::membership::{Membership, SubgroupTest};
use super::multiplication::scaled;
use super::points::{Term, coordinates, shifted_copies, total, values};
use crate::error::{Error, ErrorCode, Result};

/// A curve y² = x³ + b, over a prime field or its extension by √−1. Points are lists of
/// plain base-field values: x and then y, with c0 before c1, and all zeros for infinity.
pub struct Record {
    pub name: &'static str,
    pub base_field: &'static str,
    pub scalar_field: &'static str,
    /// A curve of prime order needs none.
    pub subgroup_test: Option<SubgroupTest>,
    pub compression: Format,
    /// The constant b of the curve's equation.
    pub b: fn() -> Vec<BigUint>,
    /// A scalar times the generator. It takes time in proportion to the scalar's length.
    pub multiple: fn(&BigUint) -> Vec<BigUint>,
    /// So many copies of a point, each so many doublings after the one before, unless the point is off the curve.
    pub shifted_copies: ShiftedCopies,
    /// Adds up an MSM's terms. It fails if their sum is off the curve.
    pub total: fn(&[Term]) -> Result<Vec<BigUint>>,
}

type ShiftedCopies = fn(point: &[BigUint], count: u32, doublings: u32) -> Option<Vec<BigUint>>;

const BN254: [&str; 2] = ["bn254.fp", "bn254.fr"];
const BLS12_381: [&str; 2] = ["bls12_381.fp", "bls12_381.fr"];
const BLS12_377: [&str; 2] = ["bls12_377.fp", "bls12_377.fr"];

pub static RECORDS: [Record; 9] = [
    Record::of::<bn254::G1>("bn254.g1", BN254, ARKWORKS),
    Record::with_cofactor::<bn254::G2>("bn254.g2", BN254, ARKWORKS),
    Record::with_cofactor::<bls12_381::G1>("bls12_381.g1", BLS12_381, ZCASH_BLS),
    Record::with_cofactor::<bls12_381::G2>("bls12_381.g2", BLS12_381, ZCASH_BLS),
    Record::with_cofactor::<Bls12_377G1>("bls12_377.g1", BLS12_377, ARKWORKS),
    Record::of::<Secp256k1>("secp256k1", ["secp256k1.fp", "secp256k1.fr"], SEC_1),
    Record::of::<Pallas>("pallas", ["pallas.fp", "pallas.fr"], ZCASH_PASTA),
    Record::of::<Vesta>("vesta", ["pallas.fr", "pallas.fp"], ZCASH_PASTA),
    Record::of::<Grumpkin>("grumpkin", ["bn254.fr", "bn254.fp"], ARKWORKS),
];

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Record {
    /// For a curve of prime order.
    const fn of<C: SWCurveConfig>(
        name: &'static str,
        [base_field, scalar_field]: [&'static str; 2],
        compression: Format,
    ) -> Self {
        Self {
            name,
            base_field,
            scalar_field,
            subgroup_test: None,
            compression,
            b: || values(&[C::COEFF_B]),
            multiple: |scalar| coordinates(scaled(C::GENERATOR.into(), scalar)),
            shifted_copies: shifted_copies::<C>,
            total: |sums| total::<C>(sums).map(coordinates),
        }
    }

    /// For a curve that has points outside its subgroup of prime order.
    const fn with_cofactor<C: Membership>(name: &'static str, fields: [&'static str; 2], compression: Format) -> Self {
        Self { subgroup_test: Some(SubgroupTest::of::<C>()), ..Self::of::<C>(name, fields, compression) }
    }

    /// Letter case and surrounding spaces do not matter.
    pub fn named(name: &str) -> Result<&'static Self> {
        RECORDS.iter().find(|record| record.name.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            let known = RECORDS.each_ref().map(|record| record.name).join(", ");
            Error::new(ErrorCode::InvalidInput, format!("the curve \"{name}\" is unknown; expected one of {known}"))
        })
    }

    /// The base-field elements in one coordinate.
    pub fn degree(&self) -> u32 {
        (self.b)().len() as u32
    }
}
