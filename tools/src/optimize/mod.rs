//! `primeshade optimize`: a faster circuit with the same interface, from circom's wasm alone.
//!
//! circom's code spends most of its time on work that is the same for every input: loop counters, indices, tables of
//! constants and the wiring between components. *Partial evaluation* (Jones, Gomard and Sestoft, 1993) does that work once. It
//! runs the code with the inputs unknown, and records only the operations that depend on them.
//!
//! | Module | Step |
//! |---|---|
//! | [`circom`] | Reads the original, and refuses what it does not know |
//! | [`evaluate`] | Runs it partially, which leaves the procedures of a [`residual`] program |
//! | [`assemble`] | Turns those into bytecode and its tables |
//! | [`link`] | Joins the bytecode and `primeshade-runtime`, which interprets it, in one module |
//!
//! Some runs cannot be foreseen, such as one in which an input indexes past the end of an array. There the program *bails
//! out*: it starts again in the original code, which is then linked in as well. So a result never differs.

mod assemble;
mod builder;
mod circom;
mod evaluate;
mod image;
mod link;
mod residual;

use std::collections::BTreeSet;

use primeshade_host::Result;

use circom::Circuit;

pub struct Optimized {
    pub module: Vec<u8>,
    /// A sentence for each place where some inputs would bail out.
    pub bail_outs: BTreeSet<String>,
    /// Whether every input does, unless it fails first.
    pub always_bails_out: bool,
}

/// `runtime` is the wasm of `primeshade-runtime`.
pub fn optimize(original: &[u8], runtime: &[u8]) -> Result<Optimized> {
    let circuit = Circuit::read(original)?;
    let mut residual = evaluate::evaluate(&circuit)?;
    let assembly = assemble::assemble(&circuit, &mut residual)?;
    let module = link::link(&circuit, runtime, &assembly)?;
    let bail_outs =
        assembly.bail_outs.iter().map(|(function, cause)| format!("{} {cause}", circuit.describe(*function)));
    let always_bails_out = !residual.can_finish && !assembly.bail_outs.is_empty();
    Ok(Optimized { module, bail_outs: bail_outs.collect(), always_bails_out })
}
