// Elements as bigints and as bytes.

import { checkResultCount, flag, integer, invalid, oneOf } from './arguments.js';
import { bytesOf } from './arrays.js';
import { PrimeshadeError } from './errors.js';
import type { Value } from './values.js';

const MOST_BIGINTS = 2 ** 26;

/** How elements are laid out as bytes. */
export interface EncodingOptions {
  /** The order of an element's bytes, whatever the array's class. The default is `'little'`. */
  endian?: 'little' | 'big' | undefined;
  /** Whether the bytes hold x·R mod p in place of x, where R = 2^(8·byteLength). The default is false. */
  montgomery?: boolean | undefined;
}

/** @internal */
export interface Encoding {
  modulus: bigint;
  /** Of one coefficient. */
  byteLength: number;
  degree: number;
  bigEndian: boolean;
  /** What a plain value is multiplied by when it is stored, and the inverse of that. */
  factor: bigint;
  inverseFactor: bigint;
}

/** @internal */
export function encodingFlags(options: { endian?: unknown; montgomery?: unknown }): [boolean, boolean] {
  const { endian = 'little', montgomery = false } = options;
  return [oneOf('endian', endian, ['little', 'big']) === 'big', flag('montgomery', montgomery)];
}

/** Throws unless `values[index]` has the form of an extension's element. */
function checkElement(value: unknown, index: number, degree: number): void {
  if (!Array.isArray(value)) throw invalid(`values[${index}]`, value, `an array of ${degree} bigints`);
  if (value.length !== degree) {
    throw new PrimeshadeError(
      'invalid-input',
      `values[${index}] has ${value.length} coefficients; expected ${degree}, the field's degree`,
    );
  }
}

/** A value times a factor, modulo the modulus. Most values need neither step, and each step makes a new bigint. */
function reduced(value: bigint, factor: bigint, modulus: bigint): bigint {
  if (factor === 1n && value >= 0n && value < modulus) return value;
  const remainder = (value * factor) % modulus;
  return remainder < 0n ? remainder + modulus : remainder;
}

/** A coefficient goes in parts of 8 bytes. A length that is not a multiple of 8 has a top part of 4. */
function write(view: DataView, start: number, { byteLength, bigEndian }: Encoding, value: bigint): void {
  for (let place = 0, rest = value; place < byteLength; place += 8) {
    if (place > 0) rest >>= 64n;
    if (byteLength - place === 4) view.setUint32(bigEndian ? start : start + place, Number(rest), !bigEndian);
    else view.setBigUint64(start + (bigEndian ? byteLength - 8 - place : place), rest, !bigEndian);
  }
}

function read(view: DataView, start: number, { byteLength, bigEndian }: Encoding): bigint {
  let place = (byteLength - 1) & ~7;
  const top = bigEndian ? start : start + place;
  let value = byteLength - place === 4 ? BigInt(view.getUint32(top, !bigEndian)) : view.getBigUint64(top, !bigEndian);
  for (place -= 8; place >= 0; place -= 8)
    value = (value << 64n) | view.getBigUint64(start + (bigEndian ? byteLength - 8 - place : place), !bigEndian);
  return value;
}

/** @internal */
export function encode(encoding: Encoding, values: unknown): Uint8Array<ArrayBuffer> {
  const { modulus, byteLength, degree, factor } = encoding;
  if (ArrayBuffer.isView(values)) bytesOf('values', values);
  else if (!Array.isArray(values)) throw invalid('values', values, 'an array of bigints');
  const { length } = values as unknown[];
  checkResultCount('bigints', length * degree, MOST_BIGINTS);
  const view = new DataView(new ArrayBuffer(length * degree * byteLength));
  for (let index = 0; index < length; index++) {
    const value = (values as unknown[])[index];
    if (degree > 1) checkElement(value, index, degree);
    for (let place = 0; place < degree; place++) {
      const given = degree > 1 ? (value as unknown[])[place] : value;
      // A name is made only for an error, since that takes longer than all the rest.
      const coefficient =
        typeof given === 'bigint' ? given : integer(`values[${index}]${degree > 1 ? `[${place}]` : ''}`, given);
      write(view, (index * degree + place) * byteLength, encoding, reduced(coefficient, factor, modulus));
    }
  }
  return new Uint8Array(view.buffer);
}

/** @internal */
export function decode(encoding: Encoding, bytes: Uint8Array): Value[] {
  const { modulus, byteLength, degree, inverseFactor } = encoding;
  checkResultCount('bigints', bytes.length / byteLength, MOST_BIGINTS);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const integers: bigint[] = [];
  for (let start = 0; start < bytes.length; start += byteLength)
    integers.push(reduced(read(view, start, encoding), inverseFactor, modulus));
  if (degree === 1) return integers;
  const elements: Value[] = [];
  for (let start = 0; start < integers.length; start += degree) elements.push(integers.slice(start, start + degree));
  return elements;
}
