import { count, oneOf, optionsOf } from './arguments.js';
import { RawTransform } from './generated/glue.js';
import { type Value, type ValueLike, valueText } from './values.js';

/** The shape, coset and row orders of a transform. */
export interface NttOptions<V extends Value = bigint> {
  /** Takes the data as a row-major matrix of so many columns, each of which is transformed. The default is 1. */
  columns?: number | undefined;
  /** Puts the values on the coset shift·⟨ω⟩. A plain value that is not zero. The default is `1n`. */
  shift?: ValueLike<V> | undefined;
  /** The order of the input's rows. The default is `'natural'`. */
  inputOrder?: 'natural' | 'bit-reversed' | undefined;
  /** The order of the result's rows. The default is `'natural'`. */
  outputOrder?: 'natural' | 'bit-reversed' | undefined;
}

/** The options of a low-degree extension. */
export interface LdeOptions<V extends Value = bigint> extends NttOptions<V> {
  /** The result has 2^logBlowup times as many rows. */
  logBlowup: number;
}

const KEYS = ['columns', 'shift', 'inputOrder', 'outputOrder'] as const;
const ORDERS = ['natural', 'bit-reversed'] as const;

/** @internal */
export function rawTransform(kind: 'ntt' | 'intt' | 'lde', options: unknown): RawTransform {
  const given = optionsOf(options, kind === 'lde' ? ['logBlowup', ...KEYS] : KEYS);
  const { logBlowup, columns = 1, shift = 1n, inputOrder = 'natural', outputOrder = 'natural' } = given;
  return new RawTransform(
    kind === 'intt',
    kind === 'lde' ? count('logBlowup', logBlowup, 0) : undefined,
    count('columns', columns, 1, 2 ** 32 - 1),
    valueText('shift', shift),
    oneOf('inputOrder', inputOrder, ORDERS) === 'bit-reversed',
    oneOf('outputOrder', outputOrder, ORDERS) === 'bit-reversed',
  );
}
