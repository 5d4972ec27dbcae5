// Poseidon2 over Goldilocks at width 8, with Plonky3's matrices. The host defines ROUND_CONSTANTS, as
// pairs of words in the order of their use, and the counts of rounds.

// Four canonical elements.
alias Digest = array<vec2u, 4>;

// A variable, since naga and WebKit copy a `const` array wherever it is indexed at run time.
var<private> round_constants: array<u32, 2 * (8 * FULL_ROUNDS + PARTIAL_ROUNDS)> = ROUND_CONSTANTS;
var<private> state: array<Element, 8> = array<Element, 8>();

fn double(x: Element) -> Element {
    return add(x, x);
}

// An odd x gains (p + 1)/2.
fn halve(x: Element) -> Element {
    return wrapping_add(vec2u((x.x >> 1u) | (x.y << 31u), x.y >> 1u), (x.x & 1u) * vec2u(0x80000001u, 0x7fffffffu));
}

// (x + a round constant)^7.
fn substitute(x: Element, constant: u32) -> Element {
    let base = add(x, Element(round_constants[2u * constant], round_constants[2u * constant + 1u]));
    let square = mul(base, base);
    return mul(mul(square, square), mul(square, base));
}

// The circulant matrix (2, 3, 1, 1) on each half, and then the sum of the halves onto each.
fn mix_externally() {
    // @unroll
    for (var half = 0; half < 2; half++) {
        let x = array(state[4 * half], state[4 * half + 1], state[4 * half + 2], state[4 * half + 3]);
        let front = add(x[0], x[1]);
        let back = add(x[2], x[3]);
        let total = add(front, back);
        let with_second = add(total, x[1]);
        let with_fourth = add(total, x[3]);
        state[4 * half] = add(with_second, front);
        state[4 * half + 1] = add(with_second, double(x[2]));
        state[4 * half + 2] = add(with_fourth, back);
        state[4 * half + 3] = add(with_fourth, double(x[0]));
    }
    // @unroll
    for (var i = 0; i < 4; i++) {
        let both = add(state[i], state[i + 4]);
        state[i] = add(state[i], both);
        state[i + 4] = add(state[i + 4], both);
    }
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

// The partial rounds come after half of the full ones.
fn permute() {
    var constant = 0u;
    for (var round = 0u; ; round++) {
        mix_externally();
        if round == FULL_ROUNDS {
            break;
        }
        for (var partial = 0u; round == FULL_ROUNDS / 2 && partial < PARTIAL_ROUNDS; partial++) {
            state[0] = substitute(state[0], constant);
            constant++;
            mix_internally();
        }
        // @unroll
        for (var i = 0; i < 8; i++) {
            state[i] = substitute(state[i], constant + i);
        }
        constant += 8u;
    }
}

fn squeeze() -> Digest {
    return array<vec2u, 4>(state[0], state[1], state[2], state[3]);
}

fn hash_pair(left: Digest, right: Digest) -> Digest {
    state = array<Element, 8>(left[0], left[1], left[2], left[3], right[0], right[1], right[2], right[3]);
    permute();
    return squeeze();
}
