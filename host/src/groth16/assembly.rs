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
use ark_ff::{PrimeField, Zero};
use num_bigint::BigUint;

use super::groups::{Groups, Verifier, with_groups};
use super::proof::{Proof, g1_of, g2_of};
use crate::curve::multiplication::{FixedBase, multi_scalar_product, scaled};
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
    fn blinded(&self, blinding: [BigUint; 2]) -> Box<dyn Assembly + '_>;
}

/// A proof, as its MSMs come in.
pub trait Assembly: Send {
    /// Does the part of the blinding that needs no MSM. It must come before any [`Assembly::add`].
    fn prepare(&mut self);

    /// Adds the result of one MSM.
    fn add(&mut self, sum: Sum, terms: &[Term]) -> Result<()>;

    fn verifies(&self, public_signals: &[BigUint]) -> bool;

    fn proof(&self, public_signals: Vec<BigUint>) -> Proof;
}

struct Points<E: Groups> {
    curve: PairingCurve,
    /// It has the points of only the first [`HOST_PUBLIC_SIGNALS`] public signals.
    verifier: Verifier<E>,
    /// The first proof makes this, while it waits for the GPU.
    delta: OnceLock<FixedBase<E::Second>>,
}

pub fn read_points(key: &Key) -> Result<Box<dyn FixedPoints>> {
    fn read<E: Groups>(key: &Key) -> Result<Box<dyn FixedPoints>> {
        let verifier = Verifier::<E>::read(key, key.circuit.public_signals.min(HOST_PUBLIC_SIGNALS))?;
        Ok(Box::new(Points { curve: key.circuit.curve, verifier, delta: OnceLock::new() }))
    }
    with_groups!(key.circuit.curve, read(key))
}

impl<E: Groups> FixedPoints for Points<E> {
    fn blinded(&self, [s, t]: [BigUint; 2]) -> Box<dyn Assembly + '_> {
        let [a, c, public] = [Zero::zero(); 3];
        Box::new(Partial { key: self, s, t, t_inverse: BigUint::ZERO, a, b: Zero::zero(), c, public })
    }
}

struct Partial<'a, E: Groups> {
    key: &'a Points<E>,
    s: BigUint,
    t: BigUint,
    t_inverse: BigUint,
    a: Projective<E::First>,
    b: Projective<E::Second>,
    c: Projective<E::First>,
    public: Projective<E::First>,
}

impl<E: Groups> Assembly for Partial<'_, E> {
    fn prepare(&mut self) {
        let Verifier { beta, delta, .. } = self.key.verifier;
        self.b = self.key.delta.get_or_init(|| FixedBase::new(delta.into())).times(&self.s) + beta;
        let order: BigUint = E::ScalarField::MODULUS.into();
        self.t_inverse = self.t.modinv(&order).expect("t is not zero");
    }

    fn add(&mut self, sum: Sum, terms: &[Term]) -> Result<()> {
        match sum {
            Sum::A => {
                let bare_a = FixedBase::new(total(terms)? + self.key.verifier.alpha);
                self.a = bare_a.times(&self.t);
                self.c += bare_a.times(&self.s);
            }
            Sum::B => self.b = scaled(self.b + total::<E::Second>(terms)?, &self.t_inverse),
            Sum::C | Sum::H => self.c += total::<E::First>(terms)?,
            Sum::Public => self.public = total(terms)?,
        }
        Ok(())
    }

    fn verifies(&self, public_signals: &[BigUint]) -> bool {
        let verifier = &self.key.verifier;
        let statement = multi_scalar_product(&verifier.public[1..], public_signals) + verifier.public[0] + self.public;
        verifier.accepts(self.a.into_affine(), self.b.into_affine(), self.c.into_affine(), statement.into_affine())
    }

    fn proof(&self, public_signals: Vec<BigUint>) -> Proof {
        let [a, c] = [self.a, self.c].map(|point| g1_of(&coordinates(point)));
        Proof { a, b: g2_of(&coordinates(self.b)), c, public_signals, curve: self.key.curve.snarkjs_name() }
    }
}
