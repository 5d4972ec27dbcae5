// What the bytewise kernels share: numbers as 8-bit limbs, and their way in and out of buffers.
//
// In a buffer a number is BYTES big-endian bytes, and may start anywhere in a word. In a thread it is
// one limb to a u32, least significant first. The host defines BYTES, and R = 2^(8·BYTES).
//
// A product's outer loop is not unrolled, as compile time would then grow with BYTES² or faster. It
// reads a's limbs from the buffer: indexing `a` by a variable would push it out of registers.

struct Params {
    first_group: u32,
    count: u32,
    // The index of this chunk's first number in the whole array.
    chunk_start: u32,
    subtract: u32,
}

@group(0) @binding(1) var<storage, read> a_words: array<u32>;
@group(0) @binding(2) var<storage, read> b_words: array<u32>;
// Each result starts on a word.
@group(0) @binding(3) var<storage, read_write> results: array<u32>;
// For a and for b, the least index of a number that is not below the modulus.
@group(0) @binding(4) var<storage, read_write> first_unreduced: array<atomic<u32>, 2>;

alias Limbs = array<u32, BYTES>;

var<private> a: Limbs = Limbs();
var<private> b: Limbs = Limbs();
// Long enough for a full product.
var<private> result: array<u32, 2 * BYTES> = array<u32, 2 * BYTES>();

fn limb_of_a(index: u32, limb: u32) -> u32 {
    let place = index * BYTES + (BYTES - 1 - limb);
    return (a_words[place / 4u] >> (8u * (place % 4u))) & 0xffu;
}

fn limb_of_b(index: u32, limb: u32) -> u32 {
    let place = index * BYTES + (BYTES - 1 - limb);
    return (b_words[place / 4u] >> (8u * (place % 4u))) & 0xffu;
}

fn load_operands(index: u32) {
    // @unroll
    for (var i = 0; i < BYTES; i++) {
        a[i] = limb_of_a(index, u32(i));
        b[i] = limb_of_b(index, u32(i));
    }
}

// Stores the low `length` limbs of the result.
fn store_result(index: u32, length: u32) {
    var word = 0u;
    // @unroll
    for (var i = 0; i < 2 * BYTES; i++) {
        if u32(i) < length {
            word |= result[length - 1u - u32(i)] << (8u * (u32(i) % 4u));
            if i % 4 == 3 || u32(i) == length - 1u {
                results[index * ((length + 3u) / 4u) + u32(i) / 4u] = word;
                word = 0u;
            }
        }
    }
}
