// Refuses each point that is outside the subgroup of prime order. The test is a list of steps from the host, which
// `host/src/curve/membership.rs` describes. All threads take the same steps.
//
// The host defines ENDOMORPHISM: what that map multiplies the conjugates of x and y by, in the multiplier's form.

// @kernel
// @include curve/formulas
// @include curve/invert
// @include curve/affine
// @include curve/findings

struct Params {
    first_group: u32,
    count: u32,
    first_point: u32,
    // The index in the whole array of the first thread's point.
    first_index: u32,
    step_count: u32,
}

// The steps below these add or subtract a point: bit 0 says which, and bit 1 that it is the kept point.
const DOUBLE_SUM = 4u;
const MAP = 5u;
const KEEP = 6u;

@group(0) @binding(1) var<storage, read_write> findings: Findings;
@group(0) @binding(2) var<storage, read> points: array<Stored>;
// One to a byte, so that they fit the smallest binding.
@group(0) @binding(3) var<storage, read> steps: array<u32>;

// The coordinate of the input at which the kept point starts. No buffer has so many.
const KEPT = 0x10000000u;

var<private> kept: array<Stored, 2 * DEGREE>;
var<private> is_mapping: bool;

fn input_element(index: u32) -> Stored {
    if index >= KEPT * DEGREE {
        return kept[index - KEPT * DEGREE];
    }
    return points[index];
}

fn load_factor(point: ptr<function, Point>, coordinate: u32) {
    load_base_element(point, T, ONE);
    // @unroll
    for (var i = 0; i < 2 * DEGREE; i++) {
        if is_mapping && coordinate == i / DEGREE {
            set_element(point, T * DEGREE + i % DEGREE, ENDOMORPHISM[i]);
        }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    var point = Point();
    for (var number = 0u; number < params.step_count; number++) {
        let step = extractBits(steps[number / 4u], 8u * (number % 4u), 8u);
        is_mapping = step == MAP;
        if step <= DOUBLE_SUM {
            let addend = select(2u * (params.first_point + index), KEPT, (step & 2u) != 0u);
            apply_affine(&point, Operation(select(ADD_AFFINE, DOUBLE, step == DOUBLE_SUM), addend, (step & 1u) == 1u));
        } else if point.is_finite {
            for (var place = X; is_mapping && place <= ZZZ; place++) {
                load_conjugate(&point, place, place);
            }
            make_affine(&point, TO_AFFINE);
        }
        if step == KEEP {
            for (var i = 0u; i < opaque(2u * DEGREE); i++) {
                kept[i] = packed_element(&point, i);
            }
            point.is_finite = false;
        }
    }
    if point.is_finite {
        refuse(params.first_index + index, OUTSIDE_SUBGROUP);
    }
}
