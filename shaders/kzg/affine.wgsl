// Makes sums affine. It can also store their images under the endomorphism (x, y) → (β·x, −y), which multiplies a point
// of the subgroup by z². Each run of points is then followed by the run of their images.
//
// It has steps of its own, since those of curve/affine.wgsl make it use more scratch memory on Qualcomm's and Apple's GPUs.
//
// The host defines BETA, in the multiplier's form.

// @kernel
// @include curve/formulas
// @include curve/invert

struct Params {
    first_group: u32,
    count: u32,
    first_result: u32,
    // The points in a run, or zero for no images.
    run_length: u32,
    // What takes a coordinate from the multiplier's form to that of the results.
    factor: Number,
}

@group(0) @binding(1) var<storage, read> sums: array<Stored>;
@group(0) @binding(2) var<storage, read_write> results: array<Stored>;

// The steps after which the point, and then its image, are complete.
const POINT_IS_READY = 5u;
const IMAGE_IS_READY = 7u;

fn input_element(index: u32) -> Stored {
    return sums[index];
}

// At the start P is 1/ZZZ, T is the factor, and R is β.
fn affine_step(number: u32) -> Step {
    switch number {
        case 0u: { return product_step(Y, P, Y); }     // y = Y/ZZZ
        case 1u: { return product_step(P, P, ZZ); }    // P = 1/Z
        case 2u, 3u: { return product_step(X, X, P); } // x = X/Z²
        case 4u: { return product_step(X, X, T); }
        case 5u: { return product_step(Y, Y, T); }
        case 6u: { return product_step(X, X, R); }
        default: { return sum_step(Y, Multiple(-1, Y), NO_MULTIPLE); }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    var point = Point();
    point.is_finite = !is_all_zero_bits(4u * index + ZZ);
    if point.is_finite {
        load(&point, X, 4u, 4u * index);
        load_base_element(&point, P, invert(element_at(&point, ZZZ)));
        load_base_element(&point, T, unpack(from_number(params.factor)));
        load_base_element(&point, R, BETA);
    }

    let run_length = params.run_length;
    var place = params.first_result + index + index / max(run_length, 1u) * run_length;
    for (var number = 0u; number <= select(IMAGE_IS_READY, POINT_IS_READY, run_length == 0u); number++) {
        _ = execute(&point, affine_step(number));
        if number == POINT_IS_READY || number == IMAGE_IS_READY {
            for (var i = 0u; i < opaque(2u); i++) {
                results[2u * place + i] = packed_element(&point, i);
            }
            place += run_length;
        }
    }
}
