//! Whole proofs, against Plonky3's own prover and verifier.

mod airs;
mod batch_oracle;
mod batch_refusals;
mod batches;
mod binding;
mod budget;
mod endings;
mod files;
mod oracle;
mod proofs;
mod refusals;
mod security;
mod tables;
mod verifier;

use std::sync::LazyLock;

use p3_fri::FriParameters;
use primeshade::{Context, ContextOptions, ErrorCode, Result};

/// Shared, so that each kernel compiles once.
static GPU: LazyLock<Context> = LazyLock::new(|| context(ContextOptions::new()));

fn context(options: ContextOptions) -> Context {
    pollster::block_on(Context::new(&options)).unwrap()
}

/// Few queries and no grinding, which allows hiding from 32 rows.
fn quick(log_blowup: usize) -> FriParameters<()> {
    FriParameters { log_blowup, num_queries: 5, query_proof_of_work_bits: 0, ..FriParameters::new_benchmark(()) }
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, code: ErrorCode, cause: &str) {
    let error = outcome.map(drop).expect_err(cause);
    assert!(
        error.code() == code && error.to_string().contains(cause),
        "expected {cause}, got {}: {error}",
        error.code()
    );
}
