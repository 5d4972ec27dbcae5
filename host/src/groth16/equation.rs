//! Groth16's equation, e(A, B) = e(α, β)·e(statement, γ)·e(C, δ). The *statement* is the sum of each public signal times
//! its point of the key.

use std::sync::OnceLock;

use ark_ec::CurveGroup;
use ark_ec::short_weierstrass::Projective;
use ark_ff::Field;
use num_bigint::BigUint;

use super::groups::{Groups, KeyPoints};
use crate::curve::multiplication::multi_scalar_product;
use crate::curve::pairing::{final_exponentiation, miller_loop};

/// The equation for one key.
pub(super) struct Equation<E: Groups> {
    pub(super) points: KeyPoints<E>,
    prepared: OnceLock<Prepared<E>>,
}

/// The part of the work that depends on the key alone.
struct Prepared<E: Groups> {
    /// The Miller loop of α and β.
    alpha_beta: E::TargetField,
    gamma: E::G2Prepared,
    delta: E::G2Prepared,
}

impl<E: Groups> Equation<E> {
    pub(super) fn new(points: KeyPoints<E>) -> Self {
        Self { points, prepared: OnceLock::new() }
    }

    /// Does now what the first [`Equation::holds`] would otherwise do.
    pub(super) fn prepare(&self) {
        self.prepared();
    }

    /// Signals beyond those that the key's points are for are left out.
    pub(super) fn statement(&self, public_signals: &[BigUint]) -> Projective<E::First> {
        multi_scalar_product(&self.points.public[1..], public_signals) + self.points.public[0]
    }

    pub(super) fn holds(
        &self,
        a: E::G1Affine,
        b: E::G2Prepared,
        c: E::G1Affine,
        statement: Projective<E::First>,
    ) -> bool {
        let Prepared { alpha_beta, gamma, delta } = self.prepared();
        let pairs = vec![(-a, b), (c, delta.clone()), (statement.into_affine(), gamma.clone())];
        final_exponentiation::<E>(miller_loop::<E>(pairs) * alpha_beta) == Some(Field::ONE)
    }

    fn prepared(&self) -> &Prepared<E> {
        let KeyPoints { alpha, beta, gamma, delta, .. } = self.points;
        self.prepared.get_or_init(|| Prepared {
            alpha_beta: miller_loop::<E>(vec![(alpha, beta.into())]),
            gamma: gamma.into(),
            delta: delta.into(),
        })
    }
}
