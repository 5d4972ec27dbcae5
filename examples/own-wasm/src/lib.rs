//! The crate inside a prover's own wasm. It needs no npm package and no JavaScript but wasm-bindgen's:
//!
//! ```sh
//! cargo build --release --package own-wasm --target wasm32-unknown-unknown
//! wasm-bindgen --target web --out-dir pkg target/wasm32-unknown-unknown/release/own_wasm.wasm
//! ```

#![cfg(target_arch = "wasm32")]

mod stark;

use primeshade::{Context, ContextOptions, FieldOptions, NttOptions};
use wasm_bindgen::prelude::*;

/// The product of two polynomials over Goldilocks, by their coefficients.
#[wasm_bindgen]
pub async fn multiply(mut a: Vec<u64>, mut b: Vec<u64>) -> Result<Vec<u64>, JsError> {
    let length = (a.len() + b.len()).saturating_sub(1);
    a.resize(length.next_power_of_two(), 0);
    b.resize(a.len(), 0);

    let gpu = Context::new(&ContextOptions::new()).await?;
    let (field, options) = (gpu.field("goldilocks", &FieldOptions::new())?, NttOptions::new());
    let (mut a, mut b) = (field.upload(&a)?, field.upload(&b)?);
    let mut product = a.ntt(&options)?.mul(b.ntt(&options)?)?.intt(&options)?.read::<u64>().await?;
    product.truncate(length);
    Ok(product)
}
