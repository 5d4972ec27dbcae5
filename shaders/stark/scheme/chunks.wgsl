// Finishes the coefficients of the quotient's chunks, as polynomials in X/g. A thread has one column of every chunk, in
// one row. Rows are bit-reversed.
//
// Chunk c was interpolated as if on the trace's subgroup of n rows, but lies on the coset g·ν^c. So its ith coefficient
// still needs ν^(−c·i).
//
// To hide, each chunk gains random columns, and a random multiple t of its coset's vanishing polynomial, ν^(−c·n)·Xⁿ − 1. The
// multiples cancel in the verifier's sum if they add up to zero. `output` then starts out random, and has two rows for each
// of `input`: coefficients i and n + i.

// @kernel

struct Params {
    first_group: u32,
    count: u32,
    first_row: u32,
    log_rows: u32,
    chunks: u32,
    // DEGREE, unless hiding adds more.
    chunk_columns: u32,
    first_input: u32,
    first_output: u32,
    // 1/ν, and its nth power.
    inverse_root: vec4u,
    inverse_root_power: vec4u,
}

@group(0) @binding(1) var<storage, read> input: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> output: array<Scalar>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    let row = index / params.chunk_columns;
    let column = index % params.chunk_columns;
    let is_hiding = params.chunk_columns > DEGREE;
    let columns = params.chunks * params.chunk_columns;
    let ratio = power(scalar_of(params.inverse_root), reversed(params.first_row + row, params.log_rows));
    var twist = SCALAR_ONE;
    var leading = SCALAR_ONE;
    var balance = Scalar();
    for (var chunk = 0u; chunk < params.chunks; chunk++) {
        let low = params.first_output + (row << u32(is_hiding)) * columns + chunk * params.chunk_columns + column;
        if column < DEGREE {
            output[low] = scalar_mul(input[params.first_input + (row * params.chunks + chunk) * DEGREE + column], twist);
            twist = scalar_mul(twist, ratio);
        }
        if is_hiding {
            let mask = select(output[low + columns], balance, chunk + 1u == params.chunks);
            balance = scalar_sub(balance, mask);
            output[low] = scalar_sub(output[low], mask);
            output[low + columns] = scalar_mul(mask, leading);
            leading = scalar_mul(leading, scalar_of(params.inverse_root_power));
        }
    }
}
