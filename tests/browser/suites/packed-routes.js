// Packed keys in a cache and under createGroth16, and loads that start before the device has opened.

import { assert } from 'chai';
import { createContext } from 'primeshade';
import { createGroth16, loadProver } from 'primeshade/groth16';
import { joined } from '../../../scripts/lib/circom-files.js';
import { sectionsOf } from '../../sections.js';
import {
  assertProves,
  busesKey,
  busesWasm,
  countsOf,
  spyFallback,
  URLS,
  VERY_SLOW,
  warm,
  wasm,
  withCores,
  withoutGpu,
  zkey,
} from '../checks/drop-in.js';
import { assertVerifies } from '../checks/snarkjs.js';
import { ARRAYS_INPUTS, BUSES_INPUTS, cachedNames, emptyCache, flipped, immutable, serve, streamOf } from '../files.js';
import { dropSubmits, holdCompilation, wrap } from '../inject.js';
import { contextOnSharedDevice, gpu } from '../shared-context.js';
import { checkProgress, fixture, outcomes, pause, range, rejects, same, throws, until } from '../support.js';

const [pkey, otherPkey, otherZkey] = await Promise.all(
  ['pkey', 'other.pkey', 'other.zkey'].map((ending) => fixture(`bn254-arrays.${ending}`)),
);
const busesPkey = await fixture('bn254-buses.pkey');
const packed = (url) => url.replace(/zkey$/, 'pkey');

const entryOf = async (cache, name) => (await cache.match(`/served/${name}`))?.bytes();
const formOf = async (cache, name) => new TextDecoder().decode((await entryOf(cache, name))?.subarray(0, 4));

const untilExpanded = (cache, name) => until(async () => (await formOf(cache, name)) === 'ekey');

/** On a context of its own. Gives the count of the unpacking kernels that it took. */
async function visit(source, cache, key = zkey) {
  using context = await contextOnSharedDevice();
  using prover = await loadProver(context, source, { wasm, cache });
  await assertVerifies(key, await prover.fullProve(ARRAYS_INPUTS));
  await untilExpanded(cache, [source].flat()[0].split('/').at(-1));
  return outcomes(context, 'unpacking').length;
}

export default {
  async "after the first proof the cache has the .zkey's own sections, and the next visit unpacks nothing"() {
    for (const name of ['bn254-spread', 'bls12_381-past']) {
      const [key, file, wtns] = await Promise.all(
        ['zkey', 'pkey', 'wtns'].map((ending) => fixture(`${name}.${ending}`)),
      );
      using server = serve({ pkey: () => immutable(file) });
      const cache = await emptyCache();
      const first = await loadProver(gpu, '/served/pkey', { cache });
      await pause(50);
      assert.equal(await formOf(cache, 'pkey'), 'pkey');
      await first.prove(wtns);
      first.dispose();
      await untilExpanded(cache, 'pkey');
      const [expected, stored] = [Object.fromEntries(sectionsOf(key)), sectionsOf(await entryOf(cache, 'pkey'))];
      assert.deepEqual(
        stored.map(([number]) => number),
        [1, 2, 3, 4, 5, 7, 8, 9],
      );
      for (const [number, bytes] of stored) same(bytes, expected[number], `section ${number}`);

      using context = await contextOnSharedDevice();
      using second = await loadProver(context, '/served/pkey', { cache });
      await assertVerifies(key, await second.prove(wtns));
      assert.deepEqual([outcomes(context, 'unpacking'), server.requests], [[], ['pkey']]);
    }
  },

  async 'an expanded key gives way to a new file, or to a download if it is damaged'() {
    using server = serve({ pkey }, { isImmutable: false });
    const cache = await emptyCache();
    assert.deepEqual([await visit('/served/pkey', cache), await visit('/served/pkey', cache)], [1, 0]);
    const entry = await cache.match('/served/pkey');
    await cache.put('/served/pkey', new Response(flipped(await entry.bytes(), 3000), entry));
    assert.equal(await visit('/served/pkey', cache), 1);
    server.files.pkey = otherPkey;
    assert.equal(await visit('/served/pkey', cache, otherZkey), 1);
  },

  async 'a packed key in parts is expanded too, and survives the loss of any entry'() {
    using _ = serve({ first: pkey.subarray(0, 1000), second: pkey.subarray(1000) });
    const [cache, parts] = [await emptyCache(), ['/served/first', '/served/second']];
    using prover = await loadProver(gpu, parts, { wasm, cache });
    await prover.fullProve(ARRAYS_INPUTS);
    await until(async () => (await entryOf(cache, 'second')).length === 0);
    assert.equal(await visit(parts, cache), 0);
    await cache.delete(parts[1]);
    assert.equal(await visit(parts, cache), 0);
    await cache.put(parts[1], immutable(''));
    await cache.delete(parts[0]);
    assert.equal(await visit(parts, cache), 1);
  },

  async 'an entry that its owner has deleted stays away, and a mixed list of parts stays packed'() {
    using _ = serve({ pkey, first: pkey.subarray(0, 1000) });
    const cache = await emptyCache();
    using prover = await loadProver(gpu, '/served/pkey', { wasm, cache });
    using mixed = await loadProver(gpu, ['/served/first', pkey.subarray(1000)], { wasm, cache });
    await cache.delete('/served/pkey');
    await Promise.all([prover, mixed].map((prover) => prover.fullProve(ARRAYS_INPUTS)));
    await pause(500);
    assert.deepEqual([await cachedNames(cache), await formOf(cache, 'first')], [['first'], 'pkey']);
  },

  async 'with packed, the GPU proves from the packed key, and nothing fetches the .zkey'() {
    using server = serve({ zkey, pkey, wasm });
    const [cache, asked] = [await emptyCache(), []];
    const options = { cache, fallback: spyFallback(), packed: (url) => asked.push(url) && packed(url) };
    for (const unpackings of [1, 0]) {
      using context = await contextOnSharedDevice();
      using groth16 = createGroth16({ context, ...options });
      await checkProgress((task) => groth16.preload(...URLS, task));
      await assertProves(groth16);
      await assertProves(groth16, URLS[0], { type: 'file', fileName: URLS[1] });
      await assertProves(groth16, URLS[0], new URL(URLS[1], location.href));
      await untilExpanded(cache, 'pkey');
      assert.deepEqual([countsOf(groth16), outcomes(context, 'unpacking').length], [[3, 0], unpackings]);
    }
    assert.sameMembers(server.requests, ['pkey', 'wasm']);
    assert.deepEqual([...new Set(asked)], [URLS[1], location.origin + URLS[1]]);
  },

  async 'a key with no packed form loads as it is, and a bad packed form is an error'() {
    using _ = serve({ zkey, wasm, pkey: flipped(pkey, pkey.length - 9) });
    const fallback = () => assert.fail('the fallback was loaded');
    using plain = await warm({ fallback, packed: () => undefined });
    using damaged = await warm({ fallback, packed });
    using absent = await warm({ fallback, packed: (url) => `${url}.absent` });
    using wrong = await warm({ packed: () => 7 });
    await assertProves(plain);
    await assertProves(damaged, wasm, zkey);
    await rejects(damaged.fullProve(ARRAYS_INPUTS, ...URLS), 'invalid-input', /checksum/);
    await rejects(absent.fullProve(ARRAYS_INPUTS, ...URLS), 'invalid-input', /zkey.absent has the HTTP status 404/);
    await rejects(wrong.fullProve(ARRAYS_INPUTS, ...URLS), 'invalid-input', /pkey is the number 7/);
    throws(() => createGroth16({ packed: 'circuit.pkey' }), 'invalid-input', /packed/);
  },

  async 'with no WebGPU, packed gives a proof through the .zkey'() {
    using _ = withoutGpu();
    // The packed key's download would never end.
    const endless = () => new Response(streamOf(joined([pkey, new Uint8Array(5000)]), { ending: 'stall' }));
    using server = serve({ zkey, wasm, pkey: endless });
    using withPacked = createGroth16({ fallback: spyFallback(), packed });
    await assertProves(withPacked);
    server.requests.length = 0;
    await withPacked.preload(...URLS);
    await assertProves(withPacked);
    assert.deepEqual([countsOf(withPacked), server.requests], [[0, 2], []]);
    assert.match(withPacked.stats.fallbackReason, /^unsupported/);

    using groth16 = createGroth16({ fallback: spyFallback() });
    await rejects(
      groth16.fullProve(ARRAYS_INPUTS, wasm, pkey),
      'unsupported',
      /no adapter.*fallback cannot read.*packed/,
    );
  },

  async 'after a fault, or while the kernels hang, the fallback fetches the .zkey'() {
    for (const isFault of [true, false]) {
      using server = serve({ zkey, pkey, wasm });
      using context = await contextOnSharedDevice();
      using groth16 = createGroth16({ context, fallback: spyFallback(), packed });
      if (isFault) await groth16.preload(...URLS);
      using _ = isFault ? dropSubmits(() => true) : holdCompilation();
      await assertProves(groth16);
      assert.deepEqual(countsOf(groth16), [0, 1]);
      assert.sameMembers(server.requests, ['pkey', 'wasm', 'zkey']);
    }
  },

  async 'slow kernels still give a proof if the .zkey cannot be had'() {
    using context = await contextOnSharedDevice();
    using compilation = holdCompilation();
    const absent = () => {
      setTimeout(compilation.release, 50);
      throw new TypeError('offline');
    };
    using server = serve({ zkey: absent, pkey, wasm });
    using groth16 = createGroth16({ context, fallback: spyFallback(), packed });
    await assertProves(groth16);
    assert.deepEqual(groth16.stats, { gpuProofs: 1, cpuProofs: 0 });
    assert.sameMembers(server.requests, ['pkey', 'wasm', 'zkey']);
  },

  async 'calls that overlap slow kernels share their downloads, and the .zkey goes once the GPU proves'() {
    using server = serve({ zkey, pkey, wasm });
    using context = await contextOnSharedDevice();
    using compilation = holdCompilation();
    using groth16 = createGroth16({ context, fallback: spyFallback(), packed });
    const preloading = groth16.preload(...URLS);
    await Promise.all(range(3).map(() => assertProves(groth16)));
    compilation.release();
    await preloading;
    await assertProves(groth16);
    assert.sameMembers(server.requests.splice(0), ['pkey', 'wasm', 'zkey']);
    context.dispose();
    await assertProves(groth16);
    assert.deepEqual([countsOf(groth16), server.requests.at(-1)], [[1, 4], 'zkey']);
  },

  async 'a device that never opens leaves the proof to the fallback'() {
    using _ = wrap(GPU.prototype, 'requestAdapter', () => new Promise(() => {}));
    using __ = serve({ zkey, pkey, wasm });
    using groth16 = createGroth16({ fallback: spyFallback(), packed });
    await assertProves(groth16);
    assert.deepEqual(countsOf(groth16), [0, 1]);
  },

  async 'a cached key gives way to a new one of another shape, and its proof is made on the GPU'() {
    using _ = await withCores(VERY_SLOW);
    for (const options of [{}, { packed }]) {
      using server = serve({ zkey, pkey, wasm }, { isImmutable: false });
      const cache = await emptyCache();
      using first = createGroth16({ context: gpu, cache, fallback: spyFallback(), ...options });
      await assertProves(first);
      if (options.packed) await untilExpanded(cache, 'pkey');
      Object.assign(server.files, { zkey: busesKey, pkey: busesPkey, wasm: busesWasm });
      // The server answers only once the copies' headers have been read.
      using __ = wrap(globalThis, 'fetch', (fetch, ...args) => pause(200).then(() => fetch(...args)));
      using context = await contextOnSharedDevice();
      using second = createGroth16({ context, cache, fallback: spyFallback(), ...options });
      await assertVerifies(busesKey, await second.fullProve(BUSES_INPUTS, ...URLS));
      assert.deepEqual(countsOf(second), [1, 0]);
    }
  },

  async 'a packed key in the place of the .zkey waits for its kernels'() {
    using context = await contextOnSharedDevice();
    using compilation = holdCompilation();
    using groth16 = createGroth16({ context, fallback: spyFallback() });
    const proving = assertProves(groth16, wasm, pkey);
    await pause(700);
    compilation.release();
    await proving;
    assert.deepEqual(groth16.stats, { gpuProofs: 1, cpuProofs: 0 });
  },

  async 'with a promise of a context, the files download before the device opens'() {
    for (const key of [zkey, pkey]) {
      const [opening, stream] = [Promise.withResolvers(), streamOf(key, { ending: 'close' })];
      let received = 0;
      const counting = new TransformStream({
        transform(chunk, controller) {
          received += chunk.length;
          controller.enqueue(chunk);
        },
      });
      using server = serve({ wasm, key: () => new Response(stream.pipeThrough(counting)) });
      const loading = loadProver(opening.promise, '/served/key', { wasm: URLS[0] });
      await until(() => received === key.length && server.requests.includes('wasm'));
      opening.resolve(gpu);
      using prover = await loading;
      await assertVerifies(zkey, await prover.fullProve(ARRAYS_INPUTS));
    }
  },

  async 'the kernels compile as soon as that context opens, even if the download has stalled'() {
    using compilation = holdCompilation();
    const stream = streamOf(pkey.subarray(0, -9), { ending: 'stall' });
    const opening = pause(50).then(() => contextOnSharedDevice());
    const loading = rejects(loadProver(opening, stream), 'disposed');
    await until(() => compilation.names.includes('curve/unpack'));
    (await opening).dispose();
    await loading;
    assert.isTrue(stream.wasCancelled);
  },

  async 'a context that does not open stops the downloads, and an abort does not wait for one'() {
    using _ = withoutGpu();
    const [key, circuit] = [zkey, wasm].map((bytes) => streamOf(bytes.subarray(0, 500), { ending: 'stall' }));
    await rejects(loadProver(createContext(), key, { wasm: circuit }), 'unsupported');
    assert.deepEqual([key.wasCancelled, circuit.wasCancelled], [true, true]);
    await rejects(loadProver(Promise.resolve(7), zkey), 'invalid-input', /gpu is the number 7; expected a Context/);
    await rejects(loadProver(createContext(), 7), 'invalid-input', /zkey is the number 7/);
    for (const source of [zkey, new Blob([pkey])]) {
      const loading = loadProver(new Promise(() => {}), source, { signal: AbortSignal.timeout(30) });
      assert.equal((await loading.catch((error) => error)).name, 'TimeoutError');
    }
  },
};
