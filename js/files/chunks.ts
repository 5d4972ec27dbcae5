// A file's bytes, in the chunks in which they arrive.

import { onAbort } from '../abort.js';
import { invalid, tagOf } from '../arguments.js';
import { inputBytes, viewOf } from '../arrays.js';
import { messageOf, PrimeshadeError } from '../errors.js';

/** A chunk is valid only until the next is asked for, unless it passes through {@link retained}. */
export type Chunks = AsyncGenerator<Uint8Array, void>;

interface StreamReader {
  read(): Promise<{ done: boolean; value?: unknown }>;
  cancel(reason: unknown): Promise<void>;
}

const RECYCLED_BYTES = 2 << 20;
const LONGEST_SHOWN_URL = 300;

const recycledBuffers = new WeakSet<ArrayBufferLike>();
/**
 * The readers that are waiting for a chunk. Nothing else may refer to one, and Chromium then collects it if it reads a
 * Blob. Its read would never settle.
 */
const waitingReaders = new Set<StreamReader>();

/** The chunk, or a copy if its memory is to be used again. */
export function retained(chunk: Uint8Array): Uint8Array {
  return recycledBuffers.has(chunk.buffer) ? chunk.slice() : chunk;
}

/** The bytes of an ArrayBuffer or of any view of one, or nothing for another value. */
export function asBytes(name: string, value: unknown): Uint8Array | undefined {
  if (!ArrayBuffer.isView(value) && !['ArrayBuffer', 'SharedArrayBuffer'].includes(tagOf(value))) return undefined;
  return inputBytes(name, viewOf(name, value as ArrayBufferLike | ArrayBufferView));
}

/** What messages call a file, with its URL if it has one. */
export function named(name: string, url: string): string {
  return url ? `${name} from ${url.slice(0, LONGEST_SHOWN_URL)}` : name;
}

/** The error for a failure that is not the library's own. */
export function unreadable(name: string, cause: unknown, expected?: string): PrimeshadeError {
  if (cause instanceof PrimeshadeError) return cause;
  const message = `${name} could not be read: ${messageOf(cause)}${expected ? `; expected ${expected}` : ''}`;
  return new PrimeshadeError('invalid-input', message, { cause });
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
  let [buffer, endRead] = [new ArrayBuffer(RECYCLED_BYTES), (): void => {}];
  // A byte stream that closes must also answer the waiting read, with `respond(0)`, and many forget to. The timer lets
  // any last chunk come first.
  reader.closed.then(() => setTimeout(() => endRead())).catch(() => {});
  const read = async () => {
    const next = await new Promise<ReadableStreamReadResult<Uint8Array<ArrayBuffer>>>((resolve, reject) => {
      endRead = () => resolve({ done: true, value: undefined });
      reader.read(new Uint8Array(buffer)).then(resolve, reject);
    });
    buffer = next.value?.buffer ?? buffer;
    recycledBuffers.add(buffer);
    return next;
  };
  return chunksOf(name, { getReader: () => ({ read, cancel: (reason) => reader.cancel(reason) }) }, signal);
}

/** The signal cancels the stream, even while a read waits. `expected` goes into the error if the stream fails. */
export async function* chunksOf(
  name: string,
  stream: { getReader(): StreamReader },
  signal: AbortSignal,
  expected?: string,
): Chunks {
  try {
    const reader = stream.getReader();
    const unlink = onAbort(signal, (reason) => void reader.cancel(reason).catch(() => {}));
    for (;;) {
      waitingReaders.add(reader);
      const { done, value } = await reader.read().finally(() => waitingReaders.delete(reader));
      if (done) break;
      const chunk = asBytes(name, value);
      if (!chunk) throw invalid(`a chunk of ${name}`, typeof value, 'bytes');
      yield chunk;
    }
    unlink();
  } catch (cause) {
    throw signal.aborted ? signal.reason : unreadable(name, cause, expected);
  }
  signal.throwIfAborted();
}
