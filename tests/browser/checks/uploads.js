import { commit } from 'primeshade/stark';
import { randomBytes, same } from '../support.js';

/** Each byte's top bit is clear, so any element is reduced. */
export const SOURCE = randomBytes(1, 11 * 2 ** 20).map((byte) => byte & 127);

/** A long call whose result is its input: two rows are their own extension by 1. Takes a multiple of 16 bytes. */
export function commitUnchanged(gpu, data, options) {
  const shape = { columns: data.length / 16, logBlowup: 0, shift: 1n, hash: 'blake3' };
  return commit(gpu.field('goldilocks'), data, { ...shape, ...options });
}

export async function checkLongUpload(gpu, byteLength, source = SOURCE) {
  const data = source.subarray(1 + (byteLength % 7)).subarray(0, byteLength);
  using tree = await commitUnchanged(gpu, data);
  same(await tree.evaluations.read(), data, `a long upload of ${byteLength} bytes`);
}
