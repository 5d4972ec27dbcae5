// One round of additions in affine coordinates: the points at positions 2·i and 2·i + 1 give sum i.
//
// Each addition divides by a number of its own. A thread takes many, and inverts only the product of their
// denominators (Montgomery's trick). That makes 6 products for an addition, where formulas.wgsl takes 10.
//
// The formulas are for the pair with the first point's sign taken from both. The sum then gets that sign back.

// @kernel
// @include msm/entries
// @include curve/invert
// @include field/balanced
// @include field/number

struct Params {
    first_group: u32,
    // Thread t takes the pairs t, t + threads, and so on.
    threads: u32,
    buckets: u32,
    aligned_rounds: u32,
    rounds_done: u32,
    least_number: u32,
    least_base: u32,
}

const_assert DEGREE == 1;

@group(0) @binding(4) var<storage, read_write> sums: array<Stored>;

fn input_element(index: u32) -> Stored {
    return bases[index];
}

// How a pair is added. The first two take no arithmetic.
const INFINITE = 0u;
const ONE_POINT = 1u;
const CHORD = 2u;
const TANGENT = 3u;

struct Pair {
    first: Addend,
    second: Addend,
    kind: u32,
}

fn pair_at(index: u32) -> Pair {
    let first = addend_of(entry_at(2u * index));
    let second = addend_of(entry_at(2u * index + 1u));
    // One word of each x shows nearly every pair to be a chord.
    let words = vec2(bases[first.coordinate][0].x, bases[second.coordinate][0].x);
    if first.exists && second.exists && words.x != words.y && all(words != vec2u()) {
        return Pair(first, second, CHORD);
    }
    let x1 = coordinate_of(first, X);
    let y1 = coordinate_of(first, Y);
    let x2 = coordinate_of(second, X);
    let y2 = coordinate_of(second, Y);
    let y1_is_zero = is_equal(y1, Number());
    let first_is_finite = first.exists & !(is_equal(x1, Number()) & y1_is_zero);
    let second_is_finite = second.exists & !(is_equal(x2, Number()) & is_equal(y2, Number()));
    if !first_is_finite {
        return Pair(second, second, select(INFINITE, ONE_POINT, second_is_finite));
    }
    // Stored coordinates are canonical.
    let is_double = (is_equal(y1, y2) == (first.is_negated == second.is_negated)) & !y1_is_zero;
    let kind = select(CHORD, select(INFINITE, TANGENT, is_double), is_equal(x1, x2));
    return Pair(first, second, select(ONE_POINT, kind, second_is_finite));
}

fn coordinate_of(addend: Addend, place: u32) -> Number {
    return to_number(bases[addend.coordinate + place]);
}

fn x_of(addend: Addend) -> Limbs {
    return limbs_of(bases[addend.coordinate]);
}

fn y_of(addend: Addend) -> Limbs {
    return limbs_of(bases[addend.coordinate + Y]);
}

// x₂ − x₁, or 2·y₁.
fn slope_denominator(pair: Pair) -> Limbs {
    if pair.kind == TANGENT {
        return balanced(plus_multiple(Limbs(), 2, y_of(pair.first)));
    }
    return balanced(plus_multiple(x_of(pair.second), -1, x_of(pair.first)));
}

// The y of a pair that has one point, with its sign.
fn signed_y(addend: Addend) -> Stored {
    var y = coordinate_of(addend, Y);
    if addend.is_negated & !is_equal(y, Number()) {
        y = difference(to_number(packed(carried(BALANCED_MODULUS))), y).value;
    }
    return from_number(y);
}

// Until a sum is known, its place holds the product of the thread's earlier denominators. That is within ±0.77·p, so
// its limbs fit the place of x as they are, unless p is above R/2.
const ROOM_FOR_TOP_LIMB = 32u * WORDS - BALANCED_BITS * LAST_LIMB;
const TOP_LIMB_SPILLS = BALANCED_MODULUS[LAST_LIMB] >= (1u << (ROOM_FOR_TOP_LIMB - 1u));

fn keep_product(index: u32, product: Limbs) {
    sums[2u * index] = packed(product);
    if TOP_LIMB_SPILLS {
        sums[2u * index + Y][0].x = product[LAST_LIMB];
    }
}

fn kept_product(index: u32) -> Limbs {
    var product = signed_limbs_of(sums[2u * index]);
    if TOP_LIMB_SPILLS {
        product[LAST_LIMB] = sums[2u * index + Y][0].x;
    }
    return product;
}

// The turns of `add_pair`, by the product that each takes.
const RECIPROCAL = 0u;
const HALF_OF_TANGENT = 1u;
const SLOPE = 2u;
const NEW_X = 3u;
const NEW_Y = 4u;
const NEXT_INVERSE = 5u;

// Takes the inverse of the product of the denominators up to this pair's, and gives that up to the one before.
//
// One copy of the multiplier keeps the loop in the instruction cache, which is worth more than a dedicated squaring.
fn add_pair(index: u32, pair: Pair, inverse: Limbs) -> Limbs {
    let x1 = x_of(pair.first);
    let denominator = slope_denominator(pair);
    var factor = inverse;
    var value = kept_product(index);
    var turn = RECIPROCAL;
    loop {
        value = balanced_product(factor, value);
        if turn >= opaque(NEXT_INVERSE) {
            break;
        }
        if turn == RECIPROCAL && pair.kind == CHORD {
            let y2 = negated_if(y_of(pair.second), pair.first.is_negated != pair.second.is_negated);
            factor = balanced(plus_multiple(y2, -1, y_of(pair.first)));
            turn = HALF_OF_TANGENT;
        } else if turn < SLOPE {
            // A tangent's slope is 3·x₁·(x₁/(2·y₁)).
            factor = balanced(plus_multiple(Limbs(), select(1, 3, turn == HALF_OF_TANGENT), x1));
        } else if turn == SLOPE {
            factor = value;
        } else {
            // x₃ = λ² − x₁ − x₂, and y₃ = λ·(x₁ − x₃) − y₁.
            if turn == NEW_X {
                value = plus_multiple(value, -2, x1);
                if pair.kind == CHORD {
                    value = plus_multiple(value, -1, denominator);
                }
            } else {
                value = negated_if(plus_multiple(value, -1, y_of(pair.first)), pair.first.is_negated);
            }
            sums[2u * index + turn - NEW_X] = canonical(value);
            if turn == NEW_X {
                value = balanced(plus_multiple(x1, -1, value));
            } else {
                factor = inverse;
                value = denominator;
            }
        }
        turn++;
    }
    return value;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_index(id);
    let count = position_count() / 2u;
    let stride = params.threads;
    if thread >= min(count, stride) {
        return;
    }

    var product = BALANCED_ONE;
    var index = thread;
    for (; index < count; index += stride) {
        let pair = pair_at(index);
        if pair.kind >= CHORD {
            keep_product(index, product);
            product = balanced_product(slope_denominator(pair), product);
        } else if pair.kind == ONE_POINT {
            sums[2u * index] = bases[pair.first.coordinate];
            sums[2u * index + Y] = signed_y(pair.first);
        } else {
            sums[2u * index] = Stored();
            sums[2u * index + Y] = Stored();
        }
    }

    var inverse = balanced(limbs_of_element(invert(unpack(canonical(product)))));
    while index > thread {
        index -= stride;
        let pair = pair_at(index);
        if pair.kind >= CHORD {
            inverse = add_pair(index, pair, inverse);
        }
    }
}
