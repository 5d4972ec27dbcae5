use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;

use super::context::RawContext;
use super::task::RawTask;
use crate::gpu::JsBytes;
use crate::groth16::{Proof, ProveOptions, Prover};

#[wasm_bindgen]
pub struct RawProver(Prover);

#[wasm_bindgen]
impl RawProver {
    #[wasm_bindgen(unchecked_return_type = "Promise<RawProver>")]
    pub fn load(context: &RawContext, zkey: Uint8Array, task: &mut RawTask) -> Promise {
        let (context, zkey) = (context.0.clone(), JsBytes::from(zkey));
        task.run(async move |task| Prover::load_from(&context, &zkey, &task).await.map(Self))
    }

    /// Gives the curve's name, and in decimal the eight values of A, B and C, and the public signals.
    #[wasm_bindgen(unchecked_return_type = "Promise<string[]>")]
    pub fn prove(&self, wtns: Uint8Array, verify: bool, task: &mut RawTask) -> Promise {
        let (prover, wtns) = (self.0.clone(), JsBytes::from(wtns));
        task.run(async move |task| {
            let options = ProveOptions::new().verify(verify).task(task);
            let Proof { a, b, c, public_signals, curve } = prover.prove_from(&wtns, &options).await?;
            let values = [&a, b.as_flattened(), &c, &public_signals].into_iter().flatten();
            Ok([curve.to_owned()].into_iter().chain(values.map(ToString::to_string)).collect::<Vec<_>>())
        })
    }
}
