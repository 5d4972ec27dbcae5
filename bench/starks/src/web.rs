//! Plonky3 in wasm, for the browser's benchmark.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Plonky3(std::rc::Rc<dyn crate::Stark>);

#[wasm_bindgen]
impl Plonky3 {
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, rows: usize) -> Self {
        Self(crate::named(name, rows))
    }

    pub fn airs(&self) -> Vec<String> {
        self.0.air_files()
    }

    /// With so many bytes to an element.
    pub fn trace(&self, size: usize, table: usize) -> Vec<u8> {
        let values = self.0.trace(table);
        let mut bytes = Vec::with_capacity(size * values.size_hint().0);
        values.for_each(|value| bytes.extend(&value.to_le_bytes()[..size]));
        bytes
    }

    #[wasm_bindgen(js_name = publicValues)]
    pub fn public_values(&self, table: usize) -> Vec<u64> {
        self.0.public_values(table)
    }

    pub fn prove(&self) -> Vec<u8> {
        self.0.prove_on_cpu()
    }

    pub fn verify(&self, proof: &[u8]) -> bool {
        self.0.verify(proof)
    }
}
