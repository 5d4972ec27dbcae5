import { assert } from 'chai';
import { createContext } from 'primeshade';
import { commit } from 'primeshade/stark';
import { watchBuffers, wrap } from '../inject.js';
import {
  byTier,
  collectGarbage,
  GOLDILOCKS,
  randomBytes,
  range,
  rejects,
  same,
  stillWorks,
  throws,
} from '../support.js';

let wasmMemory;
{
  using _ = wrap(WebAssembly, 'instantiate', async (instantiate, ...args) => {
    const result = await instantiate(...args);
    wasmMemory = result.instance.exports.memory;
    return result;
  });
  (await createContext()).dispose();
}

const MIB = 2 ** 20;

/** How many calls are taken, with no await, before one is refused. */
function queueUntilRefused(vector) {
  let count = 0;
  throws(
    () => {
      for (; count < 10_000_000; count++) vector.neg();
    },
    'too-large',
    /too much work is waiting.*1048576 commands/,
  );
  assert.isAbove(count, 900_000);
  return count;
}

export const FULL_ONLY = [
  'ten thousand mixed calls leave GPU and wasm memory flat',
  'work that nobody can read makes way, even before its kernels are ready',
  'a transform stays within its budget, and bulk data stays out of wasm memory',
];

export default {
  async 'ten thousand mixed calls leave GPU and wasm memory flat'() {
    using buffers = watchBuffers();
    using gpu = await createContext();
    const [F, B] = [gpu.field('goldilocks'), gpu.bytewise(251n)];
    // Twenty calls to a round.
    const round = async (index) => {
      const data = new BigUint64Array(2 ** (index % 4)).fill(BigInt(index));
      using a = gpu.field('goldilocks').upload(data);
      using b = a.clone().add(a).neg().scale(3n).sub(a).square().negLazy();
      using c = b
        .mul(a)
        .ntt({ shift: BigInt(1 + index) })
        .lde({ logBlowup: 0 });
      const bytes = Uint8Array.of(index % 251);
      await Promise.all([
        c.read(),
        F.sub(data, data),
        B.addMod(bytes, bytes),
        rejects(F.pow(data, -1n), 'invalid-input'),
      ]);
    };
    const rounds = async (first, count) => {
      for (const batch of range(count / 10))
        await Promise.all(range(10).map((index) => round(first + 10 * batch + index)));
      await collectGarbage();
      return { used: gpu.memoryUsed, allocated: buffers.bytes, wasm: wasmMemory.buffer.byteLength };
    };
    const early = await rounds(0, 200);
    const late = await rounds(200, 500);
    assert.equal(late.used, early.used);
    assert.isAtMost(late.allocated, early.allocated + 4096);
    assert.isAtMost(late.wasm, early.wasm + 8 * 65_536);
  },

  async 'a Vector that is dropped is freed when it is collected'() {
    using gpu = await createContext();
    const drop = () => gpu.field('goldilocks').upload(new BigUint64Array(1000)).length;
    drop();
    assert.equal(gpu.memoryUsed, 8000);
    await collectGarbage();
    assert.equal(gpu.memoryUsed, 0);
  },

  async 'a full budget never traps data'() {
    for (const [name, endian, bytes] of [
      ['goldilocks', 'big', 600 * 1024],
      ['goldilocks', 'little', MIB],
      [2n ** 89n - 1n, 'big', MIB - 16],
    ]) {
      using gpu = await createContext({ memoryBudget: MIB });
      // Each element's top bytes are zero, so it is below the modulus.
      const F = gpu.field(name, { endian });
      const data = randomBytes(1, bytes).map((byte, place) => (place % 4 === (endian === 'big' ? 0 : 3) ? 0 : byte));
      using vector = F.upload(data);
      same(await vector.read(), data);
      same(await vector.read(), data);
    }
  },

  async 'work that nobody can read makes way, even before its kernels are ready'() {
    const x = new BigUint64Array((600 * 1024) / 8).fill(1n);
    {
      using gpu = await createContext({ memoryBudget: MIB });
      const F = gpu.field('goldilocks');
      F.upload(x).neg().dispose();
      using vector = F.upload(x);
      assert((await vector.neg().read()).every((value) => value === GOLDILOCKS - 1n));
    }
    using gpu = await createContext({ memoryBudget: MIB });
    const call = (options) =>
      commit(gpu.field('goldilocks'), x.subarray(0, 2 ** 15), {
        columns: 32,
        logBlowup: 0,
        hash: 'blake3',
        ...options,
      });
    for (const _ of range(4)) {
      const controller = new AbortController();
      const committing = call({ signal: controller.signal });
      await Promise.resolve();
      controller.abort('stop');
      assert.equal(await committing.catch((reason) => reason), 'stop');
    }
    using tree = await call();
    same((await tree.open([5]))[0].row, x.subarray(0, 32));
  },

  async 'waiting work reuses any number of freed buffers'() {
    using gpu = await createContext({ memoryBudget: 2 * MIB });
    const vectors = range(200).map(() => gpu.field('goldilocks').upload(new BigUint64Array(512).fill(1n)));
    for (const _ of range(4)) {
      const copies = vectors.map((vector) => vector.clone());
      for (const [index, copy] of copies.entries()) vectors[index].add(copy);
      for (const copy of copies) copy.dispose();
    }
    same(await vectors.at(-1).read(), Array(512).fill(16n));
  },

  async 'too much waiting work is refused, and the module lives on'() {
    using gpu = await createContext();
    const F = gpu.field('goldilocks');
    {
      using vector = F.upload(BigUint64Array.of(1n));
      queueUntilRefused(vector);
    }
    await stillWorks(gpu);
    // A software adapter takes minutes to run them all.
    if (byTier(true, gpu.info.software)) return;
    await F.ready();
    using vector = F.upload(BigUint64Array.of(1n));
    const count = queueUntilRefused(vector);
    same(await vector.read(), [count % 2 ? GOLDILOCKS - 1n : 1n]);
  },

  async 'disposed Vectors leave few buffers behind'() {
    using gpu = await createContext();
    using buffers = watchBuffers();
    const F = gpu.field('goldilocks');
    for (const vector of range(2000).map(() => F.upload(new BigUint64Array(2)))) vector.dispose();
    assert.isAtMost(buffers.bytes, 128 * 16);
  },

  async 'a transform stays within its budget, and bulk data stays out of wasm memory'() {
    const data = new BigUint64Array(byTier(2 ** 18, 2 ** 22)).fill(1n);
    using buffers = watchBuffers();
    using gpu = await createContext({ memoryBudget: 2.25 * data.byteLength });
    const F = gpu.field('goldilocks');
    await F.ntt(data.subarray(0, 16));
    const wasmBytes = wasmMemory.buffer.byteLength;
    assert.equal((await F.ntt(data))[0], BigInt(data.length));
    assert.isAtMost(buffers.peak, 2.25 * data.byteLength + 2 ** 15);
    assert.isBelow(wasmMemory.buffer.byteLength - wasmBytes, data.byteLength / 4);
  },
};
