// A point that a thread works on, and arithmetic on its coordinates, as steps over seven registers.
//
// A coordinate is an element of the base field, or with DEGREE = 2 two parts of one of its extension by √−1. A
// step names its registers at run time. So a whole formula has one copy of the multiplier and of `settle`. On G2 it
// compiles in a fifth of the time that a variable for each register takes.
//
// A step takes elements below 2·p and gives one. Only its `left` may be larger: any stored value, or an
// element of the base field below 128·R.
//
// The host defines DEGREE, which TERMS equals, POINT_ELEMENTS, which is at least 7·DEGREE, and CURVE_B in the multiplier's
// form. A kernel defines `input_element(index)`, the Stored that `load` reads.

// The top limb of p, and 8 more bits.
const MODULUS_TOP_BITS = (MODULUS[LIMBS - 1] << 8u) + (MODULUS[LIMBS - 2] >> 14u);
const_assert MODULUS_TOP_BITS >= 256;

// The point (X/ZZ, Y/ZZZ), in its first four registers. The others are scratch. `Point()` is infinity.
//
// Register r has its parts from index r·DEGREE. They lie in memory, so a thread declares a point, which zeroes
// them, only once it knows that it has work.
struct Point {
    registers: array<LimbVectors, POINT_ELEMENTS>,
    is_finite: bool,
}

fn element_at(point: ptr<function, Point>, index: u32) -> Element {
    return from_vectors((*point).registers[index]);
}

fn set_element(point: ptr<function, Point>, index: u32, element: Element) {
    (*point).registers[index] = to_vectors(element);
}

// These are also the places of a stored point's coordinates: two if it is affine, and four if it is a sum.
const X = 0u;
const Y = 1u;
const ZZ = 2u;
const ZZZ = 3u;

// A small multiple of a register.
struct Multiple {
    factor: i32,
    source: u32,
}

const NO_MULTIPLE = Multiple(0, 0u);

// result = factor·left·right + first + second.
// The positive factors sum to at most 3, and the negative ones to at least −3.
struct Step {
    result: u32,
    factor: i32,
    left: u32,
    right: u32,
    first: Multiple,
    second: Multiple,
}

fn product_step(result: u32, left: u32, right: u32) -> Step {
    return Step(result, 1, left, right, NO_MULTIPLE, NO_MULTIPLE);
}

fn sum_step(result: u32, first: Multiple, second: Multiple) -> Step {
    return Step(result, 0, 0u, 0u, first, second);
}

// Says whether the result is zero. A plain product is not tested, and always gives true.
fn execute(point: ptr<function, Point>, step: Step) -> bool {
    var first_part = Element();
    var value = Element();
    var differences = 0u;
    for (var part = 0u; part < opaque(DEGREE); part++) {
        // No part is stored until all are known, since the result may replace an operand.
        first_part = value;
        if step.factor != 0 {
            value = product_part(point, step.left * DEGREE, step.right * DEGREE, part);
        }
        if step.factor != 1 || step.first.factor != 0 {
            let first = element_at(point, step.first.source * DEGREE + part);
            let second = element_at(point, step.second.source * DEGREE + part);
            value = settle(combination(vec3(step.factor, step.first.factor, step.second.factor), value, first, second));
            // A settled zero can only be p.
            // @unroll
            for (var i = 0; i < LIMBS; i++) {
                differences |= value[i] ^ MODULUS[i];
            }
        }
    }
    if DEGREE == 2 {
        set_element(point, step.result * DEGREE, first_part);
    }
    set_element(point, step.result * DEGREE + DEGREE - 1u, value);
    return differences == 0u;
}

// One part of (a₀ + a₁·i)·(b₀ + b₁·i) = (a₀b₀ − a₁b₁) + (a₀b₁ + a₁b₀)·i, or with DEGREE = 1 just a₀b₀.
//
// Four products with two reductions cost what Karatsuba's three with three do, and need no sums between.
// Takes a below R and b below 2·p. The negation is at most 2·R, which leaves both parts below 2·p.
fn product_part(point: ptr<function, Point>, a_index: u32, b_index: u32, part: u32) -> Element {
    var a = Factors();
    var b = Factors();
    a[0] = element_at(point, a_index);
    b[0] = element_at(point, b_index + part);
    // @unroll
    for (var term = 1; term < DEGREE; term++) {
        a[term] = element_at(point, a_index + 1u);
        b[term] = element_at(point, b_index + 1u - part);
        if part == 0u {
            b[term] = sub(Element(), b[term]);
        }
    }
    return sum_of_products(a, b);
}

// A sum of small multiples, limb by limb with no carries.
fn combination(signed_factors: vec3i, a: Element, b: Element, c: Element) -> Element {
    let factors = vec3u(signed_factors);
    var sum = Element();
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        sum[i] = signed_dot(factors, 4u, vec3(a[i], b[i], c[i]));
    }
    return sum;
}

// Takes a combination of at most three positive and three negative terms below 2·p, and gives its residue between p/3
// and 5·p/3. The top bits tell its multiple of p to within (2 + 6)/256: the lower bits would add less than 2 to them,
// and each of up to 6 multiples of p is cut short by less than 1.
fn settle(sum: Element) -> Element {
    let top_bits = (sum[LIMBS - 1] << 8u) + u32(i32(sum[LIMBS - 2]) >> 14u);
    // With 8·p taken off, the sum lacks between 1 and 15 times p.
    let lacking = narrow(16u - (top_bits + 15u * MODULUS_TOP_BITS / 2u) / MODULUS_TOP_BITS);
    var value = Element();
    var carry = 0;
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        carry += i32(sum[i] + lacking * MODULUS[i] - 8u * MODULUS[i]);
        value[i] = u32(carry) & LIMB_MASK;
        carry >>= 22u;
    }
    return value;
}

fn negated(a: Element) -> Element {
    return settle(combination(vec3(-1, 0, 0), a, Element(), Element()));
}

// Fills `count` registers from `first` with the input's coordinates from this one.
fn load(point: ptr<function, Point>, first: u32, count: u32, coordinate: u32) {
    for (var i = 0u; i < opaque(count * DEGREE); i++) {
        set_element(point, first * DEGREE + i, unpack(input_element(coordinate * DEGREE + i)));
    }
}

fn load_base_element(point: ptr<function, Point>, result: u32, element: Element) {
    set_element(point, result * DEGREE + DEGREE - 1u, Element());
    set_element(point, result * DEGREE, element);
}

fn load_curve_b(point: ptr<function, Point>, result: u32) {
    // @unroll
    for (var part = 0; part < DEGREE; part++) {
        set_element(point, result * DEGREE + part, CURVE_B[part]);
    }
}

// One of a point's elements, as it is stored. Infinity is all zeros.
fn packed_element(point: ptr<function, Point>, index: u32) -> Stored {
    if (*point).is_finite {
        return pack_product(element_at(point, index));
    }
    return Stored();
}

// a₀ − a₁·i from a₀ + a₁·i. With DEGREE = 1 it is a copy.
fn load_conjugate(point: ptr<function, Point>, result: u32, source: u32) {
    set_element(point, result * DEGREE, element_at(point, source * DEGREE));
    // @unroll
    for (var part = 1; part < DEGREE; part++) {
        set_element(point, result * DEGREE + part, negated(element_at(point, source * DEGREE + part)));
    }
}

// Whether the affine point at this coordinate of the input is infinity. Either of x and y can be zero on some curve.
fn is_affine_infinity(coordinate: u32) -> bool {
    return is_all_zero_bits(coordinate) && is_all_zero_bits(coordinate + Y);
}

// Whether this coordinate of the input is all zero bytes.
fn is_all_zero_bits(coordinate: u32) -> bool {
    var bits = Lane();
    // @unroll
    for (var part = 0; part < DEGREE; part++) {
        let stored = input_element(coordinate * DEGREE + part);
        // @unroll
        for (var lane = 0; lane < WORDS / LANE_WORDS; lane++) {
            bits |= stored[lane];
        }
    }
    return all(bits == Lane());
}
