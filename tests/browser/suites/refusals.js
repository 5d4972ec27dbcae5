// Whichever allocation of a long call is refused, the call gives out-of-memory, leaks nothing, and then works.

import { bn254 } from '@noble/curves/bn254.js';
import { assert } from 'chai';
import { checkProof } from '../checks/groth16.js';
import { checkMsm } from '../checks/msm.js';
import { checkCommitment } from '../checks/stark.js';
import { refuseBuffers, watchBuffers } from '../inject.js';
import { contextOnSharedDevice } from '../shared-context.js';
import { byTier, range, rejects } from '../support.js';

const CALLS = {
  'an MSM': (gpu) => checkMsm(gpu, 'bn254.g1', bn254.G1.Point, 5),
  'a proof': (gpu) => checkProof(gpu, 'bn254-one.zkey'),
  'a commitment': (gpu) => checkCommitment(gpu, 'blake3', 4, 3, 1),
};

/** After a refusal, a context lets go of its tables and its idle buffers. */
async function empty(gpu) {
  await gpu.sync().catch(() => {});
  using _ = refuseBuffers((size) => size === 12_345 * 16);
  using _refused = gpu.field('goldilocks').upload(new Uint8Array(12_345 * 16));
  await rejects(gpu.sync(), 'out-of-memory');
}

const suite = {};
for (const [name, call] of Object.entries(CALLS)) {
  suite[name] = async () => {
    using gpu = await contextOnSharedDevice();
    await call(gpu);
    await empty(gpu);
    using buffers = watchBuffers();
    await call(gpu);
    const count = buffers.made;
    await empty(gpu);
    const restingBytes = buffers.bytes;

    let failures = 0;
    const samples = Math.min(count, byTier(8, count));
    for (const refused of range(samples).map((sample) => Math.floor((sample * (count - 1)) / (samples - 1)))) {
      {
        let index = 0;
        using _ = refuseBuffers(() => index++ === refused);
        // A call checks its own result, which is right if it never uses the refused buffer.
        await call(gpu).catch((error) => rejects(Promise.reject(error), 'out-of-memory').then(() => failures++));
      }
      await empty(gpu);
      assert.equal(gpu.memoryUsed, 0, `after allocation ${refused} of ${count}`);
      assert.isAtMost(buffers.bytes, restingBytes + 64, `after allocation ${refused} of ${count}`);
    }
    assert.isAbove(failures, samples / 2);
    await call(gpu);
  };
}

export default suite;
