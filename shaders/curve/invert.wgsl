// One inversion in the base field, by Bernstein and Yang's divsteps. It takes about as long as 35 products, where
// Fermat's power takes 320 or more, so every thread can afford its own.
//
// Divsteps take (f, g) from (p, a) to (±1, 0). They go in batches of 15, which depend only on the lowest digits. A
// batch gives a matrix, with which it is applied to the whole of (f, g), and modulo p to (d, e). That keeps
// d·a = f·ρ² and e·a = g·ρ², so d ends as ±ρ²/a.
//
// Numbers are signed, in digits of 15 bits. The top digit has the sign, and the others are not negative.
//
// The host defines MODULUS_DIGITS, and RADIX_SQUARED_DIGITS for ρ² mod p.

const DIGITS = (32 * WORDS + 22) / 15;
const TOP_DIGIT = DIGITS - 1;
const DIGIT_MASK = 0x7fffu;
// Of a matrix's entries, and of the multiples of p.
const ENTRY_BOUND = 0x8000u;

alias Digits = array<u32, DIGITS>;

// Two rows. In each, the entries' magnitudes sum to at most 2^15, which is also the matrix's denominator.
struct Transition {
    first: vec2u,
    second: vec2u,
}

fn divsteps(delta: ptr<function, i32>, lowest_of_f: u32, lowest_of_g: u32) -> Transition {
    // Each number goes with its row.
    var f = vec3(lowest_of_f, 1u, 0u);
    var g = vec3(lowest_of_g, 0u, 1u);
    for (var i = 0u; i < 15u; i++) {
        let is_odd = (g.x & 1u) == 1u;
        let swaps = is_odd & (*delta > 0);
        let sum = select(g + select(vec3u(), f, is_odd), g - f, swaps);
        f = select(f, g, swaps);
        f = vec3(f.x, f.yz << vec2(1u));
        g = vec3(sum.x >> 1u, sum.yz);
        *delta = select(*delta, -*delta, swaps) + 1;
    }
    return Transition(f.yz, g.yz);
}

// (row·(a, b) + m·p)/2^15, where m is within ±2^14 and makes the division exact. For f and g it is zero. A column is
// within ±(2^30 + 2^29 + 2^16), and the result within ±(max(|a|, |b|) + p/2).
fn transformed(row: vec2u, a: Digits, b: Digits, is_modular: bool) -> Digits {
    let lowest = signed_dot(vec3(row, 0u), ENTRY_BOUND, vec3(a[0], b[0], 0u));
    let m = select(0u, u32(i32((narrow(lowest) * MODULUS_INVERSE) << 17u) >> 17u), is_modular);
    var carry = u32(i32(lowest + m * MODULUS_DIGITS[0]) >> 15u);
    var result = Digits();
    // @unroll
    for (var i = 1; i < TOP_DIGIT; i++) {
        carry += signed_dot(vec3(row, m), ENTRY_BOUND, vec3(a[i], b[i], MODULUS_DIGITS[i] * u32(is_modular)));
        result[i - 1] = carry & DIGIT_MASK;
        carry = u32(i32(carry) >> 15u);
    }
    carry += row.x * a[TOP_DIGIT] + row.y * b[TOP_DIGIT] + m * MODULUS_DIGITS[TOP_DIGIT];
    result[TOP_DIGIT - 1] = carry & DIGIT_MASK;
    result[TOP_DIGIT] = u32(i32(carry) >> 15u);
    return result;
}

// In the multiplier's form. Takes a below 2·p that is no multiple of p, and gives less than 80·p.
fn invert(a: Element) -> Element {
    var f = MODULUS_DIGITS;
    var g = Digits();
    var d = Digits();
    var e = RADIX_SQUARED_DIGITS;
    // @unroll
    for (var i = 0; i < DIGITS; i++) {
        // @unroll
        for (var limb = 15 * i / 22; limb < min((15 * i + 14) / 22 + 1, LIMBS); limb++) {
            g[i] |= shifted(a[limb], 22 * limb - 15 * i) & DIGIT_MASK;
        }
    }

    // 385 bits take at most 1,113 divsteps (Bernstein and Yang, Theorem 11.2). So d stays within ±39·p.
    var delta = 1;
    var bits_of_g = 1u;
    for (var batch = 0u; batch < 75u && bits_of_g != 0u; batch++) {
        let matrix = divsteps(&delta, f[0], g[0]);
        let next_f = transformed(matrix.first, f, g, false);
        g = transformed(matrix.second, f, g, false);
        f = next_f;
        let next_d = transformed(matrix.first, d, e, true);
        e = transformed(matrix.second, d, e, true);
        d = next_d;
        bits_of_g = 0u;
        // @unroll
        for (var i = 0; i < DIGITS; i++) {
            bits_of_g |= g[i];
        }
    }

    // 40·p + d·f.
    let is_negative = i32(f[TOP_DIGIT]) < 0;
    var inverse = Element();
    var carry = 0u;
    // @unroll
    for (var i = 0; i < DIGITS; i++) {
        carry += 40u * MODULUS_DIGITS[i] + select(d[i], 0u - d[i], is_negative);
        // @unroll
        for (var limb = 15 * i / 22; limb < min((15 * i + 14) / 22 + 1, LIMBS); limb++) {
            inverse[limb] |= shifted(carry & DIGIT_MASK, 15 * i - 22 * limb) & LIMB_MASK;
        }
        carry = u32(i32(carry) >> 15u);
    }
    return inverse;
}
