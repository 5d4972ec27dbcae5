// Plain values, as users give them and as the wasm takes them.

import { integerHex } from './arguments.js';
import { PrimeshadeError } from './errors.js';

/** A plain value: a `bigint` in a prime field, or an extension's coefficients, lowest first. */
export type Value = bigint | bigint[];

/** What stands for a value of type `V` as an argument. An extension also takes one of its base field. */
export type ValueLike<V extends Value> = V extends bigint ? bigint : bigint | readonly bigint[];

const MOST_COEFFICIENTS = 4;

/** @internal Whether the count of coefficients suits the field is decided in Rust. */
export function valueText(name: string, value: unknown): string {
  if (!Array.isArray(value)) return integerHex(name, value);
  if (value.length > MOST_COEFFICIENTS) {
    const message = `${name} has ${value.length} coefficients; expected at most ${MOST_COEFFICIENTS}, the largest degree`;
    throw new PrimeshadeError('invalid-input', message);
  }
  return Array.from(value, (coefficient, place) => `${integerHex(`${name}[${place}]`, coefficient)},`).join('');
}

/** @internal */
export function parseValue<V extends Value>(text: string): V {
  const coefficients = text.split(',').map(BigInt);
  return (coefficients.length === 1 ? coefficients[0] : coefficients) as V;
}
