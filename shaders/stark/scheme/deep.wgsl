// Adds some columns' part of the DEEP quotient to a codeword, a row to a thread. For each point z that is
// Σ w·(p(z) − p(x))/(z − x) over the columns p, each with its weight w.

// @kernel
// @include stark/scheme/codeword

struct Params {
    first_group: u32,
    count: u32,
    first_row: u32,
    // The columns to combine, and all those of `matrix`.
    columns: u32,
    row_length: u32,
    points: u32,
    first_value: u32,
    first_reciprocal: u32,
    codeword_shape: vec4u,
    // The plain Σ w·p(z) for each point, and then the ratio of the second point's weights to the first's.
    claims: Number,
}

@group(0) @binding(1) var<storage, read> matrix: array<Scalar>;
// w for each column at the first point, and zero for a salt.
@group(0) @binding(2) var<storage, read> weights: array<vec4u>;
// See reciprocals.wgsl.
@group(0) @binding(3) var<storage, read> reciprocals: array<vec4u>;
@group(0) @binding(4) var<storage, read_write> codeword: array<Scalar>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let row = thread_index(id);
    if row >= params.count {
        return;
    }
    var combined = Element();
    for (var column = 0u; column < params.columns; column++) {
        let value = matrix[params.first_value + row * params.row_length + column];
        combined = add(combined, scale(element_of(weights[column]), value));
    }
    let place = params.first_reciprocal + 2u * row;
    var sum = mul(sub(element_of(params.claims[0]), combined), element_of(reciprocals[place]));
    if params.points == 2u {
        let difference = sub(element_of(params.claims[1]), mul(combined, element_of(params.claims[2])));
        sum = add(sum, mul(difference, element_of(reciprocals[place + 1u])));
    }
    let start = codeword_place(params.codeword_shape, params.first_row + row);
    // @unroll
    for (var i = 0; i < DEGREE; i++) {
        codeword[start + i] = scalar_add(codeword[start + i], sum[i]);
    }
}
