// The sorted entries, and the points that they stand for.
//
// An entry is twice a base's number, plus 1 to negate the base. Numbers start at 1, so that zero is an empty entry.
// Each bucket starts at a multiple of 2^aligned_rounds, with empty entries before it. After r of those rounds of
// pairs.wgsl, one affine point stands for 2^r entries, and those points take the place of the bases.
//
// A kernel's Params has `buckets`, `aligned_rounds`, `rounds_done`, `least_number` and `least_base`. The last two are
// the number and the place of the first base. Entries with lower numbers belong to another sum, which shares the sort.

@group(0) @binding(1) var<storage, read> bucket_ends: array<u32>;
@group(0) @binding(2) var<storage, read> entries: array<vec4u>;
@group(0) @binding(3) var<storage, read> bases: array<Stored>;

// An affine point in `bases`.
struct Addend {
    coordinate: u32,
    is_negated: bool,
    exists: bool,
}

fn entry_at(position: u32) -> u32 {
    if params.rounds_done == 0u {
        return entries[position / 4u][position % 4u];
    }
    return 2u * (position + 1u);
}

fn addend_of(entry: u32) -> Addend {
    let place = max(entry / 2u, params.least_number) - params.least_number + params.least_base;
    return Addend(2u * place, entry % 2u == 1u, entry / 2u >= params.least_number);
}

fn is_finite(addend: Addend) -> bool {
    return addend.exists && !is_affine_infinity(addend.coordinate);
}

// The position after a bucket's last point.
fn bucket_end(bucket: u32) -> u32 {
    let groups = (bucket_ends[bucket] + (1u << params.aligned_rounds) - 1u) >> params.aligned_rounds;
    return groups << (params.aligned_rounds - params.rounds_done);
}

// Only the GPU knows how many digits were not zero.
fn position_count() -> u32 {
    return bucket_end(params.buckets - 1u);
}
