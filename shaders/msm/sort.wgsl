// Both passes of a counting sort of the scalars' digits, by window and then by magnitude.
//
// The first pass counts each bucket's entries in `cursors`, and a scan makes starts of the counts. The
// second takes a place for each entry, which leaves every cursor at its bucket's end. An entry is twice
// its base's index, plus 1 to negate the base. A zero digit has none.

struct Params {
    first_group: u32,
    count: u32,
    first_base: u32,
    window_bits: u32,
    first_window: u32,
    is_placing: u32,
}

@group(0) @binding(1) var<storage, read> magnitudes: array<u32>;
@group(0) @binding(2) var<storage, read_write> cursors: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> entries: array<u32>;

const NO_BUCKET = 0xffffffffu;

// Real witnesses put thousands of entries in one bucket, where they would queue for its cursor. So the
// threads that share a workgroup's lowest bucket take their places together.
var<workgroup> lowest_bucket: atomic<u32>;
var<workgroup> lowest_count: atomic<u32>;
var<workgroup> lowest_start: u32;

// Word −1, and those past the end, are zero.
fn magnitude_word(index: u32, word: u32) -> u32 {
    let bits = magnitudes[min(word, 7u) * params.count + index];
    return select(select(0u, bits & 0x7fffffffu, word == 7u), bits, word < 7u);
}

// Booth's recoding: a window's bits as a signed number, plus the bit below them. It needs no carry from
// other windows, and lies within ±2^(window_bits − 1).
fn digit(index: u32, window: u32) -> i32 {
    let below = i32(window * params.window_bits) - 1;
    let word = u32(below >> 5u);
    let shift = u32(below) & 31u;
    let bits = (magnitude_word(index, word) >> shift) | ((magnitude_word(index, word + 1u) << 1u) << (31u - shift));
    let spare = 31u - params.window_bits;
    return ((i32(bits << spare) >> spare) + 1) >> 1u;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    // One window after another, so that the entries being written stay in the cache.
    let groups_per_window = (params.count + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE;
    let window = (params.first_group + group.x) / groups_per_window;
    let index = (params.first_group + group.x) % groups_per_window * WORKGROUP_SIZE + thread;
    var value = 0;
    if index < params.count {
        value = digit(index, params.first_window + window);
    }
    let bucket = select((window << (params.window_bits - 1u)) + u32(abs(value)) - 1u, NO_BUCKET, value == 0);

    if thread == 0u {
        atomicStore(&lowest_bucket, NO_BUCKET);
        atomicStore(&lowest_count, 0u);
    }
    workgroupBarrier();
    atomicMin(&lowest_bucket, bucket);
    workgroupBarrier();
    let is_lowest = value != 0 && bucket == atomicLoad(&lowest_bucket);
    var place = 0u;
    if is_lowest {
        place = atomicAdd(&lowest_count, 1u);
    }
    workgroupBarrier();
    if value != 0 && place == 0u {
        place = atomicAdd(&cursors[bucket], select(1u, atomicLoad(&lowest_count), is_lowest));
        if is_lowest {
            lowest_start = place;
            place = 0u;
        }
    }
    workgroupBarrier();

    if value != 0 && params.is_placing == 1u {
        let is_negated = u32(value < 0) ^ (magnitudes[7u * params.count + index] >> 31u);
        entries[place + select(0u, lowest_start, is_lowest)] = 2u * (params.first_base + index) + is_negated;
    }
}
