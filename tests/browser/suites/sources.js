// Keys, circuits and witnesses from every kind of source, and the cache of them.

import { assert } from 'chai';
import { createGroth16, loadProver } from 'primeshade/groth16';
import { container } from '../../../scripts/lib/circom-files.js';
import { sectionsOf } from '../../sections.js';
import { assertVerifies } from '../checks/snarkjs.js';
import { proveUntilTables } from '../checks/tables.js';
import {
  ARRAYS_INPUTS,
  ARRAYS_SIGNALS,
  cachedNames,
  emptyCache,
  flipped,
  gzipped,
  immutable,
  mutator,
  offsetOf,
  serve,
  streamOf,
  text,
} from '../files.js';
import { watchBuffers } from '../inject.js';
import { contextOnSharedDevice, gpu } from '../shared-context.js';
import {
  byTier,
  checkLongCall,
  checkProgress,
  collectGarbage,
  fixture,
  range,
  rejects,
  same,
  seeded,
  until,
} from '../support.js';

const [zkey, wasm, otherWasm] = await Promise.all(
  ['arrays.zkey', 'arrays.wasm', 'buses.wasm'].map((name) => fixture(`bn254-${name}`)),
);
const semaphore = await fixture('semaphore-1.zkey');
const plonk = await fixture('bn254-one.plonk.zkey');
const HTML = text('<!doctype html><title>My app</title>');

async function assertProves(loading) {
  using prover = await loading;
  const proved = await prover.fullProve(ARRAYS_INPUTS);
  assert.deepEqual(proved.publicSignals, ARRAYS_SIGNALS);
  await assertVerifies(zkey, proved);
}

/** Makers of each kind of source for these bytes. */
function kindsOf(bytes) {
  const blobUrl = () => URL.createObjectURL(new Blob([bytes]));
  return [
    () => bytes,
    () => bytes.slice().buffer,
    () => new Int8Array(bytes.slice().buffer),
    () => ({ type: 'file', fileName: blobUrl() }),
    () => ({ type: 'mem', data: bytes }),
    blobUrl,
    () => new URL(blobUrl()),
    () => new Response(streamOf(bytes)),
    () => new File([bytes], 'name'),
    () => streamOf(bytes, { most: 7 }),
    () => streamOf(bytes, { most: 5000 }),
  ];
}

/** An archive of one file, with only the fields of its header that tell what it is. */
function tarOf(name, bytes) {
  const header = new Uint8Array(512);
  header.set(text(name));
  header.set(text('ustar'), 257);
  return Uint8Array.of(...header, ...bytes);
}

async function assertFreed(failing) {
  const before = gpu.memoryUsed;
  await failing();
  assert.isAtMost(gpu.memoryUsed, before);
}

export const FULL_ONLY = [
  'parts of any kinds may end anywhere, and sections come in any order',
  "the heap grows with neither a download's length nor its count of parts",
  'a large key goes to the GPU as it arrives, and progress follows it',
  'seeded mutations of a streamed key give a valid proof or a typed error',
];

export default {
  async 'each kind of source works, gzipped or not'() {
    using first = await loadProver(gpu, zkey, { wasm });
    const files = [zkey, wasm, await first.witness(ARRAYS_INPUTS)];
    for (const forms of [files, await Promise.all(files.map(gzipped))]) {
      const [keys, circuits, witnesses] = forms.map(kindsOf);
      for (const kind of range(keys.length)) {
        using prover = await loadProver(gpu, keys[kind](), { wasm: circuits[kind]() });
        assert.deepEqual(await prover.witness(ARRAYS_INPUTS), files[2]);
        await assertVerifies(zkey, await prover.prove(witnesses[kind]()));
      }
    }
  },

  async 'so does each kind for a packed key, also in parts'() {
    const pkey = await fixture('bn254-arrays.pkey');
    for (const makers of [pkey, await gzipped(pkey)].map(kindsOf)) {
      for (const make of makers) await assertProves(loadProver(gpu, make(), { wasm }));
    }
    await assertProves(loadProver(gpu, [await gzipped(pkey.subarray(0, 6)), streamOf(pkey.subarray(6))], { wasm }));
  },

  async 'parts of any kinds may end anywhere, and sections come in any order'() {
    const next = seeded(5);
    using small = await contextOnSharedDevice({ limits: { maxStorageBufferBindingSize: 1000 } });
    for (const round of range(byTier(2, 30))) {
      const sections = sectionsOf(zkey)
        .map((section) => [next(), section])
        .sort(([a], [b]) => a - b);
      const shuffled = container(
        'zkey',
        1,
        round ? sections.map(([, section]) => section) : sectionsOf(zkey).reverse(),
      );
      const cuts = [0, 2, 17, ...range(5).map(() => next() % zkey.length), zkey.length].sort((a, b) => a - b);
      const parts = [];
      for (const place of range(cuts.length - 1)) {
        const part = shuffled.slice(cuts[place], cuts[place + 1]);
        parts.push(kindsOf(next() % 2 ? part : await gzipped(part))[next() % 11]());
      }
      await assertProves(loadProver(round % 2 ? gpu : small, parts, { wasm }));
    }
  },

  async "the heap grows with neither a download's length nor its count of parts"() {
    const [url, length] = [URL.createObjectURL(new Blob([new Uint8Array(1 << 20)])), 300];
    const start = zkey.with(8, zkey[8] + 1);
    // One more section, which the reader passes over.
    const header = new Uint8Array(Uint32Array.of(99, length << 20, 0).buffer);
    let held;
    const last = new ReadableStream(
      {
        async pull(controller) {
          await collectGarbage();
          held = performance.memory.usedJSHeapSize - before;
          controller.close();
        },
      },
      { highWaterMark: 0 },
    );
    await collectGarbage();
    const before = performance.memory.usedJSHeapSize;
    await assertProves(loadProver(gpu, [start, header, ...Array(length).fill(url), last], { wasm }));
    assert.isBelow(held, 32 << 20);
  },

  async 'a large key goes to the GPU as it arrives, and progress follows it'() {
    const name = `semaphore-${byTier(1, 32)}`;
    const key = await fixture(`${name}.zkey`);
    const [half, reports, before] = [key.length >> 1, [], gpu.memoryUsed];
    const { readable, writable } = new TransformStream();
    const loading = loadProver(gpu, [streamOf(key.subarray(0, half), { most: 70_000 }), readable], {
      onProgress: (report) => reports.push(report),
    });
    await until(() => readable.locked);
    assert.isAbove(gpu.memoryUsed - before, half / 2);
    assert.isAtMost(gpu.memoryUsed - before, 2 * half);
    assert.equal(reports.at(-1).stage, 'download');
    assert.isAbove(reports.at(-1).fraction, 0.2);
    assert.isAtMost(reports.at(-1).fraction, 0.6);
    await new Blob([key.subarray(half)]).stream().pipeTo(writable);
    using prover = await loading;
    await assertVerifies(key, await prover.prove(`/fixtures/${name}.wtns`));
  },

  async 'URLs report progress and abort'() {
    using _ = serve({ zkey, wasm });
    const load = (options) =>
      loadProver(gpu, ' /served/zkey\n', Object.assign(Object.create(options), { wasm: 'served/wasm' }));
    using prover = await checkLongCall(gpu, load).then(() => load({}));
    const prove = (options) => prover.fullProve(ARRAYS_INPUTS, options);
    await proveUntilTables(gpu, prove);
    await checkLongCall(gpu, prove);
    const { reports } = await checkProgress(prove);
    assert.equal(reports[0].stage, 'witness');
  },

  async 'a failed download is named, and frees everything'() {
    const [cut, packed] = [semaphore.subarray(0, 900_000), await gzipped(semaphore)];
    const pieces = (bytes, ending) => streamOf(bytes, { most: 70_000, ending });
    using _ = serve({
      html: HTML,
      cut,
      failing: () => new Response(pieces(cut, new TypeError('network error'))),
      offline: () => Promise.reject(new TypeError('Failed to fetch')),
    });
    const used = new Response(zkey);
    await used.arrayBuffer();
    for (const [source, cause] of [
      ['/served/absent', /zkey from http:\/\/localhost:\d+\/served\/absent has the HTTP status 404 Not Found/],
      [[cut, '/served/absent'], /zkey\[1\] from .*absent has the HTTP status 404/],
      [new Response('', { status: 503 }), /zkey has the HTTP status 503/],
      ['/served/html', /HTML page/],
      [streamOf(plonk), /key for PLONK/],
      ['/served/cut', /cut short/],
      ['/served/failing', /served\/failing could not be read: network error/],
      ['/served/offline', /served\/offline could not be read: Failed to fetch/],
      [pieces(cut), /cut short or damaged: its section \d needs/],
      [pieces(packed.subarray(0, 300_000), new Error('reset')), /^zkey could not be read: reset/],
      [packed.subarray(0, 300_000), /gzip data in zkey/],
      // Only its checksum is wrong.
      [flipped(await gzipped(zkey), (await gzipped(zkey)).length - 6), /gzip data in zkey/],
      [
        Uint8Array.of(...(await gzipped(zkey.subarray(0, 9))), ...(await gzipped(zkey.subarray(9)))),
        /one whole gzip member/,
      ],
      [await gzipped(tarOf('zkeys/circuit.zkey', zkey)), /zkey is a tar archive; expected the file from inside it/],
      [tarOf('circuit.zkey', zkey), /zkey is a tar archive/],
      [text('PK\x03\x04 and so on'), /zkey is a zip archive/],
      [streamOf(new Uint8Array()), /is empty/],
      [new Blob([zkey]).stream().pipeThrough(new TextDecoderStream()), /a chunk of zkey/],
      [used, /a Response that has been read/],
      [Promise.resolve(zkey), /a Promise, not awaited/],
      [[], /has 0 parts/],
      [[[zkey]], /zkey\[0\] is an Array/],
      [' ', /expected a URL/],
      [{ type: 'mem' }, /zkey.data is undefined/],
      [{ type: 'file' }, /zkey.fileName is undefined/],
    ]) {
      await assertFreed(() => rejects(loadProver(gpu, source), 'invalid-input', cause));
    }
  },

  async "an abort, a bad circuit or the context's end stops a download that has stalled"() {
    const stalling = () => streamOf(semaphore.subarray(0, 900_000), { most: 70_000, ending: 'stall' });
    await assertFreed(async () => {
      const [stream, later, controller] = [stalling(), stalling(), new AbortController()];
      stream.onStall = () => setTimeout(() => controller.abort('stop'), 50);
      assert.equal(await loadProver(gpu, [stream, later], { signal: controller.signal }).catch(String), 'stop');
      assert(stream.wasCancelled && later.wasCancelled);
    });
    await assertFreed(async () => {
      const stream = stalling();
      await rejects(loadProver(gpu, stream, { wasm: HTML }), 'invalid-input', /wasm file looks like an HTML page/);
      assert(stream.wasCancelled);
    });
    for (const call of [
      (context, stream) => loadProver(context, stream),
      (context, stream) => loadProver(context, zkey, { wasm: stream }),
      async (context, stream) => (await loadProver(context, zkey)).prove(stream),
      (context, stream) => createGroth16({ context }).fullProve(ARRAYS_INPUTS, stream, zkey),
      (context, stream) => createGroth16({ context }).prove(zkey, stream),
    ]) {
      const [other, stream] = [await contextOnSharedDevice(), stalling()];
      stream.onStall = () => setTimeout(() => other.dispose(), 50);
      await rejects(call(other, stream), 'disposed');
      await until(() => stream.wasCancelled);
    }
  },

  async 'a part that is detached in mid-call is named'() {
    using groth16 = createGroth16({ context: gpu });
    await groth16.preload(wasm, zkey);
    for (const load of [(parts) => loadProver(gpu, parts), (parts) => groth16.preload(wasm, parts)]) {
      const tail = zkey.slice(2000);
      const start = () => structuredClone(tail, { transfer: [tail.buffer] }) && new Response(zkey.subarray(0, 2000));
      using _ = serve({ start });
      await assertFreed(() => rejects(load(['/served/start', tail]), 'invalid-input', /^zkey\[1\] is detached/));
    }
    const whole = zkey.slice();
    const onProgress = () => whole.length > 0 && structuredClone(whole, { transfer: [whole.buffer] });
    await rejects(loadProver(gpu, whole, { onProgress }), 'invalid-input', /detached/);
  },

  async 'a length that is only claimed allocates nothing, and a file has a limit after gunzip'() {
    using buffers = watchBuffers();
    const start = (length, high = 0) => new Uint8Array(Uint32Array.of(0x79656b7a, 1, 9, 5, length, high, 0, 0).buffer);
    await rejects(loadProver(gpu, streamOf(start(2 ** 31))), 'invalid-input', /section 5 needs 2147483648 more bytes/);
    await rejects(loadProver(gpu, streamOf(start(0, 2 ** 31))), 'invalid-input', /claims \d+ bytes in section 5/);
    assert.equal(buffers.made, 0);
    await rejects(loadProver(gpu, [start(2 ** 31), new Uint8Array(5 << 20)]), 'invalid-input', /cut short/);
    assert.isAtMost(buffers.largest, 5 << 20);

    const zeros = new Uint8Array(1 << 26);
    await assertFreed(() =>
      rejects(loadProver(gpu, [zkey, ...Array(64).fill(zeros)]), 'too-large', /zkey has 4 GiB or more/),
    );
    await rejects(
      loadProver(gpu, zkey, { wasm: [wasm, ...Array(16).fill(zeros)] }),
      'too-large',
      /wasm has 1 GiB or more/,
    );
  },

  async 'seeded mutations of a streamed key give a valid proof or a typed error'() {
    const mutated = mutator(13);
    const settled = (promise) =>
      promise.catch((error) => assert.oneOf(error.code, ['invalid-input', 'invalid-proof'], error.stack));
    const originals = [zkey, container('zkey', 1, sectionsOf(zkey).reverse())];
    using buffers = watchBuffers();
    await assertFreed(async () => {
      for (const round of range(byTier(150, 1500))) {
        const key = mutated(originals[round % 2]);
        using prover = await settled(
          loadProver(gpu, streamOf(round % 5 ? key : await gzipped(key), { most: 500, seed: round }), { wasm }),
        );
        const proved = round % 9 === 0 && prover && (await settled(prover.fullProve(ARRAYS_INPUTS)));
        if (proved) await assertVerifies(zkey, proved);
      }
    });
    assert.isBelow(buffers.largest, 2 ** 20);
  },

  async 'with a cache, a second visit makes no request'() {
    const cache = await emptyCache();
    using server = serve({ first: await gzipped(zkey.subarray(0, 999)), second: zkey.subarray(999), wasm });
    const visit = () => loadProver(gpu, ['/served/first', '/served/second'], { wasm: '/served/wasm', cache });
    await assertProves(visit());
    assert.deepEqual(await cachedNames(cache), ['first', 'second', 'wasm']);
    await assertProves(visit());
    assert.sameMembers(server.requests, ['first', 'second', 'wasm']);
    await rejects(loadProver(gpu, zkey, { cache: caches.open('tests') }), 'invalid-input', /cache is a Promise/);
  },

  async "a file of several blocks is stored whole, though the server's chunks share one buffer"() {
    const [cache, url] = [await emptyCache(), '/fixtures/semaphore-32.zkey'];
    (await loadProver(gpu, url, { cache })).dispose();
    same(await (await cache.match(url)).bytes(), await fixture('semaphore-32.zkey'));
  },

  async 'only what has loaded well is stored'() {
    const cache = await emptyCache();
    using _ = serve({ html: HTML, damaged: flipped(zkey, offsetOf(zkey, 9)) });
    for (const name of ['absent', 'html', 'damaged'])
      await rejects(loadProver(gpu, `/served/${name}`, { cache }), 'invalid-input');
    assert.deepEqual(await cachedNames(cache), []);
  },

  async 'files that do not match stay only until their server has others'() {
    const cache = await emptyCache();
    using server = serve({ zkey, wasm: otherWasm });
    const visit = () => loadProver(gpu, '/served/zkey', { cache, wasm: '/served/wasm' });
    await rejects(visit(), 'invalid-input', /does not match the key/);
    server.files.wasm = wasm;
    await assertProves(visit());
    assert.deepEqual(server.reloads, ['wasm']);
  },

  async 'a bad entry is dropped and fetched again, past the HTTP cache'() {
    using server = serve({ zkey, wasm });
    // Its header claims 2^27 rows.
    const tall = zkey.slice();
    new DataView(tall.buffer).setUint32(offsetOf(zkey, 2) + 80, 2 ** 27, true);
    await rejects(loadProver(gpu, streamOf(tall)), 'too-large');
    for (const [name, entry, requests = [name]] of [
      ['zkey', immutable('gone', 404)],
      ['zkey', immutable(zkey.subarray(0, -500))],
      ['zkey', immutable(flipped(zkey, offsetOf(zkey, 9)))],
      ['zkey', immutable(tall)],
      ['wasm', immutable(HTML)],
      // Either could be the wrong one. Each server is first asked whether it has the file.
      ['wasm', immutable(otherWasm), ['zkey', 'zkey', 'wasm', 'wasm']],
    ]) {
      const cache = await emptyCache();
      for (const good of ['zkey', 'wasm']) await cache.put(`/served/${good}`, immutable(server.files[good]));
      await cache.put(`/served/${name}`, entry);
      const visit = (options) => loadProver(gpu, '/served/zkey', { wasm: '/served/wasm', cache, ...options });
      await assertProves((await checkProgress(visit)).result);
      (await visit()).dispose();
      assert.sameMembers(server.requests.splice(0), requests);
      assert.sameMembers(server.reloads.splice(0), [...new Set(requests)]);
    }
  },

  async 'an entry whose fault shows only in a proof is dropped, so the next visit works'() {
    using server = serve({ zkey, wasm });
    const cache = await emptyCache();
    const visit = () => loadProver(gpu, '/served/zkey', { wasm: '/served/wasm', cache });
    await cache.put('/served/zkey', immutable(flipped(zkey, offsetOf(zkey, 4) + 20)));
    {
      using prover = await visit();
      await rejects(prover.fullProve(ARRAYS_INPUTS), 'invalid-proof');
    }
    assert.deepEqual(await cachedNames(cache), ['wasm']);
    server.reloads.length = 0;
    using prover = await visit();
    assert.include(server.reloads, 'zkey');
    const wtns = await prover.witness(ARRAYS_INPUTS);
    await prover.prove(wtns);

    // Now that the files have worked, only the caller is blamed.
    server.requests.length = 0;
    await rejects(prover.witness({ Secret: 1 }), 'invalid-input');
    await rejects(prover.prove(flipped(wtns, wtns.length - 40)), 'invalid-proof');
    assert.deepEqual([server.requests, await cachedNames(cache)], [[], ['wasm', 'zkey']]);
  },

  async 'a cached key is replaced once its server has another, even beside a stream'() {
    using server = serve({ zkey: await fixture('bn254-buses.zkey') }, { isImmutable: false });
    const cache = await emptyCache();
    (await loadProver(gpu, '/served/zkey', { cache })).dispose();
    server.files.zkey = zkey;
    await assertFreed(() => assertProves(loadProver(gpu, '/served/zkey', { wasm: streamOf(wasm), cache })));
    same(await (await cache.match('/served/zkey')).bytes(), zkey);
  },

  async 'a cache that is full or broken is no error'() {
    using _ = serve({ zkey });
    const failing = () => Promise.reject(new DOMException('full', 'QuotaExceededError'));
    for (const match of [failing, async () => undefined, async () => immutable(HTML)]) {
      await assertProves(loadProver(gpu, '/served/zkey', { wasm, cache: { match, put: failing, delete: failing } }));
    }
  },
};
