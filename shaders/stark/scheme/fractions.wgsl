// Divides the sums that constraints.wgsl has left for a batch of rows, a row to a thread. Segment 2·k has the numerator of
// fraction k, and the next has its denominator. Many fractions take several passes.
//
// A row of `matrix` starts with a zero, in the place of the running sum, and then has each fraction.

// @kernel
// @include stark/scheme/inverse

struct Params {
    first_group: u32,
    log_batch: u32,
    first_state_slot: u32,
    // This pass's fractions.
    first_fraction: u32,
    end_fraction: u32,
    // Where the first row starts in `matrix`, and in `totals`.
    first_value: u32,
    row_length: u32,
    first_total: u32,
    // ρ², which takes a plain value to the multiplier's form.
    factor: vec4u,
}

@group(0) @binding(1) var<storage, read> slots: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> matrix: array<Scalar>;
// The sum of each row's fractions.
@group(0) @binding(3) var<storage, read_write> totals: array<vec4u>;

fn sum_of(segment: u32, lane: u32) -> Element {
    var sum = Element();
    // @unroll
    for (var i = 0; i < DEGREE; i++) {
        sum[i] = slots[((params.first_state_slot + segment * (DEGREE + 1) + u32(i)) << params.log_batch) + lane];
    }
    return sum;
}

fn store(column: u32, lane: u32, value: Element) {
    // @unroll
    for (var i = 0; i < DEGREE; i++) {
        matrix[params.first_value + lane * params.row_length + column * DEGREE + u32(i)] = value[i];
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let lane = thread_index(id);
    if lane >= 1u << params.log_batch {
        return;
    }
    var total = Element();
    if params.first_fraction == 0u {
        store(0u, lane, total);
    } else {
        total = element_of(totals[params.first_total + lane]);
    }
    for (var index = params.first_fraction; index < params.end_fraction; index++) {
        let denominator = scale(sum_of(2u * index + 1u, lane), scalar_of(params.factor));
        let fraction = mul(sum_of(2u * index, lane), extension_inverse(denominator));
        store(index + 1u, lane, fraction);
        total = add(total, fraction);
    }
    totals[params.first_total + lane] = lane_of(total);
}
