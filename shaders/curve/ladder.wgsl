// Takes each point P to k·P + Q in affine coordinates. Every operation on single points is a case of that, and they
// are one kernel since nearly all the time to compile each would go to the same formulas.

// @kernel
// @include curve/formulas
// @include curve/invert
// @include curve/findings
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
    // The index in the whole array of the first thread's point.
    first_index: u32,
    // For MULTIPLY: r. For the subgroup checks: k.
    number: Number,
    // For SHIFT: the results for each point, and the doublings from one to the next.
    copies: u32,
    doublings: u32,
    // What takes a coordinate from the multiplier's form to the results' encoding.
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
// The last two store no point. P is in the subgroup of prime order if r·P is infinity.
const CHECK_BY_ORDER = 4u;
// On a BLS12 curve, r = k² − k + 1 for a k of half r's length. If −k·P has P's y and another x, then it is φ(P) for an
// endomorphism with φ² + φ + 1 = 0, and so r·P is infinity. That holds for every point of the subgroup.
const CHECK_BY_ENDOMORPHISM = 5u;

@group(0) @binding(1) var<storage, read_write> findings: Findings;
@group(0) @binding(2) var<storage, read_write> results: array<Stored>;
@group(0) @binding(3) var<storage, read> points: array<Stored>;
// The points Q, or the scalars.
@group(0) @binding(4) var<storage, read> operands: array<vec4u>; // @optional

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
        return residue(array(operands[2u * operand], operands[2u * operand + 1u], vec4u()), params.number);
    }
    if params.operation >= CHECK_BY_ORDER {
        return params.number;
    }
    return array(vec4(1u, 0u, 0u, 0u), vec4u(), vec4u());
}

// The steps at which `make_affine` may start. Only the last two steps are needed if ZZ and ZZZ are 1.
const TO_AFFINE = 0u;
const ENCODE = 6u;

fn output_step(number: u32) -> Step {
    switch number {
        case 0u: { return product_step(R, ZZZ, P); } // R = ZZZ times its conjugate, which is in the base field
        case 1u: { return product_step(P, R, P); }   // P = 1/R times that conjugate
        case 2u: { return product_step(Y, Y, P); }   // y = Y/ZZZ
        case 3u: { return product_step(P, ZZ, P); }  // P = 1/Z
        case 4u, 5u: { return product_step(X, X, P); } // x = X/Z²
        case 6u: { return product_step(X, X, T); }
        default: { return product_step(Y, Y, T); }
    }
}

// Takes a point that is not infinity, and leaves x and y times the factor.
fn make_affine(point: ptr<function, Point>) {
    load_conjugate(point, P, ZZZ);
    load_base_element(point, T, unpack(from_number(params.factor)));
    for (var number = select(TO_AFFINE, ENCODE, params.operation == COPY); number < opaque(8u); number++) {
        if number == 1u {
            load_base_element(point, R, invert(element_at(point, R * DEGREE)));
        }
        _ = execute(point, output_step(number));
    }
    load_base_element(point, ZZ, ONE);
    load_base_element(point, ZZZ, ONE);
}

fn store_affine(point: ptr<function, Point>, slot: u32) {
    for (var i = 0u; i < opaque(2u * DEGREE); i++) {
        var stored = packed_element(point, i);
        if params.big_endian == 1u {
            stored = with_bytes_reversed(stored);
        }
        results[2u * slot * DEGREE + i] = stored;
    }
}

// Takes the check's multiple of the point at this coordinate of the input, which is not infinity.
fn passes_check(point: ptr<function, Point>, original: u32) -> bool {
    if params.operation == CHECK_BY_ORDER || !(*point).is_finite {
        return params.operation == CHECK_BY_ORDER && !(*point).is_finite;
    }
    // Bit 0 for x, and bit 1 for y.
    var differs = 0u;
    for (var i = 0u; i < opaque(2u * DEGREE); i++) {
        let stored = pack_product(element_at(point, i));
        differs |= u32(!is_equal(to_number(stored), to_number(points[original * DEGREE + i]))) << (i / DEGREE);
    }
    return differs == 1u;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    let operand = params.first_operand + index * params.operand_stride;
    let original = 2u * (params.first_point + index * params.point_stride);
    let is_check = params.operation >= CHECK_BY_ORDER;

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
                let is_negative = bit_of(&scalar, bit) == 1u;
                operation = Operation(ADD_AFFINE, original, is_negative != (params.operation == CHECK_BY_ENDOMORPHISM));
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
        if point.is_finite {
            make_affine(&point);
        }
        if !is_check {
            store_affine(&point, (params.first_result + index) * copies + copy);
        } else if !is_affine_infinity(original) && !passes_check(&point, original) {
            refuse(params.first_index + index, OUTSIDE_SUBGROUP);
        }
        doublings = params.doublings;
    }
}
