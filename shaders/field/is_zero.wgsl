// Whether a stored bit pattern is a multiple of p.
fn is_zero(value: Element) -> bool {
    let words = to_words(pack(value));
    var bits = 0u;
    // @unroll
    for (var i = 0; i < WORDS; i++) {
        bits |= words[i];
    }
    return bits == 0u;
}
