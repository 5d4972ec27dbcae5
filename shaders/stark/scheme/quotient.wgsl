// Adds up the segments' sums (see constraints.wgsl) for a batch of rows, and divides by the vanishing polynomial. That is
// constant on the batch's coset.

// @kernel

struct Params {
    first_group: u32,
    log_batch: u32,
    segments: u32,
    first_state_slot: u32,
    // Where the first row's result goes in `matrix`.
    first_value: u32,
    columns: u32,
    inverse_vanishing: vec4u,
}

@group(0) @binding(1) var<storage, read> slots: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> matrix: array<Scalar>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    let lane = index & ((1u << params.log_batch) - 1u);
    let place = index >> params.log_batch;
    if place >= DEGREE {
        return;
    }
    var total = Scalar();
    for (var segment = 0u; segment < params.segments; segment++) {
        let slot = params.first_state_slot + segment * (DEGREE + 1) + place;
        total = scalar_add(total, slots[(slot << params.log_batch) + lane]);
    }
    matrix[params.first_value + lane * params.columns + place] = scalar_mul(total, scalar_of(params.inverse_vanishing));
}
