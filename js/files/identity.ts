// What makes two sources the same file: their URLs, or else their content.

import { abortable, withController } from '../abort.js';
import { tagOf } from '../arguments.js';
import { bytesOf } from '../arrays.js';
import type { Job } from '../task.js';
import type { Chunks } from './chunks.js';
import type { Reading } from './location.js';
import { Reader } from './reader.js';
import { type Part, SourceFile, storedChunks } from './source.js';

/** `digest` copies what it is given, so content is hashed in blocks. Its hash is the list of theirs. */
const BLOCK_BYTES = 16 << 20;

/** For the parts that cannot change. An array can, so it is hashed each time. */
const knownHashes = new WeakMap<object, string[]>();

/** A caller's array, with the hash that it had when it was looked up. */
export class HashedArray {
  readonly #bytes: Uint8Array;
  readonly #hash: string[];

  constructor(bytes: Uint8Array, hash: string[]) {
    this.#bytes = bytes;
    this.#hash = hash;
  }

  /** A reading that will tell whether it gave the hashed bytes. */
  reading(): Reading {
    return new ArrayReading(this.#bytes, this.#hash);
  }

  async *chunks(name: string): Chunks {
    yield bytesOf(name, this.#bytes);
  }
}

/**
 * The caller may refill an array between its hash and its load, and another key would then be kept under that hash. So
 * each block is copied, and the copy is both loaded and hashed again.
 */
class ArrayReading implements Reading {
  #bytes: Uint8Array | undefined;
  readonly #expected: string[];
  readonly #digests: Promise<string>[] = [];

  constructor(bytes: Uint8Array, expected: string[]) {
    this.#bytes = bytes;
    this.#expected = expected;
  }

  async *chunks(name: string): Chunks {
    // This object outlives the call, and must not keep the array alive.
    const bytes = this.#bytes as Uint8Array;
    this.#bytes = undefined;
    for (const block of this.#expected.keys()) {
      await this.#digests.at(-1);
      const copy = blockOf(name, bytes, block).slice();
      this.#digests.push(digestOf(copy));
      yield copy;
    }
  }

  async isCurrent(): Promise<boolean> {
    return String(await Promise.all(this.#digests).catch(String)) === String(this.#expected);
  }
}

/**
 * Gives a value that is equal for equal files, and the file to load. It takes a file that can be read again. If that
 * `willBeLoaded` whatever its hash is, a short array is copied first, and so needs no second hash.
 */
export async function identify(
  file: SourceFile,
  willBeLoaded: boolean,
  job: Job,
): Promise<{ id: string | symbol; file: SourceFile }> {
  // A page on plain HTTP has no hash, and no GPU on which to keep anything either.
  if (!globalThis.crypto?.subtle && !file.parts.every((part) => part instanceof URL)) return { id: Symbol(), file };
  const [ids, parts]: [unknown[], Part[]] = [[], []];
  for (const [place, part] of file.parts.entries()) {
    if (part instanceof Uint8Array) {
      const name = file.nameOf(place);
      const copy = willBeLoaded && part.length <= BLOCK_BYTES ? bytesOf(name, part).slice() : undefined;
      const hash = await abortable(job.signal, hashOfArray(name, copy ?? part));
      ids.push(hash);
      parts.push(copy ?? new HashedArray(part, hash));
    } else {
      ids.push(part instanceof URL ? part.href : (knownHashes.get(part) ?? (await hashOfPart(file, place, job))));
      parts.push(part);
    }
  }
  return { id: JSON.stringify(ids), file: new SourceFile(file.name, parts) };
}

function blockOf(name: string, bytes: Uint8Array, block: number): Uint8Array {
  return bytesOf(name, bytes).subarray(block * BLOCK_BYTES, (block + 1) * BLOCK_BYTES);
}

async function hashOfArray(name: string, bytes: Uint8Array): Promise<string[]> {
  const [hash, { length }] = [[] as string[], bytesOf(name, bytes)];
  while (hash.length * BLOCK_BYTES < length) hash.push(await digestOf(blockOf(name, bytes, hash.length)));
  return hash;
}

function hashOfPart(file: SourceFile, place: number, job: Job): Promise<string[]> {
  return withController(job.signal, async ({ signal }) => {
    const [part, hash] = [file.parts[place] as Part, [] as string[]];
    const reader = new Reader(file.name, storedChunks(file.nameOf(place), part, signal), signal);
    for (;;) {
      while (reader.received < (hash.length + 1) * BLOCK_BYTES && (await reader.readAhead())) {
        job.report('download', reader.guessedFraction);
      }
      const length = Math.min(BLOCK_BYTES, reader.received - hash.length * BLOCK_BYTES);
      if (length <= 0) break;
      hash.push(await digestOf(await reader.read(length)));
    }
    knownHashes.set(part, hash);
    return hash;
  });
}

async function digestOf(block: Uint8Array): Promise<string> {
  const unshared = tagOf(block.buffer) === 'SharedArrayBuffer' ? block.slice() : block;
  return new Uint32Array(await crypto.subtle.digest('SHA-256', unshared as BufferSource)).join(' ');
}
