// Halves a FRI codeword. Neighbours are f(x) and f(−x), and give (f(x) + f(−x))/2 + β·(f(x) − f(−x))/(2·x).

// @kernel
// @include stark/scheme/codeword

struct Params {
    first_group: u32,
    count: u32,
    // Of the result.
    first_index: u32,
    log_length: u32,
    input_shape: vec4u,
    output_shape: vec4u,
    // Of the input's subgroup.
    inverse_root: vec4u,
    half: vec4u,
    half_beta: vec4u,
}

@group(0) @binding(1) var<storage, read> input: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> output: array<Scalar>;

fn value_at(index: u32) -> Element {
    let start = codeword_place(params.input_shape, index);
    var value = Element();
    // @unroll
    for (var i = 0; i < DEGREE; i++) {
        value[i] = input[start + i];
    }
    return value;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if thread_index(id) >= params.count {
        return;
    }
    let index = params.first_index + thread_index(id);
    let at_x = value_at(2u * index);
    let at_minus_x = value_at(2u * index + 1u);
    let inverse_x = power(scalar_of(params.inverse_root), reversed(index, params.log_length));
    let odd = mul(scale(sub(at_x, at_minus_x), inverse_x), element_of(params.half_beta));
    let folded = add(scale(add(at_x, at_minus_x), scalar_of(params.half)), odd);
    let start = codeword_place(params.output_shape, index);
    // @unroll
    for (var i = 0; i < DEGREE; i++) {
        output[start + i] = folded[i];
    }
}
