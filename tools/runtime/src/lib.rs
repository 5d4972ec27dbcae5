//! The part of an optimised circuit that is the same for every circuit.
//!
//! `primeshade optimize` turns a circuit into a [program](bytecode), and links it with this crate's wasm, which runs it.
//! The optimiser also uses the [`field`] arithmetic itself, so a value is the same whether it is computed early or late.

#![cfg_attr(not(test), no_std)]

pub mod bytecode;
pub mod field;
#[cfg(all(target_arch = "wasm32", feature = "machine"))]
mod machine;
pub mod packing;
