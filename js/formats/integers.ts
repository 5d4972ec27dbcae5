// Integers as people and JSON write them. They may be secret, so no message shows one.

import { kindOf } from '../arguments.js';
import { PrimeshadeError } from '../errors.js';

/** An integer: a bigint, a safe number, or a string that `BigInt` reads. */
export type IntegerLike = bigint | number | string;

const MOST_CHARACTERS = 1 << 16;

/**
 * A name that is costly to spell out can be given as a function.
 * @internal
 */
export function integerOf(name: string | (() => string), value: unknown): bigint {
  if (typeof value === 'bigint') return value;
  if (Number.isSafeInteger(value)) return BigInt(value as number);
  const refuse = (actual: string, expected: string): never => {
    throw new PrimeshadeError(
      'invalid-input',
      `${typeof name === 'string' ? name : name()} is ${actual}; expected ${expected}`,
    );
  };
  if (typeof value === 'number') {
    if (Number.isInteger(value)) refuse('a number past 2^53, which has lost digits', 'a bigint or a string');
    return refuse(Number.isFinite(value) ? 'a fraction' : 'not a finite number', 'an integer');
  }
  if (typeof value !== 'string') return refuse(kindOf(value), 'an integer, as a bigint, a number or a string');
  if (!value.trim()) refuse('a blank string', 'an integer');
  if (value.length > MOST_CHARACTERS) refuse(`a string of over ${MOST_CHARACTERS} characters`, 'an integer');
  try {
    return BigInt(value);
  } catch {
    // Its own message quotes the value.
    return refuse('a string that is not an integer', 'decimal digits, or 0x, 0o or 0b and digits, with no separators');
  }
}
