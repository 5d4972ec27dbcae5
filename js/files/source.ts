// The forms in which users give a file.

import { abortable, discard, withController } from '../abort.js';
import { invalid, tagOf } from '../arguments.js';
import type { Data } from '../arrays.js';
import { hasCode, PrimeshadeError } from '../errors.js';
import type { Job } from '../task.js';
import { asBytes, type Chunks, chunksOf, isGzipped, plain, recycledChunksOf } from './chunks.js';
import { bodyOf, Download, locate } from './download.js';
import { Reader } from './reader.js';

type SourcePart =
  | Data
  | ArrayBuffer
  | { type: string; data?: Uint8Array | undefined }
  | string
  | URL
  | Response
  | Blob
  | ReadableStream<Uint8Array>;

/**
 * A file: its bytes, snarkjs's `{ type: 'mem', data }`, a URL (in Node also a path), a Response, a Blob or a stream.
 * A list of those is its parts, in order. Each part may be gzipped.
 */
export type Source = SourcePart | readonly SourcePart[];

/**
 * Where a file with a URL came from.
 * @internal
 */
export type Origin = 'cache' | 'network' | undefined;

/** @internal */
export type Part = Uint8Array | Download | Blob | Response | ReadableStream;

/**
 * After gunzip. No key within its limit has a witness or a circuit near theirs.
 * @internal
 */
export const MOST_MIB = { zkey: 4096, wtns: 1024, wasm: 1024, setup: 16 };
const MOST_PARTS = 4096;
const USUAL_BYTES = 2 << 20;

/**
 * A source that has been checked, for one call.
 * @internal
 */
export class SourceFile {
  readonly name: keyof typeof MOST_MIB;
  readonly parts: readonly Part[];

  constructor(name: keyof typeof MOST_MIB, parts: readonly Part[]) {
    this.name = name;
    this.parts = parts;
  }

  static of(name: keyof typeof MOST_MIB, source: unknown, cache?: Cache): SourceFile {
    if (!Array.isArray(source)) return new SourceFile(name, [partOf(name, source, cache)]);
    if (source.length === 0 || source.length > MOST_PARTS) {
      throw new PrimeshadeError('invalid-input', `${name} has ${source.length} parts; expected 1 to ${MOST_PARTS}`);
    }
    return new SourceFile(
      name,
      Array.from(source, (part, place) => partOf(`${name}[${place}]`, part, cache)),
    );
  }

  /** The caller's own array, if that is the whole file as it is. */
  get bytes(): Uint8Array | undefined {
    const [part] = this.parts;
    return this.parts.length === 1 && part instanceof Uint8Array && !isGzipped(part) ? part : undefined;
  }

  /** `cache` if any of it was last read from there. */
  get origin(): Origin {
    if (this.#downloads.length === 0) return undefined;
    return this.#downloads.some(({ origin }) => origin === 'cache') ? 'cache' : 'network';
  }

  /** Whether a part is the caller's own array, which may change once the call has settled. */
  get isBorrowed(): boolean {
    return this.parts.some((part) => part instanceof Uint8Array);
  }

  get canBeReadAgain(): boolean {
    return !this.parts.some(isReadOnce);
  }

  get #downloads(): Download[] {
    return this.parts.filter((part) => part instanceof Download);
  }

  /** Gives `load` a reader of the file. If it refuses what came from the cache, it gets the network's file next. */
  async read<T>(job: Job, load: (reader: Reader) => Promise<T>): Promise<T> {
    try {
      return await withController(job.signal, ({ signal }) => this.#readOnce(signal, load));
    } catch (error) {
      const isNetworks = this.#downloads.some(({ origin }) => origin === 'failed network');
      if (job.signal.aborted || !hasCode(error, 'invalid-input') || this.origin !== 'cache' || isNetworks) throw error;
      await this.forget();
      if (!this.canBeReadAgain) throw error;
      return this.read(job, load);
    } finally {
      this.cancel();
    }
  }

  /** The same for a file that is needed in one array. */
  async readWhole<T>(job: Job, load: (bytes: Uint8Array) => Promise<T>): Promise<T> {
    const { bytes } = this;
    if (bytes) return load(bytes);
    return this.read(job, async (reader) =>
      load(await reader.rest(() => job.report('download', guessedFraction(reader)))),
    );
  }

  /** Puts its downloads in the cache, once they have loaded well. */
  async keep({ signal }: Job): Promise<void> {
    await abortable(signal, Promise.all(this.#downloads.map((download) => download.keep())));
  }

  async forget(): Promise<void> {
    await Promise.all(this.#downloads.map((download) => download.forget()));
  }

  /** Closes the caller's streams that nothing has begun to read. */
  cancel(): void {
    for (const part of this.parts.filter(isReadOnce)) ('ok' in part ? part.body : part)?.cancel().catch(() => {});
  }

  async #readOnce<T>(signal: AbortSignal, load: (reader: Reader) => Promise<T>): Promise<T> {
    const reader = new Reader(this.name, this.#chunks(signal), MOST_MIB[this.name]);
    let result: T | undefined;
    try {
      result = await load(reader);
      await reader.drain();
      return result;
    } catch (error) {
      discard(result);
      throw reader.failure ? reader.failure.error : error;
    }
  }

  async *#chunks(signal: AbortSignal): Chunks {
    for (const [place, part] of this.parts.entries()) {
      const name = this.parts.length > 1 ? `${this.name}[${place}]` : this.name;
      yield* plain(name, storedChunks(name, part, signal), signal);
    }
  }
}

/**
 * With no length to trust, a file is half done at the usual size, and is never done before it ends.
 * @internal
 */
export function guessedFraction({ received }: Reader): number {
  return received / (received + USUAL_BYTES);
}

/** @internal */
export function isReadOnce(part: Part): part is Response | ReadableStream {
  return ['Response', 'ReadableStream'].includes(tagOf(part));
}

/**
 * A part's bytes as they are, before any gunzip.
 * @internal
 */
export async function* storedChunks(name: string, part: Part, signal: AbortSignal): Chunks {
  if (part instanceof Uint8Array) yield part;
  else if (part instanceof Download) yield* part.chunks(name, signal);
  else if ('ok' in part) yield* bodyOf(name, unread(name, part, part.bodyUsed), signal);
  else if ('locked' in part) yield* chunksOf(name, unread(name, part, part.locked), signal);
  else yield* recycledChunksOf(name, part.stream(), signal);
}

function unread<T>(name: string, part: T, isUsed: boolean): T {
  if (!isUsed) return part;
  throw new PrimeshadeError('invalid-input', `${name} is a ${tagOf(part)} that has been read; expected a new one`);
}

/** By tags and not by `instanceof`, so that objects from another realm pass. */
function partOf(name: string, value: unknown, cache: Cache | undefined): Part {
  const tag = tagOf(value);
  if (typeof value === 'string' || tag === 'URL') return new Download(locate(name, String(value)), cache);
  if (['Blob', 'File', 'Response', 'ReadableStream'].includes(tag)) return value as Part;
  const { type, data } = Object(value) as { type?: unknown; data?: unknown };
  const bytes = asBytes(name, type === 'mem' ? data : value);
  if (bytes) return bytes;
  if (type === 'mem') throw invalid(`${name}.data`, data, "a file's bytes");
  throw invalid(name, value, "a file's bytes or URL, a Response, a Blob or a ReadableStream");
}
