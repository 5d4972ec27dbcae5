// The caller's Cache. It only ever saves time, so none of its failures is an error, and no call waits long for it.

import { timeLimited } from '../abort.js';
import { invalid } from '../arguments.js';
import type { Chunks } from './chunks.js';
import { areSame, type Version } from './freshness.js';

/** After this long, the file is fetched as if it had no entry. */
const READ_SECONDS = 10;
/** After this long, a write goes on in the background. */
const WRITE_SECONDS = 3;
/** A copy for the cache leaves JavaScript's memory in Blobs of this size, which a browser can keep on disk. */
const BLOB_BYTES = 4 << 20;

export function checkCache(cache: unknown): Cache | undefined {
  const hasMethods = ['match', 'put', 'delete'].every((method) => typeof Object(cache)[method] === 'function');
  if (cache === undefined || hasMethods) return cache as Cache | undefined;
  throw invalid('cache', cache, 'a Cache, as from await caches.open(name)');
}

/** One URL's place in a cache. An entry is the file's bytes, with its version as their headers. */
export class CacheEntry {
  readonly #cache: Cache;
  readonly #href: string;
  #downloaded: Blob | undefined;
  #storing: Promise<unknown> | undefined;

  constructor(cache: Cache, href: string) {
    this.#cache = cache;
    this.#href = href;
  }

  read(): Promise<Response | undefined> {
    return quietly(READ_SECONDS, () => this.#cache.match(this.#href));
  }

  /** Passes a download's chunks on, and keeps a copy of them for `store`. */
  async *copying(chunks: Chunks): Chunks {
    const [blobs, block] = [[] as Blob[], new Uint8Array(BLOB_BYTES)];
    let filled = 0;
    for await (const chunk of chunks) {
      for (let start = 0; start < chunk.length; ) {
        const piece = chunk.subarray(start, start + block.length - filled);
        block.set(piece, filled);
        [start, filled] = [start + piece.length, (filled + piece.length) % block.length];
        if (filled === 0) blobs.push(new Blob([block]));
      }
      yield chunk;
    }
    this.#downloaded = new Blob([...blobs, block.subarray(0, filled)]);
  }

  /** Stores what has been downloaded, if anything has. */
  async store(version: Version): Promise<void> {
    const bytes = this.#downloaded;
    this.#downloaded = undefined;
    if (bytes) await this.#write(async () => bytes, version);
  }

  /** Gives the entry a later date, unless another page has replaced it meanwhile. */
  async renew(version: Version): Promise<void> {
    const stored = await this.read();
    if (stored && areSame(stored.headers, version)) await this.#write(() => stored.blob(), version);
  }

  /** Puts other bytes in the place of this version's, if the entry still has that. Says whether it did, however long that takes. */
  async replace(bytes: Blob, version: Version): Promise<boolean> {
    await this.#storing;
    const stored = await this.read();
    if (!stored || areSame(stored.headers, version) === false) return false;
    const putting = this.#cache.put(this.#href, new Response(bytes, { headers: version }));
    this.#storing = quietly(WRITE_SECONDS, () => putting);
    return putting.then(
      () => true,
      () => false,
    );
  }

  async delete(): Promise<void> {
    await this.#storing;
    await quietly(WRITE_SECONDS, () => this.#cache.delete(this.#href));
  }

  #write(bytes: () => Promise<Blob>, headers: Version): Promise<unknown> {
    const put = async () => this.#cache.put(this.#href, new Response(await bytes(), { headers }));
    this.#storing = quietly(WRITE_SECONDS, put);
    return this.#storing;
  }
}

async function quietly<T>(seconds: number, request: () => Promise<T>): Promise<T | undefined> {
  try {
    return await timeLimited(seconds, request());
  } catch {
    return undefined;
  }
}
