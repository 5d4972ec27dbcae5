//! Curves go by their names in snarkjs.

use std::sync::Arc;

use futures_util::future::try_join_all;
use futures_util::{FutureExt, TryFutureExt};
use js_sys::{Function, Object, Promise, Uint8Array};
use primeshade_host::Result;
use primeshade_host::bytes::JsBytes;
use primeshade_host::formats::key::{Circuit, Form, Key};
use primeshade_host::formats::wtns::Witness;
use primeshade_host::formats::{Cursor, KeyFile, PairingCurve};
use primeshade_host::groth16::{alpha_beta, verification_key};
use primeshade_host::web::groth16::{key_record, proof_record};
use primeshade_host::web::stream::{JsStream, Reader};
use primeshade_host::web::{decimals, record};
use wasm_bindgen::prelude::*;

use super::completion;
use super::context::RawContext;
use super::task::RawTask;
use crate::groth16::{Algebra, ProveOptions, Prover};

#[wasm_bindgen]
pub struct RawProver(Prover);

#[wasm_bindgen]
impl RawProver {
    #[wasm_bindgen(unchecked_return_type = "Promise<RawProver>")]
    pub fn load(context: &RawContext, zkey: Uint8Array, task: &mut RawTask) -> Promise {
        let (context, zkey) = (context.0.clone(), JsBytes::from(zkey));
        task.run(async move |task| Prover::load_whole(&context, &zkey, &task).await.map(Self))
    }

    #[wasm_bindgen(js_name = loadStream, unchecked_return_type = "Promise<RawProver>")]
    pub fn load_stream(context: &RawContext, zkey: Reader, task: &mut RawTask) -> Promise {
        let (context, mut zkey) = (context.0.clone(), JsStream::from(zkey));
        task.run(async move |task| Prover::load_from(&context, &mut zkey, &task).await.map(Self))
    }

    /// Compiles a curve's kernels, with those that load a packed key or any other if that is known. Gives nothing to wait for
    /// if they are ready.
    #[wasm_bindgen(js_name = warmUp, unchecked_return_type = "Promise<void> | undefined")]
    pub fn warm_up(context: &RawContext, curve: &str, is_packed: Option<bool>) -> Result<Option<Promise>> {
        let form = is_packed.map(|is_packed| if is_packed { Form::Packed } else { Form::Zkey });
        let mut compiling =
            try_join_all(Algebra::new(&context.0, PairingCurve::named(curve)?)?.programs(form)).map_ok(drop);
        match (&mut compiling).now_or_never() {
            Some(outcome) => outcome.map(|()| None),
            None => Ok(Some(completion(compiling))),
        }
    }

    /// Another handle, which keeps the key on the GPU until it too is freed.
    pub fn share(&self) -> Self {
        Self(self.0.clone())
    }

    pub fn key(&self) -> RawKey {
        RawKey(self.0.key.clone())
    }

    /// Gives the key's expanded form to `write`. The key stays on the GPU until that has ended.
    #[wasm_bindgen(js_name = writeExpanded, unchecked_return_type = "Promise<void>")]
    pub fn write_expanded(
        &self,
        #[wasm_bindgen(unchecked_param_type = "(bytes: Uint8Array<ArrayBuffer>) => void")] write: Function,
    ) -> Promise {
        let prover = self.0.clone();
        // A piece that is missed leaves the file cut short, which its reader notices.
        let mut write = move |bytes: &[u8]| drop(write.call1(&JsValue::UNDEFINED, &Uint8Array::from(bytes)));
        completion(async move { prover.write_expanded(&mut write).await })
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<RawProof>")]
    pub fn prove(&self, wtns: Uint8Array, verify: bool, task: &mut RawTask) -> Promise {
        let (prover, wtns) = (self.0.clone(), JsBytes::from(wtns));
        task.run(async move |task| {
            let options = ProveOptions::new().verify(verify).task(task);
            Ok(proof_record(&prover.prove_from(&wtns, &options).await?))
        })
    }
}

/// The host's part of a key.
#[wasm_bindgen]
pub struct RawKey(Arc<Key>);

#[wasm_bindgen]
impl RawKey {
    /// Checks the file's form, and the points of its verification key.
    pub fn parse(zkey: Uint8Array) -> Result<Self> {
        let key = KeyFile::parse(&JsBytes::from(zkey))?;
        verification_key(&key).map(|_| Self(Arc::new(key)))
    }

    /// A key's shape and rough length, if its first bytes tell them.
    #[wasm_bindgen(unchecked_return_type = "{ shape: KeyShape; length: number } | undefined")]
    pub fn peek(start: Uint8Array) -> Result<Option<Object>> {
        let start = JsBytes::from(start);
        let mut stream = Cursor::prefix(&start);
        let known = match KeyFile::open(&mut stream).now_or_never().transpose()? {
            Some(KeyFile::Sections(mut file)) => {
                file.next_bulk().now_or_never().transpose()?;
                file.circuit().map(|circuit| shape_of(file.form, &circuit)).zip(file.expected_length())
            }
            Some(KeyFile::Packed(file)) => Some((shape_of(Form::Packed, &file.key.circuit), file.expected_length())),
            None => None,
        };
        Ok(known.map(|(shape, length)| record(&[("shape", shape.into()), ("length", (length as f64).into())])))
    }

    #[wasm_bindgen(unchecked_return_type = "KeyShape")]
    pub fn shape(&self) -> Object {
        shape_of(self.0.form, &self.0.circuit)
    }

    #[wasm_bindgen(js_name = checkWitness)]
    pub fn check_witness(&self, wtns: Uint8Array) -> Result<()> {
        Witness::parse(&JsBytes::from(wtns), &self.0.circuit).map(drop)
    }

    #[wasm_bindgen(js_name = verificationKey, unchecked_return_type = "RawVerificationKey")]
    pub fn verification_key(&self) -> Result<Object> {
        verification_key(&self.0).map(|key| key_record(&key))
    }

    /// The values of e(α, β), which verification does not need.
    #[wasm_bindgen(js_name = alphaBeta, unchecked_return_type = "string[]")]
    pub fn alpha_beta(&self) -> Result<JsValue> {
        let outside = || self.0.form.damaged("a point of its verification key is outside its subgroup");
        Ok(decimals(&alpha_beta(&verification_key(&self.0)?).ok_or_else(outside)?))
    }
}

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** A key's curve, the modulus of its scalars in decimal, the length of its witnesses, and its count of rows. */
export interface KeyShape {
  curve: string; modulus: string; signals: number; rows: number;
  isPacked: boolean;
  /** Whether its file is one that snarkjs can prove from. */
  suitsSnarkjs: boolean;
}";

fn shape_of(form: Form, Circuit { curve, signals, rows, .. }: &Circuit) -> Object {
    record(&[
        ("curve", curve.snarkjs_name().into()),
        ("modulus", curve.scalar_modulus().to_string().into()),
        ("signals", (*signals).into()),
        ("rows", (*rows).into()),
        ("isPacked", (form == Form::Packed).into()),
        ("suitsSnarkjs", (form == Form::Zkey).into()),
    ])
}
