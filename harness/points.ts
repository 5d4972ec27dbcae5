// Points whose discrete logarithms are known, so that an MSM's answer is one scalar multiplication.

import type { Group } from 'ffjavascript';

export const STRIDE = 0x9e3779b97f4a7c15n;

/** Point i is (i mod period + 1)·STRIDE times the generator: affine, and in Montgomery form. */
export async function multiples(group: Group, count: number, period: number): Promise<Uint8Array> {
  const [step, size] = [group.toAffine(group.timesScalar(group.g, STRIDE)), group.F.n8];
  const distinct = new Uint8Array(3 * size * Math.min(count, period));
  for (let offset = 0, point = group.zero; offset < distinct.length; offset += 3 * size) {
    point = group.add(point, step);
    distinct.set(point, offset);
  }
  const affine = await group.batchToAffine(distinct);
  const points = new Uint8Array(2 * size * count);
  for (let offset = 0; offset < points.length; offset += affine.length) {
    points.set(affine.subarray(0, points.length - offset), offset);
  }
  return points;
}

/** The logarithm of the sum of those points times these scalars, unreduced. */
export function logOfSum(scalars: Uint8Array, period: number): bigint {
  const words = new BigUint64Array(scalars.buffer, scalars.byteOffset, scalars.length / 8);
  let total = 0n;
  for (let limb = 3; limb >= 0; limb--) {
    total <<= 64n;
    let sum = 0n;
    for (let index = 0; 4 * index < words.length; index++)
      sum += (words[4 * index + limb] ?? 0n) * BigInt((index % period) + 1);
    total += sum;
  }
  return total * STRIDE;
}
