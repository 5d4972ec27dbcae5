// Finishes the barycentric formula: over the n points x of the coset g·⟨ω⟩, p(z) = (zⁿ − gⁿ)/(n·gⁿ) · Σ p(x)·x/(z − x).
// The sum's parts are the totals of barycentric.wgsl.

// @kernel

struct Params {
    first_group: u32,
    // Two for each column.
    count: u32,
    strides: u32,
    log_rows: u32,
    // gⁿ, and 1/(n·gⁿ).
    shift_power: vec4u,
    inverse: vec4u,
    points: Number,
}

@group(0) @binding(1) var<storage, read> totals: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> values: array<vec4u>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    var sum = Element();
    for (var stride = 0u; stride < params.strides; stride++) {
        sum = add(sum, element_of(totals[stride * params.count + index]));
    }
    var vanishing = squared(element_of(select(params.points[0], params.points[1], (index & 1u) == 1u)), params.log_rows);
    vanishing[0] = scalar_sub(vanishing[0], scalar_of(params.shift_power));
    values[index] = lane_of(scale(mul(sum, vanishing), scalar_of(params.inverse)));
}
