// Ends the bucket reduction (see fold.wgsl) by Horner's rule, with one thread to a window.

fn weighing_job(window: u32) -> Job {
    return Job(window << params.log_buckets, 2u * params.log_buckets + 1u, 0u, 0u);
}

// For each bit j from the top, double and add S_j. The last operation adds the total.
fn weighing_operation(job: Job, turn: u32) -> Operation {
    let turns_left = job.length - 1u - turn;
    if turns_left == 0u {
        return Operation(ADD, job.slot);
    }
    return Operation(select(ADD, DOUBLE, turns_left % 2u == 0u), job.slot + (1u << (turns_left / 2u)));
}
