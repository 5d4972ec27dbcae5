// Hashes rows of a matrix, one to a thread. The hash's files define Digest and `hash_row`.
//
// A long row takes several passes. The hash keeps its state in the row's digest, or in the row's part of `states`.

// @kernel
// @include stark/convert

struct Params {
    first_group: u32,
    count: u32,
    columns: u32,
    // This pass's part of each row.
    first_column: u32,
    end_column: u32,
    // Where the first row starts in `matrix`, and where its digest goes in `digests`.
    first_value: u32,
    first_digest: u32,
    // The length of each row's part of `states`.
    state_digests: u32,
    // What takes a stored value to the multiplier's form, unless it is in that form.
    has_factor: u32,
    factor: Number,
}

@group(0) @binding(1) var<storage, read> matrix: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> digests: array<Digest>;
@group(0) @binding(3) var<storage, read_write> states: array<Digest>;

// In the multiplier's form. Plonky3 holds its elements in the same one, and gives BLAKE3 their bytes as they are.
fn matrix_value(row: u32, column: u32) -> Element {
    return converted(matrix[params.first_value + row * params.columns + column]);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let row = thread_index(id);
    if row < params.count {
        digests[params.first_digest + row] = hash_row(row);
    }
}
