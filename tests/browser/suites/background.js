// What later calls gain from work in the background: a key's tables, and a large MSM's affine additions.

import { assert } from 'chai';
import { loadProver } from 'primeshade/groth16';
import { AFFINE, checkPairs, largeMsm, withoutProbes } from '../checks/pairs.js';
import { assertVerifies } from '../checks/snarkjs.js';
import { finishTables } from '../checks/tables.js';
import { untilGpuIsIdle } from '../idle.js';
import { editShaders, holdCompilation, refuseBuffers } from '../inject.js';
import { contextOnSharedDevice } from '../shared-context.js';
import { byTier, fixture, outcomes, range, throws, until } from '../support.js';

const [zkey, wtns] = [await fixture('bn254-past.zkey'), await fixture('bn254-past.wtns')];

/** Proves twice, which starts the tables. Gives the memory in use before them. */
async function startTables(gpu, prover) {
  await prover.prove(wtns);
  await gpu.sync();
  assert.isEmpty(outcomes(gpu, 'multiples of points'));
  const before = gpu.memoryUsed;
  await prover.prove(wtns);
  return before;
}

async function doesWithoutPairs(kernel, pattern, replacement) {
  using _ = editShaders((code, name) => (name === kernel ? code.replace(pattern, replacement) : code));
  using _slow = withoutProbes();
  using gpu = await contextOnSharedDevice();
  await largeMsm(gpu);
  await until(() => outcomes(gpu, AFFINE).length > 0);
  assert.deepEqual(
    outcomes(gpu, AFFINE).map(({ passed }) => passed),
    [false],
  );
  await largeMsm(gpu);
}

export default {
  async "a key's tables serve later proofs, and go with the prover"() {
    using gpu = await contextOnSharedDevice();
    const prover = await loadProver(gpu, zkey);
    const before = await startTables(gpu, prover);
    await assertVerifies(zkey, await prover.prove(wtns));
    await finishTables(gpu);
    assert.isAbove(gpu.memoryUsed, before + zkey.length);
    await assertVerifies(zkey, await prover.prove(wtns, { verify: false }));
    prover.dispose();
    assert.isBelow(gpu.memoryUsed, before);
  },

  async 'the tables make way only for a call that then fits, and are made again later'() {
    const memoryBudget = 2 ** 22;
    using gpu = await contextOnSharedDevice({ memoryBudget });
    using prover = await loadProver(gpu, zkey);
    const before = await startTables(gpu, prover);
    await finishTables(gpu);
    const withTables = gpu.memoryUsed;
    assert.isAbove(withTables, before + zkey.length);
    throws(() => gpu.field('goldilocks').upload(new Uint8Array(memoryBudget)), 'too-large');
    assert.equal(gpu.memoryUsed, withTables);
    gpu
      .field('goldilocks')
      .upload(new Uint8Array(memoryBudget - before))
      .dispose();
    assert.isAtMost(gpu.memoryUsed, before);
    for (const _ of range(16)) await prover.prove(wtns);
    await finishTables(gpu);
    assert.isAbove(gpu.memoryUsed, before + zkey.length);
    await assertVerifies(zkey, await prover.prove(wtns));
  },

  async 'tables that the device refuses harm nothing'() {
    using gpu = await contextOnSharedDevice();
    using prover = await loadProver(gpu, zkey);
    await prover.prove(wtns);
    for (const group of ['bn254.g1', 'bn254.g2']) await gpu.curve(group).add(new Uint8Array(), new Uint8Array());
    let refusals = 0;
    {
      // The second proof finds all its own buffers in the pool.
      using _ = refuseBuffers((size) => size > 2048 && ++refusals);
      await prover.prove(wtns);
      await until(() => refusals > 0);
    }
    await untilGpuIsIdle();
    await gpu.sync();
    await assertVerifies(zkey, await prover.prove(wtns));
  },

  async 'a large MSM does not wait for its affine additions, and takes them once they are ready'() {
    using held = holdCompilation((name) => name === 'msm/pairs');
    using gpu = await contextOnSharedDevice();
    await checkPairs(gpu, held.release);
  },

  ...byTier(
    {},
    {
      'affine additions that fail their self-test are done without': () =>
        doesWithoutPairs('msm/pairs', /fn main\(.*\{/, '$& if params.first_group == 0u { return; }'),
      'the self-test of affine additions covers their unaligned round': () =>
        doesWithoutPairs('msm/accumulate', 'addend.coordinate = UNALIGNED_SUMS + position;', ''),
    },
  ),
};
