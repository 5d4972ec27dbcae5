// Makes resident points from the x and the sign of y that a packed key has. One thread takes one finite point.
//
// The kernel is a machine with one accumulator, which runs a formula that the host gives it as steps. So it has one copy
// of the multiplier, and one compilation serves both G1 and G2. `src/curve/unpack/formula.rs` has the mathematics.
//
// A product of two values below 8·R is below R/4 + p, and so below R. A formula adds at most four products at a time.
//
// The host defines the operations, SLOTS, and CONSTANTS in the multiplier's form. Those fill the first slots, and the
// parts of x follow them.

// @kernel
// @include curve/findings

struct Params {
    first_group: u32,
    // Of finite points.
    count: u32,
    // The elements in a coordinate.
    degree: u32,
    step_count: u32,
    // The index in the whole array of the first of `points`.
    first_index: u32,
}

// Each is a byte, with an operation in its low 3 bits and an operand in the rest.
@group(0) @binding(1) var<storage, read> steps: array<u32>;
// Each finite point's place in `points`, and after all those, each one's x with the sign in its top bit.
@group(0) @binding(2) var<storage, read> packed: array<u32>;
@group(0) @binding(3) var<storage, read_write> points: array<Stored>;
@group(0) @binding(4) var<storage, read_write> findings: Findings;

fn is_zero_words(words: Words) -> bool {
    var bits = 0u;
    // @unroll
    for (var i = 0; i < WORDS; i++) {
        bits |= words[i];
    }
    return bits == 0u;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_index(id);
    if thread >= params.count {
        return;
    }
    var slots = array<Element, SLOTS>();
    // @unroll
    for (var i = 0; i < CONSTANT_COUNT; i++) {
        slots[i] = CONSTANTS[i];
    }
    var sign = 0u;
    for (var part = 0u; part < params.degree; part++) {
        let start = params.count + (thread * params.degree + part) * WORDS;
        var words = Words();
        // @unroll
        for (var i = 0; i < WORDS; i++) {
            words[i] = packed[start + i];
        }
        sign = words[WORDS - 1] >> 31u;
        words[WORDS - 1] &= 0x7fffffffu;
        slots[CONSTANT_COUNT + part] = unpack(from_words(words));
    }

    let place = packed[thread];
    var value = Element();
    for (var number = 0u; number < params.step_count; number++) {
        let step = extractBits(steps[number / 4u], 8u * (number % 4u), 8u);
        let operation = step & 7u;
        let operand = step >> 3u;
        if operation == MULTIPLY || operation == SQUARE {
            var factor = value;
            var turns = operand;
            if operation == MULTIPLY {
                factor = slots[operand];
                turns = 1u;
            }
            for (; turns > 0u; turns--) {
                value = mul(value, factor);
                factor = value;
            }
        } else if operation == STORE {
            slots[operand] = value;
        } else if operation == ADD {
            value = add(value, slots[operand]);
        } else if operation == LOAD {
            value = slots[operand];
        } else {
            let residue = pack(value);
            let words = to_words(residue);
            if operation == OUTPUT {
                points[2u * params.degree * place + operand] = residue;
            } else if operation == COMPARE_SIGN {
                value = ONE;
                if (words[0] & 1u) != sign {
                    value = slots[operand];
                }
            } else if is_zero_words(words) {
                value = slots[operand];
            }
        }
    }
    if !is_zero_words(to_words(pack(value))) {
        refuse(params.first_index + place, X_WITHOUT_POINT);
    }
}
