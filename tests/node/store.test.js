// The store of files, with a fake prover: a key is any text that starts with "key", and its proof is that text.

import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { PrimeshadeError } from '../../dist/errors.js';
import '../../dist/files/files.node.js';
import { Shelf } from '../../dist/files/shelf.js';
import { SourceFile } from '../../dist/files/source.js';
import { FileStore } from '../../dist/files/store.js';
import { Suspicion } from '../../dist/files/suspicion.js';
import { fileServer, tagged } from './file-server.js';

const IMMUTABLE = { 'cache-control': 'immutable' };
const secondsAgo = (seconds) => new Date(Date.now() - 1000 * seconds).toUTCString();
const never = () => new Promise(() => {});

function fakeCache() {
  const entries = new Map();
  return {
    entries,
    match: async (url) => entries.has(url) && new Response(entries.get(url).body, entries.get(url)),
    put: async (url, response) => void entries.set(url, { headers: response.headers, body: await response.text() }),
    delete: async (url) => entries.delete(url),
    bodies: () => Array.from(entries.values(), ({ body }) => body),
  };
}

/** A new page, with nothing kept yet. `live` has the keys that are loaded and not freed. */
function visit(cache) {
  const [store, shelf, page] = [new FileStore(cache), new Shelf(2), { live: new Set(), loads: 0 }];
  async function load(file, job) {
    const text = new TextDecoder().decode(await file.readWhole(job));
    if (text.startsWith('huge')) throw new PrimeshadeError('too-large', text);
    if (!text.startsWith('key')) throw new PrimeshadeError('invalid-input', `"${text}" is no key`);
    const key = { text, free: () => assert(page.live.delete(key)) };
    page.live.add(key);
    page.loads++;
    return key;
  }
  page.prove = (source, { signal = new AbortController().signal, check } = {}) => {
    const file = SourceFile.of('zkey', source);
    return store.use({ signal, report() {} }, async (files, job) => {
      const { value, copy } = await files.kept(shelf, file, job, load);
      await check?.(value.text, copy);
      assert(page.live.has(value));
      return value.text;
    });
  };
  return page;
}

/** A check that blames the key unless it has this text. */
const expecting =
  (expected, flaw = 'damaged') =>
  (text, copy) => {
    if (text !== expected) throw new Suspicion(new PrimeshadeError('invalid-proof', text), flaw, [copy]);
  };

/** Runs mocked timers a second at a time until the promise settles, and gives how long that took. */
async function secondsUntil(timers, promise) {
  let [seconds, isSettled] = [0, false];
  const settle = () => {
    isSettled = true;
  };
  promise.then(settle, settle);
  for (; seconds < 100; seconds++, timers.tick(1000)) {
    for (let turn = 0; turn < 10; turn++) await nextTurn();
    if (isSettled) break;
  }
  return seconds;
}

test('a path is read again once its file has changed, even with the same size and time', async (context) => {
  const folder = mkdtempSync(join(tmpdir(), 'primeshade-'));
  context.after(() => rmSync(folder, { recursive: true }));
  const [path, page] = [join(folder, 'circuit.zkey'), visit()];
  writeFileSync(path, 'key 1');
  utimesSync(path, 1000, 1000);
  assert.deepEqual(
    [await page.prove(path), await page.prove({ type: 'file', fileName: path }), page.loads],
    ['key 1', 'key 1', 1],
  );

  // A file system's clock ticks only every few milliseconds.
  for (const { ctimeMs } = statSync(path); statSync(path).ctimeMs === ctimeMs; ) {
    writeFileSync(path, 'key 2');
    utimesSync(path, 1000, 1000);
  }
  assert.deepEqual([await page.prove(path), page.live.size], ['key 2', 1]);
  rmSync(path);
  await assert.rejects(page.prove(path), /ENOENT/);
});

for (const [kind, headersOf, unchanged] of [
  ['an ETag', (version) => ({ etag: `W/"${version}"` }), ['key 304']],
  ['a Last-Modified', (version) => ({ 'last-modified': new Date(1e12 + 1000 * version).toUTCString() }), ['key 304']],
  ['a Last-Modified of this very second', (_, now = secondsAgo(0)) => ({ 'last-modified': now, date: now }), null],
  ['no validator', () => ({}), null],
]) {
  test(`a kept or cached URL with ${kind} gives what its server has now`, async (context) => {
    const [server, cache] = [await fileServer(context, {}), fakeCache()];
    const [url, kept] = [`${server.url}key`, visit(cache)];
    for (const [version, page] of [kept, kept, undefined].entries()) {
      server.files.key = { body: `key ${version}`, headers: headersOf(version) };
      assert.equal(await (page ?? visit(cache)).prove(url), `key ${version}`);
      assert.deepEqual(cache.bodies(), [`key ${version}`]);
      server.takeAnswers();
      assert.equal(await (page ?? visit(cache)).prove(url), `key ${version}`);
      assert.deepEqual(server.takeAnswers(), unchanged ?? ['key 200', 'key 200']);
    }
    assert.equal(kept.live.size, 1);
  });
}

test('a file costs no request for as long as its server marks it as fresh', async (context) => {
  const server = await fileServer(context, {});
  for (const [headers, isFresh] of [
    [{ 'cache-control': 'public, max-age=600' }, true],
    [{ 'cache-control': 'Immutable' }, true],
    [{ expires: secondsAgo(-600) }, true],
    [{ 'cache-control': 'max-age=2', age: '3' }, false],
    [{ 'cache-control': 'max-age=1', date: secondsAgo(2) }, false],
    [{ 'cache-control': 'max-age=0', expires: secondsAgo(-600) }, false],
    [{ 'cache-control': 'no-cache, max-age=600' }, false],
    [{ 'cache-control': 's-maxage=600' }, false],
    [{ 'cache-control': 'max-age=1, immutable', age: '2' }, false],
    [{ expires: '3000' }, false],
  ]) {
    server.files.key = tagged('key', headers);
    const cache = fakeCache();
    const first = visit(cache);
    for (const page of [first, first, visit(cache)]) await page.prove(`${server.url}key`);
    assert.deepEqual(
      server.takeAnswers(),
      isFresh ? ['key 200'] : ['key 200', 'key 304', 'key 304'],
      JSON.stringify(headers),
    );
  }
});

test('a redirect is followed again, however fresh its last target is', async (context) => {
  const headers = { 'cache-control': 'max-age=600, immutable', 'last-modified': secondsAgo(60) };
  const server = await fileServer(context, { v1: { body: 'key 1', headers }, v2: { body: 'key 2', headers } });
  const cache = fakeCache();
  for (const version of [1, 2]) {
    server.files.latest = (response) => response.writeHead(302, { location: `/v${version}` }).end();
    assert.equal(await visit(cache).prove(`${server.url}latest`), `key ${version}`);
  }
  server.takeAnswers();
  assert.equal(await visit(cache).prove(`${server.url}latest`), 'key 2');
  assert.deepEqual(server.takeAnswers(), ['latest handled', 'v2 304']);
});

test('a 304 with an earlier time is for a file that was rolled back', async (context) => {
  const server = await fileServer(context, { key: { body: 'key 2', headers: { 'last-modified': secondsAgo(60) } } });
  const [page, headers] = [visit(), { 'last-modified': secondsAgo(600) }];
  await page.prove(`${server.url}key`);
  server.files.key = (response) =>
    response.writeHead(response.req.headers['if-modified-since'] ? 304 : 200, headers).end('key 1');
  assert.equal(await page.prove(`${server.url}key`), 'key 1');
});

test('a call that joins a download checks it, since it may have begun before the file changed', async (context) => {
  const [server, page] = [await fileServer(context, {}), visit()];
  const started = new Promise((resolve) => {
    server.files.key = (response) => resolve(response.writeHead(200, tagged('key 1').headers));
  });
  const first = page.prove(`${server.url}key`);
  const response = await started;
  server.files.key = tagged('key 2');
  const second = page.prove(`${server.url}key`);
  await nextTurn();
  response.end('key 1');
  assert.deepEqual(await Promise.all([first, second]), ['key 1', 'key 2']);
});

test("a caller's own mistake costs one conditional request, and drops nothing", async (context) => {
  const [server, cache] = [await fileServer(context, { key: tagged('key', IMMUTABLE) }), fakeCache()];
  await visit(cache).prove(`${server.url}key`);
  const check = expecting('another key', 'outdated');
  await assert.rejects(visit(cache).prove(`${server.url}key`, { check }), { code: 'invalid-proof' });
  assert.deepEqual([server.takeAnswers(), cache.bodies()], [['key 200', 'key 304'], ['key']]);
});

test('a 304 makes an entry fresh again', async (context) => {
  const [server, cache] = [
    await fileServer(context, { key: tagged('key', { 'cache-control': 'max-age=600' }) }),
    fakeCache(),
  ];
  const headers = { etag: '"key"', 'cache-control': 'max-age=600', date: secondsAgo(700) };
  await cache.put(`${server.url}key`, new Response('key', { headers }));
  await visit(cache).prove(`${server.url}key`);
  for (let turn = 0; turn < 20; turn++) await nextTurn();
  assert.equal(await visit(cache).prove(`${server.url}key`), 'key');
  assert.deepEqual(server.takeAnswers(), ['key 304']);
});

test('the check runs beside the work, and neither a result nor an error counts before it', async (context) => {
  const [server, page] = [await fileServer(context, { key: tagged('key 1') }), visit()];
  await page.prove(`${server.url}key`);
  for (const [next, fails] of [
    ['key 2', false],
    ['key 3', true],
  ]) {
    const [seen, started] = [[], []];
    const working = new Promise((resolve) => started.push(resolve));
    server.files.key = (response) => working.then(() => response.writeHead(200, tagged(next).headers).end(next));
    const check = (text) => {
      seen.push(text);
      started[0]();
      if (fails && text !== next) throw new Error('the old circuit refuses these inputs');
    };
    assert.equal(await page.prove(`${server.url}key`, { check }), next);
    assert.equal(seen.length, 2);
  }
});

test('a server that is down or has a fault leaves the copy in use, and a file that is gone does not', async (context) => {
  const [server, cache] = [await fileServer(context, { key: tagged('key'), other: tagged('key') }), fakeCache()];
  const [url, page] = [`${server.url}key`, visit(cache)];
  await page.prove(`${server.url}other`);
  delete server.files.other;
  await assert.rejects(page.prove(`${server.url}other`), /HTTP status 404/);
  assert.deepEqual(cache.bodies(), []);

  await page.prove(url);
  server.files.key = (response) => response.writeHead(503).end();
  assert.deepEqual([await page.prove(url), await visit(cache).prove(url)], ['key', 'key']);
  server.close();
  assert.deepEqual([await page.prove(url), await visit(cache).prove(url)], ['key', 'key']);
  await assert.rejects(visit(cache).prove(url, { check: expecting('another key') }), { code: 'invalid-proof' });
  assert.deepEqual(cache.bodies(), ['key']);
});

test('an entry from version 0.1.0, which has no headers, works offline and is replaced online', async (context) => {
  const [server, cache] = [await fileServer(context, { key: (response) => response.destroy() }), fakeCache()];
  await cache.put(`${server.url}key`, new Response(new Blob(['key 1'])));
  assert.equal(await visit(cache).prove(`${server.url}key`), 'key 1');
  server.files.key = tagged('key 2', IMMUTABLE);
  assert.equal(await visit(cache).prove(`${server.url}key`), 'key 2');
  server.takeAnswers();
  assert.deepEqual([await visit(cache).prove(`${server.url}key`), server.takeAnswers()], ['key 2', []]);
});

test('one changed part renews a file, and its streams are read once', async (context) => {
  const [server, cache] = [await fileServer(context, { first: tagged('key'), second: tagged(' 1') }), fakeCache()];
  const parts = () => [`${server.url}first`, `${server.url}second`, new Blob([' end']).stream()];
  assert.equal(await visit(cache).prove(parts()), 'key 1 end');
  server.files.second = tagged(' 2');
  assert.equal(await visit(cache).prove(parts()), 'key 2 end');
});

test('a wrong entry is replaced by a download that bypasses the HTTP cache', async (context) => {
  const [server, cache] = [await fileServer(context, { key: tagged('key', IMMUTABLE) }), fakeCache()];
  const [url, spy] = [`${server.url}key`, context.mock.method(globalThis, 'fetch')];
  for (const body of ['junk', 'huge, by a damaged header', 'key with a wrong bit']) {
    await cache.put(url, new Response(body, { headers: IMMUTABLE }));
    assert.equal(await visit(cache).prove(url, { check: expecting('key') }), 'key');
    assert.deepEqual(cache.bodies(), ['key']);
  }
  assert.deepEqual(new Set(spy.mock.calls.map((call) => call.arguments[1].cache)), new Set(['reload']));

  // It is tried again only once, and a file that really is too large for this device keeps its entry.
  await assert.rejects(visit(cache).prove(url, { check: expecting('another key') }), { code: 'invalid-proof' });
  server.files.key = tagged('huge');
  await cache.put(url, new Response('huge', { headers: IMMUTABLE }));
  await assert.rejects(visit(cache).prove(url), { code: 'too-large' });
  assert.deepEqual(cache.bodies(), ['huge']);
});

test('a suspect that its server vouches for is in a slow cache before the call fails', async (context) => {
  const [server, cache] = [await fileServer(context, { key: tagged('key', IMMUTABLE) }), fakeCache()];
  const slow = { ...cache, put: (...entry) => sleep(200).then(() => cache.put(...entry)) };
  const check = expecting('another key', 'outdated');
  await assert.rejects(visit(slow).prove(`${server.url}key`, { check }), { code: 'invalid-proof' });
  assert.deepEqual(cache.bodies(), ['key']);
});

test('overlapping calls share a load, and a shelf keeps the last values', async (context) => {
  const warnings = context.mock.method(process, 'emitWarning');
  const server = await fileServer(context, {
    a: tagged('key a', IMMUTABLE),
    b: tagged('key b', IMMUTABLE),
    c: tagged('key c', IMMUTABLE),
  });
  const [page, { signal }] = [visit(), new AbortController()];
  await Promise.all(Array.from({ length: 20 }, () => page.prove(`${server.url}a`, { signal })));
  for (const name of 'baca') await page.prove(server.url + name);
  assert.deepEqual(server.takeAnswers(), ['a 200', 'b 200', 'c 200']);
  assert.deepEqual([Array.from(page.live, ({ text }) => text), warnings.mock.callCount()], [['key a', 'key c'], 0]);
});

test('an array that is refilled between its hash and its load is not kept under that hash', async (context) => {
  const digest = crypto.subtle.digest.bind(crypto.subtle);
  // With nothing kept yet, the array is copied before it is hashed.
  for (const [earlierKeys, expected] of [
    [[], 'key 1'],
    [['key 0'], 'key 2'],
  ]) {
    const [page, array] = [visit(), Buffer.from('key 1')];
    for (const key of earlierKeys) await page.prove(Buffer.from(key));
    const refill = (...args) => digest(...args).finally(() => array.write('key 2'));
    context.mock.method(crypto.subtle, 'digest', refill, { times: 1 });
    const [refilled, overlapping] = await Promise.all([page.prove(array), page.prove(Buffer.from('key 1'))]);
    assert.deepEqual([refilled, overlapping, await page.prove(Buffer.from('key 1'))], [expected, 'key 1', 'key 1']);
  }
});

test('a retry after an abort makes a new request', async (context) => {
  const [server, page] = [await fileServer(context, { key() {} }), visit()];
  const controller = new AbortController();
  server.files.key = () => controller.abort('stop');
  assert.equal(await page.prove(`${server.url}key`, controller).catch(String), 'stop');
  server.files.key = tagged('key');
  assert.equal(await page.prove(`${server.url}key`), 'key');
});

test('a request or a body fails after 30 s with no bytes, and a call that shared it makes its own', async (context) => {
  const { timers } = context.mock;
  timers.enable({ apis: ['setInterval'] });
  const bodyThatStalls = () => new ReadableStream({ start: (controller) => controller.enqueue(Buffer.from('ke')) });
  for (const stall of [never, async () => new Response(bodyThatStalls())]) {
    const signals = [];
    const answer = (_, { signal }) => (signals.push(signal) === 1 ? stall() : Promise.resolve(new Response('key')));
    context.mock.method(globalThis, 'fetch', answer);
    const page = visit();
    const calls = [0, 1, 2].map(() => page.prove('http://localhost/key').catch(({ message }) => message));
    assert.equal(await secondsUntil(timers, calls[0]), 30);
    const failure = 'zkey from http://localhost/key could not be read: nothing arrived for 30 s';
    assert.deepEqual(
      [await Promise.all(calls), signals.length, signals[0].aborted],
      [[failure, 'key', 'key'], 2, true],
    );
  }
});

test('a server that does not answer a check counts as unreachable after 10 s', async (context) => {
  context.mock.timers.enable({ apis: ['setInterval'] });
  context.mock.method(globalThis, 'fetch', never);
  const cache = fakeCache();
  await cache.put('http://localhost/key', new Response('key', tagged('key')));
  const proving = visit(cache).prove('http://localhost/key');
  assert.deepEqual([await secondsUntil(context.mock.timers, proving), await proving], [10, 'key']);
});

test('a cache that stalls delays a call by seconds at most, and an abort ends even that', async (context) => {
  const { timers } = context.mock;
  timers.enable({ apis: ['setInterval'] });
  context.mock.method(globalThis, 'fetch', async () => new Response('key'));
  for (const [method, seconds] of Object.entries({ match: 10, put: 3, delete: 3 })) {
    const controller = new AbortController();
    const cacheWith = (stall) => ({
      ...fakeCache(),
      match: async () => new Response('junk', { headers: IMMUTABLE }),
      [method]: stall,
    });
    const proving = visit(cacheWith(never)).prove('http://localhost/key');
    assert.deepEqual([await secondsUntil(timers, proving), await proving], [seconds, 'key'], method);
    const page = visit(cacheWith(() => controller.abort('stop') ?? never()));
    assert.equal(await page.prove('http://localhost/key', controller).catch(String), 'stop');
  }
});
