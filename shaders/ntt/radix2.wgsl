// One round of a transform in any field, as levels of radix-2 butterflies in workgroup memory.
//
// A workgroup holds TILE elements, which are TILE/radix lines, and a thread does one butterfly on each level. A level cuts
// the lines into blocks, twice as many as the level before, and all butterflies of a block have one root of unity. So
// the elements come in by their natural order, and the results lie bit-reversed.
//
// The field's files define `Held`, the form in which the tile holds a value, with its sums, and `times_root`.

// @kernel
// @include ntt/stockham

const TILE = 2 * TILE_THREADS;

// A level's first block has the root 1. Its product is left out on so many levels, although only a product would
// reduce the sums. On later levels that block has fewer than the 32 threads that a GPU runs in step.
const LEVELS_THAT_SKIP_ONE = 4u;

var<workgroup> tile: array<Held, TILE>;

// The first level needs no barrier, since each thread takes the two slots that it filled itself.
fn do_levels(thread: u32) {
    for (var level = 0u; level < params.log_radix; level++) {
        let log_gap = firstTrailingBit(u32(TILE_THREADS)) - level;
        let block = thread >> log_gap;
        let upper = thread + (block << log_gap);
        let lower = upper + (1u << log_gap);
        var odd = tile[lower];
        if block > 0u || level >= LEVELS_THAT_SKIP_ONE {
            let root = params.roots + reversed(block, params.log_radix - 1u) * ROOT_COLUMNS;
            odd = held(times_root(element_of(odd), root));
        }
        let even = tile[upper];
        tile[upper] = held_sum(even, odd);
        tile[lower] = held_difference(even, odd);
        workgroupBarrier();
    }
}

@compute @workgroup_size(TILE_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    // Slot i·lines + l holds the ith element of the workgroup's lth line. A thread has two slots of one line. Lines of one
    // element leave the second slot unused.
    let log_lines = firstTrailingBit(u32(TILE)) - max(params.log_radix, 1u);
    let line = line_at(((params.first_group + group.x) << log_lines) + low_bits(thread, log_lines));
    let first_place = thread >> log_lines;
    // Both loads start before either is waited for.
    var next = input[input_index(line, first_place)];
    let second = input[input_index(line, first_place + ((1u << params.log_radix) >> 1u))];
    for (var half = 0u; half < opaque(2u); half++) {
        tile[thread + half * TILE_THREADS] = held(unpack(next));
        next = second;
    }

    // Elements take their twiddles, and later go out. Both trips are one loop, so that they share a copy of the multiplier.
    for (var trip = 0u; trip < opaque(2u); trip++) {
        let is_leaving = trip == 1u;
        if is_leaving {
            do_levels(thread);
        }
        for (var place = first_place; place < (1u << params.log_radix); place += u32(TILE_THREADS) >> log_lines) {
            let slot = (select(place, reversed(place, params.log_radix), is_leaving) << log_lines) + low_bits(thread, log_lines);
            var value = unsummed(tile[slot]);
            if is_leaving {
                value = element_of(tile[slot]);
            }
            let factors = select(params.first_round.x, u32(params.result_factors != NO_TABLE), is_leaving);
            for (var which = 0u; which < factors; which++) {
                let found = factor(params.first_round, which, params.log_done, low_bits(line.row, params.log_done));
                let twiddle = select(found.start + (place << found.log_stride), params.result_factors + place, is_leaving);
                value = mul(unpack(twiddles[twiddle]), value);
            }
            if !is_leaving {
                tile[slot] = held(value);
            } else if line.exists {
                output[output_index(line, place)] = pack(value);
            }
        }
    }
}
