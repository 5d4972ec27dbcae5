// Files that are compressed with gzip, and archives that are mistaken for them.

import { joined } from '../arrays.js';
import { type Chunks, chunksOf, retained } from './chunks.js';

/** gzip's two magic bytes, and its only method. */
const GZIP_START = [0x1f, 0x8b, 8];
/** A chunk is inflated whole, and can grow a thousandfold. */
const INFLATED_BYTES_AT_ONCE = 1 << 16;
/** Each kind of archive, with the text that marks it and that text's offset. */
const ARCHIVES = [
  ['tar', 'ustar', 257],
  ['zip', 'PK\x03\x04', 0],
] as const;

/** Enough of a file's start for {@link archiveKindOf}. */
export const TELLING_BYTES = 262;

export function isGzipped(start: Uint8Array): boolean {
  return GZIP_START.every((byte, place) => start[place] === byte);
}

export function archiveKindOf(start: Uint8Array): string | undefined {
  const textAt = (offset: number, length: number) => String.fromCharCode(...start.subarray(offset, offset + length));
  return ARCHIVES.find(([, mark, offset]) => textAt(offset, mark.length) === mark)?.[0];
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
  const expected =
    'one whole gzip member with nothing after it. Browsers refuse several, as from cat or bgzip, so gzip the file ' +
    'once, or give its members as a list of parts';
  return chunksOf(`the gzip data in ${name}`, readable, signal, expected);
}
