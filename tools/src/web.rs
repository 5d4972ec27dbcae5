//! The exports that the command calls.

use js_sys::{Function, Uint8Array};
use primeshade_host::web::stream::{JsStream, Reader};
use primeshade_host::{Result, error};
use wasm_bindgen::prelude::*;

use crate::pack::Packer;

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
