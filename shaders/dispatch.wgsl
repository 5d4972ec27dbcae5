// What every kernel shares. A kernel declares `Params`, whose first member is `first_group`: the
// queue splits a large job into several dispatches, and sets it to where each one starts.

@group(0) @binding(0) var<uniform> params: Params;

// A parameter of up to 384 bits, as little-endian words.
alias Number = array<vec4u, 3>;

// The index of this thread in the whole job.
fn thread_index(global_id: vec3u) -> u32 {
    return params.first_group * WORKGROUP_SIZE + global_id.x;
}

// `count`, in a form that keeps a compiler from unrolling a loop of so many turns. It cannot know that
// `first_group` is never 2^32 − 1.
fn opaque(count: u32) -> u32 {
    return count + u32(count > 1u && params.first_group == 0xffffffffu);
}
