// a·b in full, by rows: each limb of a adds one multiple of b to the result.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    load_operands(index);
    // @unroll
    for (var i = 0; i < BYTES; i++) {
        // At most 255 + 255·255 + 255, so the carry out is one limb.
        var carry = 0u;
        // @unroll
        for (var j = 0; j < BYTES; j++) {
            carry += result[i + j] + a[i] * b[j];
            result[i + j] = carry & 0xffu;
            carry >>= 8u;
        }
        result[i + BYTES] = carry;
    }
    store_result(index, 2 * BYTES);
}
