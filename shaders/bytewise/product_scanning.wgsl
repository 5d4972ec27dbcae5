// a·b in full, by columns: each limb of the result is finished before the next begins.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    load_operands(index);
    // Up to 256 products and a carry: less than 2^24, so the carry out takes two limbs.
    var column = 0u;
    // @unroll
    for (var k = 0; k < 2 * BYTES; k++) {
        // @unroll
        for (var i = max(0, k - BYTES + 1); i < min(k + 1, BYTES); i++) {
            column += a[i] * b[k - i];
        }
        result[k] = column & 0xffu;
        column >>= 8u;
    }
    store_result(index, 2 * BYTES);
}
