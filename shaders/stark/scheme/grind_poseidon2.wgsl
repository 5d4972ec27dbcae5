// Half a duplex sponge's state, with the candidate at a place that may lie outside it.
fn half_state(number: Number, candidate: Scalar, place: u32) -> Digest {
    var digest = Digest();
    // @unroll
    for (var i = 0; i < RATE; i++) {
        var words = Words();
        // @unroll
        for (var word = 0; word < WORDS; word++) {
            words[word] = number[(WORDS * i + word) / 4][(WORDS * i + word) % 4];
        }
        digest[i] = select(from_registers(words), candidate, place == i);
    }
    return digest;
}

// A duplex challenger samples the last element of its rate first.
fn sample_after(candidate: Scalar) -> u32 {
    let rate = hash_pair(half_state(params.front, candidate, params.place), half_state(params.back, candidate, u32(RATE)));
    return to_registers(rate[RATE - 1])[0];
}
