// Ends the bucket reduction (see fold.wgsl) by Horner's rule, with one thread to a window.

struct Params {
    first_group: u32,
    count: u32,
    log_buckets: u32,
}

@group(0) @binding(1) var<storage, read_write> points: array<StoredCoordinate>;
@group(0) @binding(2) var<storage, read_write> window_sums: array<StoredCoordinate>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let window = thread_index(id);
    if window >= params.count {
        return;
    }
    // For each bit from the top, double and add its S_j. The last step adds the total.
    let first_slot = window << params.log_buckets;
    for (var step = i32(2u * params.log_buckets); step >= 0; step--) {
        let is_doubling = step % 2 == 0 && step > 0;
        apply(select(ADD, DOUBLE, is_doubling), first_slot + select(1u << u32(step / 2), 0u, step == 0));
    }
    store_sum(first_slot);
    for (var coordinate = 0u; coordinate < 4u; coordinate++) {
        window_sums[4u * window + coordinate] = points[4u * first_slot + coordinate];
    }
}
