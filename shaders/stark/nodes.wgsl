// Hashes pairs of digests into their parents. The hash's file defines Digest and `hash_pair`.
//
// A tree over matrices of several heights takes in each shorter matrix on the level that has a node for each of its rows.
// Such a parent starts as its row's digest, and becomes the hash of its children's hash and that digest.

// @kernel

struct Params {
    first_group: u32,
    count: u32,
    first_parent: u32,
    first_child: u32,
    // WebGPU cannot bind one buffer as both `parents` and `children`.
    children_are_with_parents: u32,
    has_rows: u32,
}

@group(0) @binding(1) var<storage, read_write> parents: array<Digest>;
@group(0) @binding(2) var<storage, read> children: array<Digest>; // @optional

fn child(index: u32) -> Digest {
    if params.children_are_with_parents == 1u {
        return parents[params.first_child + index];
    }
    return children[params.first_child + index];
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    var left = child(2u * index);
    var right = child(2u * index + 1u);
    // A loop, so that the kernel has one copy of the hash.
    for (var turn = 0u; turn <= params.has_rows; turn++) {
        if turn == 1u {
            right = parents[params.first_parent + index];
        }
        left = hash_pair(left, right);
    }
    parents[params.first_parent + index] = left;
}
