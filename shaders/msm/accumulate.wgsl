// Adds up each slice's bases, bucket by bucket. Nearly all of an MSM's time goes here.
//
// The host defines MINUS_ONE, in the multiplier's Montgomery form.

struct Params {
    first_group: u32,
    buckets: u32,
    slices: u32,
    shortest_slice: u32,
}

@group(0) @binding(3) var<storage, read> entries: array<u32>;
@group(0) @binding(4) var<storage, read> bases: array<Stored>;

fn input_element(index: u32) -> Stored {
    return bases[index];
}

fn is_negated(entry: u32) -> bool {
    return (entry & 1u) == 1u;
}

fn start_sum(registers: ptr<function, Registers>, entry: u32) {
    load(registers, X, 2u, entry & ~1u);
    load_base_element(registers, ZZ, ONE);
    load_base_element(registers, ZZZ, ONE);
    if is_negated(entry) {
        load_base_element(registers, ZZZ, MINUS_ONE);
    }
    is_infinite = false;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slice = thread_index(id);
    var position = slice * slice_length();
    let end = min(position + slice_length(), entry_count());
    if position >= end {
        return;
    }
    var registers = Registers();
    var bucket = find_bucket(position, 0u, params.buckets);
    var sum_end = min(bucket_ends[bucket], end);
    var slot = select(params.buckets + slice, bucket, position == bucket_start(bucket));
    loop {
        // A sum's first base is only copied. Doing so apart keeps neighbouring threads adding in step.
        while is_infinite || position == sum_end {
            if position == sum_end {
                store_sum(&registers, slot);
                if position == end {
                    return;
                }
                bucket = find_bucket(position, bucket + 1u, 1u);
                sum_end = min(bucket_ends[bucket], end);
                slot = bucket;
            }
            start_sum(&registers, entries[position]);
            position++;
        }
        let entry = entries[position];
        run_formula(&registers, ADD_AFFINE, entry & ~1u, select(1, -1, is_negated(entry)));
        position++;
    }
}
