//! A whole STARK of an AIR that is written in Rust.

use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_field::PrimeCharacteristicRing;
use p3_fri::FriParameters;
use p3_matrix::dense::RowMajorMatrix;
use primeshade::{Context, ContextOptions};
use primeshade_plonky3::koala_bear::Blake3Config;
use wasm_bindgen::prelude::*;

/// One column, which rises by 1 in each row.
struct Counter;

impl<F> BaseAir<F> for Counter {
    fn width(&self) -> usize {
        1
    }
}

impl<Builder: AirBuilder> Air<Builder> for Counter {
    fn eval(&self, builder: &mut Builder) {
        let rows = builder.main();
        builder.when_transition().assert_one(rows.next_slice()[0] - rows.current_slice()[0]);
    }
}

/// A proof of a count through a power of two of rows, in postcard's bytes.
#[wasm_bindgen]
pub async fn prove_count(rows: usize) -> Result<Vec<u8>, JsError> {
    let gpu = Context::new(&ContextOptions::new()).await?;
    let trace = RowMajorMatrix::new_col((0..rows).map(PrimeCharacteristicRing::from_usize).collect());
    let fri = FriParameters::new_benchmark(());
    let proof = primeshade_plonky3::prove::<Blake3Config>(&gpu, &Counter, &fri, &trace, &[]).await?;
    Ok(postcard::to_allocvec(&proof)?)
}
