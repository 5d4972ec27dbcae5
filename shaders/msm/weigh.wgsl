// Ends the bucket reduction (see fold.wgsl) by Horner's rule.
//
// The windows of one sum have an S_j for each of their bits. A thread takes `term_bits` of those to one term, and the
// host does the same with the terms.

// Its source is the term's lowest bit, counted through all the sums.
fn weighing_job(term: u32) -> Job {
    let terms_per_sum = (params.sum_bits + params.term_bits - 1u) / params.term_bits;
    let lowest_bit = term % terms_per_sum * params.term_bits;
    let bits = min(params.term_bits, params.sum_bits - lowest_bit);
    return Job(term, 2u * bits - 1u, term / terms_per_sum * params.sum_bits + lowest_bit);
}

// For each bit from the top, add its S_j, and double unless it is the last.
fn weighing_operation(job: Job, turn: u32) -> Operation {
    let bit = job.source + (job.length - 1u - turn) / 2u;
    let window_bits = params.log_buckets + 1u;
    let bucket = (1u << (bit % window_bits)) & ((1u << params.log_buckets) - 1u);
    let slot = ((bit / window_bits) << params.log_buckets) + bucket;
    return Operation(select(ADD, DOUBLE, turn % 2u == 1u), 4u * slot, false);
}
