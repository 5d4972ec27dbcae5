import { assert } from 'chai';
import { createContext } from 'primeshade';
import { watchBuffers, wrap } from '../inject.js';
import { byTier, collectGarbage, range, rejects } from '../support.js';

let wasmMemory;
{
  using _ = wrap(WebAssembly, 'instantiate', async (instantiate, ...args) => {
    const result = await instantiate(...args);
    wasmMemory = result.instance.exports.memory;
    return result;
  });
  (await createContext()).dispose();
}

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
    assert.isAtMost(late.wasm, early.wasm + 2 * 65_536);
  },

  async 'a Vector that is dropped is freed when it is collected'() {
    using gpu = await createContext();
    const drop = () => gpu.field('goldilocks').upload(new BigUint64Array(1000)).length;
    drop();
    assert.equal(gpu.memoryUsed, 8000);
    await collectGarbage();
    assert.equal(gpu.memoryUsed, 0);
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
