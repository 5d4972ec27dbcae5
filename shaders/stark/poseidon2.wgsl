// Poseidon2 with Plonky3's matrices, on a state of two digests. The field's own file defines the Cell that holds an element
// here, with `plus`, `tightened`, `sbox` and `mix_internally`, and its conversions from an Element and to and from a digest's.
//
// The host defines WIDTH, the counts of rounds, and two tables of round constants in the multiplier's form. A full round has
// four vectors of `full_round_constants`, and a partial round has the start of one of `partial_round_constants`.

const RATE = WIDTH / 2;

// 32 bytes of plain, canonical elements.
alias Digest = array<Scalar, RATE>;

var<private> state: array<Cell, WIDTH> = array<Cell, WIDTH>();

fn double(x: Cell) -> Cell {
    return plus(x, x);
}

// Adds the constant that starts at this word of a vector, and applies the S-box.
fn substitute(x: Cell, constants: vec4u, first_word: u32) -> Cell {
    var words = Words();
    // @unroll
    for (var i = 0; i < WORDS; i++) {
        words[i] = constants[first_word + i];
    }
    return sbox(plus(x, from_element(coefficient(words, 0u))));
}

// The circulant matrix (2, 3, 1, 1) on each block of four, and then the sum of the blocks onto each.
fn mix_externally() {
    // @unroll
    for (var block = 0; block < WIDTH / 4; block++) {
        let x = array(state[4 * block], state[4 * block + 1], state[4 * block + 2], state[4 * block + 3]);
        let front = plus(x[0], x[1]);
        let back = plus(x[2], x[3]);
        let total = plus(front, back);
        let with_second = plus(total, x[1]);
        let with_fourth = plus(total, x[3]);
        state[4 * block] = plus(with_second, front);
        state[4 * block + 1] = plus(with_second, double(x[2]));
        state[4 * block + 2] = plus(with_fourth, back);
        state[4 * block + 3] = plus(with_fourth, double(x[0]));
    }
    // @unroll
    for (var i = 0; i < 4; i++) {
        var total = state[i];
        // @unroll
        for (var block = 1; block < WIDTH / 4; block++) {
            total = plus(total, state[4 * block + i]);
        }
        // @unroll
        for (var block = 0; block < WIDTH / 4; block++) {
            state[4 * block + i] = plus(state[4 * block + i], total);
        }
    }
}

// The partial rounds come after half of the full ones.
fn permute() {
    for (var round = 0u; ; round++) {
        mix_externally();
        if round == FULL_ROUNDS {
            break;
        }
        for (var partial = 0u; round == FULL_ROUNDS / 2 && partial < PARTIAL_ROUNDS; partial++) {
            state[0] = substitute(state[0], partial_round_constants[partial], 0u);
            mix_internally();
        }
        // @unroll
        for (var i = 0; i < WIDTH; i++) {
            state[i] = substitute(state[i], full_round_constants[4u * round + WORDS * i / 4], WORDS * i % 4);
        }
    }
    // For `squeeze`, and for a sponge's next permutation.
    // @unroll
    for (var i = 0; i < WIDTH; i++) {
        state[i] = tightened(state[i]);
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
