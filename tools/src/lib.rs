//! The tools behind the `primeshade` command. They prepare files ahead of time, so they are in a wasm module that no page
//! downloads, and are built for speed and not for size.

pub mod optimize;
pub mod pack;
#[cfg(all(target_arch = "wasm32", feature = "npm"))]
mod web;
