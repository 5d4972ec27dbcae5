//! Whole STARKs. Two right proofs may differ, so the result is whether Plonky3 accepts one.

use std::rc::Rc;

use anyhow::Result;
use bench_starks::{Prove, Stark, named};
use primeshade::Context;

use super::Job;
use crate::workload::Workload;

pub(super) const ACCEPTED: [u8; 1] = [true as u8];

pub(super) fn on_cpu(work: &Workload) -> Box<dyn Job> {
    let stark = named(&work.operation.to_string(), work.size);
    job(stark.clone(), Box::new(move || Ok(stark.prove_on_cpu())))
}

pub(super) fn on_gpu(work: &Workload, gpu: &Context) -> Result<Box<dyn Job>> {
    let stark = named(&work.operation.to_string(), work.size);
    Ok(job(stark.clone(), stark.gpu_prover(gpu)?))
}

fn job(stark: Rc<dyn Stark>, prove: Prove) -> Box<dyn Job> {
    Box::new(Proving { stark, prove, proof: Vec::new(), is_accepted: None })
}

struct Proving {
    stark: Rc<dyn Stark>,
    prove: Prove,
    proof: Vec<u8>,
    /// Of the first proof that is read, which is not timed.
    is_accepted: Option<bool>,
}

impl Job for Proving {
    fn upload(&mut self) -> Result<()> {
        Ok(())
    }

    fn run(&mut self, runs: u32) -> Result<()> {
        Ok((0..runs).try_for_each(|_| (self.prove)().map(|proof| self.proof = proof))?)
    }

    fn read(&mut self) -> Result<Vec<u8>> {
        Ok(vec![(*self.is_accepted.get_or_insert_with(|| self.stark.verify(&self.proof))).into()])
    }

    fn is_resident(&self) -> bool {
        false
    }
}
