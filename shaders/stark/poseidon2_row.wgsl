// A sponge of rate 4 that overwrites its state and has no padding. A later pass starts with a whole
// block, so it needs only the state's other half.
fn hash_row(row: u32) -> Digest {
    if params.first_column > 0u {
        let earlier = digests[params.first_digest + row];
        state = array(Element(), Element(), Element(), Element(), earlier[0], earlier[1], earlier[2], earlier[3]);
    }
    for (var column = params.first_column; column < params.end_column; column += 4u) {
        // @unroll
        for (var i = 0; i < 4; i++) {
            if column + i < params.end_column {
                state[i] = matrix_value(row, column + i);
            }
        }
        permute();
    }
    if params.end_column < params.columns {
        return array<vec2u, 4>(state[4], state[5], state[6], state[7]);
    }
    return squeeze();
}
