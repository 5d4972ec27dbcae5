// No submit comes near a watchdog's two seconds, whatever GPU the adapter claims to be. This is among KZG's tests because it
// needs their setup, and their quick software adapter.

import { bn254 } from '@noble/curves/bn254.js';
import { assert } from 'chai';
import { createContext } from 'primeshade';
import { loadKzg } from 'primeshade/kzg';
import { commit } from 'primeshade/stark';
import { COLUMNS, isCommitmentRight, knownTrace, LOG_BLOWUP } from '../../harness/known-trace.ts';
import { numberAt, sampledIndices } from '../../harness/numbers.ts';
import { checkMsm } from '../browser/checks/msm.js';
import { disguiseAdapter } from '../browser/inject.js';
import { timeSubmits } from '../browser/submit-times.js';
import { GOLDILOCKS, power } from '../browser/support.js';
import { inHex, RANDOM, served } from './support.js';

const r = bn254.fields.Fr.ORDER;

/** Each takes a software adapter a second or more. */
const LARGE_JOBS = {
  'an MSM': (gpu) => checkMsm(gpu, 'bn254.g1', bn254.G1.Point, 2 ** 16),
  async 'a transform'(gpu) {
    const rows = 2 ** 20;
    const root = power(5n, (r - 1n) / BigInt(rows), r);
    using series = gpu.field('bn254.fr', { root }).powers(3n, rows);
    const values = await series.ntt().read();
    // Σ y^j over n terms is (y^n − 1)/(y − 1).
    for (const index of sampledIndices(rows)) {
      const y = 3n * power(root, BigInt(index), r);
      assert.equal((numberAt(values, index, 32) * (y - 1n) - power(y, BigInt(rows), r) + 1n) % r, 0n);
    }
  },
  async 'a commitment'(gpu) {
    const options = { columns: COLUMNS, logBlowup: LOG_BLOWUP };
    using tree = await commit(gpu.field('goldilocks'), knownTrace(2 ** 14, GOLDILOCKS), options);
    assert.isTrue(await isCommitmentRight(tree, 'poseidon2', GOLDILOCKS));
  },
  async "a blob's cell proofs"(gpu) {
    using kzg = await loadKzg(gpu, served('trusted_setup.txt'));
    assert.deepEqual(inHex((await kzg.computeCellsAndKzgProofs(RANDOM.blob)).proofs), RANDOM.cellProofs);
  },
};

export default {
  async "no submit takes more than a second on an adapter that claims to be NVIDIA's"() {
    using _ = disguiseAdapter({ vendor: 'nvidia', software: false });
    using submits = timeSubmits();
    using gpu = await createContext();
    for (const [name, job] of Object.entries(LARGE_JOBS)) {
      await job(gpu);
      const times = await submits.take();
      assert.isAbove(Math.max(...times), 0, name);
      assert.isAtMost(Math.max(...times), 1000, name);
    }
  },
};
