import { abortable } from '../abort.js';
import { joined } from '../arrays.js';
import { pastLimit } from '../errors.js';
import { Turns } from '../turns.js';
import { type Chunks, retained } from './chunks.js';

/** After gunzip. No key within its limit has a witness or a circuit near theirs. */
export const MOST_MIB = { zkey: 4096, pkey: 4096, wtns: 1024, wasm: 1024, setup: 16 };

/** What messages call a file. It also decides the file's limit. */
export type FileName = keyof typeof MOST_MIB;

const MIB = 2 ** 20;
const USUAL_BYTES = 2 * MIB;
/** It is seconds of a download. A faster source loses little by waiting. */
const MOST_BYTES_AHEAD = 16 * MIB;

/** Reads a file in pieces of the caller's own lengths, whatever chunks it arrives in. */
export class Reader {
  /** The bytes that have arrived, after gunzip. */
  received = 0;
  /** What a read failed with. The wasm, which may be the caller, cannot carry it. */
  failure: { error: unknown } | undefined;
  readonly #name: FileName;
  readonly #chunks: Chunks;
  readonly #signal: AbortSignal;
  /** Chunks that have already arrived come with no wait, and so would all be processed in one task. */
  readonly #turns = new Turns();
  /** What has arrived and is not read yet. */
  #queue: Uint8Array[] = [];
  #block = new Uint8Array();
  /** The chunk that is on its way, or the failure to get one. */
  #arrival: Promise<boolean> | undefined;

  /** The signal ends any wait, whatever the source does about it. */
  constructor(name: FileName, chunks: Chunks, signal: AbortSignal) {
    this.#name = name;
    this.#chunks = chunks;
    this.#signal = signal;
  }

  /** With no length to trust, a file is half done at the usual size, and is never done before it ends. */
  get guessedFraction(): number {
    return this.received / (this.received + USUAL_BYTES);
  }

  /** Takes in one more chunk for later reads, unless the file has ended. */
  readAhead(): Promise<boolean> {
    this.#arrival ??= this.#takeChunk().then((hasArrived) => {
      this.#arrival = undefined;
      return hasArrived;
    });
    return this.#arrival;
  }

  /** Takes in the file's first chunks while it waits for something else, which it then gives. */
  async readAheadDuring<T>(wait: Promise<T>, onChunk: () => void): Promise<T> {
    const outcome = abortable(this.#signal, wait);
    const ending = outcome.then(() => false);
    ending.catch(() => {});
    while (this.received < MOST_BYTES_AHEAD && (await Promise.race([ending, this.readAhead()]))) onChunk();
    return outcome;
  }

  async #takeChunk(): Promise<boolean> {
    const [last, mostMib] = [this.#queue.pop(), MOST_MIB[this.#name]];
    if (last) this.#queue.push(retained(last));
    try {
      const { done, value } = await abortable(this.#signal, this.#chunks.next());
      if (done) return false;
      this.received += value.length;
      if (this.received >= mostMib * MIB) {
        const most = mostMib < 1024 ? `${mostMib} MiB` : `${mostMib / 1024} GiB`;
        throw pastLimit('file', `${this.#name} has ${most} or more after any gunzip; expected less`);
      }
      this.#queue.push(value);
      return true;
    } catch (error) {
      this.failure = { error };
      throw error;
    }
  }

  /** The next chunk as it arrived, or nothing at the end. It is valid until the next read. */
  async chunk(): Promise<Uint8Array | undefined> {
    if (this.#queue.length === 0) await this.readAhead();
    return this.#queue.shift();
  }

  /** The next bytes, or fewer at the end. They are valid until the next read. */
  async read(length: number): Promise<Uint8Array> {
    await this.#turns.pause();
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

  /** A copy of the next bytes, or fewer at the end. The next read gives them again. */
  async peek(length: number): Promise<Uint8Array> {
    let queued = this.#queue.reduce((sum, chunk) => sum + chunk.length, 0);
    while (queued < length && (await this.readAhead())) queued += (this.#queue.at(-1) as Uint8Array).length;
    return joined(this.#queue.map((chunk) => chunk.subarray(0, length))).slice(0, length);
  }

  /** All that is left, in one array. */
  async rest(onChunk: () => void): Promise<Uint8Array> {
    do onChunk();
    while (await this.readAhead());
    return joined(this.#queue.splice(0));
  }

  /** Passes over all that is left. Only then has gzip checked its sum, and a download ended. */
  async drain(): Promise<void> {
    do this.#queue = [];
    while (await this.readAhead());
  }
}
