// A serializing challenger hashes its last digest and then the candidate, in the multiplier's form. It samples the new
// digest's bytes from the end.
fn sample_after(candidate: Scalar) -> u32 {
    let witness = to_number(pack(mul(candidate, unpack(from_number(params.factor)))))[0].xy;
    let last = array(params.front[0].xy, params.front[0].zw, params.front[1].xy, params.front[1].zw);
    let block = joined(last, array(witness, vec2u(), vec2u(), vec2u()));
    let word = compress(IV, block, 0u, 32u + 4u * WORDS, CHUNK_START | CHUNK_END | ROOT)[3].y;
    return (word << 24u) | ((word & 0xff00u) << 8u) | ((word >> 8u) & 0xff00u) | (word >> 24u);
}
