// Fills the first three slots (see constraints.wgsl) with Plonky3's selectors, at the points x of a coset. With n rows and
// their root of unity ω, they are
//
//   first row     (xⁿ − 1)/(x − 1)   = (1 + x)(1 + x²)(1 + x⁴)…, which needs no inverse
//   last row      (xⁿ − 1)/(x − 1/ω) = ω times the same at ω·x
//   transition    x − 1/ω

// @kernel

struct Params {
    first_group: u32,
    log_batch: u32,
    first_row: u32,
    log_rows: u32,
    is_reversed: u32,
    shift: vec4u,
    root: vec4u,
    inverse_root: vec4u,
}

@group(0) @binding(1) var<storage, read_write> slots: array<Scalar>;

// 1 + x + … + x^(n − 1).
fn geometric_sum(x: Scalar) -> Scalar {
    var product = SCALAR_ONE;
    var square = x;
    for (var bit = 0u; bit < params.log_rows; bit++) {
        product = scalar_mul(product, scalar_add(SCALAR_ONE, square));
        square = scalar_mul(square, square);
    }
    return product;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let lane = thread_index(id);
    let batch = 1u << params.log_batch;
    if lane >= batch {
        return;
    }
    let root = scalar_of(params.root);
    let row = params.first_row + lane;
    let exponent = select(row, reversed(row, params.log_rows), params.is_reversed == 1u);
    let x = scalar_mul(scalar_of(params.shift), power(root, exponent));
    slots[lane] = geometric_sum(x);
    slots[batch + lane] = scalar_mul(root, geometric_sum(scalar_mul(root, x)));
    slots[2u * batch + lane] = scalar_sub(x, scalar_of(params.inverse_root));
}
