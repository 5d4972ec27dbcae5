// The snarkjs hook, against snarkjs alone.

import { assert } from 'chai';
import { createContext } from 'primeshade';
import { accelerate } from 'primeshade/snarkjs';
import * as snarkjs from 'snarkjs';
import { syntheticFiles } from '../../../harness/synthetic-key.ts';
import snarkjsScript from '../../../node_modules/snarkjs/build/snarkjs.min.js' with { type: 'text' };
import { assertVerifies } from '../checks/snarkjs.js';
import { captureDevices, disguiseAdapter, dropSubmits, holdCompilation, wrap } from '../inject.js';
import { modelCurve, modelProofSums } from '../next-snarkjs.js';
import { contextOnSharedDevice, gpu, onSharedDevice } from '../shared-context.js';
import { collectGarbage, fixture, randomBytes, range, rejects, same, throws, until } from '../support.js';

async function proveWithHook(hook, name, system = 'groth16', prover = snarkjs) {
  const key = await fixture(system === 'groth16' ? `${name}.zkey` : `${name}.${system}.zkey`);
  const before = { ...hook.stats };
  const proved = await prover[system].prove(key, await fixture(`${name}.wtns`));
  const calls = { gpu: hook.stats.gpuCalls - before.gpuCalls, cpu: hook.stats.cpuCalls - before.cpuCalls };
  await assertVerifies(key, proved, system);
  return calls;
}

/** Eight multiples of the generator. */
function somePoints(G1) {
  return Uint8Array.from(range(8).flatMap((index) => [...G1.toAffine(G1.timesScalar(G1.g, 3 + index))]));
}

const isPatched = () => Object.getOwnPropertyDescriptor(globalThis, 'curve_bn128')?.get !== undefined;

export const FULL_ONLY = [
  'a proof stays on the CPU while the kernels compile, and goes to the GPU once they are ready',
  'the hook serves PLONK, FFLONK and BLS12-381 on a snarkjs that loaded before it',
];

export default {
  async 'a proof stays on the CPU while the kernels compile, and goes to the GPU once they are ready'() {
    const { zkey, wtns } = await syntheticFiles(await snarkjs.curves.getCurveFromName('bn128'), 2 ** 11);
    using context = await contextOnSharedDevice();
    using compilation = holdCompilation();
    const accelerating = accelerate({ context });
    assert.isTrue(isPatched());
    await assertVerifies(zkey, await snarkjs.groth16.prove(zkey, wtns));
    using hook = await accelerating;
    assert.deepEqual(hook.stats, { gpuCalls: 0, cpuCalls: 12 });
    assert.equal(await Promise.race([hook.ready, 'compiling']), 'compiling');

    compilation.release();
    assert.isTrue(await hook.ready);
    const proved = await snarkjs.groth16.prove(zkey, wtns);
    assert.deepEqual(hook.stats, { gpuCalls: 11, cpuCalls: 12 });
    await assertVerifies(zkey, proved);
    assert.lengthOf(compilation.names, 12);
  },

  async 'a curve that is not listed compiles from its first large call, and a minSize waits for it'() {
    const { Fr } = await snarkjs.curves.getCurveFromName('bn128');
    const data = randomBytes(1, 32 << 10).map((byte) => byte & 15);
    const expected = await Fr.fft(data);
    using context = await contextOnSharedDevice();
    using compilation = holdCompilation();
    using hook = await accelerate({ context, curves: [] });
    assert.isTrue(await hook.ready);
    await Fr.fft(data.slice(0, 64));
    assert.isEmpty(compilation.names);
    same(await Fr.fft(data), expected);
    await until(() => compilation.names.includes('msm/reduce'));
    assert.deepEqual(hook.stats, { gpuCalls: 0, cpuCalls: 2 });

    using waiting = await accelerate({ context, curves: [' BN254'], minSize: 1024 });
    const call = Fr.fft(data);
    compilation.release();
    same(await call, expected);
    assert.deepEqual(waiting.stats, { gpuCalls: 1, cpuCalls: 0 });
  },

  async 'a hook that is restored while it compiles, or replaced while it opens, leaves nothing behind'() {
    const { Fr } = await snarkjs.curves.getCurveFromName('bn128');
    const original = Fr.fft;
    using _ = disguiseAdapter({ software: false });
    using devices = captureDevices();
    using compilation = holdCompilation();
    const [replaced, hook] = await Promise.all([accelerate(), accelerate()]);
    await until(() => compilation.names.length > 0);
    hook.restore();
    const requested = compilation.names.length;
    compilation.release();
    for (const { ready, stats } of [replaced, hook]) {
      assert.isFalse(await ready);
      assert.deepEqual(stats, { gpuCalls: 0, cpuCalls: 0 });
    }
    assert.deepEqual(await Promise.all(devices.map(async ({ lost }) => (await lost).reason)), [
      'destroyed',
      'destroyed',
    ]);
    assert.lengthOf(compilation.names, requested);
    assert(Fr.fft === original && !isPatched());
  },

  async 'attach serves a snarkjs whose curves are in no global, and that reads its bases in parts'() {
    const [curve, key, witness] = [await modelCurve(), await fixture('bn254-past.zkey'), randomBytes(1, 32 * 18)];
    const [expected, original] = [await modelProofSums(curve, key, witness), curve.G1.multiExpAffineChunked];
    using hook = await accelerate({ context: gpu, minSize: 0 });
    await modelProofSums(curve, key, witness);
    assert.deepEqual(hook.stats, { gpuCalls: 0, cpuCalls: 0 });
    hook.attach(curve);
    hook.attach(curve);
    assert.deepEqual(await modelProofSums(curve, key, witness), expected);
    assert.deepEqual(hook.stats, { gpuCalls: 6, cpuCalls: 0 });

    const sum = (reader) => curve.G1.multiExpAffineChunked(reader, 512, randomBytes(1, 256)).catch((error) => error);
    const failure = new Error('the download broke');
    assert.equal(await sum(() => Promise.reject(failure)), failure);
    await sum(async () => somePoints(curve.G1).subarray(0, 64));
    assert.match(hook.stats.fallbackReason, /the number 64; expected 512/);
    for (const notCurve of [null, 'bn128', Promise.resolve(curve), { ...curve, name: 'other' }]) {
      throws(() => hook.attach(notCurve), 'invalid-input', /getCurveFromName/);
    }
    hook.restore();
    hook.attach(curve);
    assert.equal(curve.G1.multiExpAffineChunked, original);
  },

  async 'the hook works on a snarkjs that loads after it, and survives terminate()'() {
    await globalThis.curve_bn128?.terminate();
    delete globalThis.curve_bn128;
    const hook = await accelerate({ context: gpu, minSize: 0 });
    const loadedLater = new Function(`${snarkjsScript}; return snarkjs`)();
    assert.deepEqual(await proveWithHook(hook, 'bn254-one', 'groth16', loadedLater), { gpu: 11, cpu: 0 });
    await globalThis.curve_bn128.terminate();
    assert.deepEqual(await proveWithHook(hook, 'bn254-private'), { gpu: 11, cpu: 0 });

    const curve = globalThis.curve_bn128;
    const patched = curve.Fr.fft;
    hook.restore();
    hook.restore();
    assert.notEqual(curve.Fr.fft, patched);
    assert.equal(Object.getOwnPropertyDescriptor(globalThis, 'curve_bn128').value, curve);
    assert.deepEqual(await proveWithHook(hook, 'bn254-one'), { gpu: 0, cpu: 0 });
  },

  async 'the hook serves PLONK, FFLONK and BLS12-381 on a snarkjs that loaded before it'() {
    for (const name of ['bn128', 'bls12381']) await snarkjs.curves.getCurveFromName(name);
    const hook = await accelerate({ context: gpu, minSize: 4 });
    for (const [name, system] of [
      ['bn254-one', 'plonk'],
      ['bn254-one', 'fflonk'],
      ['bls12_381-one', 'plonk'],
      ['bls12_381-private'],
    ]) {
      assert.isAbove((await proveWithHook(hook, name, system)).gpu, 5, `${name} ${system}`);
    }
    assert.isAbove((await proveWithHook(hook, 'bn254-one')).cpu, 0);
    assert.isUndefined(hook.stats.fallbackReason);
    hook.restore();
  },

  async 'the hook lets go of a curve that was terminated'() {
    await snarkjs.curves.getCurveFromName('bn128');
    const hook = await accelerate({ context: gpu });
    const curve = new WeakRef(await snarkjs.curves.getCurveFromName('bn128'));
    await curve.deref().terminate();
    await collectGarbage();
    assert.isUndefined(curve.deref());
    hook.restore();
  },

  async 'the hook falls back to snarkjs, and says why'() {
    const fallsBack = async (hook, reason) => {
      assert.deepEqual(await proveWithHook(hook, 'bn254-one'), { gpu: 0, cpu: 11 });
      assert.match(hook.stats.fallbackReason, reason);
      assert.isFalse(await hook.ready);
      hook.restore();
    };
    {
      using _ = wrap(GPU.prototype, 'requestAdapter', async () => null);
      await fallsBack(await accelerate({ minSize: 0 }), /unsupported/);
    }
    {
      using _ = disguiseAdapter({ software: true });
      await fallsBack(await accelerate(), /software/);
    }
    using devices = captureDevices();
    const context = await createContext();
    context.dispose();
    await fallsBack(await accelerate({ context, minSize: 0 }), /disposed/);
    const hook = await accelerate({ context: await createContext(), minSize: 0 });
    devices.at(-1).destroy();
    await fallsBack(hook, /device-lost/);
    await rejects(accelerate({ minsize: 0 }), 'invalid-input', /"minsize" is unknown/);
    await rejects(accelerate({ curves: 'bn254' }), 'invalid-input', /expected an array/);
    await rejects(accelerate({ curves: ['bn128'] }), 'invalid-input', /curves\[0\].*'bn254' or 'bls12_381'/);
    assert.isFalse(isPatched());
    await rejects(accelerate({ context: {} }), 'invalid-input', /expected a Context/);
  },

  async "the hook's own device is opened again after a loss, up to three times"() {
    const { Fr } = await snarkjs.curves.getCurveFromName('bn128');
    const data = randomBytes(1, 256).map((byte) => byte & 15);
    const expected = await Fr.fft(data);
    let isDropping = false;
    using _ = dropSubmits(() => isDropping);
    await onSharedDevice(async () => {
      using hook = await accelerate({ curves: [], minSize: 0 });
      for (const turn of range(9)) {
        isDropping = turn % 2 === 1;
        same(await Fr.fft(data), expected);
      }
      assert.include(hook.stats, { gpuCalls: 4, cpuCalls: 5 });
      assert.match(hook.stats.fallbackReason, /^device-lost/);
    });
  },

  async 'inputs may change as soon as a call returns, wherever it then runs'() {
    const { G1, Fr } = await snarkjs.curves.getCurveFromName('bn128');
    const results = async () => {
      const inputs = [somePoints(G1), randomBytes(1, 256), randomBytes(2, 256).map((byte) => byte & 15)];
      const calls = [G1.multiExpAffine(inputs[0], inputs[1]), Fr.fft(inputs[2]), Fr.ifft(inputs[2])];
      for (const input of inputs) input.fill(3);
      const [sum, ...transforms] = await Promise.all(calls);
      return [G1.toAffine(sum), ...transforms];
    };
    const expected = await results();
    using devices = captureDevices();
    using failing = await createContext();
    for (const [options, gpuCalls] of [
      [{ context: gpu, minSize: 0 }, 3],
      [{ context: gpu, minSize: 9 }, 0],
      [{ context: failing, minSize: 0 }, 0],
    ]) {
      const hook = await accelerate(options);
      // The loss is not known until after the calls have started.
      if (options.context === failing) devices[0].destroy();
      assert.deepEqual(await results().finally(hook.restore), expected);
      assert.include(hook.stats, { gpuCalls, cpuCalls: 3 - gpuCalls });
    }
  },

  async 'scalars of any length give what snarkjs gives, on the GPU or with a true reason'() {
    const { G1 } = await snarkjs.curves.getCurveFromName('bn128');
    for (const size of [1, 4, 31, 33]) {
      const sum = async () => G1.toAffine(await G1.multiExpAffine(somePoints(G1), randomBytes(size, 8 * size)));
      const expected = await sum();
      const hook = await accelerate({ context: gpu, minSize: 0 });
      same(await sum().finally(hook.restore), expected);
      assert.equal(hook.stats.gpuCalls, size <= 32 ? 1 : 0);
      assert.match(hook.stats.fallbackReason ?? 'none', size <= 32 ? /none/ : /8 points have 264 bytes of scalars/);
    }
  },

  async "another library's patch on top of the hook outlives it"() {
    const { Fr } = await snarkjs.curves.getCurveFromName('bn128');
    const [original, hook] = [Fr.fft, await accelerate({ context: gpu, minSize: 0 })];
    const hooked = Fr.fft;
    const theirs = (data) => hooked(data);
    Fr.fft = theirs;
    hook.restore();
    assert.equal(Fr.fft, theirs);
    same(await Fr.fft(Fr.one), Fr.one);
    assert.include(hook.stats, { gpuCalls: 0, cpuCalls: 0 });
    Fr.fft = original;
  },
};
