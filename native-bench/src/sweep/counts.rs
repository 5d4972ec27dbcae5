//! The products that textbook methods take, as in `bench/sweep/counts.ts`.

/// On points, in products of their coordinates. A mixed addition has one affine operand.
pub const DOUBLING: usize = 7;
pub const AFFINE_ADDITION: usize = 6;
pub const MIXED_ADDITION: usize = 11;
pub const ADDITION: usize = 14;
pub const INVERSION: usize = 35;
/// A product in G2's field, in those of the base field.
pub const G2_PRODUCT: usize = 3;
/// A tree of additions within a bucket, and another over the buckets.
pub const MSM_DEPTH: usize = 32 * ADDITION;

/// With sliding windows.
pub fn exponentiation(bits: usize) -> usize {
    bits * 6 / 5
}

pub fn levels(count: usize) -> usize {
    count.ilog2() as usize
}

pub fn transform(rows: usize) -> usize {
    rows * levels(rows) / 2
}

/// Pippenger's method with signed digits of the best width, for scalars of 256 bits.
pub fn msm(points: usize) -> usize {
    let products = |bits| 256_usize.div_ceil(bits) * (points * AFFINE_ADDITION + (ADDITION << bits));
    (1..=20).map(products).fold(usize::MAX, usize::min)
}
