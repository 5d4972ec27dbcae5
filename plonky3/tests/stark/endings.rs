//! Proofs that end early. Plonky3's transcripts panic if they are dropped unfinished.

use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::Poll;

use p3_fri::FriParameters;
use pollster::block_on;
use primeshade::{ContextOptions, ErrorCode, Progress, TaskOptions};
use primeshade_plonky3::{ProveOptions, koala_bear};

use crate::airs::Sample;
use crate::oracle::{check_with, load};
use crate::{assert_fails, context, quick};

type Config = koala_bear::HidingBlake3Config;

fn fri() -> FriParameters<()> {
    FriParameters {
        max_log_arity: 3,
        batch_proof_of_work_bits: 1,
        commit_proof_of_work_bits: 1,
        query_proof_of_work_bits: 1,
        ..quick(2)
    }
}

fn reporting(report: impl Fn(Progress) + Send + Sync + 'static) -> ProveOptions {
    ProveOptions::new().task(TaskOptions::new().on_progress(report))
}

#[test]
fn a_proof_can_be_dropped_at_any_wait_and_fails_once_its_context_is_disposed() {
    let gpu = context(ContextOptions::new());
    let (prover, (trace, public_values)) = (load::<Config>(&gpu, &Sample::Chain, &fri()), Sample::Chain.trace(32));
    let reports = Arc::new(Mutex::new(Vec::new()));
    let log = reports.clone();
    block_on(prover.prove(&trace, &public_values, &reporting(move |progress| log.lock().unwrap().push(progress))))
        .unwrap();
    let (reports, memory_used) = (reports.lock().unwrap().clone(), gpu.memory_used());
    let mut stages: Vec<_> = reports.iter().map(|progress| progress.stage).collect();
    stages.dedup();
    assert_eq!(stages, ["upload", "compile", "trace", "quotient", "open", "fri", "queries", "verify"]);
    assert!(reports.is_sorted_by_key(|progress| progress.fraction) && reports.last().unwrap().fraction == 1.0);

    let options = ProveOptions::new();
    for waits in 0.. {
        let (mut proof, mut waits_left) = (pin!(prover.prove(&trace, &public_values, &options)), waits);
        let has_ended = block_on(std::future::poll_fn(|task| match proof.as_mut().poll(task) {
            Poll::Pending if waits_left > 0 => {
                waits_left -= 1;
                Poll::Pending
            }
            outcome => Poll::Ready(outcome.is_ready()),
        }));
        if has_ended {
            break;
        }
    }
    assert_eq!(gpu.memory_used(), memory_used);
    check_with(&prover, &fri(), Sample::Chain, 32);

    let disposing = reporting(move |progress| {
        if progress.stage == "fri" {
            gpu.dispose()
        }
    });
    assert_fails(block_on(prover.prove(&trace, &public_values, &disposing)), ErrorCode::Disposed, "disposed");
}

#[test]
fn a_budget_fails_a_proof_at_any_stage_and_frees_it() {
    let gpu = context(ContextOptions::new().memory_budget(1 << 20));
    let (prover, (trace, public_values)) = (load::<Config>(&gpu, &Sample::Chain, &fri()), Sample::Chain.trace(32));
    let (field, mut refusals) = (gpu.field("koalabear", &Default::default()).unwrap(), 0);
    for spare_bytes in (1..).map(|step| step << 12) {
        let _ballast = field.upload(&vec![0u8; (1 << 20) - spare_bytes]).unwrap();
        match block_on(prover.prove(&trace, &public_values, &ProveOptions::new())) {
            Ok(_) => break,
            outcome => assert_fails(outcome, ErrorCode::TooLarge, "memoryBudget"),
        }
        refusals += 1;
    }
    assert!(refusals > 10, "{refusals}");
}
