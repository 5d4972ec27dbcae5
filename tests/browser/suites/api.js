// What the API promises about arrays, order and lifetime.

import { assert } from 'chai';
import * as primeshade from 'primeshade';
import { GOLDILOCKS, range, rejects, same, stillWorks, throws } from '../support.js';

const { createContext, isSupported } = primeshade;
const gpu = await createContext();
const F = gpu.field('goldilocks');
const words = (...values) => BigUint64Array.from(values, BigInt);

export const FULL_ONLY = ['sixteen calls overlap, one of them invalid'];

export default {
  async 'the package exports only what it supports'() {
    assert.sameMembers(Object.keys(primeshade), ['PrimeshadeError', 'createContext', 'isSupported']);
    assert.isTrue(await isSupported());
    assert.hasAllKeys(gpu.info, ['vendor', 'architecture', 'software', 'limits', 'memoryBudget']);
    assert.isAtLeast(gpu.info.limits.maxStorageBufferBindingSize, 2 ** 27);
  },

  async 'a polynomial product stays on the GPU'() {
    using a = F.upload(words(1, 2, 0, 0));
    using b = F.upload(words(3, 4, 0, 0));
    assert.equal(a.length, 4);
    assert.deepEqual(await a.ntt().mul(b.ntt()).intt().read(), words(3, 10, 8, 0));
  },

  async "a result has its input's class"() {
    class Tagged extends Uint8Array {}
    for (const Class of [Uint8Array, Uint32Array, BigUint64Array, Tagged]) {
      const input = new Class(words(3, 1).buffer);
      using vector = F.upload(input);
      using extended = vector.lde({ logBlowup: 0 });
      for (const result of [await F.scale(input, 1n), await vector.read(), await extended.read()]) {
        assert.equal(result.constructor, Class);
        assert.deepEqual(result, input);
      }
    }
  },

  async 'views at any offset, of any memory and from any realm will do'() {
    const frame = document.body.appendChild(document.createElement('iframe')).contentWindow;
    const shared = new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }).buffer;
    const buffers = [
      new ArrayBuffer(32),
      shared,
      new ArrayBuffer(32, { maxByteLength: 64 }),
      new frame.ArrayBuffer(32),
    ];
    for (const buffer of buffers) {
      const view = new (buffer instanceof frame.ArrayBuffer ? frame.Uint8Array : Uint8Array)(buffer, 3, 16);
      view.set(F.encode([3n, 1n]));
      same(F.decode(await F.ntt(view)), [4n, 2n]);
      using vector = F.upload(words(8, 9));
      assert.equal(await vector.read(view), view);
      same(F.decode(view), [8n, 9n]);
      assert.equal(new Uint8Array(buffer)[19], 0);
    }
  },

  async 'an input may be reused as soon as a call returns, even before the self-test'() {
    using fresh = await createContext();
    const G = fresh.field('goldilocks');
    const input = words(3, 1);
    const results = [G.ntt(input), G.mul(input, input)];
    assert.deepEqual(input, words(3, 1));
    input.fill(0n);
    assert.deepEqual(await Promise.all(results), [words(4, 2), words(9, 1)]);
  },

  async 'a read gives the contents at its call, whatever follows'() {
    for (const G of [F, gpu.field('goldilocks', { endian: 'big' })]) {
      const vector = G.upload(G.encode([3n, 1n]));
      const copy = vector.clone();
      const reads = [vector.read(), vector.square().read(), vector.ntt().read(), copy.read()];
      vector.dispose();
      copy.dispose();
      assert.deepEqual(
        (await Promise.all(reads)).map((data) => G.decode(data)),
        [
          [3n, 1n],
          [9n, 1n],
          [10n, 8n],
          [3n, 1n],
        ],
      );
    }
  },

  async 'sixteen calls overlap, one of them invalid'() {
    const calls = range(16).map((index) => {
      if (index === 7) return rejects(F.ntt(words(1, 2, 3)), 'invalid-input', /3 rows/);
      const length = 2 ** (index % 9);
      const input = new BigUint64Array(length).fill(BigInt(index));
      const [call, answer] = [
        [() => F.ntt(input), (place) => (place ? 0 : index * length)],
        [() => F.add(input, input), () => 2 * index],
        [() => F.pow(input, 3n), () => index ** 3],
      ][index % 3];
      return call().then((result) => same(result, words(...range(length).map(answer))));
    });
    await Promise.all(calls);
  },

  async "the library's own objects are named where they do not belong"() {
    using vector = F.upload(words(1));
    await rejects(F.add(vector, words(1)), 'invalid-input', /a is a Vector/);
    throws(() => vector.add(gpu), 'invalid-input', /is a Context; expected a Vector/);
    throws(() => new Proxy(F, {}).encode([1n]), 'invalid-input', /not a proxy/);
  },

  async 'a result outlives a much larger call'() {
    const small = await F.neg(words(1));
    const large = await F.neg(new BigUint64Array(2 ** 19 + 1).fill(2n));
    assert.deepEqual(small, words(GOLDILOCKS - 1n));
    assert(large.every((value) => value === GOLDILOCKS - 2n));
  },

  async 'equal fields mix, however they were asked for'() {
    using a = gpu.field(GOLDILOCKS).upload(words(2));
    using b = gpu.field(' Goldilocks', { endian: 'little', root: 1753635133440165772n }).upload(words(3));
    assert.deepEqual(await a.mul(b).read(), words(6));
    assert.deepEqual(await gpu.field('goldilocks', { root: -1n }).ntt(words(3, 1), { shift: -1n }), words(2, 4));
  },

  async 'empty arrays give empty arrays'() {
    assert.deepEqual(await Promise.all([F.add(words(), words()), F.inv(words()), F.upload(words()).neg().read()]), [
      words(),
      words(),
      words(),
    ]);
    assert.deepEqual([F.encode([]), F.decode(words())], [new Uint8Array(), []]);
  },

  async 'disposal frees memory, may be repeated, and is reported'() {
    await gpu.sync();
    const before = gpu.memoryUsed;
    const vector = F.upload(new BigUint64Array(1000));
    assert.equal(gpu.memoryUsed, before + 8000);
    vector.dispose();
    vector.dispose();
    assert.equal(gpu.memoryUsed, before);
    throws(() => vector.neg(), 'disposed', /Vector/);
    throws(() => F.upload(words(1)).add(vector), 'disposed', /operand/);
    await rejects(vector.read(), 'disposed');

    const other = await createContext();
    const G = other.field('goldilocks');
    const [kept, pending] = [G.upload(words(1)), G.neg(words(1))];
    other.dispose();
    other.dispose();
    for (const call of [pending, kept.read(), G.ready(), G.neg(words(1)), other.sync()])
      await rejects(call, 'disposed');
    throws(() => other.field('goldilocks'), 'disposed', /context/);
    assert.equal(other.memoryUsed, 0);
    await stillWorks(gpu);
  },
};
