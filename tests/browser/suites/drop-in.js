// createGroth16: its routes, with and without its fallback.

import { assert } from 'chai';
import { createContext } from 'primeshade';
import { createGroth16 } from 'primeshade/groth16';
import * as snarkjs from 'snarkjs';
import {
  assertProves,
  blsKey,
  blsWasm,
  busesKey,
  busesWasm,
  countsOf,
  pastKey,
  pastWitness,
  spyFallback,
  URLS,
  VERY_SLOW,
  verificationKey,
  warm,
  wasm,
  withCores,
  withoutGpu,
  zkey,
} from '../checks/drop-in.js';
import { assertVerifies } from '../checks/snarkjs.js';
import { ARRAYS_INPUTS, BUSES_INPUTS, flipped, gzipped, immutable, offsetOf, serve, streamOf, text } from '../files.js';
import { captureDevices, disguiseAdapter, dropSubmits, holdCompilation, wrap } from '../inject.js';
import { contextOnSharedDevice, onSharedDevice } from '../shared-context.js';
import { byTier, checkProgress, fixture, pause, range, rejects, throws, until } from '../support.js';

export const FULL_ONLY = [
  'a key or a proof that is too large for the GPU goes to the fallback, with no more downloads',
];

export default {
  async "its methods work without their object, and take snarkjs's arguments"() {
    using groth16 = await warm();
    const { fullProve, prove, verify, preload, stats } = groth16;
    const logger = { debug() {} };
    await preload(wasm, zkey);
    const { proof, publicSignals } = await fullProve(
      ARRAYS_INPUTS,
      wasm,
      zkey,
      logger,
      { memorySize: 0 },
      { singleThread: true },
    );
    assert.isTrue(await verify(verificationKey, publicSignals, proof, logger));
    await assertVerifies(
      pastKey,
      await prove({ type: 'mem', data: pastKey }, { type: 'mem', data: pastWitness }, logger, {}),
    );
    await assertVerifies(blsKey, await fullProve(ARRAYS_INPUTS, blsWasm, blsKey));
    assert.deepEqual(stats, { gpuProofs: 3, cpuProofs: 0 });
    for (const options of [{ fallback: snarkjs }, { context: {} }, { cache: 'name' }, { onProgress: 1 }, { zkey }]) {
      throws(() => createGroth16(options), 'invalid-input');
    }
  },

  async 'a proof goes to the fallback until the kernels are ready, with one download in all'() {
    using server = serve({ zkey, wasm });
    using context = await contextOnSharedDevice();
    using compilation = holdCompilation();
    using groth16 = createGroth16({ context, fallback: spyFallback() });
    const preloading = groth16.preload(...URLS);
    await assertProves(groth16);
    assert.deepEqual(groth16.stats, { gpuProofs: 0, cpuProofs: 1 });
    compilation.release();
    await preloading;
    await assertProves(groth16);
    assert.deepEqual(groth16.stats, { gpuProofs: 1, cpuProofs: 1 });
    assert.sameMembers(server.requests, ['zkey', 'wasm']);
  },

  async 'compilation lets a proof that began before the device opened go first'() {
    const [opening, proving] = [Promise.withResolvers(), Promise.withResolvers()];
    using _ = disguiseAdapter({ software: false });
    using __ = wrap(GPU.prototype, 'requestAdapter', (request, options) =>
      opening.promise.then(() => request(options)),
    );
    using devices = captureDevices();
    using compilation = holdCompilation();
    using groth16 = createGroth16({
      fallback: () => proving.promise,
      onProgress: ({ stage }) => stage === 'fallback' && opening.resolve(),
    });
    const proved = assertProves(groth16, wasm, zkey);
    await until(() => devices.length > 0);
    await pause(200);
    assert.isEmpty(compilation.names);
    proving.resolve(snarkjs);
    await proved;
    await until(() => compilation.names.length > 0);
  },

  async 'a proof waits for the kernels while the fallback is expected to take longer'() {
    using _ = await withCores(VERY_SLOW);
    using context = await contextOnSharedDevice();
    using compilation = holdCompilation();
    const fallback = spyFallback();
    using groth16 = createGroth16({ context, fallback });
    const proving = assertProves(groth16, wasm, zkey);
    await pause(700);
    compilation.release();
    await proving;
    assert.deepEqual([groth16.stats, fallback.calls], [{ gpuProofs: 1, cpuProofs: 0 }, []]);
  },

  async 'the GPU overtakes a fallback that is slow, or that does not load'() {
    for (const load of [() => new Promise(() => {}), () => Promise.reject(new Error('offline'))]) {
      using context = await contextOnSharedDevice();
      using compilation = holdCompilation();
      const fallback = () => {
        setTimeout(compilation.release, 50);
        return load();
      };
      using groth16 = createGroth16({ context, fallback });
      await assertProves(groth16, wasm, zkey);
      assert.deepEqual(groth16.stats, { gpuProofs: 1, cpuProofs: 0 });
    }
  },

  async 'a long key goes to the GPU while the kernels compile, unless they take longer than the fallback would'() {
    const [key, witness] = await Promise.all(['bn254-spread.zkey', 'bn254-spread.wtns'].map(fixture));
    for (const cores of [VERY_SLOW, 1e6]) {
      using _ = await withCores(cores);
      using context = await contextOnSharedDevice();
      using compilation = holdCompilation();
      let proof;
      const proveOnce = (...args) => (proof ??= snarkjs.groth16.prove(...args));
      using groth16 = createGroth16({ context, fallback: async () => ({ groth16: { prove: proveOnce } }) });
      using __ = serve({ zkey: () => immutable(key) });
      // Of three calls, the last only ever joins the others' loads.
      const count = cores === VERY_SLOW ? 1 : 3;
      const proving = Promise.all(range(count).map(() => groth16.prove(URLS[1], witness)));
      if (cores === VERY_SLOW) await until(() => context.memoryUsed > key.length / 2).then(compilation.release);
      await assertVerifies(key, (await proving).at(-1));
      const [gpuProofs, cpuProofs] = cores === VERY_SLOW ? [count, 0] : [0, count];
      assert.deepEqual(groth16.stats, { gpuProofs, cpuProofs });
    }
  },

  async 'a download that outlasts the compilation goes on to the GPU'() {
    const { readable, writable } = new TransformStream();
    using _ = serve({ zkey: () => new Response(readable), wasm });
    using context = await contextOnSharedDevice();
    using compilation = holdCompilation();
    using groth16 = createGroth16({ context, fallback: spyFallback() });
    const [proving, writer] = [assertProves(groth16), writable.getWriter()];
    await writer.write(zkey.slice(0, 4200));
    compilation.release();
    (await warm({ context })).dispose();
    const before = context.memoryUsed;
    await writer.write(zkey.slice(4200, 4300));
    await until(() => context.memoryUsed > before);
    await writer.write(zkey.slice(4300));
    await writer.close();
    await proving;
    assert.deepEqual(countsOf(groth16), [1, 0]);
  },

  async 'with no GPU, the fallback gets every source and input in a form that it reads'() {
    using _ = withoutGpu();
    using server = serve({ zkey, wasm });
    const [fallback, logger] = [spyFallback(), { debug() {} }];
    using groth16 = createGroth16({ fallback });
    await groth16.preload(...URLS);
    await assertProves(groth16);
    await assertProves(groth16, wasm.buffer, [await gzipped(zkey.subarray(0, 77)), streamOf(zkey.subarray(77))]);
    await assertProves(groth16, await WebAssembly.compile(wasm), new Blob([zkey]));
    const inputs = { ...BUSES_INPUTS, grid: Uint8Array.of(8, 9, 10, 11), origin: { x: true, y: '0b1101' } };
    const { publicSignals } = await groth16.fullProve(
      inputs,
      busesWasm,
      busesKey.buffer,
      logger,
      {},
      { singleThread: true },
    );
    assert.deepEqual(publicSignals, [String(3 * 13 + 7 + 10)]);
    assert.deepEqual(fallback.calls.at(-1).slice(2), [logger, { singleThread: true }]);
    await assertVerifies(blsKey, await groth16.fullProve(ARRAYS_INPUTS, blsWasm, blsKey));
    await assertVerifies(pastKey, await groth16.prove(new Response(pastKey), new Blob([pastWitness])));
    assert.deepEqual(countsOf(groth16), [0, 6]);
    assert.match(groth16.stats.fallbackReason, /^unsupported: WebGPU has no adapter/);
    assert.sameMembers(server.requests, ['zkey', 'wasm']);

    using alone = createGroth16();
    await rejects(alone.fullProve(ARRAYS_INPUTS, wasm, zkey), 'unsupported');
  },

  async 'a software adapter is left to the fallback'() {
    using _ = disguiseAdapter({ software: true });
    using context = await createContext();
    using compilation = holdCompilation();
    using groth16 = createGroth16({ context, fallback: spyFallback() });
    await assertProves(groth16, wasm, zkey);
    assert.match(groth16.stats.fallbackReason, /software/);
    assert.deepEqual([countsOf(groth16), compilation.names], [[0, 1], []]);
  },

  async 'a device that is lost in mid-proof, or disposed, still gives a proof'() {
    using _ = serve({ zkey, wasm });
    for (const ending of ['device-lost', 'disposed']) {
      using context = await contextOnSharedDevice();
      let [isArmed, isDropping] = [false, false];
      const onProgress = ({ stage }) => {
        if (!isArmed || stage !== 'constraints') return;
        if (ending === 'disposed') queueMicrotask(() => context.dispose());
        else isDropping = true;
      };
      using _ = dropSubmits(() => isDropping);
      using groth16 = await warm({ context, onProgress, fallback: spyFallback() });
      using alone = createGroth16({ context });
      await assertProves(groth16);
      isArmed = true;
      await Promise.all([assertProves(groth16), assertProves(groth16, wasm, streamOf(zkey))]);
      await assertProves(groth16);
      assert.deepEqual(countsOf(groth16), [1, 3]);
      assert.match(groth16.stats.fallbackReason, new RegExp(`^${ending}`));
      await rejects(alone.fullProve(ARRAYS_INPUTS, wasm, zkey), ending);
    }
  },

  async 'a key or a proof that is too large for the GPU goes to the fallback, with no more downloads'() {
    for (const memoryBudget of [2000, 4500]) {
      using server = serve({ zkey, wasm });
      using context = await contextOnSharedDevice({ memoryBudget });
      using groth16 = createGroth16({ context, fallback: spyFallback() });
      await groth16.preload(...URLS);
      await assertProves(groth16);
      const { length } = server.requests;
      await assertProves(groth16);
      assert.match(groth16.stats.fallbackReason, /^too-large/);
      assert.deepEqual([countsOf(groth16), server.requests.length], [[0, 2], length]);
    }
  },

  async 'bad input rejects, and never reaches the fallback'() {
    using _ = serve({ zkey, wasm, html: text('<html>') });
    const fallback = () => assert.fail('the fallback was loaded');
    using onGpu = await warm({ fallback });
    using __ = withoutGpu();
    using onCpu = createGroth16({ fallback });
    for (const groth16 of [onGpu, onCpu]) {
      const refused = (inputs, circuit, key, cause) =>
        rejects(groth16.fullProve(inputs, circuit, key), 'invalid-input', cause);
      const response = new Response(zkey);
      await refused({ ...ARRAYS_INPUTS, secret: '' }, wasm, zkey, /"secret" is a blank string/);
      await refused({ ...ARRAYS_INPUTS, secret: 5 }, wasm, response, /NotFive/);
      await groth16.preload(wasm, response);
      await refused(ARRAYS_INPUTS, wasm, '/served/absent', /404/);
      await refused(ARRAYS_INPUTS, wasm, '/served/html', /HTML/);
      await refused(ARRAYS_INPUTS, wasm, new Blob([zkey.subarray(0, 3000)]), /cut short/);
      await refused(ARRAYS_INPUTS, wasm, flipped(zkey, offsetOf(zkey, 3)), /verification key/);
      await refused(ARRAYS_INPUTS, zkey, wasm, /expected/);
      await refused(ARRAYS_INPUTS, wasm, busesKey, /does not match the key/);
      // Inputs that suit the key but not the circuit, with the key in each state of loading.
      for (const key of [zkey, URLS[1], streamOf(zkey, { ending: 'stall' })]) {
        await refused(ARRAYS_INPUTS, busesWasm, key, /does not match the key/);
      }
      await refused(ARRAYS_INPUTS, blsWasm, zkey, /another curve/);
      await rejects(groth16.prove(zkey, pastWitness), 'invalid-input', /another circuit/);
      assert.deepEqual(countsOf(groth16), [0, 0]);
    }
    await rejects(onGpu.prove(pastKey, flipped(pastWitness, pastWitness.length - 40)), 'invalid-proof');
    assert.notProperty(onGpu.stats, 'fallbackReason');
  },

  async "the fallback's proofs are verified, and its faults are named"() {
    using _ = withoutGpu();
    const refused = async (fallback, code, cause, witness = pastWitness) => {
      using groth16 = createGroth16({ fallback: () => fallback(groth16) });
      await rejects(groth16.prove(pastKey, witness), code, cause);
    };
    await refused(() => snarkjs, 'invalid-proof', /does not verify/, flipped(pastWitness, pastWitness.length - 40));
    await refused(() => ({ groth16: { prove: async () => ({}) } }), 'invalid-proof');
    await refused(() => ({ groth16: { prove: () => Promise.reject(new Error('boom')) } }), 'internal', /boom/);
    await refused(() => Promise.reject(new Error('offline')), 'unsupported', /did not load: offline/);
    await refused(() => ({}), 'invalid-input', /groth16.prove/);
    await refused((groth16) => ({ groth16 }), 'invalid-input', /alias/);
  },

  async 'its own device is opened again after a loss, up to three times'() {
    using _ = serve({ zkey, wasm });
    for (const fallback of byTier([undefined], [undefined, spyFallback()])) {
      let isDropping = false;
      using _ = dropSubmits(() => isDropping);
      await onSharedDevice(async () => {
        using groth16 = createGroth16({ fallback });
        for (const _ of range(4)) {
          await groth16.preload(...URLS);
          await assertProves(groth16);
          isDropping = true;
          await (fallback ? assertProves(groth16) : rejects(groth16.fullProve(ARRAYS_INPUTS, ...URLS), 'device-lost'));
          isDropping = false;
        }
        await (fallback ? assertProves(groth16) : rejects(groth16.preload(...URLS), 'device-lost'));
        assert.deepEqual(countsOf(groth16), [4, fallback ? 5 : 0]);
      });
    }
  },

  async 'progress ends at 1 on every route'() {
    using _ = serve({ zkey, wasm });
    for (const hasGpu of [true, false]) {
      using __ = hasGpu ? undefined : withoutGpu();
      let report;
      const options = { fallback: spyFallback(), onProgress: (progress) => report(progress) };
      using groth16 = hasGpu ? await warm(options) : createGroth16(options);
      for (const call of [
        () => assertProves(groth16),
        () => groth16.preload(...URLS),
        () => groth16.prove(pastKey, pastWitness),
      ]) {
        await checkProgress(({ onProgress }) => {
          report = onProgress;
          return call();
        });
      }
    }
  },
};
