// A faulty GPU gives right answers or typed errors, and nothing else.

import { assert } from 'chai';
import { createContext, isSupported } from 'primeshade';
import {
  captureDevices,
  disguiseAdapter,
  dropSubmits,
  refuseBuffers,
  throwOnRelease,
  watchBuffers,
  withoutNewLimits,
  wrap,
} from '../inject.js';
import { range, rejects, same, stillWorks, throws } from '../support.js';

const words = (length) => new BigUint64Array(length).fill(3n);

export const FULL_ONLY = [
  'each of two faults is reported, by a read or by sync',
  'sync notices a dropped submit too',
  'on a full GPU, a retry works once something is disposed',
];

export default {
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

  async 'each of two faults is reported, by a read or by sync'() {
    using gpu = await createContext();
    const F = gpu.field('goldilocks');
    await F.ready();
    using first = F.upload(words(4));
    using second = F.upload(words(4));
    for (const vector of [first, second]) {
      using _ = wrap(GPUComputePassEncoder.prototype, 'dispatchWorkgroups', (dispatch) => dispatch(2 ** 32 - 1));
      vector.square();
      await new Promise((resolve) => setTimeout(resolve));
    }
    await rejects(first.read(), 'internal');
    await rejects(gpu.sync(), 'internal');
    await gpu.sync();
  },

  async 'whichever submit the system drops, the read that follows rejects'() {
    const work = async (F) => {
      using vector = F.upload(words(4));
      await Promise.resolve(vector.square());
      using copy = vector.clone();
      await new Promise((resolve) => setTimeout(resolve));
      return await copy.neg().neg().read();
    };
    for (let dropped = 0, count = 1; dropped < count; dropped++) {
      using gpu = await createContext();
      const F = gpu.field('goldilocks');
      // This also leaves the right answer in every buffer that the next run reuses.
      await work(F);
      {
        using submits = dropSubmits(() => false);
        same(await work(F), [9n, 9n, 9n, 9n]);
        count = submits.count;
      }
      assert.isAbove(count, 1);
      using _ = dropSubmits((index) => index === dropped);
      await rejects(work(F), 'device-lost', /dropped work/);
      assert.match((await gpu.lost).message, /dropped work/);
    }
  },

  async 'of sums that share a readback, a fault rejects its own, and a dropped submit is noticed'() {
    using gpu = await createContext();
    const F = gpu.field('goldilocks');
    using spoilt = F.upload(words(4)).square();
    using bystander = F.upload(words(4));
    await spoilt.sum();
    {
      using _ = wrap(GPUComputePassEncoder.prototype, 'dispatchWorkgroups', (dispatch) => dispatch(2 ** 32 - 1));
      spoilt.square();
      await new Promise((resolve) => setTimeout(resolve));
    }
    const sums = [bystander.sum(), rejects(spoilt.sum(), 'internal'), bystander.sum()];
    const [before, , after] = await Promise.all(sums);
    assert.deepEqual([before, after], [12n, 12n]);
    await gpu.sync();

    // The staging buffer still holds this answer.
    using _ = dropSubmits((index) => index === 0);
    await rejects(bystander.sum(), 'device-lost', /dropped work/);
  },

  async 'sync notices a dropped submit too'() {
    using gpu = await createContext();
    await gpu.field('goldilocks').ready();
    using _ = dropSubmits((index) => index === 0);
    gpu.field('goldilocks').upload(words(4)).neg();
    await rejects(gpu.sync(), 'device-lost', /dropped work/);
  },

  async 'lost waits for the end of the device, with no call in progress'() {
    using devices = captureDevices();
    const [destroyed, disposed] = [await createContext(), await createContext()];
    await destroyed.sync();
    assert.equal(await Promise.race([destroyed.lost, disposed.lost, 'waiting']), 'waiting');
    devices[0].destroy();
    disposed.dispose();
    await rejects(Promise.reject(await destroyed.lost), 'device-lost');
    await rejects(Promise.reject(await disposed.lost), 'disposed');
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
      assert.equal((await gpu.lost).code, 'device-lost');
      throws(() => F.upload(words(1)), 'device-lost');
    }
    using gpu = await createContext();
    await stillWorks(gpu);
  },

  async 'an exception from destroy or unmap harms nothing'() {
    using releases = throwOnRelease();
    const gpu = await createContext();
    await stillWorks(gpu);
    const call = gpu.field('goldilocks').neg(words(1));
    await Promise.resolve();
    gpu.dispose();
    await rejects(call, 'disposed');
    assert.hasAllKeys(releases.thrown, ['GPUDevice.destroy', 'GPUBuffer.destroy', 'GPUBuffer.unmap']);
  },

  async 'a refused allocation gives out-of-memory, and a smaller call then works'() {
    using gpu = await createContext();
    const F = gpu.field('goldilocks');
    {
      using _ = refuseBuffers((size) => size > 2 ** 17);
      await rejects(F.neg(words(2 ** 15)), 'out-of-memory');
      await rejects(F.lde(words(2 ** 10), { logBlowup: 5 }), 'out-of-memory');
      same(await F.square(words(2)), [9n, 9n]);
    }
    assert((await F.square(words(2 ** 15))).every((value) => value === 9n));
  },

  async 'on a full GPU, a retry works once something is disposed'() {
    const MIB = 2 ** 20;
    using gpu = await createContext();
    const F = gpu.field('goldilocks');
    await F.ready();
    using buffers = watchBuffers();
    using _ = refuseBuffers((size) => buffers.bytes + size > 4 * MIB);
    const upload = (mebibytes) => F.upload(words((mebibytes * MIB) / 8));
    const held = range(3).map(() => upload(1));
    {
      using _refused = upload(2);
      await rejects(gpu.sync(), 'out-of-memory');
    }
    for (const vector of held.slice(1)) vector.dispose();
    using _retried = upload(2);
    await gpu.sync();
  },

  async 'some time after a refusal, calls of different sizes keep their buffers again'() {
    using gpu = await createContext();
    const F = gpu.field('goldilocks');
    {
      using _ = refuseBuffers((size) => size === 2 ** 16);
      await rejects(F.neg(words(2 ** 13)), 'out-of-memory');
    }
    for (const _ of range(1024)) F.upload(words(1)).dispose();
    const calls = async () => [await F.neg(words(4096)), await F.neg(words(1024))];
    await calls();
    using buffers = watchBuffers();
    await calls();
    assert.equal(buffers.made, 0);
  },

  async 'isSupported can leave out a software adapter'() {
    for (const software of [true, false]) {
      using _ = disguiseAdapter({ software });
      assert.deepEqual(
        await Promise.all([undefined, {}, { software: true }, null].map(isSupported)),
        Array(4).fill(true),
      );
      assert.equal(await isSupported({ software: false }), !software);
    }
    using _ = wrap(GPU.prototype, 'requestAdapter', async (request) => {
      const info = {
        vendor: '4318',
        architecture: '',
        description: 'llvmpipe (LLVM 15.0.6)',
        isFallbackAdapter: false,
      };
      return Object.defineProperty(await request(), 'info', { value: info });
    });
    assert.isFalse(await isSupported({ software: false }));
    using gpu = await createContext();
    assert.include(gpu.info, { software: true, vendor: 'nvidia' });
  },

  async 'an adapter that lacks the per-stage storage limits still opens'() {
    using _ = withoutNewLimits();
    using gpu = await createContext();
    await stillWorks(gpu);
  },

  async 'an adapter whose largest buffer is no safe integer still opens'() {
    using _ = wrap(GPU.prototype, 'requestAdapter', async (request) => {
      const adapter = await request();
      const limits = { maxBufferSize: 2 ** 64 };
      for (const name in adapter.limits) limits[name] ??= adapter.limits[name];
      return Object.defineProperty(adapter, 'limits', { value: limits });
    });
    using _lenient = wrap(GPUAdapter.prototype, 'requestDevice', (request, { requiredLimits }) => {
      assert.equal(requiredLimits.maxBufferSize, Number.MAX_SAFE_INTEGER);
      return request({ requiredLimits: { ...requiredLimits, maxBufferSize: undefined } });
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
