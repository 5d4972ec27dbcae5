// MSMs through the browser's shader compiler and the float multiplier, against noble-curves.

import { bls12_381 } from '@noble/curves/bls12-381.js';
import { bn254 } from '@noble/curves/bn254.js';
import { secp256k1 } from '@noble/curves/secp256k1.js';
import { assert } from 'chai';
import { checkMsm, encoder, someMultiples } from '../checks/msm.js';
import { contextOnSharedDevice, gpu } from '../shared-context.js';
import { assertVariant, byTier, checkLongCall, randomNumbers, range, rejects, same, throws } from '../support.js';

const CURVES = {
  'bn254.g1': [bn254.G1.Point, {}],
  'bn254.g2': [bn254.G2.Point, { montgomery: true }],
  secp256k1: [secp256k1.Point, { endian: 'big' }],
  'bls12_381.g1': [bls12_381.G1.Point, { endian: 'big', montgomery: true }],
  'bls12_381.g2': [bls12_381.G2.Point, {}],
};

const g1 = encoder(bn254.G1.Point);

const suite = {};
for (const [name, [Point, options]] of Object.entries(CURVES)) {
  suite[name] = async () => {
    const [G, bytes, r] = [gpu.curve(name, options), encoder(Point, options), Point.Fn.ORDER];
    const check = async (multiples, values, what) =>
      same(await G.msm(bytes.points(multiples), bytes.scalars(values)), bytes.sum(multiples, values), what);
    for (const size of [0, 1, 2, 15, 17, ...byTier([], [2 ** 12 + 1, 2 ** 17 - 1])]) {
      await checkMsm(gpu, name, Point, size, options);
    }
    await check(someMultiples(6), [0n, 1n, r - 1n, r, 2n ** 256n - 1n, 2n ** 128n], 'edge scalars');
    await check(
      someMultiples(30),
      range(30).map((index) => (index % 9 ? BigInt(index % 2) : 2n ** BigInt(9 * index))),
      'sparse scalars',
    );
    await check(someMultiples(200), Array(200).fill(r - 1n), 'one crowded bucket');
    await check([5n, 5n, 0n, -5n, 7n, -7n], Array(6).fill(0xabcdefn), 'equal, opposite and infinite points');
    await check([5n, -5n], [r - 2n, r - 2n], 'a sum of infinity');
    assertVariant(gpu, `bucket sums on the curve ${name}`, 'float');
  };
}

export const FULL_ONLY = ['lowered limits, progress and abort'];

export default {
  ...suite,

  async 'resident bases take fewer scalars, or a Vector as it is at the call'() {
    const [multiples, values] = [someMultiples(20), randomNumbers(1, 16, 31)];
    using bases = await gpu.curve('bn254.g1').upload(new Uint32Array(g1.points(multiples).buffer));
    const expected = new Uint32Array(g1.sum(multiples, values).buffer);
    assert.equal(bases.length, 20);
    assert.deepEqual(await bases.msm(g1.scalars(values)), expected);
    for (const F of [gpu.field('bn254.fr'), gpu.field('bn254.fr', { endian: 'big', montgomery: true })]) {
      const vector = F.upload(F.encode(values));
      const summing = bases.msm(vector);
      vector.square().dispose();
      assert.deepEqual(await summing, expected);
    }
  },

  async 'lowered limits, progress and abort'() {
    using small = await contextOnSharedDevice({ limits: { maxStorageBufferBindingSize: 4096 }, memoryBudget: 2 ** 15 });
    const [G, multiples, values] = [small.curve('bn254.g1'), someMultiples(70), randomNumbers(2, 70, 2)];
    const [points, scalars] = [g1.points(multiples), g1.scalars(values)];
    same(await checkLongCall(small, (options) => G.msm(points, scalars, options)), g1.sum(multiples, values));
    await checkLongCall(small, (options) => G.upload(points, options));
    assert.equal(small.memoryUsed, 0);
    // The budget has no room for these side by side.
    for (const sum of await Promise.all(range(6).map(() => G.msm(points, scalars))))
      same(sum, g1.sum(multiples, values));
    const onProgress = () => assert.fail('a call with no room for its scratch has started');
    await rejects(
      G.msm(new Uint8Array(64 * 341), new Uint8Array(32 * 341), { onProgress }),
      'too-large',
      /memoryBudget/,
    );
  },

  async 'bad input is named'() {
    const [G, points, scalars] = [gpu.curve(' BN254.G1 '), g1.points(someMultiples(3)), g1.scalars([1n, 2n, 3n])];
    const bases = await G.upload(points);
    await rejects(G.msm(points, scalars.subarray(32)), 'invalid-input', /3 points and 2 scalars/);
    await rejects(G.upload(points.with(130, 0)), 'invalid-input', /index 2 is not on the curve/);
    await rejects(gpu.curve('bn254.g1', { montgomery: true }).upload(points), 'invalid-input', /index 0.*Montgomery/);
    await rejects(bases.msm(new Uint8Array(128)), 'invalid-input', /4 scalars; expected at most 3/);
    await rejects(bases.msm(gpu.field('goldilocks').upload(scalars)), 'invalid-input', /goldilocks; expected bn254.fr/);
    await rejects(bases.msm(scalars, { signal: true }), 'invalid-input', /AbortSignal/);
    throws(() => gpu.curve('bn128'), 'invalid-input', /expected one of bn254.g1/);
    const borrowed = scalars.slice();
    const summing = bases.msm(borrowed);
    borrowed.buffer.transfer();
    await rejects(summing, 'invalid-input', /detached/);
    bases.dispose();
    await rejects(bases.msm(scalars), 'disposed');
  },
};
