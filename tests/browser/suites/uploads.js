// Both routes of an upload: small writes, and the ring of staging buffers.

import { assert } from 'chai';
import { createContext } from 'primeshade';
import { checkLongUpload, commitUnchanged, SOURCE } from '../checks/uploads.js';
import { captureDevices, countWaits, refuseBuffers, watchBuffers } from '../inject.js';
import { byTier, rejects, same } from '../support.js';

const [KIB, MIB] = [2 ** 10, 2 ** 20];
const LONG = 10 * MIB + 16;
const around = (boundaries, step) => boundaries.flatMap((boundary) => [boundary - step, boundary, boundary + step]);

const shared = new Uint8Array(new WebAssembly.Memory({ initial: 176, maximum: 176, shared: true }).buffer);
shared.set(SOURCE);

const watchStaging = () => watchBuffers(({ usage }) => usage & GPUBufferUsage.MAP_WRITE);

/** Options that call `act` once the first piece has gone. */
function inMidUpload(act) {
  let pieces = 0;
  return { onProgress: ({ stage, fraction }) => stage === 'upload' && fraction > 0 && ++pieces === 1 && act() };
}

export const FULL_ONLY = [
  'the ring outlasts the other buffers that a later allocation evicts',
  'staging gives way to a budget, and to a device that refuses it',
  'a device that ends in mid-upload gives its own error, and frees the staging',
  'an abort or a detached input in mid-upload frees the staging, and the next upload works',
];

export default {
  async 'a short call takes its input at once, at any size and offset, shared or not, and under a full budget'() {
    for (const memoryBudget of [undefined, 5 * MIB]) {
      using gpu = await createContext({ memoryBudget });
      for (const [index, size] of around([256 * KIB, 512 * KIB, 2 * MIB, 4 * MIB], 4).entries()) {
        const expected = SOURCE.subarray(index, index + size);
        const data = (index % 2 ? shared : SOURCE.slice(0, index + size)).subarray(index, index + size);
        using vector = gpu.field(2013265921n).upload(data);
        data.fill(0);
        same(await vector.read(), expected, `an upload of ${size} bytes`);
        data.set(expected);
      }
      for (const size of around([256 * KIB], 1)) {
        const data = SOURCE.subarray(3, 3 + size);
        same(await gpu.bytewise(251n).add(data, new Uint8Array(size)), data, `${size} one-byte numbers`);
      }
    }
  },

  async 'a long call gives the same bytes at every size around its pieces, shared or not'() {
    using gpu = await createContext();
    const sizes = byTier([4 * MIB + 16], around([2 * MIB, 4 * MIB, 8 * MIB, 10 * MIB], 16));
    for (const [index, size] of sizes.entries()) {
      using mappings = countWaits();
      await checkLongUpload(gpu, size, index % 2 ? shared : SOURCE);
      assert.equal(mappings.uploads, size > 4 * MIB ? Math.ceil(size / (2 * MIB)) : 0);
    }
  },

  async 'the ring outlasts the other buffers that a later allocation evicts'() {
    using gpu = await createContext();
    using staging = watchStaging();
    await checkLongUpload(gpu, 4 * MIB + 16);
    const ring = [...staging.live];
    gpu
      .field('goldilocks')
      .upload(new Uint8Array(64 * MIB))
      .dispose();
    gpu
      .field('goldilocks')
      .upload(new Uint8Array(63 * MIB))
      .dispose();
    assert.isNotEmpty(ring);
    assert.sameMembers([...staging.live], ring);
  },

  async 'staging gives way to a budget, and to a device that refuses it'() {
    using staging = watchStaging();
    {
      // The input, the result, and a quarter of that for scratch, with no room for a staging buffer.
      using gpu = await createContext({ memoryBudget: 2.25 * LONG + 64 * KIB });
      await checkLongUpload(gpu, LONG);
      assert.equal(staging.live.size, 0);
    }
    using gpu = await createContext();
    let count = 0;
    using _ = refuseBuffers((size) => size === 2 * MIB && count++ > 0);
    await checkLongUpload(gpu, 6 * MIB);
    assert.equal(count, 3);
  },

  async 'an abort or a detached input in mid-upload frees the staging, and the next upload works'() {
    using gpu = await createContext();
    using staging = watchStaging();
    // Those that had done their work may stay for reuse, like any freed buffer.
    const assertFreed = () => {
      assert.equal(gpu.memoryUsed, 0);
      assert(staging.live.size < 4 && [...staging.live].every(({ mapState }) => mapState === 'unmapped'));
    };
    const [controller, data] = [new AbortController(), SOURCE.slice(0, LONG)];
    const aborted = commitUnchanged(gpu, data, {
      signal: controller.signal,
      ...inMidUpload(() => controller.abort('stop')),
    });
    assert.equal(await aborted.catch((reason) => reason), 'stop');
    assertFreed();
    await rejects(
      commitUnchanged(
        gpu,
        data,
        inMidUpload(() => data.buffer.transfer()),
      ),
      'invalid-input',
      /detached/,
    );
    assertFreed();
    await checkLongUpload(gpu, 4 * MIB + 16);
    await gpu.sync();
  },

  async 'a device that ends in mid-upload gives its own error, and frees the staging'() {
    using devices = captureDevices();
    for (const code of ['device-lost', 'disposed']) {
      using gpu = await createContext();
      using staging = watchStaging();
      const end = () => (code === 'disposed' ? gpu.dispose() : devices.at(-1).destroy());
      await rejects(commitUnchanged(gpu, SOURCE.subarray(0, LONG), inMidUpload(end)), code);
      assert.equal(staging.live.size, 0);
    }
  },
};
