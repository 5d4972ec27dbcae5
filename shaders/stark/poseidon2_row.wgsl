// A sponge of rate 4 that overwrites its state and has no padding.
fn hash_row(start: u32, length: u32) -> Digest {
    for (var column = 0u; column < length; column += 4u) {
        // @unroll
        for (var i = 0; i < 4; i++) {
            if column + i < length {
                state[i] = matrix_value(start + column + i);
            }
        }
        permute();
    }
    return squeeze();
}
