// One round of a transform in any field, as levels of radix-2 butterflies in workgroup memory.
//
// A workgroup holds TILE elements, which are TILE/radix lines, and a thread does one butterfly on each
// level. Sums stay unreduced: they start below 2·R and gain at most 2·R on a level, so they are
// within `pack`'s range for up to 15 levels.

const TILE = 2 * TILE_THREADS;

// Limb by limb, so that neighbouring threads use neighbouring banks.
var<workgroup> tile: array<u32, LIMBS * TILE>;

fn load(slot: u32) -> Element {
    var value = Element();
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        value[i] = tile[i * TILE + slot];
    }
    return value;
}

fn store(slot: u32, value: Element) {
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        tile[i * TILE + slot] = value[i];
    }
}

@compute @workgroup_size(TILE_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    // Slot i·lines + l holds the ith element of the workgroup's lth line.
    let log_lines = firstTrailingBit(u32(TILE)) - params.log_radix;
    let first_line = (params.first_group + group.x) << log_lines;

    for (var slot = thread; slot < TILE; slot += TILE_THREADS) {
        let line = line_at(first_line + low_bits(slot, log_lines));
        let j = reversed(slot >> log_lines, params.log_radix);
        var value = unpack(input[input_index(line, j)]);
        for (var which = 0u; which < params.first_round.x; which++) {
            let found = factor(params.first_round, which, params.log_done, low_bits(line.row, params.log_done));
            value = mul(value, unpack(twiddles[found.start + (j << found.log_stride)]));
        }
        store(slot, value);
    }

    for (var level = 0u; level < params.log_radix; level++) {
        workgroupBarrier();
        let log_gap = log_lines + level;
        let within = low_bits(thread, log_gap);
        let upper = 2u * thread - within;
        let lower = upper + (1u << log_gap);
        var odd = load(lower);
        if level > 0u {
            let power = (within >> log_lines) << (params.log_radix - 1u - level);
            odd = mul(odd, unpack(twiddles[params.roots + power]));
        }
        let even = load(upper);
        store(upper, add(even, odd));
        store(lower, sub(even, odd));
    }
    workgroupBarrier();

    for (var slot = thread; slot < TILE; slot += TILE_THREADS) {
        let line = line_at(first_line + low_bits(slot, log_lines));
        let k = slot >> log_lines;
        var value = load(slot);
        if params.result_factors != NO_TABLE {
            value = mul(value, unpack(twiddles[params.result_factors + k]));
        }
        if line.exists {
            output[output_index(line, k)] = pack(value);
        }
    }
}
