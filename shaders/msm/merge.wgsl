// One level of a tree that adds the slices' heads to their buckets, in a depth that is logarithmic
// even if one bucket has every entry.
//
// A bucket's part 0 is in its own slot, and its later parts are heads. The thread whose head is part
// i + 1 works on part i.

fn merging_job(slice: u32) -> Job {
    let position = slice * slice_length();
    if position >= entry_count() {
        return Job();
    }
    let bucket = find_bucket(position, 0u, params.buckets);
    if position == bucket_start(bucket) {
        return Job();
    }
    let part = slice - bucket_start(bucket) / slice_length() - 1u;
    let later_parts = (bucket_ends[bucket] - 1u) / slice_length() - slice + 1u;
    if part % (params.radix * params.stride) != 0u || later_parts < params.stride {
        return Job();
    }
    let head_slot = params.buckets + slice - 1u;
    let length = min(later_parts / params.stride + 1u, params.radix);
    return Job(select(head_slot, bucket, part == 0u), length, head_slot, params.stride);
}
