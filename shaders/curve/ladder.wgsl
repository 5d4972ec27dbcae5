// Takes each point P to k·P + Q in affine coordinates. Most operations on single points are cases of that, and they
// are one kernel since nearly all the time to compile each would go to the same formulas.

// @kernel
// @include curve/formulas
// @include curve/invert
// @include curve/affine
// @include curve/results
// @include field/number

struct Params {
    first_group: u32,
    operation: u32,
    count: u32,
    first_result: u32,
    // Thread i takes P from the place first_point + i·point_stride, and likewise its Q or its scalar.
    first_point: u32,
    point_stride: u32,
    first_operand: u32,
    operand_stride: u32,
    // For MULTIPLY: r, the order of the subgroup.
    order: Number,
    // For SHIFT: the results for each point, and the doublings from one to the next.
    copies: u32,
    doublings: u32,
    factor: Number,
    big_endian: u32,
}

// P.
const COPY = 0u;
// P + Q.
const ADD_POINTS = 1u;
// k·P, for a scalar k that stands for its residue.
const MULTIPLY = 2u;
// P, 2^doublings·P, and so on.
const SHIFT = 3u;

@group(0) @binding(1) var<storage, read_write> results: array<Stored>;
@group(0) @binding(2) var<storage, read> points: array<Stored>;
// The points Q, or the scalars.
@group(0) @binding(3) var<storage, read> operands: array<vec4u>; // @optional

// The coordinate of the input at which `operands` starts. No buffer has so many.
const OPERANDS = 0x10000000u;

fn input_element(index: u32) -> Stored {
    if index < OPERANDS * DEGREE {
        return points[index];
    }
    var stored = Stored();
    // @unroll
    for (var lane = 0; lane < WORDS / 4; lane++) {
        stored[lane] = operands[(index - OPERANDS * DEGREE) * (WORDS / 4) + lane];
    }
    return stored;
}

fn scalar_for(operand: u32) -> Number {
    if params.operation == MULTIPLY {
        return residue(array(operands[2u * operand], operands[2u * operand + 1u], vec4u()), params.order);
    }
    return array(vec4(1u, 0u, 0u, 0u), vec4u(), vec4u());
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    let operand = params.first_operand + index * params.operand_stride;
    let original = 2u * (params.first_point + index * params.point_stride);

    // In the non-adjacent form, digit i of k is bit i + 1 of 3·k less that of k. A third of those digits are not zero.
    var scalar = scalar_for(operand);
    var tripled = tripled_number(scalar);
    var bit = 257u;
    while bit > 0u && bit_of(&tripled, bit) == 0u {
        bit--;
    }

    var point = Point();
    var doublings = 0u;
    var adds_operand = params.operation == ADD_POINTS;
    let copies = max(params.copies, 1u);
    for (var copy = 0u; copy < copies; copy++) {
        // Each turn takes one formula. Neighbouring threads take different ones, but multiply in step.
        while doublings > 0u || bit > 0u || adds_operand {
            var operation = Operation(DOUBLE, original, false);
            if doublings > 0u {
                doublings--;
            } else if bit == 0u {
                operation = Operation(ADD_AFFINE, OPERANDS + 2u * operand, false);
                adds_operand = false;
            } else {
                operation = Operation(ADD_AFFINE, original, bit_of(&scalar, bit) == 1u);
                // Down to the next digit that is not zero, or to the end.
                for (bit -= 1u; bit > 0u; bit--) {
                    doublings++;
                    if bit_of(&tripled, bit) != bit_of(&scalar, bit) {
                        break;
                    }
                }
            }
            apply_affine(&point, operation);
        }
        let slot = (params.first_result + index) * copies + copy;
        store_result(&point, slot, select(TO_AFFINE, TIMES_FACTORS, params.operation == COPY));
        doublings = params.doublings;
    }
}
