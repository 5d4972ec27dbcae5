// A faulty GPU gives right answers or typed errors, and nothing else.

import { assert } from 'chai';
import { createContext, isSupported } from 'primeshade';
import { captureDevices, disguiseAdapter, editShaders, refuseBuffersAbove, wrap } from '../inject.js';
import { rejects, same, stillWorks, throws } from '../support.js';

const words = (length) => new BigUint64Array(length).fill(3n);
// Small, so that its kernels compile quickly.
const BABY_BEAR = 2013265921n;
const breakFloats = (code) => code.replaceAll('estimate += u32(high[0]);', 'estimate += u32(high[0] * 1.001);');
const breakIntegers = (code) => code.replaceAll('carry = sums.z +', 'carry = sums.z + (sums.z >> 20u) +');

export default {
  async 'a corrupted float multiplier gives way to the integer one, under waiting work'() {
    using _ = disguiseAdapter({ software: false });
    using shaders = editShaders(breakFloats);
    using gpu = await createContext();
    const F = gpu.field(BABY_BEAR);
    using vector = F.upload(F.encode([-3n, 2n]));
    same(F.decode(await vector.square().ntt().scale(-1n).neg().read()), [13n, 5n]);
    assert.isAbove(shaders.edits, 0);
  },

  async 'with both multipliers corrupted, the error is self-test'() {
    using _ = disguiseAdapter({ software: false });
    using _shaders = editShaders((code) => breakIntegers(breakFloats(code)));
    using gpu = await createContext();
    const F = gpu.field(BABY_BEAR);
    await rejects(F.square(F.encode([1n])), 'self-test', /known answers/);
    await rejects(F.ntt(F.encode([1n, 1n])), 'self-test');
    await rejects(F.ready(), 'self-test');
    await stillWorks(gpu);
  },

  async 'every kernel is under a self-test'() {
    const use = (gpu) =>
      Promise.all([gpu.field('goldilocks').ready(), gpu.bytewise(251n).add(Uint8Array.of(1), Uint8Array.of(1))]);
    const kernels = new Set();
    {
      using _ = editShaders((code, name) => kernels.add(name) && code);
      using gpu = await createContext();
      await use(gpu);
    }
    assert.isAtLeast(kernels.size, 18);
    for (const kernel of kernels) {
      using _ = editShaders((code, name) =>
        name === kernel ? code.replace(/(fn main\(.*\{)/, '$1 if params.first_group == 0u { return; }') : code,
      );
      using gpu = await createContext();
      const [family, F] = [
        kernel.split('/')[0],
        gpu.field('goldilocks', { endian: /swap|columns/.test(kernel) ? 'big' : 'little' }),
      ];
      const call = { field: () => F.neg(words(1)), ntt: () => F.ntt(words(kernel.endsWith('16') ? 16 : 2)) }[family];
      await rejects(call?.() ?? gpu.bytewise(251n).add(Uint8Array.of(1), Uint8Array.of(1)), 'self-test');
    }
  },

  async 'an invalid command rejects what depends on it, and old bytes never come back'() {
    using gpu = await createContext();
    const F = gpu.field('goldilocks');
    await F.square(words(4));
    using spoilt = F.upload(words(4));
    using bystander = F.upload(words(4));
    {
      using _ = wrap(GPUComputePassEncoder.prototype, 'dispatchWorkgroups', (dispatch) => dispatch(2 ** 32 - 1));
      await rejects(F.square(words(4)), 'internal', /workgroup/i);
      spoilt.square();
      await rejects(gpu.sync(), 'internal');
    }
    await rejects(spoilt.read(), 'internal');
    await rejects(bystander.clone().add(spoilt).read(), 'internal');
    same(await bystander.square().read(), [9n, 9n, 9n, 9n]);
    await gpu.sync();
  },

  async 'a device that is destroyed during a call rejects it, and a new context works'() {
    using devices = captureDevices();
    for (const isWarm of [false, true]) {
      const gpu = await createContext();
      const F = gpu.field('goldilocks');
      if (isWarm) await F.square(words(1));
      const call = F.pow(words(2 ** 12), 2n ** 60n);
      devices.at(-1).destroy();
      await rejects(call, 'device-lost', /new context/);
      await rejects(gpu.sync(), 'device-lost');
      throws(() => F.upload(words(1)), 'device-lost');
    }
    using gpu = await createContext();
    await stillWorks(gpu);
  },

  async 'a refused allocation gives out-of-memory, and a smaller call then works'() {
    using gpu = await createContext();
    const F = gpu.field('goldilocks');
    {
      using _ = refuseBuffersAbove(2 ** 17);
      await rejects(F.neg(words(2 ** 15)), 'out-of-memory');
      await rejects(F.lde(words(2 ** 10), { logBlowup: 5 }), 'out-of-memory');
      same(await F.square(words(2)), [9n, 9n]);
    }
    assert((await F.square(words(2 ** 15))).every((value) => value === 9n));
  },

  async 'an adapter that lacks the per-stage storage limits still opens'() {
    const isNew = (name) => /^maxStorage(Buffers|Textures)In(Vertex|Fragment)Stage$/.test(name);
    using _ = wrap(GPU.prototype, 'requestAdapter', async (request, options) => {
      const adapter = await request(options);
      const limits = {};
      for (const name in adapter.limits) if (!isNew(name)) limits[name] = adapter.limits[name];
      return Object.defineProperty(adapter, 'limits', { value: limits });
    });
    using _strict = wrap(GPUAdapter.prototype, 'requestDevice', async (request, descriptor) => {
      if (Object.keys(descriptor.requiredLimits).some(isNew)) throw new DOMException('unknown limit', 'OperationError');
      return request(descriptor);
    });
    using gpu = await createContext();
    await stillWorks(gpu);
  },

  async 'no adapter, or no device, is unsupported'() {
    {
      using _ = wrap(GPU.prototype, 'requestAdapter', async () => null);
      assert.isFalse(await isSupported());
      await rejects(createContext(), 'unsupported', /no adapter; turn on/);
    }
    using _ = wrap(GPUAdapter.prototype, 'requestDevice', () =>
      Promise.reject(new DOMException('busy', 'OperationError')),
    );
    await rejects(createContext(), 'unsupported', /busy/);
  },
};
