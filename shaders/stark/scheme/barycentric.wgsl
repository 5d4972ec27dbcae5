// Adds Σ v·x/(z − x) over some rows to running totals, for each column's values v and two points z. A column has `strides`
// threads, which take its rows by turns.

// @kernel

struct Params {
    first_group: u32,
    rows: u32,
    // The columns to evaluate, and all those of `matrix`.
    columns: u32,
    row_length: u32,
    strides: u32,
    first_value: u32,
    first_reciprocal: u32,
    points: Number,
}

@group(0) @binding(1) var<storage, read> matrix: array<Scalar>;
// See reciprocals.wgsl.
@group(0) @binding(2) var<storage, read> reciprocals: array<vec4u>;
// Two for each thread.
@group(0) @binding(3) var<storage, read_write> totals: array<vec4u>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.strides * params.columns {
        return;
    }
    let column = index % params.columns;
    var values = Scalar();
    var sums = array(Element(), Element());
    for (var row = index / params.columns; row < params.rows; row += params.strides) {
        let value = matrix[params.first_value + row * params.row_length + column];
        values = scalar_add(values, value);
        // @unroll
        for (var point = 0; point < 2; point++) {
            sums[point] = add(sums[point], scale(element_of(reciprocals[params.first_reciprocal + 2u * row + point]), value));
        }
    }
    for (var point = 0u; point < 2u; point++) {
        // x/(z − x) = z/(z − x) − 1.
        var sum = mul(sums[0], element_of(select(params.points[0], params.points[1], point == 1u)));
        sum[0] = scalar_sub(sum[0], values);
        totals[2u * index + point] = lane_of(add(element_of(totals[2u * index + point]), sum));
        sums[0] = sums[1];
    }
}
