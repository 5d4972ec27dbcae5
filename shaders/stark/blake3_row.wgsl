// The hash of a row's little-endian bytes. A chunk is 128 values, and chunks form a tree. A pass starts
// with a whole chunk, and takes over the finished subtrees from the pass before it.
fn hash_row(row: u32) -> Digest {
    let length = params.columns;
    let first_chunk = params.first_column / 128u;
    let first_state = row * params.state_digests;
    // The roots of the finished subtrees: one for each set bit of the count of chunks so far. A row within
    // one binding has at most 2^21 chunks.
    var subtrees = array<Digest, 21>();
    var depth = countOneBits(first_chunk);
    for (var level = 0u; level < depth; level++) {
        subtrees[level] = states[first_state + level];
    }
    var digest = IV;
    for (var chunk = first_chunk; 128u * chunk < params.end_column; chunk++) {
        digest = IV;
        let end = min(128u * chunk + 128u, length);
        for (var column = 128u * chunk; column < end; column += 8u) {
            var block = Block();
            // @unroll
            for (var i = 0; i < 8; i++) {
                if column + i < end {
                    block[i] = matrix_value(row, column + i);
                }
            }
            let ending = select(0u, CHUNK_END | select(0u, ROOT, length <= 128u), column + 8u >= end);
            let flags = select(0u, CHUNK_START, column % 128u == 0u) | ending;
            digest = compress(digest, block, chunk, 8u * min(end - column, 8u), flags);
        }
        // Subtrees of equal size join as soon as there are two, and all join after the last chunk.
        for (var joins = select(countTrailingZeros(chunk + 1u), depth, end == length); joins > 0u; joins--) {
            depth--;
            let flags = PARENT | select(0u, ROOT, end == length && depth == 0u);
            digest = compress(IV, joined(subtrees[depth], digest), 0u, 64u, flags);
        }
        if end < length {
            subtrees[depth] = digest;
            depth++;
        }
    }
    for (var level = 0u; level < depth; level++) {
        states[first_state + level] = subtrees[level];
    }
    return digest;
}
