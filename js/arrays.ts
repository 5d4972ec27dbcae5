// Users' typed arrays, as bytes on the way in and in their own class on the way out.

import { invalid, tagOf } from './arguments.js';
import { PrimeshadeError } from './errors.js';

/** What holds data. Only its bytes matter, so a Node `Buffer` or a view at any offset will do. */
export type Data = Uint8Array | Uint32Array | BigUint64Array;

/** A new array of the same class as `T`. */
export type Like<T extends Data> = T extends BigUint64Array
  ? BigUint64Array<ArrayBuffer>
  : T extends Uint32Array
    ? Uint32Array<ArrayBuffer>
    : Uint8Array<ArrayBuffer>;

/** Makes an array of so many bytes. */
export type ArrayMaker<T> = (byteLength: number) => T;

const CLASSES = { Uint8Array, Uint32Array, BigUint64Array };
const MOST_BYTES = 2 ** 32 - 1;

/** By tag and not by `instanceof`, so that arrays from another realm pass. */
function classOf(name: string, data: unknown): new (buffer: ArrayBuffer) => Data {
  const tag = ArrayBuffer.isView(data) ? (data as Data)[Symbol.toStringTag] : '';
  if (!Object.hasOwn(CLASSES, tag)) throw invalid(name, data, 'a Uint8Array, Uint32Array or BigUint64Array');
  return CLASSES[tag as keyof typeof CLASSES];
}

function checkSize(name: string, byteLength: number): void {
  if (byteLength > MOST_BYTES) {
    throw new PrimeshadeError('too-large', `${name} has ${byteLength} bytes; expected less than 4 GiB`);
  }
}

/** A view of the same memory. */
export function bytesOf(name: string, data: unknown): Uint8Array {
  classOf(name, data);
  checkSize(name, (data as Data).byteLength);
  return viewOf(name, data as Data);
}

/** The same for a buffer or a view of any class and size. */
export function viewOf(name: string, memory: ArrayBufferLike | ArrayBufferView): Uint8Array {
  try {
    return ArrayBuffer.isView(memory)
      ? new Uint8Array(memory.buffer, memory.byteOffset, memory.byteLength)
      : new Uint8Array(memory);
  } catch (cause) {
    const message = `${name} is detached, as after a transfer to a worker; expected an array that owns its memory`;
    throw new PrimeshadeError('invalid-input', message, { cause });
  }
}

/**
 * Bytes for an upload. Two kinds of memory are copied: WebGPU refuses any that can change size, and
 * shared memory crashes the `webgpu` package, which Node and Bun use.
 */
export function inputBytes(name: string, data: unknown): Uint8Array {
  const bytes = bytesOf(name, data);
  const { resizable, growable } = bytes.buffer as { resizable?: boolean; growable?: boolean };
  const mayCrash = 'process' in globalThis && tagOf(bytes.buffer) === 'SharedArrayBuffer';
  return resizable || growable || mayCrash ? bytes.slice() : bytes;
}

/** The bytes of all the parts in one array, which is the part itself if there is only one. */
export function joined(parts: Uint8Array[]): Uint8Array {
  if (parts.length === 1) return parts[0] as Uint8Array;
  const bytes = new Uint8Array(newBuffer(parts.reduce((length, part) => length + part.length, 0)));
  let offset = 0;
  for (const part of parts) {
    bytes.set(part, offset);
    offset += part.length;
  }
  return bytes;
}

/** The same bytes in a new array. */
export function copied<T extends Data>(bytes: Uint8Array, make: ArrayMaker<T>): T {
  const result = make(bytes.length);
  bytesOf('the result', result).set(bytes);
  return result;
}

/** Makes arrays of this one's class, without keeping it alive or calling a subclass's constructor. */
export function makerLike<T extends Data>(name: string, data: T): ArrayMaker<Like<T>> {
  const base = classOf(name, data);
  const prototype: object = Object.getPrototypeOf(data);
  return (byteLength) => {
    if (base === BigUint64Array && byteLength % 8 !== 0) {
      const message = `the result has ${byteLength} bytes, which do not fill a BigUint64Array; expected a read into a Uint32Array`;
      throw new PrimeshadeError('invalid-input', message);
    }
    return Object.setPrototypeOf(new base(newBuffer(byteLength)), prototype);
  };
}

export function newBuffer(byteLength: number): ArrayBuffer {
  checkSize('the result', byteLength);
  try {
    return new ArrayBuffer(byteLength);
  } catch (cause) {
    throw new PrimeshadeError('out-of-memory', `there is no room for a result of ${byteLength} bytes`, { cause });
  }
}

/** A result on the GPU, which one read uses up. */
interface Drainable {
  byteLength(): number;
  drain(into: Uint8Array): Promise<void>;
  free(): void;
}

/** Finishes queueing a result, reads it into a new array, and frees it whatever happens. */
export async function drain<Raw extends Drainable, T extends Data>(
  raw: Raw,
  make: ArrayMaker<T>,
  finish?: (raw: Raw) => void,
): Promise<T> {
  let result: T;
  try {
    finish?.(raw);
    result = make(raw.byteLength());
  } catch (error) {
    raw.free();
    throw error;
  }
  await raw.drain(bytesOf('the result', result));
  return result;
}

/** A system maps memory in pages of this size or more, each when it is first written to. */
const PAGE_BYTES = 2 ** 12;
const TOUCHED_BYTES_PER_TURN = 2 ** 21;

/**
 * A maker for a result whose length is known before it is computed. The first write to each page of a new array is a large
 * part of a readback's time, so this makes those writes early, in turns of the event loop while the call waits for the GPU.
 */
export function makerAhead<T extends Data>(make: ArrayMaker<T>, byteLength: number): ArrayMaker<T> & { stop(): void } {
  let [array, timer]: [T | undefined, ReturnType<typeof setTimeout> | undefined] = [undefined, undefined];
  const touch = (start: number): void => {
    try {
      array ??= make(byteLength);
    } catch {
      // The call reports this when it makes the array again.
      return;
    }
    const [bytes, end] = [new Uint8Array(array.buffer), Math.min(start + TOUCHED_BYTES_PER_TURN, byteLength)];
    for (let place = start; place < end; place += PAGE_BYTES) bytes[place] = 0;
    if (end < byteLength) timer = setTimeout(touch, 0, end);
  };
  if (byteLength >= TOUCHED_BYTES_PER_TURN) timer = setTimeout(touch, 0, 0);
  const stop = (): void => clearTimeout(timer);
  const take = (length: number): T => {
    stop();
    return array?.byteLength === length ? array : make(length);
  };
  return Object.assign(take, { stop });
}
