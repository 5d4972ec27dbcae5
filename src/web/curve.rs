use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;

use super::field::RawVector;
use super::task::RawTask;
use crate::error::Result;
use crate::gpu::JsBytes;
use crate::{Bases, Curve};

#[wasm_bindgen]
pub struct RawCurve(pub(super) Curve);

#[wasm_bindgen]
impl RawCurve {
    pub fn ready(&self) -> Promise {
        let curve = self.0.clone();
        super::completion(async move { curve.ready().await })
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<RawBases>")]
    pub fn upload(&self, points: Uint8Array, task: &mut RawTask) -> Promise {
        let (curve, points) = (self.0.clone(), JsBytes::from(points));
        task.run(async move |task| curve.upload_from(&points, &task).await.map(RawBases))
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<Uint8Array>")]
    pub fn msm(&self, points: Uint8Array, scalars: Uint8Array, task: &mut RawTask) -> Promise {
        let (curve, points, scalars) = (self.0.clone(), JsBytes::from(points), JsBytes::from(scalars));
        task.run(async move |task| curve.msm_from(&points, &scalars, &task).await)
    }
}

#[wasm_bindgen]
pub struct RawBases(Bases);

#[wasm_bindgen]
impl RawBases {
    pub fn length(&self) -> usize {
        self.0.len()
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<Uint8Array>")]
    pub fn msm(&self, scalars: Uint8Array, task: &mut RawTask) -> Promise {
        let (bases, scalars) = (self.0.clone(), JsBytes::from(scalars));
        task.run(async move |task| bases.msm_from(&scalars, &task).await)
    }

    #[wasm_bindgen(js_name = msmVector, unchecked_return_type = "Promise<Uint8Array>")]
    pub fn msm_vector(&self, scalars: &RawVector, task: &mut RawTask) -> Result<Promise> {
        let (bases, scalars) = (self.0.clone(), self.0.plain_scalars(&scalars.0)?);
        Ok(task.run(async move |task| bases.sum_in_turn(scalars, &task).await))
    }
}
