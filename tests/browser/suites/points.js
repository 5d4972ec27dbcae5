// Operations on single points through the browser's shader compiler and the float multiplier, against noble-curves.

import { bls12_381 } from '@noble/curves/bls12-381.js';
import { secp256k1 } from '@noble/curves/secp256k1.js';
import { assert } from 'chai';
import { encoder, someMultiples } from '../checks/msm.js';
import { checkPoints } from '../checks/points.js';
import { contextOnSharedDevice, gpu } from '../shared-context.js';
import { assertVariant, byTier, checkLongCall, randomNumbers, range, rejects, same, toBytes } from '../support.js';

/** Those whose compressed format noble-curves has. The native tests have every curve. */
const CURVES = {
  secp256k1: [secp256k1.Point, { endian: 'big' }],
  'bls12_381.g1': [bls12_381.G1.Point, { montgomery: true }],
  ...byTier({}, { 'bls12_381.g2': [bls12_381.G2.Point, {}] }),
};
const k1 = encoder(secp256k1.Point);

const suite = {};
for (const [name, [Point, options]] of Object.entries(CURVES)) {
  suite[name] = async () => {
    const { logs, compressed } = await checkPoints(gpu, name, Point, options);
    const infinity = name === 'secp256k1' ? new Uint8Array(33) : Point.ZERO.toBytes(true);
    same(
      compressed,
      logs.flatMap((log) => [...(log ? Point.BASE.multiply(log).toBytes(true) : infinity)]),
    );
    assertVariant(gpu, `sums and multiples of points on the curve ${name}`, 'float');
    assertVariant(gpu, `the decompression of points on the curve ${name}`, 'float');
  };
}

export default {
  ...suite,

  async 'results take the class of the first input, and one point or scalar stands for all'() {
    const [G, words] = [gpu.curve('secp256k1'), (multiples) => new BigUint64Array(k1.points(multiples).buffer)];
    assert.deepEqual(await G.add(words([1n]), k1.points([2n])), words([3n]));
    assert.deepEqual(await G.mul(words([2n]), k1.scalars([3n, 4n])), words([6n, 8n]));
    assert.deepEqual(await G.mul(words([2n, 3n]), k1.scalars([4n])), words([8n, 12n]));
    assert.deepEqual(await G.mul(G.generator, new Uint8Array()), new Uint8Array());
    const compressed = await G.compress(words([1n, 2n, 3n, 0n]));
    assert.instanceOf(compressed, Uint8Array);
    using bases = await G.upload(new Uint32Array(compressed.buffer), { compressed: true, precompute: true });
    assert.deepEqual(await bases.read(), new Uint32Array(k1.points([1n, 2n, 3n, 0n]).buffer));
    G.generator.fill(0);
    same(G.generator, k1.points([1n]));
  },

  async 'a batch takes an array or a Vector, and precomputed bases take fewer rows'() {
    const [multiples, values] = [someMultiples(9), randomNumbers(3, 7 * 3, 31)];
    const column = (index) => values.filter((_, place) => place % 3 === index);
    const expected = range(3).flatMap((index) => [...k1.sum(multiples, column(index))]);
    for (const precompute of [false, true]) {
      using bases = await gpu.curve('secp256k1').upload(k1.points(multiples), { precompute });
      using vector = gpu.field('secp256k1.fr').upload(k1.scalars(values));
      same(await bases.msmBatch(k1.scalars(values), { columns: 3 }), expected);
      same(await bases.msmBatch(vector, { columns: 3 }), expected);
      same(await bases.msmBatch(k1.scalars(column(0))), expected.slice(0, 64));
    }
  },

  async 'each is a long call, under lowered limits'() {
    using small = await contextOnSharedDevice({ limits: { maxStorageBufferBindingSize: 512 }, memoryBudget: 2 ** 14 });
    const [G, multiples] = [small.curve('secp256k1'), someMultiples(9)];
    const [points, doubles] = [k1.points(multiples), k1.points(multiples.map((log) => 2n * log))];
    same(await checkLongCall(small, (options) => G.add(points, points, options)), doubles);
    same(await checkLongCall(small, (options) => G.mul(points, k1.scalars([2n]), options)), doubles);
    const compressed = await checkLongCall(small, (options) => G.compress(points, options));
    same(await checkLongCall(small, (options) => G.decompress(compressed, options)), points);
    const upload = (options) => G.upload(points, Object.assign(Object.create(options), { precompute: true }));
    await checkLongCall(small, upload, 1);
    {
      using bases = await upload({});
      same(await checkLongCall(small, (options) => bases.read(options)), points);
    }
    assert.equal(small.memoryUsed, 0);
    await rejects(G.mul(G.generator, new Uint8Array(32 * 200)), 'too-large', /memoryBudget/);
  },

  async 'bad input is named'() {
    const [G, B] = [gpu.curve('secp256k1'), gpu.curve('bls12_381.g1', { montgomery: true })];
    const compressed = await G.compress(k1.points([1n, 2n]));
    await rejects(G.decompress(compressed.with(33, 4)), 'invalid-input', /index 1 has impossible flag bits.*SEC 1/);
    await rejects(G.decompress(compressed.slice().fill(255, 34)), 'invalid-input', /index 1 has an x of p or more/);
    await rejects(G.decompress(compressed.slice().fill(0, 34)), 'invalid-input', /index 1 has an x that no point/);
    await rejects(G.decompress(k1.points([1n])), 'invalid-input', /64 bytes.*multiple of 33/);
    await rejects(G.decompress(compressed, { checkSubgroup: 'no' }), 'invalid-input', /checkSubgroup.*true or false/);
    await rejects(G.upload(compressed, { compresed: true }), 'invalid-input', /"compresed" is unknown/);
    await rejects(G.add(G.generator, [1n, 2n]), 'invalid-input', /b is an Array/);

    // (0, 2) has order 3.
    const outside = new Uint8Array(48).with(0, 0x80);
    await rejects(B.decompress(outside), 'invalid-input', /index 0 is outside the subgroup/);
    await rejects(B.upload(outside, { compressed: true }), 'invalid-input', /index 0 is outside the subgroup/);
    (await B.upload(outside, { compressed: true, checkSubgroup: false })).dispose();
    const point = await B.decompress(outside, { checkSubgroup: false });
    same(gpu.field('bls12_381.fp', { montgomery: true }).decode(point), [0n, 2n]);
    const withOutside = Uint8Array.of(...B.generator, ...point);
    await rejects(B.msm(withOutside, toBytes([5n, 1n], 32)), 'invalid-input', /sum is outside the subgroup/);

    const bases = await G.upload(G.generator);
    await rejects(bases.msmBatch(k1.scalars([1n]), { columns: 0 }), 'invalid-input', /columns/);
    await rejects(bases.msmBatch(k1.scalars([1n]), { columns: 2 }), 'invalid-input', /cuts a row/);
    await rejects(bases.msm(k1.scalars([1n]), { columns: 1 }), 'invalid-input', /"columns" is unknown/);
    bases.dispose();
    await rejects(bases.read(), 'disposed');
  },
};
