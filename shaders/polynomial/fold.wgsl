// The frame of a kernel that reduces each run to its last state. The kernel defines `term`.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let run = thread_index(id);
    if run >= params.runs {
        return;
    }
    var state = first_state(run);
    for (var turn = 0u; turn < params.turns; turn++) {
        let index = index_at(run, turn);
        if index < params.count {
            state = advance(state, term(index, turn));
        }
    }
    states[run] = pack(state);
}
