// The products that textbook methods take. They are rough, so a gap below 2 or so means nothing.

/** On points, in products of their coordinates. A mixed addition has one affine operand. */
export const [DOUBLING, AFFINE_ADDITION, MIXED_ADDITION, ADDITION] = [7, 6, 11, 14];
export const INVERSION = 35;
/** A product in G2's field, in those of the base field. */
export const G2_PRODUCT = 3;

export const bitLength = (value: bigint): number => value.toString(2).length;

/** With sliding windows. */
export const exponentiation = (exponent: bigint): number => 1.2 * bitLength(exponent);

export const transform = (rows: number, columns = 1): number => (columns * rows * Math.log2(rows)) / 2;

/** Pippenger's method with signed digits of the best width, for scalars of 256 bits. */
export function msm(points: number): number {
  const widths = Array.from({ length: 20 }, (_, index) => index + 1);
  return Math.min(...widths.map((bits) => Math.ceil(256 / bits) * (points * AFFINE_ADDITION + 2 ** bits * ADDITION)));
}

/** A tree of additions within a bucket, and another over the buckets. */
export const MSM_DEPTH = 32 * ADDITION;
