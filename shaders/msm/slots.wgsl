// Where sums lie until they are reduced. Several runs of accumulate.wgsl may share the buffer.
//
// First come slots for all their buckets. A slice that starts in the middle of a bucket has a slot after those for its
// part of that bucket, which is called its head. Last comes a link for each head, which says where it belongs.
//
// A kernel declares that buffer, `points`.

// A bucket's part 0 is in its own slot, and its later parts are heads.
struct Link {
    bucket: u32,
    // Of this head.
    part: u32,
    // This head and the later ones of its bucket. Zero if the slice has no head.
    parts_left: u32,
}

fn link_at(index: u32) -> Link {
    let words = points[index][0];
    return Link(words.x, words.y, words.z);
}

fn store_link(index: u32, link: Link) {
    points[index][0] = vec4(link.bucket, link.part, link.parts_left, 0u);
}
