// The default memory budget, on a browser that claims to be a phone's.

import { bn254 } from '@noble/curves/bn254.js';
import { assert } from 'chai';
import { createGroth16 } from 'primeshade/groth16';
import { assertProves, countsOf, spyFallback, wasm, zkey } from '../checks/drop-in.js';
import { checkProof } from '../checks/groth16.js';
import { encoder, someMultiples } from '../checks/msm.js';
import { watchBuffers } from '../inject.js';
import { contextOnSharedDevice } from '../shared-context.js';
import { randomNumbers, rejects, same, throws } from '../support.js';

const MIB = 2 ** 20;
/** The queues' own buffers, and the self-tests', are outside the budget. */
const OVERHEAD = MIB;

/** Each one's `navigator`, and its budget. */
const PHONES = {
  'an iPhone': [{ userAgent: 'Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X)', deviceMemory: undefined }, 768],
  'an Android phone of 2 GB': [{ userAgent: 'Mozilla/5.0 (Linux; Android 10; K) Mobile', deviceMemory: 2 }, 256],
};

async function contextOn(identity, options) {
  for (const [name, value] of Object.entries(identity)) {
    Object.defineProperty(navigator, name, { value, configurable: true });
  }
  try {
    return await contextOnSharedDevice(options);
  } finally {
    for (const name in identity) delete navigator[name];
  }
}

const occupy = (gpu, bytes) => gpu.field('goldilocks').upload(new Uint8Array(bytes));

const suite = {};
for (const [phone, [identity, mebibytes]] of Object.entries(PHONES)) {
  const budget = mebibytes * MIB;

  suite[`on ${phone}, work takes smaller steps or the fallback, within the default budget`] = async () => {
    using buffers = watchBuffers();
    using gpu = await contextOn(identity);
    assert.equal(gpu.info.memoryBudget, budget);
    await checkProof(gpu, 'bn254-one.pkey');

    // With no budget, this MSM would take about 5 MiB.
    using _ = occupy(gpu, budget - 3 * MIB);
    const [bytes, multiples] = [encoder(bn254.G1.Point), someMultiples(2 ** 13)];
    const values = randomNumbers(1, multiples.length, 1);
    const sum = await gpu.curve('bn254.g1').msm(bytes.points(multiples), bytes.scalars(values));
    same(sum, bytes.sum(multiples, values));
    throws(() => occupy(gpu, 4 * MIB), 'too-large', /memoryBudget/);

    using _rest = occupy(gpu, 3 * MIB - 2000);
    using groth16 = createGroth16({ context: gpu, fallback: spyFallback() });
    await groth16.preload(wasm, zkey);
    await assertProves(groth16, wasm, zkey);
    assert.deepEqual(countsOf(groth16), [0, 1]);
    assert.match(groth16.stats.fallbackReason, /^too-large/);
    assert.isAtMost(buffers.peak, budget + OVERHEAD);
  };
}

export default {
  ...suite,

  async 'an explicit budget overrides the default, and a desktop has none'() {
    const [identity] = PHONES['an Android phone of 2 GB'];
    for (const memoryBudget of [MIB, 512 * MIB, Infinity]) {
      using gpu = await contextOn(identity, { memoryBudget });
      assert.equal(gpu.info.memoryBudget, memoryBudget);
      if (memoryBudget === MIB) throws(() => occupy(gpu, 2 * MIB), 'too-large');
      else occupy(gpu, 257 * MIB).dispose();
    }
    await rejects(contextOn(identity, { memoryBudget: -Infinity }), 'invalid-input', /memoryBudget/);
    using desktop = await contextOn({ userAgent: 'Mozilla/5.0 (Macintosh; Intel Mac OS X)', maxTouchPoints: 0 });
    using tablet = await contextOn({ userAgent: 'Mozilla/5.0 (Macintosh; Intel Mac OS X)', maxTouchPoints: 5 });
    assert.deepEqual([desktop.info.memoryBudget, tablet.info.memoryBudget], [Infinity, 768 * MIB]);
  },
};
