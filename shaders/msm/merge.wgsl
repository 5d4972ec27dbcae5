// One level of a tree that adds the slices' heads to their buckets, in a depth that is logarithmic
// even if one bucket has every entry.
//
// The thread whose head is part i + 1 works on part i.

fn merging_job(head: u32) -> Job {
    let link = link_at(params.first_link + head);
    if link.parts_left < params.stride || (link.part - 1u) % (params.radix * params.stride) != 0u {
        return Job();
    }
    let earlier_head = params.first_head + head - 1u;
    let length = min(link.parts_left / params.stride + 1u, params.radix);
    return Job(select(earlier_head, link.bucket, link.part == 1u), length, earlier_head, params.stride);
}
