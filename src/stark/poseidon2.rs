//! Poseidon2's instances, and their constants.

use crate::field::{Arithmetic, Prime, low_word};
use crate::gpu::{Prelude, wgsl};

const FULL_ROUNDS: u32 = 8;

/// The permutation on 64 bytes of one field's elements.
pub(super) struct Instance {
    pub(super) sbox_degree: u32,
    pub(super) partial_rounds: u32,
    /// For a field of one word: each k for which the internal diagonal has 1/2^k from its tenth entry on, and then each
    /// for −1/2^k.
    pub(super) halvings: Option<[&'static [u32]; 2]>,
}

impl Instance {
    /// Completes a field's prelude. Goldilocks has a float variant, and then its integer twin.
    pub(super) fn preludes(&self, field: Prelude, arithmetic: &Arithmetic) -> Vec<Prelude> {
        let prime = &arithmetic.prime;
        let width = 16 / prime.words;
        let mut constants = grain_elements(prime, width, self.partial_rounds)
            .map(|constant| arithmetic.kernel_factor(&[constant.into()]));
        let half_of_full = (FULL_ROUNDS / 2 * width) as usize;
        let mut full: Vec<u32> = constants.by_ref().take(half_of_full).flatten().collect();
        let as_vector = |words: Vec<u32>| words.into_iter().chain([0; 3]).take(4);
        let partial = constants.by_ref().take(self.partial_rounds as usize).flat_map(as_vector).collect();
        full.extend(constants.take(half_of_full).flatten());

        let permutation = field
            .constant("WIDTH", width)
            .word("SBOX_DEGREE", self.sbox_degree)
            .constant("FULL_ROUNDS", FULL_ROUNDS)
            .constant("PARTIAL_ROUNDS", self.partial_rounds)
            .table("full_round_constants", full)
            .table("partial_round_constants", partial)
            .line(wgsl!("stark/poseidon2"))
            .line(wgsl!("stark/poseidon2_row"));
        let Some(halvings) = self.halvings else {
            let cells = permutation.line(wgsl!("stark/poseidon2_goldilocks"));
            let with_floats = cells.clone().variant("float").line(wgsl!("stark/poseidon2_float"));
            return vec![with_floats, cells.line(wgsl!("stark/poseidon2_integer"))];
        };
        vec![
            permutation
                .word("RADIX_SQUARED", low_word(&prime.pow(&prime.kernel_radix[0], 2u32)))
                .array("HALVINGS", &halvings.concat())
                .constant("POSITIVE_FRACTIONS", halvings[0].len() as u32)
                .line(wgsl!("stark/poseidon2_word")),
        ]
    }
}

/// The round constants. They come from the Grain shift register, seeded with the instance's parameters, as the Poseidon
/// paper specifies.
fn grain_elements(prime: &Prime, width: u32, partial_rounds: u32) -> impl Iterator<Item = u64> {
    let field_bits = prime.modulus.bits() as u32;
    // A prime field, the S-box x^α, the field's bits, the width, the rounds, and then ones.
    let seed =
        [(1, 2), (0, 4), (field_bits, 12), (width, 12), (FULL_ROUNDS, 10), (partial_rounds, 10), ((1 << 30) - 1, 30)];
    let mut register = seed.into_iter().fold(0u128, |register, (value, bits)| register << bits | u128::from(value));
    let mut step = move || {
        let bit = [0, 13, 23, 38, 51, 62].into_iter().fold(0, |sum, tap| sum ^ register >> (79 - tap)) & 1;
        register = register << 1 | bit;
        bit as u64
    };
    (0..160).for_each(|_| _ = step());
    // Of each pair of bits, the first says whether to keep the second.
    let mut bits = std::iter::repeat_with(move || (step(), step())).filter(|pair| pair.0 == 1).map(|pair| pair.1);
    let numbers = std::iter::repeat_with(move || {
        bits.by_ref().take(field_bits as usize).fold(0, |number, bit| number << 1 | bit)
    });
    numbers.filter(|&number| prime.modulus > number.into())
}
