//! What a benchmark asks of a STARK.

use std::rc::Rc;

use primeshade::{Context, Result};

/// Gives a proof in postcard's bytes.
pub type Prove = Box<dyn Fn() -> Result<Vec<u8>>>;

/// Traces, their AIRs and a configuration with the default parameters.
pub trait Stark {
    /// One for each table. Only a batch has several.
    fn air_files(&self) -> Vec<String>;
    fn trace(&self, table: usize) -> Box<dyn Iterator<Item = u64> + '_>;
    fn public_values(&self, table: usize) -> Vec<u64>;
    /// This includes a copy of the trace, which Plonky3 consumes.
    fn prove_on_cpu(&self) -> Vec<u8>;
    fn gpu_prover(self: Rc<Self>, gpu: &Context) -> Result<Prove>;
    fn verify(&self, proof: &[u8]) -> bool;
}
