//! A caller's proof and key, from their unchecked numbers to a verdict. A point is its affine or Jacobian coordinates.
//!
//! Checking a key's points and preparing its equation take about as long as the rest. So the last few keys are
//! remembered. Each is found by comparing all its numbers, and so a key that its caller has changed is a new one.

use std::sync::{Arc, Mutex, PoisonError};

use ark_ff::PrimeField;
use num_bigint::BigUint;

use super::equation::Equation;
use super::groups::{Groups, KeyPoints, group_element, with_groups};
use crate::formats::PairingCurve;

const REMEMBERED_KEYS: usize = 8;
/// A key with more points is not remembered. One with so many holds about 1 MB.
const MOST_REMEMBERED_POINTS: usize = 4096;

/// The most recently used comes last.
static RECENT_KEYS: Mutex<Vec<(UncheckedKey, Arc<dyn Verifier>)>> = Mutex::new(Vec::new());

#[derive(PartialEq)]
pub(crate) struct UncheckedKey {
    pub(crate) curve: PairingCurve,
    pub(crate) alpha: Vec<BigUint>,
    pub(crate) beta: Vec<BigUint>,
    pub(crate) gamma: Vec<BigUint>,
    pub(crate) delta: Vec<BigUint>,
    pub(crate) ic: Vec<Vec<BigUint>>,
}

/// A proof and its public signals.
pub(crate) struct Claim<'a> {
    pub(crate) a: &'a [BigUint],
    pub(crate) b: &'a [BigUint],
    pub(crate) c: &'a [BigUint],
    pub(crate) public_signals: &'a [BigUint],
}

impl Claim<'_> {
    pub(crate) fn holds(&self, key: UncheckedKey) -> bool {
        key.ic.len() == self.public_signals.len() + 1
            && verifier_of(key).is_some_and(|verifier| verifier.accepts(self) == Some(true))
    }
}

/// A checked key, on whichever curve.
trait Verifier: Send + Sync {
    /// Gives nothing if a value is outside its field, or a point outside its group.
    fn accepts(&self, claim: &Claim<'_>) -> Option<bool>;
}

impl<E: Groups> Verifier for Equation<E> {
    fn accepts(&self, &Claim { a, b, c, public_signals }: &Claim<'_>) -> Option<bool> {
        let order: BigUint = E::ScalarField::MODULUS.into();
        if public_signals.iter().any(|signal| *signal >= order) {
            return None;
        }
        let (a, b, c) = (group_element(a)?, group_element::<E::Second>(b)?, group_element(c)?);
        Some(self.holds(a, b.into(), c, self.statement(public_signals)))
    }
}

/// Gives nothing if a point of the key is outside its group.
fn verifier_of(key: UncheckedKey) -> Option<Arc<dyn Verifier>> {
    let recent_keys = || RECENT_KEYS.lock().unwrap_or_else(PoisonError::into_inner);
    let known = recent_keys().iter().find(|(known, _)| *known == key).map(|(_, verifier)| verifier.clone());
    let verifier = known.or_else(|| with_groups!(key.curve, checked(&key)))?;
    if key.ic.len() <= MOST_REMEMBERED_POINTS {
        let mut keys = recent_keys();
        keys.retain(|(known, _)| *known != key);
        if keys.len() == REMEMBERED_KEYS {
            keys.remove(0);
        }
        keys.push((key, verifier.clone()));
    }
    Some(verifier)
}

fn checked<E: Groups>(key: &UncheckedKey) -> Option<Arc<dyn Verifier>> {
    let points = KeyPoints::<E> {
        alpha: group_element(&key.alpha)?,
        beta: group_element(&key.beta)?,
        gamma: group_element(&key.gamma)?,
        delta: group_element(&key.delta)?,
        public: key.ic.iter().map(|point| group_element(point)).collect::<Option<_>>()?,
    };
    Some(Arc::new(Equation::new(points)))
}
