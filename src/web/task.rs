use futures_util::future::{AbortHandle, AbortRegistration, Abortable};
use js_sys::{Function, Promise};
use primeshade_host::{Error, ErrorCode, Result};
use wasm_bindgen::prelude::*;

use super::promise;
use crate::{Progress, TaskOptions};

/// The progress reports of one long call, and a way to abort it.
#[wasm_bindgen]
pub struct RawTask {
    options: TaskOptions,
    handle: AbortHandle,
    registration: Option<AbortRegistration>,
}

#[wasm_bindgen]
impl RawTask {
    /// Takes the function that gets its reports.
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "(stage: string, fraction: number) => void")] on_progress: Function,
    ) -> Self {
        let report = move |Progress { stage, fraction }| {
            // The TypeScript layer catches whatever users' callbacks throw.
            let _ = on_progress.call2(&JsValue::UNDEFINED, &stage.into(), &fraction.into());
        };
        let (handle, registration) = AbortHandle::new_pair();
        Self { options: TaskOptions::new().on_progress(report), handle, registration: Some(registration) }
    }

    /// Ends the call at its next wait.
    pub fn abort(&self) {
        self.handle.abort();
    }
}

impl RawTask {
    /// An aborted call has dropped its work, and so freed its memory, before its promise rejects.
    pub fn run<T: Into<JsValue>>(&mut self, work: impl AsyncFnOnce(TaskOptions) -> Result<T> + 'static) -> Promise {
        let work = Abortable::new(work(self.options.clone()), self.registration.take().expect("a task runs once"));
        promise(async { work.await.unwrap_or_else(|_| Err(Error::new(ErrorCode::Internal, "the call was aborted"))) })
    }
}
