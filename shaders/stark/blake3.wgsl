// BLAKE3 with no key and 32 bytes of output.

alias Digest = array<vec2u, 4>;
alias Block = array<vec2u, 8>;

// SHA-256's: the fractions of the square roots of the first eight primes.
const IV = array(
    vec2u(0x6a09e667u, 0xbb67ae85u),
    vec2u(0x3c6ef372u, 0xa54ff53au),
    vec2u(0x510e527fu, 0x9b05688cu),
    vec2u(0x1f83d9abu, 0x5be0cd19u),
);
const NEXT_ROUND_ORDER = array(2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8);

const CHUNK_START = 1u;
const CHUNK_END = 2u;
const PARENT = 4u;
const ROOT = 8u;

// The state's four rows. A mix works on every column at once.
var<private> rows: array<vec4u, 4> = array<vec4u, 4>();

fn rotated(words: vec4u, bits: u32) -> vec4u {
    return (words >> vec4(bits)) | (words << vec4(32u - bits));
}

fn half_mix(message: vec4u, first_rotation: u32, second_rotation: u32) {
    rows[0] += rows[1] + message;
    rows[3] = rotated(rows[3] ^ rows[0], first_rotation);
    rows[2] += rows[3];
    rows[1] = rotated(rows[1] ^ rows[2], second_rotation);
}

fn compress(chained: Digest, block: Block, chunk: u32, byte_count: u32, flags: u32) -> Digest {
    rows = array(vec4(chained[0], chained[1]), vec4(chained[2], chained[3]), vec4(IV[0], IV[1]), vec4(chunk, 0u, byte_count, flags));
    var m = array<u32, 16>();
    // @unroll
    for (var i = 0; i < 16; i++) {
        m[i] = block[i / 2][i % 2];
    }
    // @unroll
    for (var round = 0; round < 7; round++) {
        half_mix(vec4(m[0], m[2], m[4], m[6]), 16u, 12u);
        half_mix(vec4(m[1], m[3], m[5], m[7]), 8u, 7u);
        // The diagonals, turned into columns and back.
        rows = array(rows[0], rows[1].yzwx, rows[2].zwxy, rows[3].wxyz);
        half_mix(vec4(m[8], m[10], m[12], m[14]), 16u, 12u);
        half_mix(vec4(m[9], m[11], m[13], m[15]), 8u, 7u);
        rows = array(rows[0], rows[1].wxyz, rows[2].zwxy, rows[3].yzwx);
        let before = m;
        // @unroll
        for (var i = 0; i < 16; i++) {
            m[i] = before[NEXT_ROUND_ORDER[i]];
        }
    }
    let front = rows[0] ^ rows[2];
    let back = rows[1] ^ rows[3];
    return array(front.xy, front.zw, back.xy, back.zw);
}

fn joined(left: Digest, right: Digest) -> Block {
    return array(left[0], left[1], left[2], left[3], right[0], right[1], right[2], right[3]);
}

fn hash_pair(left: Digest, right: Digest) -> Digest {
    return compress(IV, joined(left, right), 0u, 64u, CHUNK_START | CHUNK_END | ROOT);
}
