// The frame of a kernel that replaces each value from `params.first` to `params.end` with `result_at(index)`.
//
// A wide element is several lanes, so threads that each stored their own would write to memory with
// gaps, which costs a fifth of its speed. Results go through workgroup memory, and leave in order.
//
// The host defines VALUES_PER_THREAD, which is above 1 for values so small that starting a thread
// takes longer than moving one.

const LANES = WORDS / LANE_WORDS;
const TILE_VALUES = WORKGROUP_SIZE * VALUES_PER_THREAD;

@group(0) @binding(1) var<storage, read_write> values: array<Lane>;

var<workgroup> tile: array<Lane, TILE_VALUES * LANES>;

fn value_at(index: u32) -> Stored {
    var value = Stored();
    // @unroll
    for (var lane = 0; lane < WORDS / LANE_WORDS; lane++) {
        value[lane] = values[index * LANES + lane];
    }
    return value;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = params.first + (params.first_group + group.x) * TILE_VALUES;
    // @unroll
    for (var turn = 0; turn < VALUES_PER_THREAD; turn++) {
        let place = turn * WORKGROUP_SIZE + thread;
        let result = result_at(min(first + place, params.end - 1u));
        // @unroll
        for (var lane = 0; lane < WORDS / LANE_WORDS; lane++) {
            tile[place * LANES + lane] = result[lane];
        }
    }
    workgroupBarrier();
    // @unroll
    for (var turn = 0; turn < VALUES_PER_THREAD * WORDS / LANE_WORDS; turn++) {
        let place = turn * WORKGROUP_SIZE + thread;
        if first * LANES + place < params.end * LANES {
            values[first * LANES + place] = tile[place];
        }
    }
}
