// A file's bytes, in the chunks in which they arrive.

import { onAbort } from '../abort.js';
import { invalid, tagOf } from '../arguments.js';
import { inputBytes, joined } from '../arrays.js';
import { messageOf, PrimeshadeError } from '../errors.js';

/** A chunk is valid only until the next is asked for, unless it passes through {@link retained}. */
export type Chunks = AsyncGenerator<Uint8Array, void>;

/** gzip's two magic bytes, and its only method. */
const GZIP_START = [0x1f, 0x8b, 8];
/** A chunk is inflated whole, and can grow a thousandfold. */
const INFLATED_BYTES_AT_ONCE = 1 << 16;
const RECYCLED_BYTES = 2 << 20;

const recycledBuffers = new WeakSet<ArrayBufferLike>();

/** The chunk, or a copy if its memory is to be used again. */
export function retained(chunk: Uint8Array): Uint8Array {
  return recycledBuffers.has(chunk.buffer) ? chunk.slice() : chunk;
}

/** The bytes of a typed array or an ArrayBuffer, or nothing for another value. */
export function asBytes(name: string, value: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(value)) return inputBytes(name, value);
  if (tagOf(value) !== 'ArrayBuffer') return undefined;
  // A detached buffer has no length, and takes no view.
  return inputBytes(name, (value as ArrayBuffer).byteLength ? new Uint8Array(value as ArrayBuffer) : new Uint8Array());
}

/** The error for a failure that is not the library's own. */
export function unreadable(name: string, cause: unknown): PrimeshadeError {
  if (cause instanceof PrimeshadeError) return cause;
  return new PrimeshadeError('invalid-input', `${name} could not be read: ${messageOf(cause)}`, { cause });
}

/**
 * The body of a Response or a Blob, read into one buffer again and again. With a new one for each chunk, Chromium lets
 * the garbage grow to the size of the file.
 */
export function recycledChunksOf(name: string, body: ReadableStream, signal: AbortSignal): Chunks {
  let reader: ReadableStreamBYOBReader;
  try {
    reader = body.getReader({ mode: 'byob' });
  } catch {
    // Safari's bodies are no byte streams, and nor is one that was made from the caller's own stream.
    return chunksOf(name, body, signal);
  }
  let buffer = new ArrayBuffer(RECYCLED_BYTES);
  const read = async () => {
    const next = await reader.read(new Uint8Array(buffer));
    buffer = next.value?.buffer ?? buffer;
    recycledBuffers.add(buffer);
    return next;
  };
  return chunksOf(name, { getReader: () => ({ read, cancel: (reason) => reader.cancel(reason) }) }, signal);
}

interface Stream {
  getReader(): { read(): Promise<{ done: boolean; value?: unknown }>; cancel(reason: unknown): Promise<void> };
}

/** The signal cancels the stream, even while a read waits. */
export async function* chunksOf(name: string, stream: Stream, signal: AbortSignal): Chunks {
  try {
    const reader = stream.getReader();
    const unlink = onAbort(signal, (reason) => void reader.cancel(reason).catch(() => {}));
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      const chunk = asBytes(name, next.value);
      if (!chunk) throw invalid(`a chunk of ${name}`, typeof next.value, 'bytes');
      yield chunk;
    }
    unlink();
  } catch (cause) {
    throw signal.aborted ? signal.reason : unreadable(name, cause);
  }
  signal.throwIfAborted();
}

export function isGzipped(start: Uint8Array): boolean {
  return GZIP_START.every((byte, place) => start[place] === byte);
}

/** The same chunks, or what they inflate to if they are a gzip file. */
export async function* plain(name: string, chunks: Chunks, signal: AbortSignal): Chunks {
  let start: Uint8Array = new Uint8Array();
  while (start.length < GZIP_START.length) {
    start = retained(start);
    const next = await chunks.next();
    if (next.done) break;
    start = start.length ? joined([start, next.value]) : next.value;
  }
  async function* all(): Chunks {
    yield start;
    yield* chunks;
  }
  yield* isGzipped(start) ? gunzipped(name, all(), signal) : all();
}

function gunzipped(name: string, chunks: Chunks, signal: AbortSignal): Chunks {
  const { readable, writable } = new DecompressionStream('gzip');
  const writer = writable.getWriter();
  const pump = async (): Promise<void> => {
    for await (const chunk of chunks) {
      for (let start = 0; start < chunk.length; start += INFLATED_BYTES_AT_ONCE) {
        await writer.write(chunk.slice(start, start + INFLATED_BYTES_AT_ONCE));
      }
    }
    await writer.close();
  };
  // A failure on either side comes out of `readable`.
  pump()
    .catch((error) => writer.abort(error))
    .catch(() => {});
  return chunksOf(`the gzip data in ${name}`, readable, signal);
}
