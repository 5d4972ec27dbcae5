use js_sys::{Promise, Uint8Array};
use primeshade_host::Result;
use primeshade_host::bytes::JsBytes;
use wasm_bindgen::prelude::*;

use super::completion;
use super::field::RawField;
use super::task::RawTask;
use super::values::residue;
use super::vector::RawVector;
use crate::Field;
use crate::stark::{CommitOptions, Hash, Tree, commit_from, commit_vector};

/// A call to `commit`, without its data.
#[wasm_bindgen]
pub struct RawCommit {
    field: Field,
    options: CommitOptions,
}

#[wasm_bindgen]
impl RawCommit {
    #[wasm_bindgen(constructor)]
    pub fn new(field: &RawField, columns: f64, log_blowup: f64, shift: Option<String>, is_blake3: bool) -> Self {
        let mut options = CommitOptions::new(columns as usize, log_blowup as u32);
        if let Some(shift) = shift {
            options = options.shift(residue(&shift, field.0.modulus()));
        }
        Self { field: field.0.clone(), options: options.hash(if is_blake3 { Hash::Blake3 } else { Hash::Poseidon2 }) }
    }

    #[wasm_bindgen(js_name = ofArray, unchecked_return_type = "Promise<RawTree>")]
    pub fn of_array(self, matrix: Uint8Array, task: &mut RawTask) -> Promise {
        let matrix = JsBytes::from(matrix);
        task.run(async move |task| commit_from(&self.field, &matrix, &self.options.task(task)).await.map(RawTree))
    }

    #[wasm_bindgen(js_name = ofVector, unchecked_return_type = "Promise<RawTree>")]
    pub fn of_vector(self, matrix: &RawVector, task: &mut RawTask) -> Result<Promise> {
        self.field.check_same(&matrix.0.field)?;
        let matrix = matrix.0.share();
        Ok(task.run(async move |task| commit_vector(&matrix, &self.options.task(task)).await.map(RawTree)))
    }
}

#[wasm_bindgen]
pub struct RawTree(Tree);

#[wasm_bindgen]
impl RawTree {
    pub fn root(&self) -> Vec<u8> {
        self.0.root().into()
    }

    pub fn evaluations(&self) -> RawVector {
        RawVector(self.0.evaluations().share())
    }

    /// Fills an array of exactly their size with the openings, each a row and then its siblings.
    #[wasm_bindgen(unchecked_return_type = "Promise<void>")]
    pub fn open(&self, indices: &[usize], into: Uint8Array) -> Result<Promise> {
        let (field, mut gathered) = (self.0.evaluations().field.clone(), crate::stark::opening::Gathered::default());
        gathered.add(&field, &[self.0.request(indices)])?;
        Ok(completion(async move { field.gpu.read(&gathered.parts, &mut JsBytes::from(into)).await }))
    }
}
