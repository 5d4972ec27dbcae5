// One level of a binary tree that adds the slices' heads to their buckets, in a depth that is logarithmic even if one
// bucket has every entry. Each part that is an odd multiple of 2^log_half is added to the one 2^log_half before it.
//
// A thread looks at a run of 2^log_half heads. Only the first one's bucket can have such a part among them, since a
// later bucket counts from 1 again.

fn merging_job(run: u32) -> Job {
    let half = 1u << params.log_half;
    let link = link_at(params.first_link + run * half);
    let ahead = (0u - link.part) % half;
    let part = link.part + ahead;
    if ahead >= link.parts_left || (part & half) == 0u {
        return Job();
    }
    let head = params.first_head + run * half + ahead;
    return Job(select(head - half, link.bucket, part == half), 2u, head);
}
