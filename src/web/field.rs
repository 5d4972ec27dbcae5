use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;

use super::{completion, natural, residue};
use crate::error::Result;
use crate::field::Binary;
use crate::gpu::JsBytes;
use crate::ntt::{Kind, Transform};
use crate::{Field, NttOptions, Order, Vector};

#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum RawBinary {
    Add,
    Sub,
    Mul,
}

impl From<RawBinary> for Binary {
    fn from(operation: RawBinary) -> Self {
        match operation {
            RawBinary::Add => Self::Add,
            RawBinary::Sub => Self::Sub,
            RawBinary::Mul => Self::Mul,
        }
    }
}

/// A call to `ntt`, `intt` or `lde`, without its data.
#[wasm_bindgen]
pub struct RawTransform {
    kind: Kind,
    options: NttOptions,
    shift: String,
}

#[wasm_bindgen]
impl RawTransform {
    #[wasm_bindgen(constructor)]
    pub fn new(
        inverse: bool,
        log_blowup: Option<f64>,
        columns: f64,
        shift: String,
        input_reversed: bool,
        output_reversed: bool,
    ) -> Self {
        let order = |reversed| if reversed { Order::BitReversed } else { Order::Natural };
        let options = NttOptions::new().input_order(order(input_reversed)).output_order(order(output_reversed));
        let kind = match log_blowup {
            Some(log_blowup) => Kind::Extend { log_blowup: log_blowup as u32 },
            None if inverse => Kind::Inverse,
            None => Kind::Forward,
        };
        Self { kind, options: options.columns(columns as usize), shift }
    }

    fn options_for(self, field: &Field) -> NttOptions {
        self.options.shift(residue(&self.shift, field.modulus()))
    }
}

#[wasm_bindgen]
pub struct RawField(pub(super) Field);

#[wasm_bindgen]
impl RawField {
    pub fn modulus(&self) -> String {
        format!("{:#x}", self.0.modulus())
    }

    #[wasm_bindgen(js_name = byteLength)]
    pub fn byte_length(&self) -> usize {
        self.0.byte_length()
    }

    /// What a plain value is multiplied by when it is stored, or the inverse of that.
    #[wasm_bindgen(js_name = encodingFactor)]
    pub fn encoding_factor(&self, inverse: bool) -> String {
        format!("{:#x}", self.0.encoding_factor()[usize::from(inverse)])
    }

    #[wasm_bindgen(js_name = countElements)]
    pub fn count_elements(&self, bytes: f64) -> Result<f64> {
        Ok(self.0.count_elements(bytes as u64)? as f64)
    }

    pub fn ready(&self) -> Promise {
        let field = self.0.clone();
        completion(async move { field.ready().await })
    }

    /// Waits for the kernels of long transforms, and no others.
    #[wasm_bindgen(js_name = transformsReady)]
    pub fn transforms_ready(&self) -> Promise {
        completion(self.0.transform_program(32))
    }

    pub fn upload(&self, data: Uint8Array) -> Result<RawVector> {
        self.0.upload_from(&JsBytes::from(data)).map(RawVector)
    }

    pub fn combined(&self, operation: RawBinary, a: Uint8Array, b: Uint8Array) -> Result<RawVector> {
        self.0.combined(operation.into(), &JsBytes::from(a), &b.into()).map(RawVector)
    }

    pub fn inverted(&self, data: Uint8Array) -> Result<RawVector> {
        self.0.inverted(&JsBytes::from(data)).map(RawVector)
    }

    pub fn transformed(&self, data: Uint8Array, transform: RawTransform) -> Result<RawVector> {
        Transform::of_source(&self.0, &JsBytes::from(data), transform.kind, &transform.options_for(&self.0))
            .map(RawVector)
    }
}

#[wasm_bindgen]
pub struct RawVector(pub(super) Vector);

#[wasm_bindgen]
impl RawVector {
    pub fn length(&self) -> usize {
        self.0.len()
    }

    #[wasm_bindgen(js_name = byteLength)]
    pub fn byte_length(&self) -> f64 {
        self.0.chunks.chunking.bytes() as f64
    }

    pub fn duplicate(&self) -> Result<Self> {
        self.0.try_clone().map(Self)
    }

    pub fn combine(&mut self, operation: RawBinary, other: &Self) -> Result<()> {
        self.0.combine(operation.into(), Some(&other.0)).map(drop)
    }

    #[wasm_bindgen(js_name = combineWithItself)]
    pub fn combine_with_itself(&mut self, operation: RawBinary) -> Result<()> {
        self.0.combine(operation.into(), None).map(drop)
    }

    pub fn neg(&mut self) -> Result<()> {
        self.0.neg().map(drop)
    }

    #[wasm_bindgen(js_name = negLazy)]
    pub fn neg_lazy(&mut self) -> Result<()> {
        self.0.neg_lazy().map(drop)
    }

    pub fn inv(&mut self) -> Result<()> {
        self.0.inv().map(drop)
    }

    pub fn pow(&mut self, exponent: &str) -> Result<()> {
        self.0.pow(&natural(exponent)).map(drop)
    }

    pub fn scale(&mut self, factor: &str) -> Result<()> {
        let factor = residue(factor, self.0.field.modulus());
        self.0.scale(&factor).map(drop)
    }

    pub fn transform(&mut self, transform: RawTransform) -> Result<()> {
        let (kind, options) = (transform.kind, transform.options_for(&self.0.field));
        self.0.transform(kind, &options).map(drop)
    }

    pub fn transformed(&self, transform: RawTransform) -> Result<Self> {
        self.0.transformed(transform.kind, &transform.options_for(&self.0.field)).map(Self)
    }

    /// Reads the contents as they are now, whatever is done to the vector meanwhile.
    pub fn read(&self, into: Uint8Array) -> Result<Promise> {
        Ok(Self(self.0.snapshot(into.length().into())?).drain(into))
    }

    /// Reads the contents into an array of their size, and frees the vector.
    pub fn drain(self, into: Uint8Array) -> Promise {
        let mut into = JsBytes::from(into);
        completion(async move { self.0.drain(&mut into).await })
    }
}
