// Checks that each affine point is on the curve, and converts it in place to canonical, little-endian
// coordinates in the multiplier's Montgomery form. Infinity, which is all zero bytes, stays so.

// @kernel
// @include curve/findings

struct Params {
    first_group: u32,
    // This run's points in the chunk.
    first: u32,
    count: u32,
    // The index of the chunk's first point in the whole array.
    chunk_start: u32,
    big_endian: u32,
    // What takes a coordinate from the caller's encoding to the multiplier's.
    factor: Number,
}

@group(0) @binding(1) var<storage, read_write> bases: array<Stored>;
@group(0) @binding(2) var<storage, read_write> findings: Findings;

// The other registers.
const FACTOR = 2u;
const B = 3u;
const T = 4u;

fn input_element(index: u32) -> Stored {
    if params.big_endian == 1u {
        return with_bytes_reversed(bases[index]);
    }
    return bases[index];
}

fn import_step(number: u32) -> Step {
    switch number {
        case 0u: { return product_step(X, X, FACTOR); }
        case 1u: { return product_step(Y, Y, FACTOR); }
        case 2u: { return product_step(T, X, X); }
        case 3u: { return Step(T, 1, T, X, Multiple(1, B), NO_MULTIPLE); }  // x³ + b
        default: { return Step(T, 1, Y, Y, Multiple(-1, T), NO_MULTIPLE); } // y² − (x³ + b)
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = params.first + thread_index(id);
    if thread_index(id) >= params.count {
        return;
    }
    if is_affine_infinity(2u * index) {
        atomicAdd(&findings.infinities, 1u);
        return;
    }
    var point = Point();
    load(&point, X, 2u, 2u * index);
    load_base_element(&point, FACTOR, unpack(from_number(params.factor)));
    load_curve_b(&point, B);
    var is_on_curve = false;
    for (var number = 0u; number < opaque(5u); number++) {
        is_on_curve = execute(&point, import_step(number));
    }
    if !is_on_curve {
        refuse(params.chunk_start + index, OFF_CURVE);
    }
    for (var i = 0u; i < opaque(2u * DEGREE); i++) {
        bases[2u * index * DEGREE + i] = pack_product(element_at(&point, i));
    }
}
