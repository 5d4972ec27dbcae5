// Copies the columns that the constraints read, for a batch of rows, into slots (see constraints.wgsl).
//
// An extended matrix is bit-reversed, so each aligned block of 2^log_rows rows is a coset of the trace's subgroup. The rows
// that follow an aligned batch are another aligned batch of that block, in some order. A trace is in natural order, so
// the rows that follow a batch may lie in two buffers, each of which takes a dispatch.

// @kernel

struct Params {
    first_group: u32,
    count: u32,
    log_batch: u32,
    first_row: u32,
    log_rows: u32,
    is_reversed: u32,
    rotation: u32,
    // A periodic table is repeated 2^log_repeat times.
    log_repeat: u32,
    // The rows that `matrix` has, which is one buffer.
    matrix_row: u32,
    matrix_rows: u32,
    first_column: u32,
    row_length: u32,
    first_slot: u32,
    end_slot: u32,
    // ρ², which takes a plain value to the multiplier's form.
    factor: vec4u,
}

// It starts with the column for each input's slot.
@group(0) @binding(1) var<storage, read> program: array<u32>;
@group(0) @binding(2) var<storage, read> matrix: array<Scalar>;
@group(0) @binding(3) var<storage, read_write> slots: array<Scalar>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    let lane = index & ((1u << params.log_batch) - 1u);
    let own = params.first_row + lane;
    var row = (own + params.rotation) & ((1u << (params.log_rows - params.log_repeat)) - 1u);
    if params.is_reversed == 1u {
        let within = reversed(reversed(own, params.log_rows) + params.rotation, params.log_rows);
        row = (((own >> params.log_rows) << params.log_rows) + within) >> params.log_repeat;
    }
    // This wraps around for a row before the buffer.
    if row - params.matrix_row >= params.matrix_rows {
        return;
    }
    let start = (row - params.matrix_row) * params.row_length + params.first_column;
    // Several inputs to a thread, so that it uses all of what it fetches from its row.
    let first = params.first_slot + (index >> params.log_batch) * INPUTS_PER_THREAD;
    for (var slot = first; slot < min(first + INPUTS_PER_THREAD, params.end_slot); slot++) {
        slots[(slot << params.log_batch) + lane] = scalar_mul(matrix[start + program[slot]], scalar_of(params.factor));
    }
}
