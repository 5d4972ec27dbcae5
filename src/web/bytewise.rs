use js_sys::{Promise, Uint8Array};
use primeshade_host::Result;
use primeshade_host::bytes::JsBytes;
use primeshade_host::web::natural;
use wasm_bindgen::prelude::*;

use super::{RawContext, completion};
use crate::{Bytewise, BytewiseBatch, BytewiseOperation};

#[wasm_bindgen]
impl RawContext {
    /// Batches of 8-bit-limb integers, with a modulus or without.
    pub fn bytewise(&self, modulus: Option<String>) -> Result<RawBytewise> {
        self.0.bytewise(modulus.as_deref().map(natural).as_ref()).map(RawBytewise)
    }
}

#[wasm_bindgen]
pub struct RawBytewise(pub(super) Bytewise);

#[wasm_bindgen]
impl RawBytewise {
    #[wasm_bindgen(js_name = byteLength)]
    pub fn byte_length(&self) -> usize {
        self.0.byte_length()
    }

    /// Opcodes count the operations from 1, in the order of their declaration.
    pub fn computing(&self, opcode: usize, a: Uint8Array, b: Uint8Array) -> Result<RawBatch> {
        self.0.computing(BytewiseOperation::ALL[opcode - 1], &JsBytes::from(a), &b.into()).map(RawBatch)
    }
}

#[wasm_bindgen]
pub struct RawBatch(BytewiseBatch);

#[wasm_bindgen]
impl RawBatch {
    #[wasm_bindgen(js_name = byteLength)]
    pub fn byte_length(&self) -> f64 {
        self.0.result_bytes() as f64
    }

    /// Reads the results into an array of their size, and frees the batch.
    pub fn drain(self, into: Uint8Array) -> Promise {
        completion(async move { self.0.read_to(&mut JsBytes::from(into)).await })
    }
}
