// A sponge that overwrites the first half of its state, and has no padding. A later pass starts with a whole
// block, so it needs only the other half.
fn hash_row(row: u32) -> Digest {
    if params.first_column > 0u {
        let earlier = digests[params.first_digest + row];
        // @unroll
        for (var i = 0; i < RATE; i++) {
            state[RATE + i] = from_digest(earlier[i]);
        }
    }
    for (var column = params.first_column; column < params.end_column; column += RATE) {
        // @unroll
        for (var i = 0; i < RATE; i++) {
            if column + i < params.end_column {
                state[i] = from_element(matrix_value(row, column + i));
            }
        }
        permute();
    }
    return squeeze(params.end_column < params.columns);
}
