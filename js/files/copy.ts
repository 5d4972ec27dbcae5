// Loading a file, from the caller's cache if that has a current copy of it.

import { abortable } from '../abort.js';
import { hasCode, isPastLimit } from '../errors.js';
import type { Job } from '../task.js';
import { besideChecks, OUTDATED } from './checks.js';
import { type Bypass, Download } from './download.js';
import { HashedArray } from './identity.js';
import { localReading, type Reading } from './location.js';
import type { Part, SourceFile } from './source.js';

/** Makes something of a file, such as a prover. It may be run again on another copy. A result's `free` discards it. */
export type Loader<T> = (file: SourceFile, job: Job) => Promise<T>;

/** What a loader made, and the copy that it was made from. */
export interface Loaded<T> {
  value: T;
  copy: Copy;
}

/** The bytes of a file as they were read once, known by where each part came from. It does not hold them. */
export class Copy {
  /** Whether it has given a good result, after which it is not blamed for a bad one. */
  isTrusted = false;
  /** Once this is set, what was made from it leaves its shelf, and the next call loads the file again. */
  isRetired = false;
  /** Resolves once its downloads are in the cache. */
  storing: Promise<unknown> = Promise.resolve();
  readonly downloads: Download[];
  /** Whether the caller's cache is to keep every part. */
  readonly belongsInCache: boolean;
  readonly #others: Reading[];

  /** A part that cannot change has no reading. */
  constructor(parts: (Reading | undefined)[]) {
    const readings = parts.filter((reading) => reading !== undefined);
    this.belongsInCache = parts.every((reading) => reading instanceof Download && reading.belongsInCache);
    this.downloads = readings.filter((reading) => reading instanceof Download);
    this.#others = readings.filter((reading) => !(reading instanceof Download));
  }

  /** Whether any part is from the caller's cache. */
  get isCached(): boolean {
    return this.downloads.some(({ isCached }) => isCached);
  }

  /** Paths and arrays cost nothing to check. URLs are checked only if it `asksServers`. */
  async isCurrent(asksServers: boolean, signal: AbortSignal): Promise<boolean> {
    const readings = asksServers ? [...this.#others, ...this.downloads] : this.#others;
    const isCurrent = !(await Promise.all(readings.map((reading) => reading.isCurrent(signal)))).includes(false);
    this.isRetired ||= !isCurrent;
    return isCurrent;
  }

  /**
   * Has the cache keep another form of the same file, whose loader ignores any bytes after its end. It takes the first part's
   * entry, and the other entries are then emptied. So a page that closes meanwhile leaves a file that loads.
   */
  async replaceInCache(bytes: Blob): Promise<void> {
    for (const [place, part] of this.downloads.entries()) {
      if (this.isRetired || !(await part.replaceInCache(place === 0 ? bytes : new Blob()))) return;
    }
  }

  /** Retires it, and drops it from the cache. */
  async forget(signal: AbortSignal): Promise<void> {
    this.isRetired = true;
    await abortable(signal, Promise.all(this.downloads.map((download) => download.forget())));
  }
}

/** Gives a new copy, and the file that reads it. That takes its parts from the cache, unless there is a `bypass`. */
export async function openCopy(
  file: SourceFile,
  cache: Cache | undefined,
  bypass: Bypass | undefined,
  signal: AbortSignal,
): Promise<[Copy, SourceFile]> {
  const readingOf = (part: Part): Reading | undefined => {
    if (part instanceof URL) return localReading(part) ?? new Download(part, cache, bypass);
    return part instanceof HashedArray ? part.reading() : undefined;
  };
  const readings = file.parts.map(readingOf);
  const copy = new Copy(readings);
  if (cache && !bypass) await abortable(signal, Promise.all(copy.downloads.map((part) => part.preferCache())));
  return [copy, file.withParts((part, place) => readings[place] ?? part)];
}

/**
 * Runs the loader on the cache's copy while the server is asked about it. If that copy is out of date or does not load,
 * the loader runs again on a download. With a `bypass`, it starts there.
 */
export async function loadCopy<T>(
  file: SourceFile,
  cache: Cache | undefined,
  bypass: Bypass | undefined,
  job: Job,
  load: Loader<T>,
): Promise<Loaded<T>> {
  const [copy, opened] = await openCopy(file, cache, bypass, job.signal);
  try {
    const value = await besideChecks(job, async (job, checks) => {
      for (const part of copy.downloads) {
        const check = () => checks.add((signal) => part.isCurrent(signal));
        if (part.isCached) check();
        else if (file.canBeReadAgain) part.onHttpCacheHit = check;
      }
      if (!file.canBeReadAgain) await checks.passed();
      return load(opened, job);
    });
    copy.storing = Promise.all(copy.downloads.map((part) => part.store()));
    return { value, copy };
  } catch (error) {
    job.signal.throwIfAborted();
    if (error === OUTDATED) return loadCopy(file, cache, 'no-cache', job, load);
    if (!hasCode(error, 'invalid-input', 'too-large') || copy.downloads.some(({ hasFailed }) => hasFailed)) throw error;
    // A file that is too large for this device may be sound, or its header may be damaged. So its entry stays unless a
    // download loads and replaces it.
    const isDamaged = hasCode(error, 'invalid-input') || isPastLimit(error, 'file');
    if (isDamaged) await copy.forget(job.signal);
    if (!copy.isCached || !file.canBeReadAgain) throw error;
    return loadCopy(file, cache, 'reload', job, load).catch((again) => Promise.reject(isDamaged ? again : error));
  }
}
