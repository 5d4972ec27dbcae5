// The hash of a row's little-endian bytes, in one pass. A chunk is 128 values, and chunks form a tree.
fn hash_row(start: u32, unused: Digest) -> Digest {
    let length = params.columns;
    // The roots of the finished subtrees. A row within one binding has at most 2^21 chunks.
    var subtrees = array<Digest, 21>();
    var depth = 0u;
    var digest = IV;
    for (var chunk = 0u; 128u * chunk < length; chunk++) {
        if chunk > 0u {
            subtrees[depth] = digest;
            depth++;
        }
        digest = IV;
        let end = min(128u * chunk + 128u, length);
        for (var column = 128u * chunk; column < end; column += 8u) {
            var block = Block();
            // @unroll
            for (var i = 0; i < 8; i++) {
                if column + i < end {
                    block[i] = matrix_value(start + column + i);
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
    }
    return digest;
}
