// Fills evenly spaced runs of values with uniform elements of a prime field, one run to a thread.
//
// They come from ChaCha20, as in RFC 8439. A run's nonce is its row, its stream and zero, so it can be made again alone.
// The host never gives one stream two uses under one key. Words that are not below p are passed over, so there is no bias.

// @kernel

struct Params {
    first_group: u32,
    count: u32,
    // Each row has so many runs, and each of those is from the next stream.
    streams: u32,
    first_stream: u32,
    first_row: u32,
    // The first run's place, the distances between rows and between a row's runs, and a run's length.
    first_value: u32,
    row_length: u32,
    stride: u32,
    run: u32,
    // The end of the buffer's values, which may cut the last run.
    end_value: u32,
    key: Number,
}

// "expand 32-byte k".
const SIGMA = vec4u(0x61707865u, 0x3320646eu, 0x79622d32u, 0x6b206574u);

@group(0) @binding(1) var<storage, read_write> values: array<Scalar>;

// The state's four rows. A quarter round works on every column at once.
var<private> rows: array<vec4u, 4> = array<vec4u, 4>();

fn rotated_left(words: vec4u, bits: u32) -> vec4u {
    return (words << vec4(bits)) | (words >> vec4(32u - bits));
}

fn half_quarter_round(first_rotation: u32, second_rotation: u32) {
    rows[0] += rows[1];
    rows[3] = rotated_left(rows[3] ^ rows[0], first_rotation);
    rows[2] += rows[3];
    rows[1] = rotated_left(rows[1] ^ rows[2], second_rotation);
}

fn make_block(counter_and_nonce: vec4u) {
    rows = array(SIGMA, params.key[0], params.key[1], counter_and_nonce);
    for (var double_round = 0u; double_round < 10u; double_round++) {
        half_quarter_round(16u, 12u);
        half_quarter_round(8u, 7u);
        // The diagonals, turned into columns and back.
        rows = array(rows[0], rows[1].yzwx, rows[2].zwxy, rows[3].wxyz);
        half_quarter_round(16u, 12u);
        half_quarter_round(8u, 7u);
        rows = array(rows[0], rows[1].wxyz, rows[2].zwxy, rows[3].yzwx);
    }
    rows = array(rows[0] + SIGMA, rows[1] + params.key[0], rows[2] + params.key[1], rows[3] + counter_and_nonce);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    let row = index / params.streams;
    let stream = index % params.streams;
    var place = params.first_value + row * params.row_length + stream * params.stride;
    let end = min(place + params.run, params.end_value);
    for (var counter = 0u; place < end; counter++) {
        make_block(vec4u(counter, params.first_row + row, params.first_stream + stream, 0u));
        // @unroll
        for (var candidate = 0; candidate < 16 / WORDS; candidate++) {
            var words = Words();
            // @unroll
            for (var i = 0; i < WORDS; i++) {
                words[i] = rows[(WORDS * candidate + i) / 4][(WORDS * candidate + i) % 4];
            }
            words[WORDS - 1] &= TOP_WORD_MASK;
            let value = canonical(from_registers(words));
            // Reduction changes the top word of any value that is not below p.
            if place < end && to_registers(value)[WORDS - 1] == words[WORDS - 1] {
                values[place] = value;
                place++;
            }
        }
    }
}
