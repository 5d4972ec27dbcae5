//! The exports that the npm package's TypeScript layer calls. A crate that builds another wasm module for that package takes
//! its context and its long calls from here, with the feature `npm-context`.
//!
//! That layer has checked each argument's type, and passes big integers as hexadecimal text.
//!
//! No export is `async`: each does its checks and uploads at once, and returns a promise that
//! borrows nothing. So inputs are free when a call returns, and calls may overlap.

#[cfg(feature = "npm")]
mod bytewise;
mod context;
#[cfg(feature = "npm")]
mod curve;
#[cfg(feature = "npm")]
mod field;
#[cfg(feature = "npm")]
mod groth16;
#[cfg(feature = "npm")]
mod kzg;
#[cfg(feature = "npm")]
mod stark;
mod task;
#[cfg(feature = "npm")]
mod values;
#[cfg(feature = "npm")]
mod vector;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use futures_util::future::LocalBoxFuture;
use js_sys::Promise;
use primeshade_host::{Error, ErrorCode, Result};
use wasm_bindgen::prelude::*;

pub use self::context::RawContext;
pub use self::task::RawTask;

/// Each call holds wasm memory until it settles, and running out of that would end the module.
const MOST_UNSETTLED_CALLS: u32 = 1 << 17;
static UNSETTLED_CALLS: AtomicU32 = AtomicU32::new(0);

fn promise<T: Into<JsValue>>(work: impl Future<Output = Result<T>> + 'static) -> Promise {
    promise_of_boxed(Box::pin(async { Ok(work.await?.into()) }))
}

/// It is not generic, so the module has one copy of a promise's machinery, and not one for each export.
fn promise_of_boxed(work: LocalBoxFuture<'static, Result<JsValue>>) -> Promise {
    if UNSETTLED_CALLS.load(Relaxed) == MOST_UNSETTLED_CALLS {
        let message = format!("{MOST_UNSETTLED_CALLS} calls have not settled; expected fewer, so await some first");
        return Promise::reject(&Error::new(ErrorCode::TooLarge, message).into());
    }
    UNSETTLED_CALLS.fetch_add(1, Relaxed);
    wasm_bindgen_futures::future_to_promise(async {
        let outcome = work.await;
        UNSETTLED_CALLS.fetch_sub(1, Relaxed);
        Ok(outcome?)
    })
}

fn completion(work: impl Future<Output = Result<()>> + 'static) -> Promise {
    promise(async { work.await.map(|()| JsValue::UNDEFINED) })
}
