// One level of the bucket reduction, whose whole depth is one addition for each bit of a bucket's index.
//
// Bucket i has weight i, but bucket 0 has the largest: the count of buckets. So a window's sum is Σ 2^j·S_j, where the
// last S_j is bucket 0, and each other is the total of the buckets whose index has bit j. Adding the upper half of the
// buckets onto the lower half leaves the same problem at half the size, and the upper half as it was, to be totalled
// for S_j by the same halving. In the end S_j is in slot 2^j, modulo the count of buckets.

fn folding_job(index: u32) -> Job {
    // Each window has one run at slot 0, and one more for each level so far.
    let runs = params.log_buckets - params.log_half;
    let run = (index >> params.log_half) % runs;
    let window = (index >> params.log_half) / runs;
    let half = 1u << params.log_half;
    let bucket = select(half << run, 0u, run == 0u) + (index & (half - 1u));
    let slot = (window << params.log_buckets) + bucket;
    return Job(slot, select(2u, 0u, bucket == 0u || holds_infinity(slot + half)), slot + half);
}
