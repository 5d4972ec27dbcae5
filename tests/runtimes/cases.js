// What runs inside Firefox, Deno and Bun: each family of kernels, and what differs between them.

import { bn254 } from '@noble/curves/bn254.js';
import { assert } from 'chai';
import { createContext, isSupported } from 'primeshade';
import { commit } from 'primeshade/stark';
import { hasher } from '../../harness/known-trace.ts';
import { checkField } from '../browser/checks/fields.js';
import { checkProof } from '../browser/checks/groth16.js';
import { checkMsm } from '../browser/checks/msm.js';
import { checkChain, checkVector, QUICK } from '../browser/checks/plonky3.js';
import { checkLongUpload } from '../browser/checks/uploads.js';
import { checkEnding, checkEndless } from '../browser/checks/worker.js';
import { FAMILIES } from '../browser/families.js';
import { json } from '../browser/files.js';
import { contextWithFloats } from '../browser/inject.js';
import { assertVariant, GOLDILOCKS, randomBytes, rejects, same, stillWorks } from '../browser/support.js';

const gpu = await createContext();

const CASES = {
  ...FAMILIES,

  async 'a Semaphore proof'() {
    const name = gpu.info.software ? 'semaphore-1' : 'semaphore-32';
    await checkProof(gpu, `${name}.zkey`, await json(`${name}.input.json`));
    assertVariant(gpu, 'bucket sums on the curve bn254.g2', gpu.info.software ? 'integer' : 'float');
  },

  'a whole STARK with BLAKE3': () => checkVector('tables'),

  async 'whole STARKs with Poseidon2'() {
    await checkVector('chain');
    await checkChain('goldilocks', 32, { ...QUICK, hiding: true });
  },

  // lavapipe ends a shader's loops after about 65,000 turns in all, with no error.
  async 'rows too long for one pass'() {
    for (const [hash, columns] of Object.entries({ blake3: 70_001, poseidon2: 9001 })) {
      const row = new BigUint64Array(randomBytes(1, 8 * columns).buffer).map((value) => value % GOLDILOCKS);
      using tree = await commit(gpu.field('goldilocks'), row, { columns, logBlowup: 0, hash });
      same(tree.root, hasher(hash, GOLDILOCKS).hashRow(row), `the ${hash} root`);
    }
  },

  async 'arithmetic with both float multipliers'() {
    // Bun has no global to disguise its adapter by.
    using fast = await (globalThis.GPU ? contextWithFloats : createContext)();
    await checkField(fast.field('secp256k1.fp'), 2n ** 256n - 2n ** 32n - 977n);
    await checkMsm(fast, 'bn254.g2', bn254.G2.Point, 3);
    for (const subject of ['products in the field secp256k1.fp', 'bucket sums on the curve bn254.g2']) {
      assertVariant(fast, subject, fast.info.software ? 'integer' : 'float');
    }
  },

  async 'shared memory'() {
    const { buffer } = new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true });
    same(await gpu.field('goldilocks').square(new BigUint64Array(buffer, 8, 2).fill(3n)), [9n, 9n]);
  },

  async 'a witness in a worker'() {
    await checkEndless();
    await checkEnding();
  },

  'a long upload': () => checkLongUpload(gpu, 10 * 2 ** 20 + 2048),

  async 'a context that is disposed during a call'() {
    const other = await createContext();
    await stillWorks(other);
    const call = other.field('goldilocks').ntt(new BigUint64Array(2));
    await Promise.resolve();
    other.dispose();
    await rejects(call, 'disposed');
    assert.equal((await other.lost).code, 'disposed');
    await stillWorks(gpu);
  },
};

export const names = () => Object.keys(CASES);
export const run = (name) => CASES[name](gpu);
export const isSoftware = async () => [gpu.info.software, !(await isSupported({ software: false }))];
