// What makes two sources the same file: their URLs, or else their content.

import { abortable, withController } from '../abort.js';
import { tagOf } from '../arguments.js';
import type { Job } from '../task.js';
import { unreadable } from './chunks.js';
import { Download } from './download.js';
import { Reader } from './reader.js';
import { guessedFraction, isReadOnce, MOST_GIB, type Part, SourceFile, storedChunks } from './source.js';

/** `digest` copies what it is given. */
const HASHED_BYTES_AT_ONCE = 16 << 20;

/** So that a caller can give the same Response or stream again. */
const contents = new WeakMap<object, Promise<Uint8Array>>();
/** A Blob cannot change. An array can, so it is hashed each time. */
const blobHashes = new WeakMap<object, Promise<string>>();

/**
 * The same file in parts that can be read again, and a value that is equal for equal files.
 *
 * What can be read only once goes on being read after the job has failed, since the caller may try again with it. Only
 * `cancelling` stops that.
 */
export async function identified(file: SourceFile, job: Job, cancelling: AbortSignal): Promise<[SourceFile, unknown]> {
  const { signal } = job;
  const contentOf = (part: Part): Promise<Uint8Array> =>
    withController(cancelling, ({ signal }) => {
      const reader = new Reader(file.name, storedChunks(file.name, part, signal), MOST_GIB[file.name]);
      return reader.rest(() => job.signal.aborted || job.report('download', guessedFraction(reader)));
    });
  const parts: Part[] = [];
  for (const part of file.parts) {
    parts.push(
      isReadOnce(part)
        ? await abortable(
            signal,
            remembered(contents, part, () => contentOf(part)),
          )
        : part,
    );
  }
  const idOf = (part: Part): string | Promise<string> => {
    if (part instanceof Download) return part.url.href;
    if (part instanceof Uint8Array) return hash(part.length, (start, end) => part.subarray(start, end));
    const blob = part as Blob;
    return remembered(blobHashes, blob, () => hash(blob.size, (start, end) => blob.slice(start, end).arrayBuffer()));
  };
  // A page on plain HTTP has no hash, and no GPU on which to keep anything either.
  const canHash = globalThis.crypto?.subtle || parts.every((part) => part instanceof Download);
  const ids = Promise.all(canHash ? parts.map(idOf) : []).catch((cause) => {
    throw unreadable(file.name, cause);
  });
  return [new SourceFile(file.name, parts), canHash ? JSON.stringify(await abortable(signal, ids)) : Symbol()];
}

function remembered<T>(memory: WeakMap<object, Promise<T>>, key: object, compute: () => Promise<T>): Promise<T> {
  const value = memory.get(key) ?? compute();
  memory.set(key, value);
  value.catch(() => memory.delete(key));
  return value;
}

/** The SHA-256 of each block, one after another. */
async function hash(length: number, slice: (start: number, end: number) => Uint8Array | Promise<ArrayBuffer>) {
  let digests = '';
  for (let start = 0; start < length; start += HASHED_BYTES_AT_ONCE) {
    const block = await slice(start, start + HASHED_BYTES_AT_ONCE);
    const isShared = 'buffer' in block && tagOf(block.buffer) === 'SharedArrayBuffer';
    const digest = await crypto.subtle.digest('SHA-256', (isShared ? block.slice() : block) as BufferSource);
    digests += new Uint32Array(digest).join();
  }
  return digests;
}
