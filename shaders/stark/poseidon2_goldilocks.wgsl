// What Poseidon2 needs of Goldilocks, at width 8.

// The multiplier's form is the plain one.
fn from_digest(x: Scalar) -> Element {
    return x;
}

fn to_digest(x: Element) -> Scalar {
    return x;
}

// An odd x gains (p + 1)/2.
fn halve(x: Element) -> Element {
    return wrapping_add(vec2u((x.x >> 1u) | (x.y << 31u), x.y >> 1u), (x.x & 1u) * vec2u(0x80000001u, 0x7fffffffu));
}

// The matrix of ones plus the diagonal (−2, 1, 2, 1/2, 3, −1/2, −3, −4).
fn mix_internally() {
    var total = state[0];
    // @unroll
    for (var i = 1; i < 8; i++) {
        total = add(total, state[i]);
    }
    state[0] = sub(total, double(state[0]));
    state[1] = add(total, state[1]);
    state[2] = add(total, double(state[2]));
    state[3] = add(total, halve(state[3]));
    state[4] = add(total, add(state[4], double(state[4])));
    state[5] = sub(total, halve(state[5]));
    state[6] = sub(total, add(state[6], double(state[6])));
    state[7] = sub(total, double(double(state[7])));
}
