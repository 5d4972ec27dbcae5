//! The program as it lies in the optimised circuit's memory.

use bytemuck::{Pod, bytes_of, cast_slice};
use primeshade_host::{Result, ensure};
use primeshade_runtime::bytecode::{Instruction, Program, Span};
use primeshade_runtime::field::{Element, U256};
use primeshade_runtime::packing::pack_words;

use super::assemble::Assembly;
use super::circom::Circuit;

/// All of wasm's memory but its last page.
const MOST_BYTES: u64 = (1 << 32) - (1 << 16);

pub struct Image {
    pub address: u32,
    /// It starts with the [`Program`], and leaves out what starts as zeros.
    pub bytes: Vec<u8>,
    pub end: u64,
}

impl Image {
    pub fn new(circuit: &Circuit, assembly: &Assembly, address: u32) -> Result<Self> {
        let mut image = Self { address, bytes: Vec::new(), end: u64::from(address) + size_of::<Program>() as u64 };
        let (mut packed_lists, mut packed_wiring) = (Vec::new(), Vec::new());
        pack_words::<1>(&assembly.lists, &mut packed_lists);
        pack_words::<2>(&assembly.wiring, &mut packed_wiring);
        let program = Program {
            field: circuit.field,
            packed_instructions: image.add(&assembly.packed_instructions),
            packed_lists: image.add(&packed_lists),
            packed_wiring: image.add(&packed_wiring),
            procedures: image.add(&assembly.procedures),
            texts: image.add(&assembly.texts),
            input_names: image.add(&circuit.layout.input_names),
            slots: image.add_with_zeros(&assembly.constants, assembly.slot_count as usize),
            instructions: image.add_with_zeros::<Instruction>(&[], assembly.instruction_count as usize),
            lists: image.add_with_zeros::<u32>(&[], assembly.lists.len()),
            wiring: image.add_with_zeros::<u32>(&[], assembly.wiring.len()),
            inputs: image.add_with_zeros::<Element>(&[], circuit.layout.inputs.len()),
            witness: image.add_with_zeros::<U256>(&[], circuit.layout.wires.len()),
        };
        ensure!(image.end <= MOST_BYTES, TooLarge, "the optimised circuit would need more than wasm's 4 GiB of memory");
        image.bytes[..size_of::<Program>()].copy_from_slice(bytes_of(&program));
        Ok(image)
    }

    fn add<T: Pod>(&mut self, items: &[T]) -> Span {
        self.add_with_zeros(items, items.len())
    }

    fn add_with_zeros<T: Pod>(&mut self, items: &[T], count: usize) -> Span {
        let address = self.end.next_multiple_of(32);
        self.end = address + count as u64 * size_of::<T>() as u64;
        if !items.is_empty() {
            self.bytes.resize((address - u64::from(self.address)) as usize, 0);
            self.bytes.extend_from_slice(cast_slice(items));
        }
        Span { address: address as u32, count: count as u32 }
    }
}
