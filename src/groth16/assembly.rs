//! The host's part of a proof: the blinding, the last additions, and the check of the result.

use ark_ec::CurveGroup;
use ark_ec::short_weierstrass::Projective;
use ark_ff::Zero;
use num_bigint::BigUint;

use super::HOST_PUBLIC_SIGNALS;
use super::groups::{Groups, Verifier, with_groups};
use crate::curve::host::{WindowSum, coordinates, multi_scalar_product, scaled, total};
use crate::error::Result;
use crate::formats::zkey::Key;

/// A proof's five MSMs, in the order of their bases in a key, and one for its verification.
#[derive(Clone, Copy)]
pub(super) enum Sum {
    A,
    B1,
    B2,
    C,
    H,
    /// The public signals whose points the host does not have.
    Public,
}

pub(super) trait FixedPoints: Send + Sync {
    /// Starts a proof with the blinding scalars r and s.
    fn blinded(&self, blinding: [BigUint; 2]) -> Box<dyn Assembly + '_>;
}

/// A proof, as its MSMs come in.
pub(super) trait Assembly: Send {
    fn add(&mut self, sum: Sum, terms: &[WindowSum]) -> Result<()>;

    /// A, B and C.
    fn coordinates(&self) -> [Vec<BigUint>; 3];

    fn verifies(&self, public_signals: &[BigUint]) -> bool;
}

struct Points<E: Groups> {
    /// With the points of the first public signals only.
    verifier: Verifier<E>,
    beta_in_g1: E::G1Affine,
    delta_in_g1: E::G1Affine,
}

pub(super) fn read_points(key: &Key) -> Result<Box<dyn FixedPoints>> {
    fn read<E: Groups>(key: &Key) -> Result<Box<dyn FixedPoints>> {
        let public_signals = key.circuit.public_signals.min(HOST_PUBLIC_SIGNALS);
        let (verifier, [beta_in_g1, delta_in_g1]) = Verifier::<E>::read(key, public_signals)?;
        Ok(Box::new(Points { verifier, beta_in_g1, delta_in_g1 }))
    }
    with_groups!(key.circuit.curve, read(key))
}

impl<E: Groups> FixedPoints for Points<E> {
    fn blinded(&self, [r, s]: [BigUint; 2]) -> Box<dyn Assembly + '_> {
        Box::new(Partial { key: self, r, s, a: Zero::zero(), b: Zero::zero(), c: Zero::zero(), public: Zero::zero() })
    }
}

struct Partial<'a, E: Groups> {
    key: &'a Points<E>,
    r: BigUint,
    s: BigUint,
    a: Projective<E::First>,
    b: Projective<E::Second>,
    c: Projective<E::First>,
    public: Projective<E::First>,
}

impl<E: Groups> Assembly for Partial<'_, E> {
    /// C's usual terms r·B − r·s·δ are together r times B without its blinding.
    fn add(&mut self, sum: Sum, terms: &[WindowSum]) -> Result<()> {
        let Points { verifier: Verifier { alpha, beta, delta, .. }, beta_in_g1, delta_in_g1 } = self.key;
        match sum {
            Sum::A => {
                self.a = total(terms)? + alpha + scaled((*delta_in_g1).into(), &self.r);
                self.c += scaled(self.a, &self.s);
            }
            Sum::B1 => self.c += scaled(total(terms)? + beta_in_g1, &self.r),
            Sum::B2 => self.b = total(terms)? + beta + scaled((*delta).into(), &self.s),
            Sum::C | Sum::H => self.c += total::<E::First>(terms)?,
            Sum::Public => self.public = total(terms)?,
        }
        Ok(())
    }

    fn coordinates(&self) -> [Vec<BigUint>; 3] {
        [coordinates(self.a), coordinates(self.b), coordinates(self.c)]
    }

    fn verifies(&self, public_signals: &[BigUint]) -> bool {
        let verifier = &self.key.verifier;
        let statement = multi_scalar_product(&verifier.public[1..], public_signals) + verifier.public[0] + self.public;
        verifier.accepts(self.a.into_affine(), self.b.into_affine(), self.c.into_affine(), statement.into_affine())
    }
}
