//! Vectors as polynomials: reductions, scans and series, each in linear work and logarithmic depth.
//!
//! Every level of a reduction or a scan is a dispatch of its own, so no workgroup waits for another.

mod kernels;
mod reduction;
mod scan;
mod self_test;
mod series;

pub(crate) use self::kernels::Operation;
#[cfg(test)]
pub(crate) use self::kernels::Polynomials;
#[cfg(all(target_arch = "wasm32", feature = "npm"))]
pub(crate) use self::reduction::Total;

/// The values that one thread takes, and so how much shorter each level is than the one below.
const RUN: u32 = 16;

/// The count of runs on each level above so many values, down to 1. `run_length` takes a level's count of values.
fn levels_above(count: u32, run_length: impl Fn(u32) -> u32) -> impl Iterator<Item = u32> {
    let above = move |count: u32| count.div_ceil(run_length(count)).max(1);
    std::iter::successors(Some(above(count)), move |&runs| (runs > 1).then(|| above(runs)))
}
