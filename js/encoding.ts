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

function coefficientsOf(name: string, value: unknown, degree: number): bigint[] {
  if (degree === 1) return [integer(name, value)];
  if (!Array.isArray(value)) throw invalid(name, value, `an array of ${degree} bigints`);
  if (value.length !== degree) {
    throw new PrimeshadeError(
      'invalid-input',
      `${name} has ${value.length} coefficients; expected ${degree}, the field's degree`,
    );
  }
  return Array.from(value, (coefficient, place) => integer(`${name}[${place}]`, coefficient));
}

/** @internal */
export function encode(encoding: Encoding, values: unknown): Uint8Array<ArrayBuffer> {
  const { modulus, byteLength, degree, bigEndian, factor } = encoding;
  if (ArrayBuffer.isView(values)) bytesOf('values', values);
  else if (!Array.isArray(values)) throw invalid('values', values, 'an array of bigints');
  checkResultCount('bigints', (values as unknown[]).length * degree, MOST_BIGINTS);
  const integers: bigint[] = [];
  for (const [index, value] of (values as unknown[]).entries())
    integers.push(...coefficientsOf(`values[${index}]`, value, degree));
  const view = new DataView(new ArrayBuffer(integers.length * byteLength));
  integers.forEach((value, index) => {
    let rest = (value * factor) % modulus;
    if (rest < 0n) rest += modulus;
    for (let place = 0; place < byteLength; place += 4, rest >>= 32n) {
      const offset = index * byteLength + (bigEndian ? byteLength - 4 - place : place);
      view.setUint32(offset, Number(BigInt.asUintN(32, rest)), !bigEndian);
    }
  });
  return new Uint8Array(view.buffer);
}

/** @internal */
export function decode(encoding: Encoding, bytes: Uint8Array): Value[] {
  const { modulus, byteLength, degree, bigEndian, inverseFactor } = encoding;
  checkResultCount('bigints', bytes.length / byteLength, MOST_BIGINTS);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const integers = Array.from({ length: bytes.length / byteLength }, (_, index) => {
    let stored = 0n;
    for (let place = 0; place < byteLength; place += 4) {
      const offset = index * byteLength + (bigEndian ? place : byteLength - 4 - place);
      stored = (stored << 32n) | BigInt(view.getUint32(offset, !bigEndian));
    }
    return (stored * inverseFactor) % modulus;
  });
  if (degree === 1) return integers;
  return Array.from({ length: integers.length / degree }, (_, index) =>
    integers.slice(index * degree, (index + 1) * degree),
  );
}
