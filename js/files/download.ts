// Files that are named by a URL, and the caller's cache of them.

import { abortable } from '../abort.js';
import { invalid } from '../arguments.js';
import { PrimeshadeError } from '../errors.js';
import { type Chunks, recycledChunksOf, unreadable } from './chunks.js';

/** How a runtime with a file system reads it. */
export interface FileSystem {
  /** The `file:` URL of a path. */
  locate(path: string): URL;
  read(url: URL, signal: AbortSignal): AsyncIterable<Uint8Array>;
}

const LONGEST_SHOWN_URL = 300;
/** A copy for the cache leaves JavaScript's memory in Blobs of this size, which a browser can keep on disk. */
const BLOB_BYTES = 4 << 20;

let fileSystem: FileSystem | undefined;

export function setFileSystem(given: FileSystem): void {
  fileSystem = given;
}

/** The URL that a string stands for: as `fetch` reads it, or as a path where there are files. */
export function locate(name: string, text: string): URL {
  const trimmed = text.trim();
  try {
    if (!trimmed) throw new TypeError();
    const isPath = !/^(https?|file|blob|data):/i.test(trimmed);
    if (!isPath) return new URL(trimmed);
    return fileSystem ? fileSystem.locate(text) : new URL(new Request(trimmed).url);
  } catch {
    throw invalid(name, text, fileSystem ? 'a URL or a path' : 'a URL');
  }
}

export function checkCache(cache: unknown): Cache | undefined {
  const hasMethods = ['match', 'put', 'delete'].every((method) => typeof Object(cache)[method] === 'function');
  if (cache === undefined || hasMethods) return cache as Cache | undefined;
  throw invalid('cache', cache, 'a Cache, as from await caches.open(name)');
}

const from = (name: string, url: string): string => (url ? `${name} from ${url.slice(0, LONGEST_SHOWN_URL)}` : name);

/** The body of a response that succeeded. */
export async function* bodyOf(name: string, response: Response, signal: AbortSignal, url = response.url): Chunks {
  const { ok, status, statusText, body } = response;
  if (!ok) {
    body?.cancel().catch(() => {});
    const answer = `${status} ${statusText}`.trim();
    throw new PrimeshadeError('invalid-input', `${from(name, url)} has the HTTP status ${answer}; expected 200`);
  }
  if (body) yield* recycledChunksOf(from(name, url), body, signal);
}

/** One URL's file. The cache only ever saves time, so none of its failures is an error. */
export class Download {
  readonly url: URL;
  /** Where its bytes came from the last time. */
  origin: 'cache' | 'network' | 'failed network' | undefined;
  readonly #cache: Cache | undefined;
  #isCacheDoubted = false;
  #copy: Blob | undefined;

  constructor(url: URL, cache: Cache | undefined) {
    this.url = url;
    this.#cache = /^https?:$/.test(url.protocol) ? cache : undefined;
  }

  async *chunks(name: string, signal: AbortSignal): Chunks {
    const { href } = this.url;
    const stored = this.#isCacheDoubted
      ? undefined
      : await abortable(
          signal,
          this.#ask((cache) => cache.match(href)),
        );
    this.origin = stored ? 'cache' : 'network';
    if (stored) return yield* bodyOf(name, stored, signal, href);
    try {
      if (fileSystem && this.url.protocol === 'file:') return yield* fileSystem.read(this.url, signal);
      const chunks = bodyOf(name, await fetch(href, { signal }), signal, href);
      yield* this.#cache ? this.#copying(chunks) : chunks;
    } catch (cause) {
      this.origin = 'failed network';
      throw signal.aborted ? signal.reason : unreadable(from(name, href), cause);
    }
  }

  /** Stores what has just been downloaded. */
  async keep(): Promise<void> {
    const copy = this.#copy;
    this.#copy = undefined;
    if (copy) await this.#ask((cache) => cache.put(this.url.href, new Response(copy)));
  }

  /** Drops it from the cache, so that it is downloaded the next time. */
  async forget(): Promise<void> {
    [this.#isCacheDoubted, this.origin] = [true, undefined];
    await this.#ask((cache) => cache.delete(this.url.href));
  }

  async *#copying(chunks: Chunks): Chunks {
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
    this.#copy = new Blob([...blobs, block.subarray(0, filled)]);
  }

  async #ask<T>(request: (cache: Cache) => Promise<T>): Promise<T | undefined> {
    try {
      return this.#cache && (await request(this.#cache));
    } catch {
      return undefined;
    }
  }
}
