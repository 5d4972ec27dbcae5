// Tabulates 1/(z − x) in the multiplier's form, for two points z and each x of a bit-reversed coset g·⟨ω⟩.
//
// A thread has a run of 2^log_run rows, whose points all have the same 2^log_run-th power. It inverts the difference of
// that power and z's. Since 1/(z ∓ x) = (z ± x)/(z² − x²), it can then double its values until it has one for each row.

// @kernel
// @include stark/scheme/inverse

struct Params {
    first_group: u32,
    count: u32,
    first_row: u32,
    log_rows: u32,
    log_run: u32,
    shift: vec4u,
    root: vec4u,
    // The root of unity of order 2^log_run.
    run_root: vec4u,
    points: Number,
}

// A row has a value for each point.
@group(0) @binding(1) var<storage, read_write> table: array<vec4u>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    let point = index & 1u;
    let row = (index >> 1u) << params.log_run;
    let x = scalar_mul(scalar_of(params.shift), power(scalar_of(params.root), reversed(params.first_row + row, params.log_rows)));
    let z = element_of(select(params.points[0], params.points[1], point == 1u));

    var difference = squared(z, params.log_run);
    difference[0] = scalar_sub(difference[0], power(x, 1u << params.log_run));
    table[2u * row + point] = lane_of(extension_inverse(difference));

    for (var levels_left = params.log_run; levels_left > 0u; levels_left--) {
        let half = 1u << (levels_left - 1u);
        let z_power = squared(z, levels_left - 1u);
        let first_x = power(x, half);
        for (var pair = 0u; pair < 1u << (params.log_run - levels_left); pair++) {
            let place = 2u * (row + 2u * half * pair) + point;
            let above = element_of(table[place]);
            let with_z = mul(above, z_power);
            let turn = power(scalar_of(params.run_root), reversed(2u * pair, params.log_run));
            let with_x = scale(above, scalar_mul(first_x, turn));
            table[place] = lane_of(add(with_z, with_x));
            table[place + 2u * half] = lane_of(sub(with_z, with_x));
        }
    }
}
