//! What the npm package's wasm modules share: how errors and numbers cross to and from JavaScript.

#[cfg(feature = "npm")]
pub mod groth16;
#[cfg(feature = "npm-streams")]
pub mod stream;

use js_sys::{Array, Object, Reflect};
use num_bigint::BigUint;
use wasm_bindgen::prelude::*;

use crate::error::{Error, Limit};

#[wasm_bindgen(raw_module = "../errors.js")]
extern "C" {
    type PrimeshadeError;

    #[wasm_bindgen(constructor)]
    fn new(code: &str, message: &str) -> PrimeshadeError;

    #[wasm_bindgen(js_name = pastLimit)]
    fn past_limit(limit: &str, message: &str) -> PrimeshadeError;
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let message = &error.to_string();
        match error.limit {
            None => PrimeshadeError::new(&error.code().to_string(), message).into(),
            Some(Limit::File) => past_limit("file", message).into(),
            Some(Limit::SpareMemory) => past_limit("spare memory", message).into(),
        }
    }
}

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

/// From the hexadecimal text in which the TypeScript layer passes big integers.
pub fn natural(hex: &str) -> BigUint {
    BigUint::parse_bytes(hex.as_bytes(), 16).expect("the TypeScript layer passes a natural number")
}

/// A plain object with these properties.
pub fn record(properties: &[(&str, JsValue)]) -> Object {
    let object = Object::new();
    for (name, value) in properties {
        Reflect::set(&object, &(*name).into(), value).expect("a new object takes any property");
    }
    object
}

/// An array of big integers, in decimal.
pub fn decimals(values: &[BigUint]) -> JsValue {
    values.iter().map(|value| JsValue::from(value.to_string())).collect::<Array>().into()
}
