use js_sys::{Array, Object, Promise};
use primeshade_host::Result;
use primeshade_host::web::record;
use wasm_bindgen::prelude::*;

use super::{completion, promise};
use crate::gpu::{Device, is_software};
use crate::{Context, ContextOptions, Diagnostic, PowerPreference};

/// A device that has no context yet, so that its limits can still be lowered.
#[wasm_bindgen]
pub struct RawDevice(Device);

#[wasm_bindgen]
impl RawDevice {
    /// Opens the adapter that the host module offers during this call.
    #[wasm_bindgen(unchecked_return_type = "Promise<RawDevice>")]
    pub fn open() -> Promise {
        let opening = Device::open(PowerPreference::default());
        promise(async move { opening.await.map(Self) })
    }

    #[wasm_bindgen(js_name = isSoftware)]
    pub fn is_software(#[wasm_bindgen(unchecked_param_type = "GPUAdapter")] adapter: &JsValue) -> bool {
        is_software(adapter)
    }

    pub fn vendor(&self) -> String {
        self.0.info.vendor.clone()
    }

    #[wasm_bindgen(unchecked_return_type = "Record<string, number>")]
    pub fn limits(&mut self) -> Object {
        record(&self.0.info.limits.entries().map(|(name, value, _)| (name, (*value as f64).into())))
    }

    #[wasm_bindgen(js_name = lowerLimit)]
    pub fn lower_limit(&mut self, name: &str, value: f64) -> Result<()> {
        self.0.info.limits.lower(name, value as u64)
    }

    #[wasm_bindgen(js_name = defaultBudget)]
    pub fn default_budget(&self) -> f64 {
        self.0.info.memory_budget.map_or(f64::INFINITY, |bytes| bytes as f64)
    }

    #[wasm_bindgen(js_name = intoContext)]
    pub fn into_context(self, memory_budget: f64) -> Result<RawContext> {
        Context::on_device(self.0, &ContextOptions::new().memory_budget(memory_budget as u64)).map(RawContext)
    }
}

/// A [`Context`] that JavaScript holds.
#[wasm_bindgen]
pub struct RawContext(#[wasm_bindgen(skip)] pub Context);

#[wasm_bindgen]
impl RawContext {
    /// See [`Context::memory_used`].
    #[wasm_bindgen(js_name = memoryUsed)]
    pub fn memory_used(&self) -> f64 {
        self.0.memory_used() as f64
    }

    /// See [`Context::diagnostics`].
    #[wasm_bindgen(unchecked_return_type = "import('../device.js').Diagnostic[]")]
    pub fn diagnostics(&self) -> Array {
        let row = |Diagnostic { subject, variant, passed, milliseconds }| {
            record(&[
                ("subject", subject.into()),
                ("variant", variant.into()),
                ("passed", passed.into()),
                ("milliseconds", milliseconds.into()),
            ])
        };
        self.0.diagnostics().into_iter().map(row).collect()
    }

    /// See [`Context::lost`].
    #[wasm_bindgen(unchecked_return_type = "Promise<Error>")]
    pub fn lost(&self) -> Promise {
        let lost = self.0.lost();
        wasm_bindgen_futures::future_to_promise(async { Ok(lost.await.into()) })
    }

    /// See [`Context::sync`].
    pub fn sync(&self) -> Promise {
        let context = self.0.clone();
        completion(async move { context.sync().await })
    }

    /// See [`Context::dispose`].
    pub fn dispose(&self) {
        self.0.dispose();
    }
}
