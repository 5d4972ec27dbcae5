// A known amount of work, by whose time the queue learns the GPU's speed. It is the wide multiplier's mix of narrow integer
// products and float ones.

// @kernel

struct Params {
    first_group: u32,
    turns: u32,
    // The last thread's outcome. A thread that finds it says so, which no compiler can do without every thread's work.
    expected: u32,
}

@group(0) @binding(1) var<storage, read_write> result: vec4u;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var words = thread_index(id) + vec4(0u, 1u, 2u, 3u);
    var floats = vec4f(words);
    for (var turn = 0u; turn < params.turns; turn++) {
        words = (words & vec4(0xffffffu)) * 0x9e3779u + turn;
        floats = fma(floats, vec4(0.75), vec4(1.0));
    }
    // The floats tend to 4, so none is negative.
    let outcome = select(words, vec4u(), floats < vec4f());
    if outcome.x == params.expected {
        result = outcome;
    }
}
