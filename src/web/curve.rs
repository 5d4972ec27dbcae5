use js_sys::{Promise, Uint8Array};
use primeshade_host::Result;
use primeshade_host::bytes::JsBytes;
use wasm_bindgen::prelude::*;

use super::RawContext;
use super::task::RawTask;
use super::values::endian;
use super::vector::RawVector;
use crate::gpu::{Chunks, Gpu};
use crate::{Bases, Curve, CurveOptions, UploadOptions};

#[wasm_bindgen]
impl RawContext {
    /// A curve by its name, with the encoding of its points.
    pub fn curve(&self, name: &str, big_endian: bool, montgomery: bool) -> Result<RawCurve> {
        self.0.curve(name, &CurveOptions::new().endian(endian(big_endian)).montgomery(montgomery)).map(RawCurve)
    }
}

#[wasm_bindgen]
pub struct RawCurve(pub(super) Curve);

#[wasm_bindgen]
impl RawCurve {
    pub fn ready(&self) -> Promise {
        let curve = self.0.clone();
        super::completion(async move { curve.ready().await })
    }

    #[wasm_bindgen(js_name = pointBytes)]
    pub fn point_bytes(&self) -> u32 {
        self.0.point_bytes() as u32
    }

    pub fn generator(&self) -> Vec<u8> {
        self.0.generator()
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<RawBases>")]
    pub fn upload(
        &self,
        points: Uint8Array,
        compressed: bool,
        check_subgroup: bool,
        precompute: bool,
        task: &mut RawTask,
    ) -> Promise {
        let (curve, points) = (self.0.clone(), JsBytes::from(points));
        let options = UploadOptions::new().compressed(compressed).check_subgroup(check_subgroup).precompute(precompute);
        task.run(async move |task| curve.upload_from(&points, &options.task(task)).await.map(RawBases))
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<RawPoints>")]
    pub fn add(&self, a: Uint8Array, b: Uint8Array, task: &mut RawTask) -> Promise {
        let (curve, a, b) = (self.0.clone(), JsBytes::from(a), JsBytes::from(b));
        task.run(async move |task| curve.add_from(&a, &b, &task).await.map(RawPoints::on(&curve)))
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<RawPoints>")]
    pub fn mul(&self, points: Uint8Array, scalars: Uint8Array, task: &mut RawTask) -> Promise {
        let (curve, points, scalars) = (self.0.clone(), JsBytes::from(points), JsBytes::from(scalars));
        task.run(async move |task| curve.mul_from(&points, &scalars, &task).await.map(RawPoints::on(&curve)))
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<RawPoints>")]
    pub fn compress(&self, points: Uint8Array, task: &mut RawTask) -> Promise {
        let (curve, points) = (self.0.clone(), JsBytes::from(points));
        task.run(async move |task| curve.compress_from(&points, &task).await.map(RawPoints::on(&curve)))
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<RawPoints>")]
    pub fn decompress(&self, bytes: Uint8Array, check_subgroup: bool, task: &mut RawTask) -> Promise {
        let (curve, bytes) = (self.0.clone(), JsBytes::from(bytes));
        task.run(async move |task| {
            curve.decompress_from(&bytes, check_subgroup, &task).await.map(RawPoints::on(&curve))
        })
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

    #[wasm_bindgen(unchecked_return_type = "Promise<RawPoints>")]
    pub fn read(&self, task: &mut RawTask) -> Promise {
        let bases = self.0.clone();
        task.run(async move |task| bases.encoded(&task).await.map(RawPoints::on(&bases.curve)))
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<Uint8Array>")]
    pub fn msm(&self, scalars: Uint8Array, columns: f64, task: &mut RawTask) -> Promise {
        let (bases, scalars) = (self.0.clone(), JsBytes::from(scalars));
        task.run(async move |task| bases.msm_from(&scalars, columns as usize, &task).await)
    }

    #[wasm_bindgen(js_name = msmVector, unchecked_return_type = "Promise<Uint8Array>")]
    pub fn msm_vector(&self, scalars: &RawVector, columns: f64, task: &mut RawTask) -> Result<Promise> {
        let (bases, scalars) = (self.0.clone(), self.0.plain_scalars(&scalars.0, columns as usize)?);
        Ok(task.run(async move |task| bases.msm_of_resident(scalars, columns as usize, &task).await))
    }
}

/// A call's result, in the bytes that the caller gets, but still on the GPU.
#[wasm_bindgen]
pub struct RawPoints(Gpu, Chunks);

impl RawPoints {
    fn on(curve: &Curve) -> impl FnOnce(Chunks) -> Self {
        |chunks| Self(curve.base.gpu.clone(), chunks)
    }
}

#[wasm_bindgen]
impl RawPoints {
    #[wasm_bindgen(js_name = byteLength)]
    pub fn byte_length(&self) -> f64 {
        self.1.chunking.bytes() as f64
    }

    /// Reads the bytes into an array of their size, and frees them.
    pub fn drain(self, into: Uint8Array) -> Promise {
        let mut into = JsBytes::from(into);
        super::completion(async move { self.1.read(&self.0, &mut into).await })
    }
}
