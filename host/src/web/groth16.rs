//! Groth16's proofs and verification keys as JavaScript objects, and its verifier as an export.

use js_sys::{Array, Object};
use num_bigint::BigUint;
use wasm_bindgen::prelude::*;

use super::{decimals, natural, record};
use crate::error::Result;
use crate::formats::PairingCurve;
use crate::groth16::claim::{Claim, UncheckedKey};
use crate::groth16::{Proof, VerificationKey};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** A point is the decimal parts of its affine x and then of its y, which are all zeros for infinity. */
export interface RawProof { curve: 'bn128' | 'bls12381'; a: string[]; b: string[]; c: string[]; publicSignals: string[] }
export interface RawVerificationKey {
  curve: 'bn128' | 'bls12381'; alpha: string[]; beta: string[]; gamma: string[]; delta: string[]; ic: string[][];
}
/** Each point, and the list of signals, is hexadecimal values with spaces between them. */
export interface RawClaim extends Record<'a' | 'b' | 'c' | 'alpha' | 'beta' | 'gamma' | 'delta' | 'publicSignals', string> {
  curve: string; ic: string[];
}"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "RawClaim")]
    pub type RawClaim;

    #[wasm_bindgen(method, indexing_getter)]
    fn text(this: &RawClaim, name: &str) -> String;

    #[wasm_bindgen(method, getter)]
    fn ic(this: &RawClaim) -> Vec<String>;
}

#[wasm_bindgen(js_name = verifyGroth16)]
pub fn verify_groth16(claim: &RawClaim) -> Result<bool> {
    let numbers = |text: &String| text.split_ascii_whitespace().map(natural).collect::<Vec<BigUint>>();
    let names = ["a", "b", "c", "alpha", "beta", "gamma", "delta", "publicSignals"];
    let [a, b, c, alpha, beta, gamma, delta, public_signals] = names.map(|name| numbers(&claim.text(name)));
    let (curve, ic) = (PairingCurve::named(&claim.text("curve"))?, claim.ic().iter().map(numbers).collect());
    let key = UncheckedKey { curve, alpha, beta, gamma, delta, ic };
    Ok(Claim { a: &a, b: &b, c: &c, public_signals: &public_signals }.holds(key))
}

/// A `RawProof`.
pub fn proof_record(Proof { a, b, c, public_signals, curve }: &Proof) -> Object {
    record(&[
        ("curve", (*curve).into()),
        ("a", decimals(a)),
        ("b", decimals(b.as_flattened())),
        ("c", decimals(c)),
        ("publicSignals", decimals(public_signals)),
    ])
}

/// A `RawVerificationKey`.
pub fn key_record(VerificationKey { alpha, beta, gamma, delta, ic, curve }: &VerificationKey) -> Object {
    record(&[
        ("curve", (*curve).into()),
        ("alpha", decimals(alpha)),
        ("beta", decimals(beta.as_flattened())),
        ("gamma", decimals(gamma.as_flattened())),
        ("delta", decimals(delta.as_flattened())),
        ("ic", ic.iter().map(|point| decimals(point)).collect::<Array>().into()),
    ])
}
