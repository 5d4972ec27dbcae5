// Poseidon2 with Plonky3's matrices, on a state of two digests. The field's own file defines `mix_internally`, and the
// conversions between a digest's elements and the multiplier's form.
//
// The host defines WIDTH, the S-box's degree, the counts of rounds, and ROUND_CONSTANTS: their words in the multiplier's
// form, in the order of their use.

const RATE = WIDTH / 2;

// 32 bytes of plain, canonical elements.
alias Digest = array<Scalar, RATE>;

// A variable, since naga and WebKit copy a `const` array wherever it is indexed at run time.
var<private> round_constants: array<u32, WORDS * (WIDTH * FULL_ROUNDS + PARTIAL_ROUNDS)> = ROUND_CONSTANTS;
var<private> state: array<Element, WIDTH> = array<Element, WIDTH>();

fn double(x: Element) -> Element {
    return add(x, x);
}

// (x + a round constant)^SBOX_DEGREE, which is 3 or 7.
fn substitute(x: Element, constant: u32) -> Element {
    var words = Words();
    // @unroll
    for (var i = 0; i < WORDS; i++) {
        words[i] = round_constants[WORDS * constant + i];
    }
    let base = add(x, coefficient(words, 0u));
    let square = mul(base, base);
    let cube = mul(square, base);
    if SBOX_DEGREE == 3u {
        return cube;
    }
    return mul(mul(square, square), cube);
}

// The circulant matrix (2, 3, 1, 1) on each block of four, and then the sum of the blocks onto each.
fn mix_externally() {
    // @unroll
    for (var block = 0; block < WIDTH / 4; block++) {
        let x = array(state[4 * block], state[4 * block + 1], state[4 * block + 2], state[4 * block + 3]);
        let front = add(x[0], x[1]);
        let back = add(x[2], x[3]);
        let total = add(front, back);
        let with_second = add(total, x[1]);
        let with_fourth = add(total, x[3]);
        state[4 * block] = add(with_second, front);
        state[4 * block + 1] = add(with_second, double(x[2]));
        state[4 * block + 2] = add(with_fourth, back);
        state[4 * block + 3] = add(with_fourth, double(x[0]));
    }
    // @unroll
    for (var i = 0; i < 4; i++) {
        var total = state[i];
        // @unroll
        for (var block = 1; block < WIDTH / 4; block++) {
            total = add(total, state[4 * block + i]);
        }
        // @unroll
        for (var block = 0; block < WIDTH / 4; block++) {
            state[4 * block + i] = add(state[4 * block + i], total);
        }
    }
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
        for (var i = 0; i < WIDTH; i++) {
            state[i] = substitute(state[i], constant + i);
        }
        constant += WIDTH;
    }
}

// The state's first half, or its second.
fn squeeze(is_second_half: bool) -> Digest {
    var digest = Digest();
    // @unroll
    for (var i = 0; i < RATE; i++) {
        digest[i] = to_digest(select(state[i], state[RATE + i], is_second_half));
    }
    return digest;
}

fn hash_pair(left: Digest, right: Digest) -> Digest {
    // @unroll
    for (var i = 0; i < RATE; i++) {
        state[i] = from_digest(left[i]);
        state[RATE + i] = from_digest(right[i]);
    }
    permute();
    return squeeze(false);
}
