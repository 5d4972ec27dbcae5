// What makes two sources the same file: their URLs, or else their content.

import { abortable, onAbort, withController } from '../abort.js';
import { tagOf } from '../arguments.js';
import type { Job } from '../task.js';
import { unreadable } from './chunks.js';
import { Download } from './download.js';
import { Reader } from './reader.js';
import { guessedFraction, isReadOnce, MOST_MIB, type Part, SourceFile, storedChunks } from './source.js';

/** `digest` copies what it is given. */
const HASHED_BYTES_AT_ONCE = 16 << 20;

/** A Blob cannot change. An array can, so it is hashed each time. */
const blobHashes = new WeakMap<Blob, string>();

interface Reading {
  bytes: Promise<Uint8Array>;
  jobs: Set<Job>;
  /** The calls that want it and have not been aborted. */
  callers: number;
  stop(): void;
}

/**
 * The contents of Responses and streams, which can be read only once.
 *
 * One goes on being read after its call has failed, since the caller may try again with it. It stops when all the calls
 * that were given it have been aborted, or with `closing`.
 */
export class Contents {
  readonly #closing: AbortSignal;
  readonly #readings = new WeakMap<object, Reading>();

  constructor(closing: AbortSignal) {
    this.#closing = closing;
  }

  /** The same file in parts that can be read again. `call` is the signal of the call that the job is a part of. */
  async replayable(file: SourceFile, job: Job, call: AbortSignal): Promise<SourceFile> {
    const parts: Part[] = [];
    for (const part of file.parts)
      parts.push(isReadOnce(part) ? await this.#bytesOf(file.name, part, job, call) : part);
    return new SourceFile(file.name, parts);
  }

  async #bytesOf(name: SourceFile['name'], part: Part, job: Job, call: AbortSignal): Promise<Uint8Array> {
    job.signal.throwIfAborted();
    const reading = this.#readings.get(part) ?? this.#start(name, part);
    reading.jobs.add(job);
    reading.callers++;
    const unlink = onAbort(call, () => --reading.callers === 0 && reading.stop());
    try {
      return await abortable(job.signal, reading.bytes);
    } finally {
      unlink();
      reading.jobs.delete(job);
    }
  }

  #start(name: SourceFile['name'], part: Part): Reading {
    const jobs = new Set<Job>();
    let stop = (): void => {};
    const bytes = withController(this.#closing, (controller) => {
      stop = () => controller.abort();
      const reader = new Reader(name, storedChunks(name, part, controller.signal), MOST_MIB[name]);
      return reader.rest(() => {
        for (const job of jobs) job.report('download', guessedFraction(reader));
      });
    });
    bytes.catch(() => this.#readings.delete(part));
    const reading = { bytes, jobs, callers: 0, stop };
    this.#readings.set(part, reading);
    return reading;
  }
}

/** A value that is equal for equal files. Takes one that can be read again. */
export async function identityOf({ name, parts }: SourceFile, signal: AbortSignal): Promise<unknown> {
  // A page on plain HTTP has no hash, and no GPU on which to keep anything either.
  if (!globalThis.crypto?.subtle && !parts.every((part) => part instanceof Download)) return Symbol();
  const ids = Promise.all(parts.map(idOf)).catch((cause) => {
    throw unreadable(name, cause);
  });
  return JSON.stringify(await abortable(signal, ids));
}

async function idOf(part: Part): Promise<string> {
  if (part instanceof Download) return part.url.href;
  if (part instanceof Uint8Array) return hash(part.length, (start, end) => part.subarray(start, end));
  const blob = part as Blob;
  const id = blobHashes.get(blob) ?? (await hash(blob.size, (start, end) => blob.slice(start, end).arrayBuffer()));
  blobHashes.set(blob, id);
  return id;
}

/** The SHA-256 of each block, one after another. */
async function hash(length: number, slice: (start: number, end: number) => Uint8Array | Promise<ArrayBuffer>) {
  const digests: string[] = [];
  for (let start = 0; start < length; start += HASHED_BYTES_AT_ONCE) {
    const block = await slice(start, start + HASHED_BYTES_AT_ONCE);
    const isShared = 'buffer' in block && tagOf(block.buffer) === 'SharedArrayBuffer';
    const digest = await crypto.subtle.digest('SHA-256', (isShared ? block.slice() : block) as BufferSource);
    digests.push(new Uint32Array(digest).join());
  }
  return digests.join();
}
