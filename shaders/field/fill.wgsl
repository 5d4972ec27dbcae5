// Sets every element to one value.

// @kernel

struct Params {
    first_group: u32,
    count: u32,
    value: Number,
}

@group(0) @binding(1) var<storage, read_write> output: array<Stored>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index < params.count {
        output[index] = from_number(params.value);
    }
}
