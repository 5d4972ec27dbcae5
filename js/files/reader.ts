import { joined } from '../arrays.js';
import { PrimeshadeError } from '../errors.js';
import { type Chunks, retained } from './chunks.js';

const MIB = 2 ** 20;

/** Reads a file in pieces of the caller's own lengths, whatever chunks it arrives in. */
export class Reader {
  /** The bytes that have arrived, after gunzip. */
  received = 0;
  /** What a read failed with. The wasm, which may be the caller, cannot carry it. */
  failure: { error: unknown } | undefined;
  readonly #name: string;
  readonly #chunks: Chunks;
  readonly #mostMib: number;
  /** What has arrived and is not read yet. */
  #queue: Uint8Array[] = [];
  #block = new Uint8Array();

  constructor(name: string, chunks: Chunks, mostMib: number) {
    this.#name = name;
    this.#chunks = chunks;
    this.#mostMib = mostMib;
  }

  /** Takes in one more chunk for later reads, unless the file has ended. */
  async readAhead(): Promise<boolean> {
    const last = this.#queue.pop();
    if (last) this.#queue.push(retained(last));
    try {
      const { done, value } = await this.#chunks.next();
      if (done) return false;
      this.received += value.length;
      if (this.received >= this.#mostMib * MIB) {
        const most = this.#mostMib < 1024 ? `${this.#mostMib} MiB` : `${this.#mostMib / 1024} GiB`;
        throw new PrimeshadeError('too-large', `${this.#name} has ${most} or more after any gunzip; expected less`);
      }
      this.#queue.push(value);
      return true;
    } catch (error) {
      this.failure = { error };
      throw error;
    }
  }

  /** The next bytes, or fewer at the end. They are valid until the next read. */
  async read(length: number): Promise<Uint8Array> {
    if (this.#block.length < length) this.#block = new Uint8Array(length);
    let filled = 0;
    while (filled < length && (this.#queue.length > 0 || (await this.readAhead()))) {
      const chunk = this.#queue[0] as Uint8Array;
      const taken = chunk.subarray(0, length - filled);
      if (taken.length < chunk.length) this.#queue[0] = chunk.subarray(taken.length);
      else this.#queue.shift();
      if (taken.length === length) return taken;
      this.#block.set(taken, filled);
      filled += taken.length;
    }
    return this.#block.subarray(0, filled);
  }

  /** Like `read`, but the next read gives these bytes again. */
  async peek(length: number): Promise<Uint8Array> {
    const bytes = (await this.read(length)).slice();
    this.#queue.unshift(bytes);
    return bytes;
  }

  /** All that is left, in one array. */
  async rest(onChunk: () => void): Promise<Uint8Array> {
    while (await this.readAhead()) onChunk();
    return joined(this.#queue.splice(0));
  }

  /** Passes over all that is left. Only then has gzip checked its sum, and a download ended. */
  async drain(): Promise<void> {
    do this.#queue = [];
    while (await this.readAhead());
  }
}
