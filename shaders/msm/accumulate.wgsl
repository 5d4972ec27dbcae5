// Adds up each slice's bases, bucket by bucket. Nearly all of an MSM's time goes here.

@group(0) @binding(3) var<storage, read> entries: array<u32>;
@group(0) @binding(4) var<storage, read> bases: array<StoredCoordinate>;

const ADDENDS_ARE_AFFINE = true;

fn addend(entry: u32, coordinate: u32) -> Coordinate {
    let value = unpack_coordinate(bases[(entry & ~1u) + coordinate]);
    if coordinate == Y {
        return settle(plus(Coordinate(), select(1, -1, (entry & 1u) == 1u), value));
    }
    return value;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slice = thread_index(id);
    var position = slice * slice_length();
    let end = min(position + slice_length(), entry_count());
    if position >= end {
        return;
    }
    var bucket = find_bucket(position, 0u, params.buckets);
    var bucket_end = bucket_ends[bucket];
    var slot = select(params.buckets + slice, bucket, position == bucket_start(bucket));
    loop {
        // A sum's first base is only copied. Doing so apart keeps neighbouring threads adding in step.
        while position < end && (is_infinite || position == bucket_end) {
            if position == bucket_end {
                store_sum(slot);
                bucket = find_bucket(position, bucket + 1u, 1u);
                bucket_end = bucket_ends[bucket];
                slot = bucket;
            }
            x = addend(entries[position], X);
            y = addend(entries[position], Y);
            zz = embedded(ONE);
            zzz = zz;
            is_infinite = false;
            position++;
        }
        if position == end {
            break;
        }
        run_formula(ADD_AFFINE, entries[position]);
        position++;
    }
    store_sum(slot);
}
