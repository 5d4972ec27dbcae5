// What kernels find out about an array of points. A kernel declares `findings`.

struct Findings {
    // The least of 8·index + cause over the points that were refused. An array has at most 2^26 points.
    first_refusal: atomic<u32>,
    infinities: atomic<u32>,
}

const IMPOSSIBLE_FLAGS = 0u;
const UNREDUCED_X = 1u;
const X_WITHOUT_POINT = 2u;
const OFF_CURVE = 3u;
const OUTSIDE_SUBGROUP = 4u;

fn refuse(index: u32, cause: u32) {
    atomicMin(&findings.first_refusal, 8u * index + cause);
}
