// Finds plain, little-endian points from compressed ones. Between this kernel's phases, field/square_root.wgsl takes
// the roots of what they leave in `roots`. Each phase starts again from the bytes, with a = x³ + b.
//
// In G2, y² = a is solved in the base field. If n is the root of a's norm a₀² + a₁², then the parts of y have the
// squares ±(n + a₀)/2 and ±(n − a₀)/2, in some order. That leaves four candidates for ±y.

// @kernel
// @include curve/compressed
// @include curve/findings
// @include field/number

struct Params {
    first_group: u32,
    phase: u32,
    // This run's points in the chunk.
    first: u32,
    count: u32,
    // The index of the chunk's first point in the whole array.
    chunk_start: u32,
    modulus: Number,
    // What takes a plain value to the multiplier's form.
    factor: Number,
}

// Leaves a, or in G2 its norm.
const RADICAND = 0u;
// Only in G2. Leaves n + a₀ and n − a₀, behind the norms.
const PARTS = 1u;
// Stores the point. Infinity takes the place of one that is refused.
const CHOOSE = 2u;

@group(0) @binding(1) var<storage, read_write> findings: Findings;
@group(0) @binding(2) var<storage, read_write> points: array<Stored>;
@group(0) @binding(3) var<storage, read_write> roots: array<Stored>;
@group(0) @binding(4) var<storage, read> compressed: array<u32>;

// The other registers.
const A = 2u;
const B = 3u;
const FACTOR = 4u;
const T = 5u;
const U = 6u;

// The steps at which each phase goes on, once a is known.
const NORM_STEP = 3u;
const PARTS_STEPS = 4u;
const CANDIDATE_STEPS = 6u;

fn decompression_step(number: u32) -> Step {
    switch number {
        case 0u: { return product_step(X, X, FACTOR); }
        case 1u: { return product_step(A, X, X); }
        case 2u: { return Step(A, 1, A, X, Multiple(1, B), NO_MULTIPLE); }       // a = x³ + b
        case 3u: { return product_step(A, A, T); }                               // a times its conjugate
        case 4u: { return Step(T, 1, Y, FACTOR, Multiple(1, A), NO_MULTIPLE); }  // n + a
        case 5u: { return Step(U, 1, Y, FACTOR, Multiple(-1, A), NO_MULTIPLE); } // n − a
        case 6u: { return product_step(Y, Y, FACTOR); }
        default: { return Step(T, 1, Y, Y, Multiple(-1, A), NO_MULTIPLE); }      // y² − a
    }
}

struct Parsed {
    x: Coordinate,
    flags: u32,
}

fn parse(index: u32) -> Parsed {
    var parsed = Parsed();
    for (var byte = 0u; byte < opaque(COMPRESSED_BYTES); byte++) {
        let offset = byte_offset(index, byte);
        var value = extractBits(compressed[offset / 4u], 8u * (offset % 4u), 8u);
        if byte == COMPRESSED_BYTES - 1u {
            parsed.flags = value & FLAG_MASK;
            value -= parsed.flags;
        }
        // A byte of nothing but flags is now zero, so it may land anywhere.
        let word = byte / 4u % WORDS;
        let bits = select(vec4u(), vec4(value << (8u * (byte % 4u))), vec4(word % 4u) == vec4(0u, 1u, 2u, 3u));
        parsed.x[byte / (4u * WORDS) % DEGREE][word / 4u] |= bits;
    }
    return parsed;
}

// Of the thread at this place in the run: where the roots of y's parts are.
fn first_root(place: u32) -> u32 {
    return (DEGREE - 1u) * params.count + place * DEGREE;
}

// Of the roots u and v of the parts: (u, v), (v, u), (u, −v) and (v, −u).
fn candidate(place: u32, number: u32) -> Coordinate {
    var y = Coordinate();
    for (var part = 0u; part < opaque(DEGREE); part++) {
        y[part] = to_number(roots[first_root(place) + (part ^ (number & 1u))]);
    }
    if number >= 2u {
        y[DEGREE - 1] = negated_part(y[DEGREE - 1]);
    }
    return y;
}

fn load_plain(point: ptr<function, Point>, result: u32, value: Coordinate) {
    // @unroll
    for (var part = 0; part < DEGREE; part++) {
        set_element(point, result * DEGREE + part, unpack(from_number(value[part])));
    }
}

fn store_point(index: u32, parsed: Parsed, root: Coordinate, has_root: bool) {
    let must_negate = is_negative(root) != (parsed.flags == NEGATIVE);
    var y = root;
    var x_is_zero = true;
    var x_is_reduced = true;
    // @unroll
    for (var part = 0; part < DEGREE; part++) {
        x_is_zero &= is_equal(parsed.x[part], Number());
        x_is_reduced &= is_less(parsed.x[part], params.modulus);
        if must_negate {
            y[part] = negated_part(y[part]);
        }
    }

    var is_stored = false;
    let whole_index = params.chunk_start + index;
    if parsed.flags == INFINITY && x_is_zero {
        // It is stored as zeros.
    } else if parsed.flags != POSITIVE && parsed.flags != NEGATIVE {
        refuse(whole_index, IMPOSSIBLE_FLAGS);
    } else if !x_is_reduced {
        refuse(whole_index, UNREDUCED_X);
    } else if !has_root {
        refuse(whole_index, X_WITHOUT_POINT);
    } else if is_negative(y) != (parsed.flags == NEGATIVE) {
        // Zero is not negative.
        refuse(whole_index, IMPOSSIBLE_FLAGS);
    } else {
        is_stored = true;
    }
    // @unroll
    for (var part = 0; part < DEGREE; part++) {
        points[2u * index * DEGREE + part] = Stored();
        points[(2u * index + 1u) * DEGREE + part] = Stored();
        if is_stored {
            points[2u * index * DEGREE + part] = from_number(parsed.x[part]);
            points[(2u * index + 1u) * DEGREE + part] = from_number(y[part]);
        }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let place = thread_index(id);
    if place >= params.count {
        return;
    }
    let index = params.first + place;
    let parsed = parse(index);
    var point = Point();
    load_plain(&point, X, parsed.x);
    load_base_element(&point, FACTOR, unpack(from_number(params.factor)));
    load_curve_b(&point, B);

    var y = Coordinate();
    var candidates = 0u;
    var has_y = false;
    let first_later_step = select(PARTS_STEPS, CANDIDATE_STEPS, params.phase == CHOOSE);
    let first_own_step = select(first_later_step, NORM_STEP, params.phase == RADICAND);
    let end = select(first_own_step + 2u, NORM_STEP + DEGREE - 1u, params.phase == RADICAND);
    for (var number = 0u; number < end; number++) {
        if number == NORM_STEP {
            number = first_own_step;
            load_conjugate(&point, T, A);
            load_base_element(&point, Y, unpack(roots[place]));
        }
        if number == CANDIDATE_STEPS {
            y = candidate(place, candidates);
            candidates++;
            load_plain(&point, Y, y);
        }
        has_y = execute(&point, decompression_step(number));
        if number == CANDIDATE_STEPS + 1u && !has_y && candidates < DEGREE * DEGREE {
            number = CANDIDATE_STEPS - 1u;
        }
    }

    if params.phase == RADICAND {
        roots[place] = pack_product(element_at(&point, A * DEGREE));
    } else if params.phase == PARTS {
        for (var part = 0u; part < opaque(DEGREE); part++) {
            roots[first_root(place) + part] = pack_product(element_at(&point, (T + part) * DEGREE));
        }
    } else {
        store_point(index, parsed, y, has_y);
    }
}
