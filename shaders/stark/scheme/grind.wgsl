// Searches a range of candidates for the least proof-of-work witness. The hash's file defines `sample_after`, which is
// the word that a challenger would take its bits from, once it has observed a candidate.

// @kernel

struct Params {
    first_group: u32,
    count: u32,
    // The bits that must be zero.
    mask: u32,
    // Where a sponge takes the candidate.
    place: u32,
    // A multiple of `count`, which is a power of two.
    first_candidate: Number,
    // The challenger's state, in two halves of eight words.
    front: Number,
    back: Number,
    // ρ², which takes a plain value to the multiplier's form.
    factor: Number,
}

// The complement of the least index so far, so that it starts as zero.
@group(0) @binding(1) var<storage, read_write> found: atomic<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count || ~index < atomicLoad(&found) {
        return;
    }
    var candidate = to_words(from_number(params.first_candidate));
    candidate[0] += index;
    if (sample_after(from_registers(candidate)) & params.mask) == 0u {
        atomicMax(&found, ~index);
    }
}
