// One level of a transform of points. It takes A and B, which lie `gap` apart, to the sums A + k·B and A − k·B.
//
// Each input is affine, and is followed by its image, which is z² times itself. A twiddle k is given as k₁ + z²·k₂, so
// k·B takes one chain of 128 doublings.

// @kernel
// @include curve/formulas
// @include field/number

struct Params {
    first_group: u32,
    count: u32,
    gap: u32,
    // Each block of 2·gap points has the next twiddle.
    first_twiddle: u32,
}

// k₁ + 2^192·k₂, for halves below 2^128.
@group(0) @binding(1) var<storage, read> twiddles: array<Number>;
@group(0) @binding(2) var<storage, read> points: array<Stored>;
@group(0) @binding(3) var<storage, read_write> sums: array<Stored>;

// Each of the 129 places of the halves' non-adjacent forms takes a doubling, a digit of k₁ and a digit of k₂.
const PLACES = 129u;
const PRODUCT_TURNS = 3u * PLACES;
// The next turn gives A + k·B, and two more take A away twice.
const LAST_TURN = PRODUCT_TURNS + 2u;

fn input_element(index: u32) -> Stored {
    return points[index];
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    let block = index / params.gap;
    let a = index + block * params.gap;
    let b = a + params.gap;
    var twiddle = twiddles[params.first_twiddle + block];
    var tripled = tripled_number(twiddle);

    var point = Point();
    for (var turn = 0u; turn <= LAST_TURN; turn++) {
        var operation = Operation(ADD_AFFINE, 4u * a, turn > PRODUCT_TURNS);
        if turn < PRODUCT_TURNS && turn % 3u == 0u {
            operation.formula = DOUBLE;
        } else if turn < PRODUCT_TURNS {
            // Digit i of k is bit i + 1 of 3·k less that of k.
            let half = turn % 3u - 1u;
            let bit = 192u * half + PLACES - turn / 3u;
            if bit_of(&tripled, bit) == bit_of(&twiddle, bit) {
                continue;
            }
            operation = Operation(ADD_AFFINE, 4u * b + 2u * half, bit_of(&twiddle, bit) == 1u);
        }
        apply_affine(&point, operation);

        if turn == LAST_TURN {
            set_element(&point, Y, negated(element_at(&point, Y)));
        }
        for (var i = 0u; i < opaque(4u) && (turn == PRODUCT_TURNS || turn == LAST_TURN); i++) {
            sums[4u * select(a, b, turn == LAST_TURN) + i] = packed_element(&point, i);
        }
    }
}
