// The forms in which users give a file, and one pass over its bytes.

import { deliverAfter, withController } from '../abort.js';
import { invalid, tagOf } from '../arguments.js';
import { bytesOf } from '../arrays.js';
import { PrimeshadeError } from '../errors.js';
import type { Job } from '../task.js';
import { asBytes, type Chunks, chunksOf, recycledChunksOf } from './chunks.js';
import { bodyOf, Download } from './download.js';
import { archiveKindOf, isGzipped, plain, TELLING_BYTES } from './gzip.js';
import { localReading, locate } from './location.js';
import { type FileName, Reader } from './reader.js';

type SourcePart =
  | ArrayBufferView
  | ArrayBufferLike
  | { type: string; data?: Uint8Array | undefined; fileName?: string | undefined }
  | string
  | URL
  | Response
  | Blob
  | ReadableStream<Uint8Array>;

/**
 * A file: its bytes, a URL (in Node also a path), a Response, a Blob, a stream, or snarkjs's `{ type: 'mem', data }` or
 * `{ type: 'file', fileName }`. A list of those is its parts, in order. Each part may be gzipped.
 */
export type Source = SourcePart | readonly SourcePart[];

/**
 * The store puts objects that give their own chunks in place of some of the caller's parts.
 * @internal
 */
export type Part =
  Uint8Array | URL | Blob | Response | ReadableStream | { chunks(name: string, signal: AbortSignal): Chunks };

const MOST_PARTS = 4096;

/**
 * A source whose form has been checked.
 * @internal
 */
export class SourceFile {
  readonly name: FileName;
  readonly parts: readonly Part[];

  constructor(name: FileName, parts: readonly Part[]) {
    this.name = name;
    this.parts = parts;
  }

  static of(name: FileName, source: unknown): SourceFile {
    if (!Array.isArray(source)) return new SourceFile(name, [partOf(name, source)]);
    if (source.length === 0 || source.length > MOST_PARTS) {
      throw new PrimeshadeError('invalid-input', `${name} has ${source.length} parts; expected 1 to ${MOST_PARTS}`);
    }
    return new SourceFile(
      name,
      Array.from(source, (part, place) => partOf(`${name}[${place}]`, part)),
    );
  }

  /** The caller's own array, if that is the whole file as it is. */
  get bytes(): Uint8Array | undefined {
    const [part] = this.parts;
    if (this.parts.length > 1 || !(part instanceof Uint8Array)) return undefined;
    const bytes = bytesOf(this.name, part);
    return isGzipped(bytes) || archiveKindOf(bytes) ? undefined : bytes;
  }

  get canBeReadAgain(): boolean {
    return !this.parts.some(isReadOnce);
  }

  /** The same file, with other parts in place of these. */
  withParts(replace: (part: Part, place: number) => Part): SourceFile {
    return new SourceFile(this.name, this.parts.map(replace));
  }

  /** What messages call a part. */
  nameOf(place: number): string {
    return this.parts.length > 1 ? `${this.name}[${place}]` : this.name;
  }

  /** Gives `load` a reader of the file, and then passes over whatever it has left. */
  read<T>(job: Job, load: (reader: Reader) => Promise<T>): Promise<T> {
    return this.#withReader(job.signal, async (reader) => {
      const archive = archiveKindOf(await reader.peek(TELLING_BYTES));
      if (archive) {
        const message = `${this.name} is a ${archive} archive; expected the file from inside it, which may be gzipped`;
        throw new PrimeshadeError('invalid-input', message);
      }
      const result = await load(reader);
      return deliverAfter(reader.drain(), result);
    });
  }

  /** The whole file in one array, which may be the caller's own. */
  async readWhole(job: Job): Promise<Uint8Array> {
    return this.bytes ?? this.read(job, (reader) => reader.rest(() => job.report('download', reader.guessedFraction)));
  }

  /** The file's first bytes. It takes a file that can be read again. */
  peek(length: number, signal: AbortSignal): Promise<Uint8Array> {
    return this.#withReader(signal, (reader) => reader.peek(length));
  }

  /** Closes the caller's streams that nothing has begun to read. */
  cancel(): void {
    for (const part of this.parts.filter(isReadOnce)) ('ok' in part ? part.body : part)?.cancel().catch(() => {});
  }

  #withReader<T>(signal: AbortSignal, use: (reader: Reader) => Promise<T>): Promise<T> {
    return withController(signal, async ({ signal }) => {
      const reader = new Reader(this.name, this.#chunks(signal), signal);
      try {
        return await use(reader);
      } catch (error) {
        // An array that was detached meanwhile causes all sorts of errors. This throws the one that says so.
        for (const [place, part] of this.parts.entries())
          if (part instanceof Uint8Array) bytesOf(this.nameOf(place), part);
        throw reader.failure ? reader.failure.error : error;
      } finally {
        this.cancel();
      }
    });
  }

  async *#chunks(signal: AbortSignal): Chunks {
    for (const [place, part] of this.parts.entries()) {
      yield* plain(this.nameOf(place), storedChunks(this.nameOf(place), part, signal), signal);
    }
  }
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
  if (part instanceof Uint8Array) yield bytesOf(name, part);
  else if (part instanceof URL) yield* (localReading(part) ?? new Download(part)).chunks(name, signal);
  else if ('chunks' in part) yield* part.chunks(name, signal);
  else if ('ok' in part) yield* bodyOf(name, unread(name, part, part.bodyUsed), signal);
  else if ('locked' in part) yield* chunksOf(name, unread(name, part, part.locked), signal);
  else yield* recycledChunksOf(name, part.stream(), signal);
}

/**
 * The URL or the path that a source names, as it was given. Other sources have none.
 * @internal
 */
export function locationOf(source: unknown): string | undefined {
  if (typeof source === 'string' || tagOf(source) === 'URL') return String(source);
  const { type, fileName } = Object(source) as { type?: unknown; fileName?: unknown };
  return type === 'file' && typeof fileName === 'string' ? fileName : undefined;
}

function unread<T>(name: string, part: T, isUsed: boolean): T {
  if (!isUsed) return part;
  throw new PrimeshadeError('invalid-input', `${name} is a ${tagOf(part)} that has been read; expected a new one`);
}

/** By tags and not by `instanceof`, so that objects from another realm pass. */
function partOf(name: string, value: unknown): Part {
  const tag = tagOf(value);
  if (typeof value === 'string' || tag === 'URL') return locate(name, String(value));
  if (['Blob', 'File', 'Response', 'ReadableStream'].includes(tag)) return value as Part;
  const { type, data, fileName } = Object(value) as { type?: unknown; data?: unknown; fileName?: unknown };
  if (type === 'file') {
    if (typeof fileName === 'string') return locate(`${name}.fileName`, fileName);
    throw invalid(`${name}.fileName`, fileName, "a file's path or URL");
  }
  const bytes = asBytes(name, type === 'mem' ? data : value);
  if (bytes) return bytes;
  if (type === 'mem') throw invalid(`${name}.data`, data, "a file's bytes");
  throw invalid(name, value, "a file's bytes or URL, a Response, a Blob or a ReadableStream");
}
