//! The exports that the command calls.

use js_sys::{Array, Function, Object, Reflect, Uint8Array};
use primeshade_host::web::stream::{JsStream, Reader};
use primeshade_host::{Result, error};
use wasm_bindgen::prelude::*;

use crate::optimize::optimize;
use crate::pack::Packer;

#[wasm_bindgen(js_name = optimizeCircuit, unchecked_return_type = "{ module: Uint8Array<ArrayBuffer>; bailOuts: string[]; alwaysBailsOut: boolean }")]
pub fn optimize_circuit(original: &[u8], runtime: &[u8]) -> Result<Object, JsValue> {
    let (optimized, record) = (optimize(original, runtime)?, Object::new());
    Reflect::set(&record, &"module".into(), &Uint8Array::from(&optimized.module[..]))?;
    Reflect::set(&record, &"bailOuts".into(), &optimized.bail_outs.iter().map(JsValue::from).collect::<Array>())?;
    Reflect::set(&record, &"alwaysBailsOut".into(), &optimized.always_bails_out.into())?;
    Ok(record)
}

#[wasm_bindgen]
pub struct RawPacker(Packer);

#[wasm_bindgen]
impl RawPacker {
    pub async fn survey(zkey: Reader) -> Result<RawPacker> {
        Packer::survey(&mut JsStream::from(zkey)).await.map(Self)
    }

    #[wasm_bindgen(js_name = isDone)]
    pub fn is_done(&self) -> bool {
        self.0.is_done()
    }

    /// Rejects with whatever `write` throws.
    pub async fn pass(
        &mut self,
        zkey: Reader,
        #[wasm_bindgen(unchecked_param_type = "(bytes: Uint8Array, fraction: number) => void")] write: Function,
    ) -> Result<(), JsValue> {
        let mut thrown = None;
        let mut call = |bytes: &[u8], fraction: f64| {
            thrown = write.call2(&JsValue::UNDEFINED, &Uint8Array::from(bytes), &fraction.into()).err();
            thrown.as_ref().map_or(Ok(()), |_| Err(error!(Internal, "the write failed")))
        };
        let outcome = self.0.pass(&mut JsStream::from(zkey), &mut call).await;
        outcome.map_err(|error| thrown.unwrap_or_else(|| error.into()))
    }
}
