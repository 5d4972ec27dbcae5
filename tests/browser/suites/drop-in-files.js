// createGroth16: the files that it keeps, caches and shares between calls.

import { assert } from 'chai';
import { createGroth16 } from 'primeshade/groth16';
import {
  assertProves,
  busesKey,
  busesWasm,
  countsOf,
  pastKey,
  pastWitness,
  spyFallback,
  URLS,
  warm,
  wasm,
  withoutGpu,
  zkey,
} from '../checks/drop-in.js';
import { assertVerifies } from '../checks/snarkjs.js';
import {
  ARRAYS_INPUTS,
  BUSES_INPUTS,
  cachedNames,
  emptyCache,
  flipped,
  immutable,
  offsetOf,
  serve,
  streamOf,
} from '../files.js';
import { holdCompilation, wrap } from '../inject.js';
import { contextOnSharedDevice, gpu } from '../shared-context.js';
import { checkProgress, fixture, range, rejects, same, until } from '../support.js';

export const FULL_ONLY = [
  'it uses its cache, and recovers from entries that are stale or damaged',
  'prove fetches a stale key again, but not for a bad witness once the key has worked',
];

export default {
  async 'a key is known by its URL, and overlapping calls share its load'() {
    using server = serve({ zkey, wasm });
    using groth16 = await warm({ fallback: spyFallback() });
    const absolute = new URL(URLS[1], location);
    await Promise.all([assertProves(groth16), groth16.preload(...URLS), assertProves(groth16, URLS[0], absolute)]);
    await assertProves(groth16, URLS[0], absolute.href);
    assert.sameMembers(server.requests, ['zkey', 'wasm']);
    assert.deepEqual(groth16.stats, { gpuProofs: 3, cpuProofs: 0 });
  },

  async 'a key is known by its content, even in an array that changes'() {
    using groth16 = await warm();
    await assertProves(groth16, wasm, zkey);
    const [used, response] = [gpu.memoryUsed, new Response(zkey)];
    for (const source of [zkey.slice().buffer, new Blob([zkey]), streamOf(zkey), response, response]) {
      await groth16.preload(wasm, source);
      assert.isAtMost(gpu.memoryUsed, used);
    }
    const reused = new Uint8Array(Math.max(zkey.length, busesKey.length));
    reused.set(zkey);
    await assertProves(groth16, wasm, reused);
    reused.set(busesKey);
    await assertVerifies(busesKey, await groth16.fullProve(BUSES_INPUTS, busesWasm, reused));
  },

  async 'the least recently used of five keys goes, and a failed load takes no place'() {
    using server = serve(Object.fromEntries(range(5).map((name) => [name, zkey])));
    const groth16 = await warm();
    const before = gpu.memoryUsed;
    for (const name of [0, 1, 2, 3, 0, 4, 'absent', 0, 2, 3, 4, 1])
      await groth16.preload(wasm, `/served/${name}`).catch(() => {});
    assert.equal(server.requests.join(' '), '0 1 2 3 4 absent 1');
    // More than the limit at once.
    await Promise.all(range(5).map((name) => assertProves(groth16, wasm, `/served/${name}`)));
    const { memoryUsed } = gpu;
    groth16.dispose();
    assert.isAtLeast(memoryUsed - gpu.memoryUsed, 4 * 2400);
    assert.isBelow(gpu.memoryUsed - before, 2400);
    await rejects(groth16.fullProve(ARRAYS_INPUTS, wasm, zkey), 'disposed');
  },

  async 'idle keys make way under a budget'() {
    const [key, circuit] = [await fixture('semaphore-1.zkey'), await fixture('semaphore-1.wasm')];
    using server = serve({ first: key, second: key });
    using context = await contextOnSharedDevice({ memoryBudget: key.length });
    using groth16 = createGroth16({ context });
    for (const name of ['first', 'second', 'second']) await groth16.preload(circuit, `/served/${name}`);
    assert.isAbove(context.memoryUsed, key.length / 2);
    assert.deepEqual([...new Set(server.requests)], ['first', 'second']);
  },

  async 'a page on plain HTTP, which has no hash, still proves'() {
    using _ = withoutGpu();
    Object.defineProperty(crypto, 'subtle', { value: undefined, configurable: true });
    try {
      using groth16 = createGroth16({ fallback: spyFallback() });
      await assertProves(groth16, wasm, zkey);
      await assertVerifies(busesKey, await groth16.fullProve(BUSES_INPUTS, busesWasm, busesKey));
    } finally {
      delete crypto.subtle;
    }
  },

  async 'it uses its cache, and recovers from entries that are stale or damaged'() {
    using server = serve({ zkey, wasm });
    const cache = await emptyCache();
    const visit = async (hasGpu) => {
      using _ = hasGpu ? undefined : withoutGpu();
      using groth16 = hasGpu ? await warm({ cache }) : createGroth16({ cache, fallback: spyFallback() });
      await assertProves(groth16);
      return server.requests.splice(0);
    };
    assert.sameMembers(await visit(false), ['zkey', 'wasm']);
    assert.deepEqual(await cachedNames(cache), ['wasm', 'zkey']);
    for (const hasGpu of [false, true]) {
      for (const entry of [
        busesKey,
        flipped(zkey, offsetOf(zkey, 3)),
        flipped(zkey, offsetOf(zkey, 9)),
        flipped(zkey, offsetOf(zkey, 4) + 20),
      ]) {
        await cache.put(URLS[1], immutable(entry));
        assert.include(await visit(hasGpu), 'zkey');
      }
      assert.deepEqual(await visit(hasGpu), []);
    }
  },

  async 'prove fetches a stale key again, but not for a bad witness once the key has worked'() {
    using server = serve({ zkey: pastKey });
    const cache = await emptyCache();
    await cache.put(URLS[1], immutable(zkey));
    using groth16 = await warm({ cache });
    await assertVerifies(pastKey, await groth16.prove(URLS[1], streamOf(pastWitness)));
    await rejects(groth16.prove(URLS[1], flipped(pastWitness, pastWitness.length - 40)), 'invalid-proof');
    await groth16.prove(URLS[1], pastWitness);
    assert.deepEqual([server.requests, await cachedNames(cache)], [['zkey', 'zkey'], ['zkey']]);
  },

  async 'files that a server gave in the middle of an update are not kept'() {
    using server = serve({ zkey: busesKey, wasm });
    const cache = await emptyCache();
    using groth16 = await warm({ cache });
    await rejects(groth16.fullProve(ARRAYS_INPUTS, ...URLS), 'invalid-input', /does not match the key/);
    server.files.zkey = zkey;
    await assertProves(groth16);
    same(await (await cache.match(URLS[1])).bytes(), zkey);
  },

  async "one call's abort spares a stream or a load that another shares, and disposal closes a stream that is left"() {
    const groth16 = await warm();
    const { readable, writable } = new TransformStream();
    const controller = new AbortController();
    const calls = [
      groth16.preload(wasm, readable, { signal: controller.signal }).catch(String),
      assertProves(groth16, wasm, readable),
    ];
    await until(() => readable.locked);
    controller.abort('stop');
    await new Blob([zkey]).stream().pipeTo(writable);
    assert.deepEqual(await Promise.all(calls), ['stop', undefined]);

    // The first call's array is overwritten while the load that it began waits for the second part.
    const [rest, lender] = [Promise.withResolvers(), new AbortController()];
    using server = serve({ rest: () => rest.promise.then(() => new Response(busesKey.subarray(2000, 2500))) });
    const partsWith = (tail) => [busesKey.subarray(0, 2000), '/served/rest', tail];
    const tail = busesKey.slice(2500);
    const lending = groth16.preload(busesWasm, partsWith(tail), { signal: lender.signal }).catch(() => tail.fill(0));
    await until(() => server.requests.length > 0);
    const sharing = groth16.fullProve(BUSES_INPUTS, busesWasm, partsWith(tail.slice()));
    await new Promise((resolve) => setTimeout(resolve, 100));
    lender.abort();
    rest.resolve();
    await lending;
    await assertVerifies(busesKey, await sharing);

    const stalled = streamOf(zkey, { ending: 'stall' });
    await rejects(groth16.fullProve({ ...ARRAYS_INPUTS, secret: 5 }, wasm, stalled), 'invalid-input');
    groth16.dispose();
    assert(stalled.wasCancelled);
  },

  async 'a cached key is compared with its circuit offline, and a base that only the GPU finds damaged is replaced'() {
    using server = serve({ zkey, wasm: () => Promise.reject(new TypeError('offline')) });
    const cache = await emptyCache();
    await cache.put(URLS[1], immutable(zkey));
    // The key's entry comes only after the witness has failed.
    const match = (url) => new Promise((resolve) => setTimeout(() => resolve(cache.match(url)), 200));
    using slow = await warm({ cache: { match, put() {}, delete() {} } });
    server.files.zkey = server.files.wasm;
    await rejects(slow.fullProve(ARRAYS_INPUTS, busesWasm, URLS[1]), 'invalid-input', /does not match the key/);

    // Signal 2 is the bit. While that is 0, a proof does not show damage to its point.
    server.files.zkey = zkey;
    const inputs = { ...ARRAYS_INPUTS, bit: 0 };
    await cache.put(URLS[1], immutable(flipped(zkey, offsetOf(zkey, 5) + 2 * 64)));
    using context = await contextOnSharedDevice();
    using compilation = holdCompilation();
    using groth16 = createGroth16({ context, cache, fallback: spyFallback() });
    server.requests.length = 0;
    await groth16.fullProve(inputs, wasm, URLS[1]);
    assert.isEmpty(server.requests);
    compilation.release();
    await groth16.preload(wasm, URLS[1]);
    await assertProves(groth16, wasm);
    assert.deepEqual(countsOf(groth16), [1, 1]);
  },

  async 'a key that changes on its server is loaded again, and the proof is for the new one'() {
    const newKey = await fixture('bn254-arrays.other.zkey');
    for (const hasGpu of [true, false]) {
      using _ = hasGpu ? undefined : withoutGpu();
      using server = serve({ zkey, wasm }, { isImmutable: false });
      const options = { cache: await emptyCache(), fallback: spyFallback() };
      using groth16 = hasGpu ? await warm(options) : createGroth16(options);
      await assertProves(groth16);
      server.files.zkey = newKey;
      await assertVerifies(newKey, await groth16.fullProve(ARRAYS_INPUTS, ...URLS));
      assert.deepEqual([countsOf(groth16), options.fallback.calls.length], hasGpu ? [[2, 0], 0] : [[0, 2], 2]);

      // The witness's stream is read once, though the first attempt is on the old key.
      server.files.zkey = pastKey;
      await assertVerifies(pastKey, await groth16.prove(URLS[1], streamOf(pastWitness)));
    }
  },

  async 'an array that is refilled during a call spoils no later call'() {
    const [newKey, array] = [await fixture('bn254-arrays.other.zkey'), zkey.slice()];
    using groth16 = await warm();
    await groth16.preload(busesWasm, busesKey);
    let isRefilled = false;
    using _ = wrap(SubtleCrypto.prototype, 'digest', (digest, algorithm, block) => {
      const digesting = digest(algorithm, block);
      if (block.buffer === array.buffer && !isRefilled) isRefilled = !array.set(newKey);
      return digesting;
    });
    await assertVerifies(newKey, await groth16.fullProve(ARRAYS_INPUTS, wasm, array));
    await assertProves(groth16, wasm, zkey);
  },

  async 'a proof takes a signal and onProgress, and a retry after an abort makes a new request'() {
    using server = serve({ zkey: () => new Promise(() => {}), wasm });
    const [fallback, stages] = [spyFallback(), []];
    using _ = withoutGpu();
    using groth16 = createGroth16({ fallback, onProgress: ({ stage }) => stages.push(stage) });
    for (const call of [
      (options) => groth16.fullProve(ARRAYS_INPUTS, ...URLS, options),
      (options) => groth16.prove(URLS[1], pastWitness, options),
    ]) {
      assert.equal((await call({ signal: AbortSignal.timeout(50) }).catch((error) => error)).name, 'TimeoutError');
      await rejects(call({ signl: undefined }), 'invalid-input', /"signl" is unknown/);
    }
    server.files.zkey = zkey;
    stages.length = 0;
    const { reports } = await checkProgress((options) => groth16.fullProve(ARRAYS_INPUTS, ...URLS, options));
    assert.deepEqual(
      reports.map(({ stage }) => stage),
      stages,
    );
    assert.lengthOf(
      server.requests.filter((name) => name === 'zkey'),
      3,
    );
    assert.isUndefined(fallback.calls[0][2]);
  },

  async 'a key past a limit on files is no fault of the GPU'() {
    // It claims 2^20 + 1 public signals, and has a section of their points to match.
    const [start, count] = [zkey.slice(0, offsetOf(zkey, 3)), 2 ** 20 + 1];
    const view = new DataView(start.buffer);
    view.setUint32(offsetOf(zkey, 2) + 72, count + 1, true);
    view.setUint32(offsetOf(zkey, 2) + 76, count, true);
    view.setUint32(start.length - 8, 64 * (count + 1), true);
    using server = serve({ zkey, wasm, large: Uint8Array.of(...start, ...new Uint8Array(5000)) });
    using groth16 = await warm({ fallback: spyFallback() });
    await assertProves(groth16);
    await rejects(groth16.fullProve(ARRAYS_INPUTS, URLS[0], '/served/large'), 'too-large', /public signals/);
    await assertProves(groth16);
    assert.deepEqual(groth16.stats, { gpuProofs: 2, cpuProofs: 0 });
    assert.sameMembers(server.requests, ['zkey', 'wasm', 'large']);
  },

  async 'an abort stops a load only when no other call waits for it, and disposal stops them all'() {
    const streams = [];
    const stalling = () =>
      new Response(streams[streams.push(streamOf(zkey.subarray(0, 3000), { ending: 'stall' })) - 1]);
    using _ = serve({ zkey: stalling, wasm });
    const groth16 = await warm();
    const before = gpu.memoryUsed;
    const controllers = [new AbortController(), new AbortController()];
    const calls = controllers.map(({ signal }) => groth16.preload(...URLS, { signal }).catch(String));
    await until(() => gpu.memoryUsed > before);
    for (const [place, controller] of controllers.entries()) {
      assert.isNotOk(streams[0].wasCancelled);
      controller.abort('stop');
      assert.equal(await calls[place], 'stop');
    }
    assert(streams.length === 1 && streams[0].wasCancelled);
    assert.isAtMost(gpu.memoryUsed, before);

    const proving = groth16.fullProve(ARRAYS_INPUTS, ...URLS);
    await until(() => gpu.memoryUsed > before);
    groth16.dispose();
    await rejects(proving, 'disposed');
    assert(streams[1].wasCancelled);
    assert.isAtMost(gpu.memoryUsed, before);
  },
};
