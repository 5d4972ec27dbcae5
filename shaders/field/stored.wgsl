// An element as it lies in a buffer: WORDS little-endian words, in the widest vectors that divide them.
//
// The host defines WORDS, LANE_WORDS and Lane. Below, R = 2^(32·WORDS).

alias Stored = array<Lane, WORDS / LANE_WORDS>;
alias Words = array<u32, WORDS>;

fn to_words(stored: Stored) -> Words {
    var words = Words();
    // @unroll
    for (var i = 0; i < WORDS; i++) {
        words[i] = stored[i / LANE_WORDS][i % LANE_WORDS];
    }
    return words;
}

fn from_words(words: Words) -> Stored {
    var stored = Stored();
    // @unroll
    for (var i = 0; i < WORDS; i++) {
        stored[i / LANE_WORDS][i % LANE_WORDS] = words[i];
    }
    return stored;
}

fn from_number(number: Number) -> Stored {
    var words = Words();
    // @unroll
    for (var i = 0; i < WORDS; i++) {
        words[i] = number[i / 4][i % 4];
    }
    return from_words(words);
}

fn to_number(stored: Stored) -> Number {
    var number = Number();
    // @unroll
    for (var i = 0; i < WORDS; i++) {
        number[i / 4][i % 4] = stored[i / LANE_WORDS][i % LANE_WORDS];
    }
    return number;
}

fn with_bytes_reversed(stored: Stored) -> Stored {
    let words = to_words(stored);
    var reversed = Words();
    // @unroll
    for (var i = 0; i < WORDS; i++) {
        let word = words[WORDS - 1 - i];
        reversed[i] = (word << 24u) | ((word & 0xff00u) << 8u) | ((word >> 8u) & 0xff00u) | (word >> 24u);
    }
    return from_words(reversed);
}
