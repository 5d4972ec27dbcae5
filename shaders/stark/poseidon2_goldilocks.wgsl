// What Poseidon2 needs of Goldilocks, at width 8.
//
// A cell is a polynomial in X = 2^16 modulo p = X⁴ − X² + 1. Its four limbs are signed, and held as wrapping u32s, so sums need no
// carries. Sizes below bound the limbs, in units of 2^15. A cell is *tight* if its size is at most 1.07.
//
// An S-box gives size 96, and `mix_externally` multiplies a size by 21. So no limb reaches 2^26, even with a round constant.

alias Cell = vec4u;

// 1.5·2^39. Within 2^38 of it, floats are 2^16 apart, so the bits of one count its distance in those units.
const ANCHOR = 0x1.8p39f;
const ANCHOR_BITS = 0x53400000u;

fn plus(a: Cell, b: Cell) -> Cell {
    return a + b;
}

fn times_x(a: Cell) -> Cell {
    return vec4(0u - a.w, a.x, a.y + a.w, a.z);
}

// Takes limbs below 2^26. Each keeps its low 16 bits, as a signed number.
fn tightened(a: Cell) -> Cell {
    return vec4u(extractBits(vec4i(a), 0u, 16u)) + times_x(vec4u(vec4i(a + 0x8000u) >> vec4(16u)));
}

// Takes the low 32 bits of each limb, and its estimate plus ANCHOR. The estimate moves to the next limb.
fn carried(low: vec4u, estimate: vec4f) -> Cell {
    let high = bitcast<vec4u>(estimate) - ANCHOR_BITS;
    return low - (high << vec4(16u)) + times_x(high);
}

// Takes sizes α and β with αβ < 42, and gives size 10 + 5αβ.
//
// Each limb is a sum of four products, of at most 6αβ·2^30 < 2^38. Integers give its low 32 bits, and floats estimate its
// carry. In any order and rounding, each addition errs by less than 2^16 and each product by less than 2^14, so less than
// 10·2^15 stays behind. The third limb gains the most: two carries, of at most 2αβ and 3αβ.
fn times(a: Cell, b: Cell) -> Cell {
    let sums = b.xy + b.zw;
    let low = a.x * b + a.y * vec4(0u - b.w, b.x, sums.y, b.z) + a.z * vec4(0u - b.zw, sums)
        + a.w * vec4(0u - sums.y, 0u - b.z, b.y, sums.x);
    let x = vec4f(vec4i(a));
    let y = vec4f(vec4i(b));
    let float_sums = y.xy + y.zw;
    var estimate = fma(x.xxxx, y, vec4(ANCHOR));
    estimate = fma(x.yyyy, vec4(-y.w, y.x, float_sums.y, y.z), estimate);
    estimate = fma(x.zzzz, vec4(-y.zw, float_sums), estimate);
    estimate = fma(x.wwww, vec4(-float_sums.y, -y.z, y.y, float_sums.x), estimate);
    return carried(low, estimate);
}

// `times(a, a)`, in 9 products.
fn squared(a: Cell) -> Cell {
    let twice = a + a;
    let low = vec4(
        a.x * a.x - a.z * a.z - a.w * (twice.y + a.w),
        twice.x * a.y - twice.z * a.w,
        a.z * (twice.x + a.z) + a.y * (a.y + twice.w),
        twice.x * a.w + twice.z * (a.y + a.w),
    );
    let x = vec4f(vec4i(a));
    let twice_x = x + x;
    let estimate = vec4(
        fma(x.x, x.x, fma(-x.z, x.z, fma(-x.w, twice_x.y + x.w, ANCHOR))),
        fma(twice_x.x, x.y, fma(-twice_x.z, x.w, ANCHOR)),
        fma(x.z, twice_x.x + x.z, fma(x.y, x.y + twice_x.w, ANCHOR)),
        fma(twice_x.x, x.w, fma(twice_x.z, x.y + x.w, ANCHOR)),
    );
    return carried(low, estimate);
}

// The seventh power. A square has size 16.
fn sbox(a: Cell) -> Cell {
    let base = tightened(a);
    let cube = tightened(times(squared(base), base));
    return times(squared(cube), base);
}

fn from_element(x: Element) -> Cell {
    return vec4(x.x & 0xffffu, x.x >> 16u, x.y & 0xffffu, x.y >> 16u);
}

// The multiplier's form is the plain one.
fn from_digest(x: Scalar) -> Cell {
    return from_element(x);
}

// Takes a tight cell. That lies between −p and p, so adding p to a negative one makes it canonical.
fn to_digest(a: Cell) -> Scalar {
    var limbs = vec4i(a);
    limbs.y += limbs.x >> 16u;
    limbs.z += limbs.y >> 16u;
    limbs.w += limbs.z >> 16u;
    let words = (vec2u(limbs.xz) & vec2(0xffffu)) | (vec2u(limbs.yw) << vec2(16u));
    return select(words, wrapping_sub(words, EPSILON), limbs.w < 0);
}

// An odd limb gives 2^15 to the one below, where 1/X = X − X³.
fn halved(a: Cell) -> Cell {
    let odd = (a & vec4(1u)) << vec4(15u);
    return vec4u(vec4i(a) >> vec4(1u)) + vec4(odd.y, odd.z + odd.x, odd.w, 0u - odd.x);
}

// The matrix of ones plus the diagonal (−2, 1, 2, 1/2, 3, −1/2, −3, −4). It gives size 110.
fn mix_internally() {
    // The first cell comes last, since it is the one that has just been through the S-box.
    var rest = Cell();
    // @unroll
    for (var i = 1; i < 8; i++) {
        state[i] = tightened(state[i]);
        rest += state[i];
    }
    let total = rest + state[0];
    state[0] = rest - state[0];
    state[1] = total + state[1];
    state[2] = total + 2u * state[2];
    state[3] = total + halved(state[3]);
    state[4] = total + 3u * state[4];
    state[5] = total - halved(state[5]);
    state[6] = total - 3u * state[6];
    state[7] = total - 4u * state[7];
}
