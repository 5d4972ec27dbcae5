// What Poseidon2 needs of Goldilocks, at width 8.
//
// A cell is a polynomial in X = 2^16 modulo p = X⁴ − X² + 1. Its four limbs are signed, and held as wrapping u32s, so sums need no
// carries. Sizes below bound the limbs, in units of 2^15. A cell is *tight* if its size is at most 1.15.
//
// An S-box gives size 230, and `mix_externally` multiplies a size by 21. So no size passes 4,850, even with a round constant.
//
// A multiplier's file defines `times` and `squared`.

alias Cell = vec4u;

fn plus(a: Cell, b: Cell) -> Cell {
    return a + b;
}

fn times_x(a: Cell) -> Cell {
    return vec4(0u - a.w, a.x, a.y + a.w, a.z);
}

// Takes size 4,850. Each limb keeps its low 16 bits, as a signed number.
fn tightened(a: Cell) -> Cell {
    let raised = a + 0x8000u;
    return (raised & vec4(0xffffu)) + times_x(vec4u(vec4i(raised) >> vec4(16u))) - 0x8000u;
}

// The seventh power. A square has size 35.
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

// The matrix of ones plus the diagonal (−2, 1, 2, 1/2, 3, −1/2, −3, −4). It gives size 245.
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
