// What Poseidon2 needs of BabyBear and KoalaBear, at width 16.
//
// The host defines SBOX_DEGREE, which is 3 or 7, RADIX_SQUARED = ρ² mod p, and the diagonal's last seven entries: the ith is
// ±1/2^HALVINGS[i], and the first POSITIVE_FRACTIONS of them are positive.

// It is always reduced.
alias Cell = Element;

fn plus(a: Cell, b: Cell) -> Cell {
    return add(a, b);
}

fn tightened(a: Cell) -> Cell {
    return a;
}

fn sbox(a: Cell) -> Cell {
    let square = mul(a, a);
    let cube = mul(square, a);
    if SBOX_DEGREE == 3u {
        return cube;
    }
    return mul(mul(square, square), cube);
}

fn from_element(x: Element) -> Cell {
    return x;
}

fn from_digest(x: Scalar) -> Element {
    return mul(x, RADIX_SQUARED);
}

fn to_digest(x: Element) -> Scalar {
    return mul(x, 1u);
}

// x/2^count, for a 2^count that divides p − 1. Then 1/2^count = −(p − 1)/2^count, and both terms are below p.
fn halved(x: Element, count: u32) -> Element {
    return sub(x >> count, (x & ((1u << count) - 1u)) * (MODULUS >> count));
}

// The matrix of ones plus the diagonal (−2, 1, 2, 1/2, 3, 4, −1/2, −3, −4, …).
fn mix_internally() {
    // The first element comes last, since it is the one that has just been through the S-box.
    var rest = state[1];
    // @unroll
    for (var i = 2; i < 16; i++) {
        rest = add(rest, state[i]);
    }
    let total = add(rest, state[0]);
    state[0] = sub(rest, state[0]);
    state[1] = add(total, state[1]);
    state[2] = add(total, double(state[2]));
    state[3] = add(total, halved(state[3], 1u));
    state[4] = add(total, add(state[4], double(state[4])));
    state[5] = add(total, double(double(state[5])));
    state[6] = sub(total, halved(state[6], 1u));
    state[7] = sub(total, add(state[7], double(state[7])));
    state[8] = sub(total, double(double(state[8])));
    // @unroll
    for (var i = 0; i < POSITIVE_FRACTIONS; i++) {
        state[9 + i] = add(total, halved(state[9 + i], HALVINGS[i]));
    }
    // @unroll
    for (var i = POSITIVE_FRACTIONS; i < 7; i++) {
        state[9 + i] = sub(total, halved(state[9 + i], HALVINGS[i]));
    }
}
