// What whole jobs compile, how often they wait, and what they report.

import { bls12_381 } from '@noble/curves/bls12-381.js';
import { bn254 } from '@noble/curves/bn254.js';
import { assert } from 'chai';
import { buildBn128 } from 'ffjavascript';
import { loadProver } from 'primeshade/groth16';
import { commit } from 'primeshade/stark';
import { syntheticFiles } from '../../../harness/synthetic-key.ts';
import { encoder, someMultiples } from '../checks/msm.js';
import { countWaits, holdCompilation, together, wrap } from '../inject.js';
import { contextOnSharedDevice, gpu } from '../shared-context.js';
import { checkProgress, fixture, GOLDILOCKS, mod, power, range, rejects, same, seeded, until } from '../support.js';

const [zkey, wtns] = [await fixture('bn254-past.zkey'), await fixture('bn254-past.wtns')];
const g1 = encoder(bn254.G1.Point);
const [points, scalars] = [g1.points(someMultiples(3)), g1.scalars([1n, 2n, 3n])];
const words = new BigUint64Array(64).fill(3n);

const POINT_KERNELS = ['curve/import', 'msm/accumulate', 'msm/reduce'];
const MSM_KERNELS = [...POINT_KERNELS, 'msm/scalars', 'msm/sort', 'msm/scan'];
const PROOF_KERNELS = [
  ...MSM_KERNELS,
  ...POINT_KERNELS,
  ...['ntt/radix2', 'ntt/powers', 'groth16/check', 'groth16/evaluate', 'groth16/products'],
];

const JOBS = {
  'a proof': [async (gpu) => (await loadProver(gpu, zkey)).prove(wtns), PROOF_KERNELS],
  'an MSM': [(gpu) => gpu.curve('bn254.g1').msm(points, scalars), MSM_KERNELS],
  'a commitment': [
    (gpu) => commit(gpu.field('goldilocks'), words, { columns: 4, logBlowup: 1, hash: 'blake3' }),
    ['ntt/radix16', 'ntt/powers', 'field/columns', 'stark/leaves', 'stark/nodes'],
  ],
  'a big-endian commitment': [
    (gpu) => commit(gpu.field('goldilocks', { endian: 'big' }), words, { logBlowup: 0, hash: 'blake3' }),
    ['field/swap_bytes', 'ntt/radix16', 'ntt/powers', 'stark/leaves', 'stark/nodes'],
  ],
  'a product': [(gpu) => gpu.field('goldilocks').square(words), ['field/product']],
  'a big-endian inverse': [
    (gpu) => gpu.field('goldilocks', { endian: 'big' }).inv(words),
    ['field/swap_bytes', 'field/inverse_up', 'field/inverse_down', 'field/power'],
  ],
  'a bytewise sum': [(gpu) => gpu.bytewise().add(scalars, scalars), ['bytewise/wrapping']],
};

/**
 * The pipelines that a context's own work dispatches. Each self-test has a queue of its own, and so its own buffer of
 * parameters, which is made after this begins to watch.
 */
function watchDispatches() {
  const [dispatched, testParameters, testGroups] = [new Set(), new WeakSet(), new WeakSet()];
  let pipeline;
  const watching = together(
    wrap(GPUDevice.prototype, 'createBuffer', (create, descriptor) => {
      const buffer = create(descriptor);
      testParameters.add(buffer);
      return buffer;
    }),
    wrap(GPUDevice.prototype, 'createBindGroup', (create, descriptor) => {
      const group = create(descriptor);
      if (testParameters.has(descriptor.entries[0].resource.buffer)) testGroups.add(group);
      return group;
    }),
    wrap(GPUComputePassEncoder.prototype, 'setPipeline', (set, given) => {
      pipeline = given;
      set(given);
    }),
    wrap(GPUComputePassEncoder.prototype, 'setBindGroup', (set, index, group, ...offsets) => {
      if (!testGroups.has(group)) dispatched.add(pipeline);
      set(index, group, ...offsets);
    }),
  );
  return Object.assign(dispatched, watching);
}

const suite = {};
for (const [name, [job, kernels]] of Object.entries(JOBS)) {
  suite[`${name} compiles its kernels together and once, and dispatches them all`] = async () => {
    using gpu = await contextOnSharedDevice();
    using compilation = holdCompilation();
    using dispatched = watchDispatches();
    const running = job(gpu);
    // The probe of the GPU's speed compiles with a context's first job, and runs on a queue of its own.
    const compiled = [...kernels, 'gpu/probe'];
    await until(() => compilation.names.length >= compiled.length);
    compilation.release();
    await running;
    assert.sameMembers(compilation.names, compiled);
    assert.sameMembers(
      compilation.pipelines.filter((pipeline) => dispatched.has(pipeline)).map(({ label }) => label),
      kernels,
    );
  };
}

async function waitsOf(call) {
  await call();
  using counts = countWaits();
  await call();
  return [counts.waits, counts.readbacks];
}

/** The fraction at which each stage starts. */
async function progressOf(call) {
  const { reports } = await checkProgress(call);
  return Object.fromEntries(reports.toReversed().map(({ stage, fraction }) => [stage, fraction]));
}

export const FULL_ONLY = ['a point is checked wherever it lies among the pieces of an upload'];

export default {
  ...suite,

  async 'an MSM, a key, a proof and a commitment each wait once'() {
    const G = gpu.curve('bn254.g1');
    using bases = await G.upload(points);
    assert.deepEqual(await waitsOf(() => G.msm(points, scalars)), [1, 2]);
    assert.deepEqual(await waitsOf(() => bases.msm(scalars)), [1, 1]);
    assert.deepEqual(await waitsOf(async () => (await loadProver(gpu, zkey)).dispose()), [1, 5]);
    // The sums of each group come back together, that over the public signals too.
    for (const files of [{ zkey, wtns }, await syntheticFiles(await buildBn128(true), 32, 17)]) {
      // Each proves once, since a second proof starts the key's tables, which have waits of their own.
      const provers = [await loadProver(gpu, files.zkey), await loadProver(gpu, files.zkey)];
      const proveOnce = async () => {
        using prover = provers.pop();
        await prover.prove(files.wtns);
      };
      assert.deepEqual(await waitsOf(proveOnce), [1, 2]);
    }
    const [commitment] = JOBS['a commitment'];
    assert.deepEqual(await waitsOf(async () => (await commitment(gpu)).dispose()), [1, 2]);
    using tight = await contextOnSharedDevice({ memoryBudget: 2 ** 20 });
    assert.deepEqual(await waitsOf(async () => (await commitment(tight)).dispose()), [2, 2]);
  },

  async "compilation takes most of a cold key's progress, and none of a warm one's"() {
    using fresh = await contextOnSharedDevice();
    const cold = await progressOf((options) => loadProver(fresh, zkey, options));
    assert(cold.upload === 0 && cold.compile < 0.01 && cold.check > 0.9, JSON.stringify(cold));
    assert.hasAllKeys(await progressOf((options) => loadProver(fresh, zkey, options)), ['upload', 'check']);
    const prover = await loadProver(fresh, zkey);
    assert.hasAllKeys(await progressOf((options) => prover.prove(wtns, options)), [
      'upload',
      'constraints',
      'msm',
      'verify',
    ]);
    const commitment = (options) =>
      commit(fresh.field('goldilocks'), words, { logBlowup: 0, hash: 'blake3', ...options });
    assert.hasAllKeys(await progressOf(commitment), ['upload', 'compile', 'extend', 'hash']);
  },

  async 'a cold kernel holds up only the work that depends on it'() {
    using fresh = await contextOnSharedDevice();
    const F = fresh.field('goldilocks');
    await F.neg(words);
    using compilation = holdCompilation((name) => name === 'field/product');
    const [cold, operand, bystander] = range(3).map(() => F.upload(words));
    // The copy's buffer is free again, but its commands are held.
    cold.clone().square().dispose();
    const held = cold.mul(operand).read();
    same(await bystander.clone().add(operand).read(), Array(64).fill(6n));
    const overwritten = operand.neg().read();
    same(await bystander.add(bystander).read(), Array(64).fill(6n));
    assert.equal(await Promise.race([held, overwritten, 'held']), 'held');
    compilation.release();
    same(await held, Array(64).fill(9n));
    same(await overwritten, Array(64).fill(GOLDILOCKS - 3n));
  },

  async 'random calls give the results of their own order, whichever overtake'() {
    const OPERATIONS = [
      [(a, b) => a.add(b), (a, b) => a + b],
      [(a, b) => a.sub(b), (a, b) => a - b],
      [(a) => a.neg(), (a) => -a],
      [(a, b) => (a === b ? a : [b.clone(), a.dispose()][0]), (_, b) => b],
      [(a, b) => a.mul(b), (a, b) => a * b],
      [(a) => a.pow(5n), (a) => power(a, 5n, GOLDILOCKS)],
    ];
    for (const seed of range(6)) {
      using fresh = await contextOnSharedDevice();
      const [F, next] = [fresh.field('goldilocks'), seeded(seed)];
      await F.neg(words);
      using powers = holdCompilation((name) => name === 'field/power');
      using products = holdCompilation((name) => name === 'field/product');
      const values = range(24).map(() => BigInt(next()));
      const [vectors, reads] = [values.map((value) => F.upload(BigUint64Array.of(value))), []];
      for (const step of range(120)) {
        const [a, b] = [next() % 24, next() % 24];
        const [apply, answer] = OPERATIONS[next() % (step % 5 ? 4 : 6)];
        [vectors[a], values[a]] = [apply(vectors[a], vectors[b]), mod(answer(values[a], values[b]), GOLDILOCKS)];
        if (step % 7 === 0) reads.push([vectors[b].read(), values[b]]);
        if (step % 10 === 0) await new Promise((resolve) => setTimeout(resolve, 5));
        if (step === 60) [powers, products][seed % 2].release();
      }
      for (const compilation of [powers, products]) compilation.release();
      for (const [read, value] of [...reads, ...vectors.map((vector, index) => [vector.read(), values[index]])]) {
        same(await read, [value], `a value with seed ${seed}`);
      }
    }
  },

  async 'a point is checked wherever it lies among the pieces of an upload'() {
    // Points of 96 bytes straddle the pieces. Most are infinity, which a software adapter passes quickly.
    const [G, bytes] = [gpu.curve('bls12_381.g1'), encoder(bls12_381.G1.Point)];
    const [point, count, straddling] = [bytes.points([5n]), 70_000, Math.floor(2 ** 21 / 96)];
    const [data, values] = [new Uint8Array(96 * count), new Uint8Array(32 * count)];
    const indices = [0, straddling - 1, straddling, straddling + 1, 2 * straddling, count - 1];
    for (const index of indices) {
      data.set(point, 96 * index);
      values[32 * index] = 3;
    }
    // The first call may find the kernel cold, and the second does not.
    for (const _ of range(2)) same(await G.msm(data, values), bytes.sum([5n], [3n * BigInt(indices.length)]));
    for (const index of indices) {
      await rejects(
        G.upload(data.with(96 * index, point[0] ^ 1)),
        'invalid-input',
        new RegExp(`index ${index} is not`),
      );
    }
    await rejects(G.msm(data.with(96, 1), values.with(32, 1)), 'invalid-input', /index 1 is not/);
  },
};
