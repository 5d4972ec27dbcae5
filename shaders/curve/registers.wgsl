// Arithmetic on a curve's coordinates, as steps over seven registers.
//
// A coordinate is an element of the base field, or with DEGREE = 2 two parts of one of its extension by √−1. A
// step names its registers at run time. So a whole formula has one copy of the multiplier and of `settle`. On G2 it
// compiles in a fifth of the time that a variable for each register takes.
//
// A step takes elements below 2·p and gives one. Only its `left` may be larger: any stored value.
//
// The host defines DEGREE, which TERMS equals. A kernel defines `input_element(index)`, the Stored that `load` reads.

const MODULUS_TOP_LIMB = MODULUS[LIMBS - 1];
const_assert MODULUS_TOP_LIMB >= 64;

// Register r has its parts from index r·DEGREE. They lie in memory, so a thread declares and zeroes them only once it
// knows that it has work.
alias Registers = array<Element, 7 * DEGREE>;

// A small multiple of a register.
struct Term {
    factor: i32,
    source: u32,
}

const NO_TERM = Term(0, 0u);

// result = factor·left·right + first + second.
// The positive factors sum to at most 3, and the negative ones to at least −3.
struct Step {
    result: u32,
    factor: i32,
    left: u32,
    right: u32,
    first: Term,
    second: Term,
}

fn product_step(result: u32, left: u32, right: u32) -> Step {
    return Step(result, 1, left, right, NO_TERM, NO_TERM);
}

fn sum_step(result: u32, first: Term, second: Term) -> Step {
    return Step(result, 0, 0u, 0u, first, second);
}

// Says whether the result is zero. A plain product is not tested, and always gives true.
fn execute(registers: ptr<function, Registers>, step: Step) -> bool {
    var first_part = Element();
    var value = Element();
    var differences = 0u;
    for (var part = 0u; part < opaque(DEGREE); part++) {
        // No part is stored until all are known, since the result may replace an operand.
        first_part = value;
        if step.factor != 0 {
            value = product_part(registers, step.left * DEGREE, step.right * DEGREE, part);
        }
        if step.factor != 1 || step.first.factor != 0 {
            let factors = vec3u(vec3(step.factor, step.first.factor, step.second.factor));
            let first = (*registers)[step.first.source * DEGREE + part];
            let second = (*registers)[step.second.source * DEGREE + part];
            // @unroll
            for (var i = 0; i < LIMBS; i++) {
                value[i] = factors.x * value[i] + factors.y * first[i] + factors.z * second[i];
            }
            value = settle(value);
            // A settled zero can only be p.
            // @unroll
            for (var i = 0; i < LIMBS; i++) {
                differences |= value[i] ^ MODULUS[i];
            }
        }
    }
    if DEGREE == 2 {
        (*registers)[step.result * DEGREE] = first_part;
    }
    (*registers)[step.result * DEGREE + DEGREE - 1u] = value;
    return differences == 0u;
}

// One part of (a₀ + a₁·i)·(b₀ + b₁·i) = (a₀b₀ − a₁b₁) + (a₀b₁ + a₁b₀)·i, or with DEGREE = 1 just a₀b₀.
//
// Four products with two reductions cost what Karatsuba's three with three do, and need no sums between.
// Takes a below R and b below 2·p. The negation is at most 2·R, which leaves both parts below 2·p.
fn product_part(registers: ptr<function, Registers>, a_index: u32, b_index: u32, part: u32) -> Element {
    var a = Factors();
    var b = Factors();
    a[0] = (*registers)[a_index];
    b[0] = (*registers)[b_index + part];
    // @unroll
    for (var term = 1; term < DEGREE; term++) {
        a[term] = (*registers)[a_index + 1u];
        b[term] = (*registers)[b_index + 1u - part];
        if part == 0u {
            b[term] = sub(Element(), b[term]);
        }
    }
    return sum_of_products(a, b);
}

// Takes a sum of at most three positive and three negative terms, limb by limb with no carries, and gives its
// residue between p/3 and 5·p/3. The top limb tells the sum's multiple of p to within (3 + 6)/64: the lower limbs
// would carry at most 3 into it, and each of up to 6 multiples of p is cut short by less than 1.
fn settle(sum: Element) -> Element {
    let multiple = (sum[LIMBS - 1] + 15u * MODULUS_TOP_LIMB / 2u) / MODULUS_TOP_LIMB - 8u;
    var value = Element();
    var carry = 0;
    // @unroll
    for (var i = 0; i < LIMBS; i++) {
        carry += i32(sum[i] - multiple * MODULUS[i]);
        value[i] = u32(carry) & LIMB_MASK;
        carry >>= 22u;
    }
    return value;
}

// Fills `count` registers from `first` with the input's coordinates from this one.
fn load(registers: ptr<function, Registers>, first: u32, count: u32, coordinate: u32) {
    for (var i = 0u; i < opaque(count * DEGREE); i++) {
        (*registers)[first * DEGREE + i] = unpack(input_element(coordinate * DEGREE + i));
    }
}

fn load_base_element(registers: ptr<function, Registers>, result: u32, element: Element) {
    (*registers)[result * DEGREE + DEGREE - 1u] = Element();
    (*registers)[result * DEGREE] = element;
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
