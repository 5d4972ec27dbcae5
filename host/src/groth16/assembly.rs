//! The host's share of a proof: the blinding, the last additions, and the check of the result.
//!
//! A proof is three points A, B and C. The GPU computes the MSMs behind them, which give a proof A₀, B₀, C₀ that is
//! valid but reveals something of the witness. The host blinds it with two secret, random scalars s and t ≠ 0:
//!
//! ```text
//! A = t·A₀        B = (B₀ + s·δ)/t        C = C₀ + s·A₀
//! ```
//!
//! A and B are then uniform and independent, and the verifier's equation leaves one value for C. So the proof has the
//! same distribution as in Groth's paper. This is the rerandomisation of Baghery, Kohlweiss, Siim and Volkhov, "Another
//! Look at Extraction and Randomization of Groth's zk-SNARK" (2020). The paper's own blinding adds r·δ to A, which takes
//! a fifth MSM, for B in G1.

use std::sync::OnceLock;

use ark_ec::CurveGroup;
use ark_ec::short_weierstrass::Projective;
use ark_ff::{Field, PrimeField, Zero};
use num_bigint::BigUint;

use super::equation::Equation;
use super::groups::{Groups, KeyPoints, with_groups};
use super::proof::{Proof, g1_of, g2_of};
use crate::curve::membership::{Membership, endomorphism};
use crate::curve::multiplication::{FixedBase, linear_combination};
use crate::curve::points::{Term, coordinates, total};
use crate::error::Result;
use crate::formats::PairingCurve;
use crate::formats::key::Key;

/// A prover's verification multiplies this many public signals by their points on the host, which takes about as
/// long as one more MSM would. Any others go to the GPU.
pub const HOST_PUBLIC_SIGNALS: u32 = 16;

/// A proof's four MSMs, in the order of their bases in a key, and one for its verification.
#[derive(Clone, Copy)]
pub enum Sum {
    A,
    /// The only one in G2.
    B,
    C,
    H,
    /// The public signals whose points the host does not have.
    Public,
}

/// The points of a key that stay on the host, on whichever curve.
pub trait FixedPoints: Send + Sync {
    /// Starts a proof with the blinding scalars s and t, which are from 1 to r − 1.
    fn begin(&self, blinding: [BigUint; 2], public_signals: Vec<BigUint>, verifies: bool) -> Box<dyn Assembly + '_>;
}

/// A proof, as its MSMs come in.
pub trait Assembly: Send {
    /// Does the parts of the blinding and of the verification that need no MSM. It must come before any [`Assembly::add`].
    fn prepare(&mut self);

    /// Adds the result of one MSM.
    fn add(&mut self, sum: Sum, terms: &[Term]) -> Result<()>;

    /// The proof, unless it was to be verified and is false.
    fn finish(self: Box<Self>) -> Option<Proof>;
}

struct Points<E: Groups> {
    curve: PairingCurve,
    /// It has the points of only the first [`HOST_PUBLIC_SIGNALS`] public signals.
    equation: Equation<E>,
    /// The first proof makes this, while it waits for the GPU.
    delta: OnceLock<FixedBase<E::Second>>,
}

pub fn read_points(key: &Key) -> Result<Box<dyn FixedPoints>> {
    fn read<E: Groups>(key: &Key) -> Result<Box<dyn FixedPoints>> {
        let points = KeyPoints::<E>::read(key, key.circuit.public_signals.min(HOST_PUBLIC_SIGNALS))?;
        Ok(Box::new(Points { curve: key.circuit.curve, equation: Equation::new(points), delta: OnceLock::new() }))
    }
    with_groups!(key.circuit.curve, read(key))
}

impl<E: Groups> FixedPoints for Points<E> {
    fn begin(&self, [s, t]: [BigUint; 2], public_signals: Vec<BigUint>, verifies: bool) -> Box<dyn Assembly + '_> {
        let (t_inverse, b, [a, c]) = (BigUint::ZERO, Zero::zero(), [Zero::zero(); 2]);
        let check = verifies.then(|| Check { statement: Zero::zero(), b: Default::default() });
        Box::new(Partial { key: self, public_signals, s, t, t_inverse, a, b, c, check })
    }
}

struct Partial<'a, E: Groups> {
    key: &'a Points<E>,
    public_signals: Vec<BigUint>,
    s: BigUint,
    t: BigUint,
    t_inverse: BigUint,
    a: Projective<E::First>,
    b: Projective<E::Second>,
    c: Projective<E::First>,
    /// Only for a proof that is verified.
    check: Option<Check<E>>,
}

/// The parts of the verification that are done while the GPU works.
struct Check<E: Groups> {
    statement: Projective<E::First>,
    b: E::G2Prepared,
}

impl<E: Groups> Assembly for Partial<'_, E> {
    fn prepare(&mut self) {
        let (equation, order) = (&self.key.equation, Into::<BigUint>::into(E::ScalarField::MODULUS));
        let KeyPoints { beta, delta, .. } = equation.points;
        self.b = self.key.delta.get_or_init(|| FixedBase::new(delta.into())).times(&self.s) + beta;
        self.t_inverse = self.t.modinv(&order).expect("t is not zero");
        if let Some(check) = &mut self.check {
            equation.prepare();
            check.statement = equation.statement(&self.public_signals);
        }
    }

    fn add(&mut self, sum: Sum, terms: &[Term]) -> Result<()> {
        match sum {
            Sum::A => {
                let bare_a = FixedBase::new(total(terms)? + self.key.equation.points.alpha);
                self.a = bare_a.times(&self.t);
                self.c += bare_a.times(&self.s);
            }
            Sum::B => {
                let b = scaled_in_g2(self.b + total::<E::Second>(terms)?, &self.t_inverse).into_affine();
                self.b = b.into();
                self.check.iter_mut().for_each(|check| check.b = b.into());
            }
            Sum::C | Sum::H => self.c += total::<E::First>(terms)?,
            Sum::Public => {
                self.check.as_mut().expect("only a verification has this sum").statement += total::<E::First>(terms)?
            }
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Option<Proof> {
        let [a, c] = [self.a, self.c].map(CurveGroup::into_affine);
        if let Some(Check { statement, b }) = self.check {
            self.key.equation.holds(a, b, c, statement).then_some(())?;
        }
        let [a, c] = [a, c].map(|point| g1_of(&coordinates::<E::First>(point.into())));
        let b = g2_of(&coordinates(self.b));
        Some(Proof { a, b, c, public_signals: self.public_signals, curve: self.key.curve.snarkjs_name() })
    }
}

/// A point of G2's subgroup times a scalar, in at most half the doublings. There ψ multiplies by p, whose residue modulo r
/// is short. So the scalar is written in that base, and each digit takes its own power of ψ (Galbraith, Lin and Scott, 2009).
fn scaled_in_g2<C: Membership>(point: Projective<C>, scalar: &BigUint) -> Projective<C> {
    let order: BigUint = C::ScalarField::MODULUS.into();
    let residue = Into::<BigUint>::into(<C::BaseField as Field>::BasePrimeField::MODULUS) % &order;
    let is_negative = &residue * 2u32 > order;
    let base = if is_negative { order - residue } else { residue };
    let (mut terms, mut image, mut rest) = (Vec::new(), point, scalar.clone());
    while !rest.is_zero() {
        terms.push((image, &rest % &base));
        rest /= &base;
        image = endomorphism(if is_negative { -image } else { image });
    }
    linear_combination(&terms.iter().map(|(image, digit)| (*image, digit)).collect::<Vec<_>>())
}

#[test]
fn a_multiple_by_the_endomorphism_is_the_plain_one() {
    use crate::curve::configs::{bls12_381, bn254};

    fn check<C: Membership>() {
        let order: BigUint = C::ScalarField::MODULUS.into();
        for scalar in [1u32.into(), &order - 1u32, &order >> 1u32, BigUint::from(3u32).pow(159)] {
            let expected = ark_ec::scalar_mul::double_and_add_affine(&C::GENERATOR, scalar.to_u64_digits());
            assert_eq!(scaled_in_g2(C::GENERATOR.into(), &scalar), expected);
        }
    }
    check::<bn254::G2>();
    check::<bls12_381::G2>();
}
