const BLOCK_VALUES = 16 / WORDS;
const CHUNK_VALUES = 256 / WORDS;

// The hash of a row's little-endian bytes. They are cut into chunks, which form a tree. A pass starts
// with a whole chunk, and takes over the finished subtrees from the pass before it.
fn hash_row(row: u32) -> Digest {
    let length = params.columns;
    let first_chunk = params.first_column / CHUNK_VALUES;
    // The row's part of `states` is a stack of the finished subtrees' roots: one for each set bit of the count of chunks so
    // far. An array of the thread's own would take all of its registers on AMD's and Qualcomm's GPUs.
    let first_state = row * params.state_digests;
    var depth = countOneBits(first_chunk);
    var digest = IV;
    for (var chunk = first_chunk; CHUNK_VALUES * chunk < params.end_column; chunk++) {
        digest = IV;
        let end = min(CHUNK_VALUES * chunk + CHUNK_VALUES, length);
        for (var column = CHUNK_VALUES * chunk; column < end; column += BLOCK_VALUES) {
            var block = Block();
            // @unroll
            for (var i = 0; i < BLOCK_VALUES; i++) {
                if column + i < end {
                    let words = to_words(pack(matrix_value(row, column + i)));
                    // @unroll
                    for (var word = 0; word < WORDS; word++) {
                        block[(WORDS * i + word) / 2][(WORDS * i + word) % 2] = words[word];
                    }
                }
            }
            let ending = select(0u, CHUNK_END | select(0u, ROOT, length <= CHUNK_VALUES), column + BLOCK_VALUES >= end);
            let flags = select(0u, CHUNK_START, column % CHUNK_VALUES == 0u) | ending;
            digest = compress(digest, block, chunk, 4u * WORDS * min(end - column, u32(BLOCK_VALUES)), flags);
        }
        // Subtrees of equal size join as soon as there are two, and all join after the last chunk.
        for (var joins = select(countTrailingZeros(chunk + 1u), depth, end == length); joins > 0u; joins--) {
            depth--;
            let flags = PARENT | select(0u, ROOT, end == length && depth == 0u);
            digest = compress(IV, joined(states[first_state + depth], digest), 0u, 64u, flags);
        }
        if end < length {
            states[first_state + depth] = digest;
            depth++;
        }
    }
    return digest;
}
