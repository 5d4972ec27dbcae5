// Copies to the openings whatever one chunk of the matrix, or of the tree, holds of them.
//
// An opening is a row's plain values and then its siblings from the leaf up, all as 64-bit units. A
// thread has one unit.

struct Params {
    first_group: u32,
    count: u32,
    columns: u32,
    log_rows: u32,
    is_montgomery: u32,
    is_tree: u32,
    // In units.
    chunk_start: u32,
    chunk_length: u32,
}

@group(0) @binding(1) var<storage, read> indices: array<u32>;
@group(0) @binding(2) var<storage, read> chunk: array<vec2u>;
@group(0) @binding(3) var<storage, read_write> openings: array<vec2u>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    let opening_length = params.columns + 4u * params.log_rows;
    let unit = index % opening_length;
    let is_tree = params.is_tree == 1u;
    if index >= params.count || (unit >= params.columns) != is_tree {
        return;
    }
    let row = indices[index / opening_length];
    let path_unit = unit - params.columns;
    let sibling = (((1u << params.log_rows) + row) >> (path_unit / 4u)) ^ 1u;
    // This wraps around for a unit before the chunk.
    let place = select(row * params.columns + unit, 4u * sibling + path_unit % 4u, is_tree) - params.chunk_start;
    if place < params.chunk_length {
        openings[index] = select(plain_value(chunk[place], params.is_montgomery), chunk[place], is_tree);
    }
}
