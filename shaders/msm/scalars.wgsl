// Rewrites each scalar as a sign and a magnitude of at most r/2, so that small negative values have as
// few digits as small positive ones. The scalar of a base at infinity becomes zero.
//
// The results lie word by word, so that a window's digits are read together. The sign is the top bit.

struct Params {
    first_group: u32,
    count: u32,
    first_scalar: u32,
    first_base: u32,
    // The size of one coordinate of a base.
    coordinate_vectors: u32,
    // r, the order of the curve's group.
    order: Number,
}

@group(0) @binding(1) var<storage, read> scalars: array<array<vec4u, 2>>;
@group(0) @binding(2) var<storage, read> bases: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> magnitudes: array<u32>;

alias Scalar = array<u32, 8>;

struct Difference {
    value: Scalar,
    is_negative: bool,
}

fn difference(a: Scalar, b: Scalar) -> Difference {
    var result = Difference();
    // @unroll
    for (var i = 0; i < 8; i++) {
        result.value[i] = a[i] - b[i] - u32(result.is_negative);
        result.is_negative = select(a[i] < b[i], a[i] <= b[i], result.is_negative);
    }
    return result;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    // Only infinity has y = 0.
    let y = (2u * (params.first_base + index) + 1u) * params.coordinate_vectors;
    var y_bits = vec4u();
    for (var i = 0u; i < params.coordinate_vectors; i++) {
        y_bits |= bases[y + i];
    }
    let stored = scalars[params.first_scalar + index];
    var scalar = Scalar();
    var order = Scalar();
    // @unroll
    for (var i = 0; i < 8; i++) {
        scalar[i] = select(stored[i / 4][i % 4], 0u, all(y_bits == vec4u()));
        order[i] = params.order[i / 4][i % 4];
    }
    // Every r here is above 2^256 / 6.
    for (var less = difference(scalar, order); !less.is_negative; less = difference(scalar, order)) {
        scalar = less.value;
    }
    let negated = difference(order, scalar).value;
    if difference(negated, scalar).is_negative {
        scalar = negated;
        scalar[7] |= 0x80000000u;
    }
    // @unroll
    for (var i = 0; i < 8; i++) {
        magnitudes[i * params.count + index] = scalar[i];
    }
}
