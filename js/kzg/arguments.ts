// Blobs, cells and points as callers give them: bytes or hex, alone or in lists.

import { invalid, kindOf, tagOf } from '../arguments.js';
import { bytesOf, joined } from '../arrays.js';
import { PrimeshadeError } from '../errors.js';
import { fromHex } from '../generated/glue.js';

/** Bytes, or their hex digits after `0x`. */
export type Bytes = Uint8Array | string;

/** The places of some of a blob's cells, each from 0 to 127. */
export type CellIndices = ArrayLike<number | bigint>;

/** @internal */
export const SIZES = { blob: 131_072, cell: 2048, commitment: 48, proof: 48, z: 32, y: 32 };
/** @internal */
export const CELLS = 128;
/** The wasm holds a copy of a call's arguments and results. */
const MOST_BLOBS = 256;

type Kind = keyof typeof SIZES;

/** @internal */
export function item(kind: Kind, value: unknown, name: string = kind): Uint8Array {
  const size = SIZES[kind];
  const refusal = (flaw: string, expected: string) =>
    new PrimeshadeError('invalid-input', `${name} ${flaw}; expected ${expected}`);
  if (typeof value !== 'string') {
    if (tagOf(value) !== 'Uint8Array')
      throw invalid(name, value, `a Uint8Array of ${size} bytes, or their hex after 0x`);
    const bytes = bytesOf(name, value);
    if (bytes.length !== size) throw refusal(`has ${bytes.length} bytes`, String(size));
    return bytes;
  }
  const text = value.trim();
  if (!/^0x/i.test(text)) throw invalid(name, value, 'hex that starts with 0x');
  if (text.length !== 2 + 2 * size) throw refusal(`has ${text.length - 2} digits`, `${2 * size}, for ${size} bytes`);
  const bytes = fromHex(text.slice(2));
  if (!bytes) throw refusal('has a character that is no hex digit', 'only 0 to 9 and a to f after its 0x');
  return bytes;
}

/** @internal */
export function items(kind: Kind, list: unknown): Uint8Array[] {
  const name = `${kind}s`;
  if (!Array.isArray(list)) throw new PrimeshadeError('invalid-input', `${name} is ${kindOf(list)}; expected an array`);
  checkCount(name, list.length, kind === 'blob' ? MOST_BLOBS : MOST_BLOBS * CELLS);
  return Array.from(list, (value, place) => item(kind, value, `${name}[${place}]`));
}

/**
 * A list's items in one array.
 * @internal
 */
export function joinedItems(kind: Kind, list: unknown): Uint8Array {
  return joined(items(kind, list));
}

/** @internal */
export function cellIndices(list: unknown): Uint8Array {
  if (!Array.isArray(list) && !(ArrayBuffer.isView(list) && 'length' in list)) {
    throw invalid('cellIndices', list, 'an array of numbers or bigints');
  }
  const indices = list as CellIndices;
  checkCount('cellIndices', indices.length, MOST_BLOBS * CELLS);
  return Uint8Array.from({ length: indices.length }, (_, place) => {
    const value = indices[place];
    const index = typeof value === 'bigint' ? Number(value) : value;
    if (typeof index === 'number' && Number.isInteger(index) && index >= 0 && index < CELLS) return index;
    throw invalid(`cellIndices[${place}]`, value, `a whole number from 0 to ${CELLS - 1}`);
  });
}

function checkCount(name: string, count: number, most: number): void {
  if (count > most)
    throw new PrimeshadeError('too-large', `there are ${count} ${name}; expected at most ${most} in a call`);
}

/**
 * Some bytes as items of one size, each with a buffer of its own.
 * @internal
 */
export function cut(kind: Kind, bytes: Uint8Array): Uint8Array<ArrayBuffer>[] {
  const size = SIZES[kind];
  return Array.from({ length: bytes.length / size }, (_, place) => bytes.slice(place * size, (place + 1) * size));
}
