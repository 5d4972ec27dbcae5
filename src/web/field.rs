use js_sys::{Promise, Uint8Array};
use primeshade_host::Result;
use primeshade_host::bytes::JsBytes;
use primeshade_host::web::natural;
use wasm_bindgen::prelude::*;

use super::values::{endian, plain, residue};
use super::vector::RawVector;
use super::{RawContext, completion};
use crate::field::Binary;
use crate::ntt::{Kind, Transform};
use crate::{Endian, Field, FieldOptions, NttOptions, Order};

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

#[wasm_bindgen]
impl RawContext {
    /// A field by its name or its prime, with the encoding of its elements.
    pub fn field(
        &self,
        name_or_modulus: &str,
        is_name: bool,
        big_endian: bool,
        montgomery: bool,
        root: Option<String>,
    ) -> Result<RawField> {
        let field = |options: &FieldOptions| match is_name {
            true => self.0.field(name_or_modulus, options),
            false => self.0.prime_field(&natural(name_or_modulus), options),
        };
        let options = FieldOptions::new().endian(endian(big_endian)).montgomery(montgomery);
        // This also checks the modulus, before it divides the root.
        let usual = field(&options)?;
        match root {
            Some(root) => field(&options.root(residue(&root, usual.modulus()))).map(RawField),
            None => Ok(RawField(usual)),
        }
    }
}

/// A call to `ntt`, `intt` or `lde`, without its data.
#[wasm_bindgen]
pub struct RawTransform {
    pub(super) kind: Kind,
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

    pub(super) fn options_for(self, field: &Field) -> NttOptions {
        self.options.plain_shift(plain(&self.shift, field))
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

    pub fn degree(&self) -> usize {
        self.0.degree()
    }

    #[wasm_bindgen(js_name = isBigEndian)]
    pub fn is_big_endian(&self) -> bool {
        self.0.endian == Endian::Big
    }

    pub fn extension(&self) -> Result<Self> {
        self.0.extension().map(Self)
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

    pub fn fill(&self, length: f64, value: &str) -> Result<RawVector> {
        self.0.filled(length as u64, &plain(value, &self.0)).map(RawVector)
    }

    pub fn powers(&self, base: &str, length: f64) -> Result<RawVector> {
        self.0.geometric_series(&self.0.element("the base", &plain(base, &self.0))?, length as u64).map(RawVector)
    }

    pub fn lift(&self, scalars: &RawVector) -> Result<RawVector> {
        self.0.lift(&scalars.0).map(RawVector)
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
