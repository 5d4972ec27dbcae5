// Files in the forms that users give them, and a server of them that counts its requests.

import { sectionsOf } from '../sections.js';
import { wrap } from './inject.js';
import { fixture, range, seeded } from './support.js';

export const ARRAYS_INPUTS = {
  secret: 3,
  matrix: [
    [20, 7],
    [11, 1],
  ],
  bit: 1,
  divisor: 6,
};
/** 3·11 + ⌊20/6⌋ + 1, and the bit. */
export const ARRAYS_SIGNALS = ['37', '1'];

const point = (x, y) => ({ x, y });
export const BUSES_INPUTS = {
  lines: range(2).map((line) => ({ ends: [point(1, 2), point(3 + line, 4)], weights: [5, 6 + line] })),
  grid: [[point(8, 9), point(10, 11)]],
  origin: point(12, 13),
};

export const json = async (name) => new Response(await fixture(name)).json();
export const text = (string) => new TextEncoder().encode(string);
export const offsetOf = (file, number) => sectionsOf(file).find((section) => section[0] === number)[2];
export const flipped = (file, offset, bits = 1) => file.with(offset, file[offset] ^ bits);

export async function gzipped(bytes) {
  return new Response(new Blob([bytes]).stream().pipeThrough(new CompressionStream('gzip'))).bytes();
}

/** Changes mostly the lengths and counts, which lie just before and just after a section's start. */
export function mutator(seed) {
  const next = seeded(seed);
  return (file) => {
    const starts = sectionsOf(file).map((section) => section[2]);
    const offset = next() % 4 ? starts[next() % starts.length] - 12 + (next() % 100) : next() % file.length;
    if (next() % 8 === 0) return file.subarray(0, offset);
    return flipped(file, offset % file.length, next() % 2 ? 0xff : 1 << (next() % 8));
  };
}

/**
 * A stream of pieces of seeded lengths below `most`, empty ones too. After them it does as `ending` says: 'close', 'stall'
 * or an error. `wasCancelled` tells whether its reader gave up.
 */
export function streamOf(bytes, { most = 40, seed = 1, ending = 'close' } = {}) {
  const next = seeded(seed);
  let offset = 0;
  const stream = new ReadableStream({
    pull(controller) {
      const length = next() % most;
      if (offset < bytes.length) controller.enqueue(bytes.slice(offset, offset + length));
      else if (ending === 'close') controller.close();
      else if (ending === 'stall') return new Promise(() => stream.onStall?.());
      else controller.error(ending);
      offset += length;
    },
    cancel() {
      stream.wasCancelled = true;
    },
  });
  return stream;
}

const IMMUTABLE = { 'cache-control': 'immutable' };

/**
 * Answers `fetch` under /served/ from `files`: bytes, or a function that gives a Response. Anything else is a 404. Bytes
 * have a tag for their content, and are marked as immutable unless `isImmutable` is false. `requests` lists the
 * names that were asked for, and `reloads` those of them that bypassed the HTTP cache.
 */
export function serve(files, { isImmutable = true } = {}) {
  const server = { files, requests: [], reloads: [] };
  const wrapped = wrap(globalThis, 'fetch', async (_, url, options) => {
    const name = String(url).split('/served/')[1];
    const file = files[name];
    server.requests.push(name);
    if (options?.cache === 'reload') server.reloads.push(name);
    if (!file) return new Response('<h1>Not here</h1>', { status: 404, statusText: 'Not Found' });
    if (typeof file === 'function') return file();
    const etag = `"${file.reduce((hash, byte) => (31 * hash + byte) | 0, 0)}"`;
    return new Response(streamOf(file, { most: 3000 }), { headers: { etag, ...(isImmutable && IMMUTABLE) } });
  });
  return Object.assign(server, wrapped);
}

/** A cache entry that its server is not asked about, so that only its use can show it to be wrong. */
export const immutable = (body, status = 200) => new Response(body, { status, headers: IMMUTABLE });

export async function emptyCache() {
  await caches.delete('tests');
  return caches.open('tests');
}

export async function cachedNames(cache) {
  return (await cache.keys()).map(({ url }) => url.split('/served/')[1]).sort();
}
