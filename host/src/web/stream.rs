//! A stream that JavaScript reads.

use futures_channel::oneshot;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use crate::bytes::{Excerpt, JsBytes};
use crate::error::{Error, ErrorCode, Result};
use crate::formats::ByteStream;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "{ read(length: number): Promise<Uint8Array> }")]
    pub type Reader;

    #[wasm_bindgen(method)]
    fn read(this: &Reader, length: f64) -> Promise;
}

pub struct JsStream {
    reader: Reader,
    last_piece: Option<JsBytes>,
}

impl From<Reader> for JsStream {
    fn from(reader: Reader) -> Self {
        Self { reader, last_piece: None }
    }
}

impl ByteStream for JsStream {
    fn read(&mut self, length: u64) -> BoxFuture<'_, Result<Excerpt<'_>>> {
        let (reading, (sender, piece)) = (self.reader.read(length as f64), oneshot::channel());
        // A task of its own, since a promise's future is not `Send`.
        spawn_local(async move { drop(sender.send(JsFuture::from(reading).await)) });
        async {
            // The reader keeps its own error, which the TypeScript layer gives in place of this one.
            let failed = || Error::new(ErrorCode::InvalidInput, "the stream failed");
            let piece = piece.await.ok().and_then(Result::ok).ok_or_else(failed)?;
            Ok(Excerpt::whole(self.last_piece.insert(piece.unchecked_into::<Uint8Array>().into())))
        }
        .boxed()
    }

    fn known_length(&self) -> Option<u64> {
        None
    }
}
