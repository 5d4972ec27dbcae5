// The sorted entries are cut into equal slices, one to a thread, whatever the buckets' sizes.
//
// `points` has a slot for each bucket, and then one for each slice. A slice that starts in the middle
// of a bucket puts its part of that bucket, called its head, in its own slot.
//
// A kernel's Params has `buckets`, `slices` and `shortest_slice`.

@group(0) @binding(1) var<storage, read_write> points: array<Stored>;
@group(0) @binding(2) var<storage, read> bucket_ends: array<u32>;

fn entry_count() -> u32 {
    return bucket_ends[params.buckets - 1u];
}

// Only the GPU knows how many digits were not zero.
fn slice_length() -> u32 {
    return max((entry_count() + params.slices - 1u) / params.slices, params.shortest_slice);
}

fn bucket_start(bucket: u32) -> u32 {
    return select(bucket_ends[max(bucket, 1u) - 1u], 0u, bucket == 0u);
}

// The bucket of the entry at this position. It is at least `least`, and probably below `least + reach`.
fn find_bucket(position: u32, least: u32, reach: u32) -> u32 {
    var low = least;
    var high = min(least + reach, params.buckets) - 1u;
    while bucket_ends[high] <= position && high < params.buckets - 1u {
        low = high + 1u;
        high = min(2u * low - least, params.buckets - 1u);
    }
    while low < high {
        let middle = (low + high) / 2u;
        if bucket_ends[middle] <= position {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}
