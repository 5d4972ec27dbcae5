//! The exports that the TypeScript layer calls. That layer has checked each argument's type, and
//! passes big integers as hexadecimal text.
//!
//! No export is `async`: each does its checks and uploads at once, and returns a promise that
//! borrows nothing. So inputs are free when a call returns, and calls may overlap.

mod bytewise;
mod context;
mod curve;
mod field;
mod groth16;
mod stark;
mod task;

use js_sys::Promise;
use num_bigint::BigUint;
use wasm_bindgen::prelude::*;

use crate::error::{Error, Result};

#[wasm_bindgen(raw_module = "../errors.js")]
extern "C" {
    type PrimeshadeError;

    #[wasm_bindgen(constructor)]
    fn new(code: &str, message: &str) -> PrimeshadeError;
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        PrimeshadeError::new(&error.code().to_string(), &error.to_string()).into()
    }
}

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

fn promise<T: Into<JsValue>>(work: impl Future<Output = Result<T>> + 'static) -> Promise {
    wasm_bindgen_futures::future_to_promise(async { Ok(work.await?.into()) })
}

fn completion(work: impl Future<Output = Result<()>> + 'static) -> Promise {
    promise(async { work.await.map(|()| JsValue::UNDEFINED) })
}

fn natural(hex: &str) -> BigUint {
    BigUint::parse_bytes(hex.as_bytes(), 16).expect("the TypeScript layer passes a natural number")
}

/// The residue of an integer of either sign.
fn residue(hex: &str, modulus: &BigUint) -> BigUint {
    match hex.strip_prefix('-') {
        Some(magnitude) => (modulus - natural(magnitude) % modulus) % modulus,
        None => natural(hex) % modulus,
    }
}
