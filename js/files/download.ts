// A file that is named by a URL: its download, and whether a copy of it is still what its server has.

import { abortable, timeLimited, withController } from '../abort.js';
import { PrimeshadeError } from '../errors.js';
import { CacheEntry } from './cache.js';
import { type Chunks, named, recycledChunksOf, unreadable } from './chunks.js';
import {
  areSame,
  conditionsOf,
  isFresh,
  isFromHttpCache,
  type Version,
  versionAfter304,
  versionOf,
} from './freshness.js';
import type { Reading } from './location.js';

/**
 * How a copy compares with what its server has now. It is `unknown` if they share no validator. A server that has a fault
 * counts as `unreachable`.
 */
export type Comparison = 'same' | 'changed' | 'unknown' | 'unreachable';

/** How to get past a copy in the HTTP cache: by having the server confirm it, or by not looking at it. */
export type Bypass = 'no-cache' | 'reload';

/** A request or a body fails once it has brought nothing for this long. */
const STALL_SECONDS = 30;
/** A server that is asked about a copy counts as unreachable after this long. */
const ANSWER_SECONDS = 10;
const [NOT_MODIFIED, NOT_FOUND, GONE] = [304, 404, 410];

/** The URLs whose last copy was found wrong. The HTTP cache may have the same bytes, so the next download bypasses it. */
const doubted = new Set<string>();

/** The body of a response that succeeded. */
export async function* bodyOf(name: string, response: Response, signal: AbortSignal, url = response.url): Chunks {
  const { ok, status, statusText, body } = response;
  if (!ok) {
    body?.cancel().catch(() => {});
    const answer = `${status} ${statusText}`.trim();
    throw new PrimeshadeError('invalid-input', `${named(name, url)} has the HTTP status ${answer}; expected 200`);
  }
  if (body) yield* recycledChunksOf(named(name, url), body, signal);
}

export class Download implements Reading {
  /** Otherwise it is a `blob:` or `data:` URL, whose bytes cannot change. */
  readonly isHttp: boolean;
  /** Whether the bytes are from the caller's cache. */
  isCached = false;
  /** Whether the request or its body failed, which says nothing about any copy of the file. */
  hasFailed = false;
  /** Called if `fetch` answers from the HTTP cache without asking the server. */
  onHttpCacheHit: (() => void) | undefined;
  readonly #url: URL;
  readonly #entry: CacheEntry | undefined;
  readonly #bypass: Bypass | undefined;
  #cached: Response | undefined;
  #version: Version = new Headers();

  constructor(url: URL, cache?: Cache, bypass?: Bypass) {
    this.isHttp = /^https?:$/.test(url.protocol);
    this.#url = url;
    this.#entry = cache && this.isHttp ? new CacheEntry(cache, url.href) : undefined;
    this.#bypass = doubted.has(url.href) ? 'reload' : bypass;
  }

  get hasValidator(): boolean {
    return conditionsOf(this.#version).length > 0;
  }

  get belongsInCache(): boolean {
    return this.#entry !== undefined;
  }

  /** Has `chunks` read the cache's entry, if there is one. */
  async preferCache(): Promise<void> {
    this.#cached = await this.#entry?.read();
    if (this.#cached) [this.isCached, this.#version] = [true, this.#cached.headers];
  }

  async *chunks(name: string, signal: AbortSignal): Chunks {
    const [{ href }, cached, { onHttpCacheHit }] = [this.#url, this.#cached, this];
    // This object outlives its load, and must not keep that alive.
    this.#cached = this.onHttpCacheHit = undefined;
    try {
      if (cached) return yield* unlessStalled(bodyOf(name, cached, signal, href));
      const response = await timeLimited(STALL_SECONDS, fetch(href, { signal, cache: this.#bypass ?? 'default' }));
      this.#version = versionOf(response);
      if (!this.#bypass && isFromHttpCache(this.#version)) onHttpCacheHit?.();
      const chunks = unlessStalled(bodyOf(name, response, signal, href));
      yield* this.#entry?.copying(chunks) ?? chunks;
      doubted.delete(href);
    } catch (cause) {
      this.hasFailed = !cached && !signal.aborted;
      throw unreadable(named(name, href), cause);
    }
  }

  /** A server that cannot be reached leaves the copy in use, so an offline visitor can go on. */
  async isCurrent(signal: AbortSignal): Promise<boolean> {
    if (!this.isHttp || isFresh(this.#version)) return true;
    const comparison = await this.compare('no-cache', signal);
    if (comparison === 'same' && isFresh(this.#version)) void this.#entry?.renew(this.#version);
    // With no validator the entry may yet be right, so it stays until a download replaces it.
    if (comparison === 'changed') await this.#entry?.delete();
    return comparison === 'same' || comparison === 'unreachable';
  }

  /** Asks the server, and reads no more than the answer's headers. A `reload` also displaces any copy in the HTTP cache. */
  async compare(bypass: Bypass, signal: AbortSignal): Promise<Comparison> {
    const response = await this.#ask(bypass, signal);
    if (response?.status === NOT_FOUND || response?.status === GONE) return 'changed';
    if (!response?.ok && response?.status !== NOT_MODIFIED) return 'unreachable';
    const version = response.ok ? versionOf(response) : versionAfter304(this.#version, response);
    const isSame = areSame(this.#version, version);
    if (isSame) this.#version = version;
    return isSame === undefined ? 'unknown' : isSame ? 'same' : 'changed';
  }

  /** Puts it in the cache, once it has loaded well. */
  async store(): Promise<void> {
    await this.#entry?.store(this.#version);
  }

  /** Says whether the cache now has these bytes in place of the download's. */
  async replaceInCache(bytes: Blob): Promise<boolean> {
    return (await this.#entry?.replace(bytes, this.#version)) === true;
  }

  /** Drops it from the cache, and has its next download come from the server. */
  async forget(): Promise<void> {
    if (this.isHttp) doubted.add(this.#url.href);
    await this.#entry?.delete();
  }

  /**
   * A page's own conditions need a preflight across origins, even after a redirect, and many servers refuse that. So such
   * a request has none. The browser adds its own if it has a copy, and the answer's headers then tell.
   */
  async #ask(bypass: Bypass, signal: AbortSignal): Promise<Response | undefined> {
    const ask = (headers: [string, string][]) => this.#headersOnly({ cache: bypass, headers }, signal);
    const isSameOrigin = (globalThis.location?.origin ?? this.#url.origin) === this.#url.origin;
    const conditions = isSameOrigin && bypass === 'no-cache' ? conditionsOf(this.#version) : [];
    return ask(conditions)
      .catch((error) => (conditions.length > 0 && error instanceof TypeError ? ask([]) : undefined))
      .catch(() => undefined);
  }

  /** A GET and not a HEAD, which a signed URL would refuse. */
  #headersOnly(options: RequestInit, signal: AbortSignal): Promise<Response> {
    return withController(signal, async ({ signal }) => {
      const response = await timeLimited(
        ANSWER_SECONDS,
        abortable(signal, fetch(this.#url.href, { ...options, signal })),
      );
      response.body?.cancel().catch(() => {});
      return response;
    });
  }
}

/** Only the time spent waiting for a chunk counts, so a slow reader is no stall. */
async function* unlessStalled(chunks: Chunks): Chunks {
  for (;;) {
    const { done, value } = await timeLimited(STALL_SECONDS, chunks.next());
    if (done) return;
    yield value;
  }
}
