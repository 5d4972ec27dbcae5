// An AIR with its configuration, as the prover and the verifier both take it.

import { count, flag, integer, invalid, oneOf, tagOf } from '../arguments.js';
import { PrimeshadeError } from '../errors.js';
import initialise, { RawScheme } from '../generated/plonky3-glue.js';
import base64 from '../generated/plonky3-module.js';
import { loaderOf } from '../inlined.js';
import { listOf } from './list.js';

/** The JSON of `defineAir` or `export_air`: as text, as a file's bytes, or parsed. */
export type Air = string | Uint8Array | Readonly<Record<string, unknown>>;

/** The public values of one AIR. */
export type PublicValues = readonly bigint[] | BigUint64Array;

/** What a prover and its verifier must agree on. The numbers are Plonky3's `FriParameters`. */
export interface StarkOptions {
  /** Whether the proof hides the trace. It has no default, so that nobody leaks a trace by accident. */
  hiding: boolean;
  /**
   * Whether the challenger first observes a digest of every AIR and bus. The default is true. Without it, a prover who can
   * choose any of the AIR's constants or periodic values can forge a proof. So turn it off only for a fixed AIR, and
   * for a verifier whose challenger starts empty.
   */
  bindAir?: boolean | undefined;
  /** The default is `'poseidon2'`. */
  hash?: 'poseidon2' | 'blake3' | undefined;
  /** The default is 1, or 2 when hiding. Constraints may have degree 2^logBlowup + 1, or one less when hiding. */
  logBlowup?: number | undefined;
  /** The default is 0. */
  logFinalPolyLen?: number | undefined;
  /** The default is 1. */
  maxLogArity?: number | undefined;
  /** The default is 100. */
  numQueries?: number | undefined;
  /** The default is 0, or 10 when hiding. */
  batchProofOfWorkBits?: number | undefined;
  /** The default is 0. */
  commitProofOfWorkBits?: number | undefined;
  /** The default is 16. */
  queryProofOfWorkBits?: number | undefined;
}

/** In the order that the wasm takes them. */
const FRI_KEYS = [
  'logBlowup',
  'logFinalPolyLen',
  'maxLogArity',
  'numQueries',
  'batchProofOfWorkBits',
  'commitProofOfWorkBits',
  'queryProofOfWorkBits',
] as const;
/** As the wasm has it. Here it keeps a longer text from being copied there. */
const MOST_AIR_BYTES = 2 ** 26;
const MOST_PUBLIC_VALUES = 2 ** 15;
const MOST_TABLES = 256;

/** @internal */
export const SCHEME_KEYS = ['hiding', 'bindAir', 'hash', ...FRI_KEYS] as const;

/** @internal */
export const loadWasm = loaderOf(base64, initialise);

/**
 * One AIR or a list of them, with their configuration.
 * @internal
 */
export class Scheme {
  readonly raw: RawScheme;
  /** Their count, if they were given as a list. */
  readonly tables: number | undefined;

  constructor(raw: RawScheme, tables: number | undefined) {
    this.raw = raw;
    this.tables = tables;
  }

  free(): void {
    this.raw.free();
  }
}

/**
 * An argument that a batch takes once for each AIR, as a list in either case. `tables` is as in `Scheme`.
 * @internal
 */
export function perTable<T>(
  tables: number | undefined,
  name: string,
  given: unknown,
  each: (name: string, item: unknown) => T,
): T[] {
  if (tables === undefined) return [each(name, given)];
  const expected = `an array of ${tables}, with one for each AIR`;
  if (Array.isArray(given) && given.length !== tables)
    throw new PrimeshadeError('invalid-input', `${name} has ${given.length} entries; expected ${expected}`);
  return listOf(name, given, expected, each);
}

/** @internal */
export const tablesOf = (air: unknown): number | undefined => (Array.isArray(air) ? air.length : undefined);

/** @internal */
export async function schemeOf(
  air: unknown,
  options: { [key in (typeof SCHEME_KEYS)[number]]?: unknown },
): Promise<Scheme> {
  const tables = tablesOf(air);
  if (tables !== undefined) count('the count of AIRs', tables, 1, MOST_TABLES);
  const texts = perTable(tables, 'air', air, textOf);
  const bytes = texts.reduce((sum, text) => sum + text.length, 0);
  if (bytes > MOST_AIR_BYTES)
    throw new PrimeshadeError('too-large', `the AIRs have ${bytes} bytes; expected at most 64 MiB in all`);
  if (options.hiding === undefined)
    throw invalid('hiding', undefined, 'true, or false for a proof that may leak its trace');
  const isHiding = flag('hiding', options.hiding);
  const bindsAir = flag('bindAir', options.bindAir ?? true);
  const isBlake3 = oneOf('hash', options.hash ?? 'poseidon2', ['poseidon2', 'blake3']) === 'blake3';
  const fri = Int32Array.from(FRI_KEYS, (key) =>
    options[key] === undefined ? -1 : count(key, options[key], 0, 2 ** 31 - 1),
  );
  await loadWasm();
  return new Scheme(new RawScheme(texts, tables !== undefined, isBlake3, isHiding, bindsAir, fri), tables);
}

function textOf(name: string, air: unknown): string {
  if (tagOf(air) === 'Object') return textOf(name, stringified(air));
  if (typeof air !== 'string' && tagOf(air) !== 'Uint8Array')
    throw invalid(name, air, 'the JSON of defineAir or export_air');
  const { length } = air as string | Uint8Array;
  if (length > MOST_AIR_BYTES)
    throw new PrimeshadeError('too-large', `the AIR has ${length} bytes; expected at most 64 MiB`);
  return typeof air === 'string' ? air : new TextDecoder().decode(air as Uint8Array);
}

function stringified(air: unknown): string {
  try {
    return JSON.stringify(air);
  } catch (cause) {
    throw new PrimeshadeError('invalid-input', `the AIR is malformed: ${(cause as Error).message}`, { cause });
  }
}

/**
 * A copy of the public values, which may yet be out of range.
 * @internal
 */
export function publicValuesOf(name: string, values: unknown): bigint[] {
  if (!Array.isArray(values) && tagOf(values) !== 'BigUint64Array') throw invalid(name, values, 'an array of bigints');
  const list = values as ArrayLike<unknown>;
  count('the count of public values', list.length, 0, MOST_PUBLIC_VALUES);
  return Array.from(list, (value, index) => integer(`${name}[${index}]`, value));
}

/**
 * The place of the first value that is not an element of the field, or −1. A residue would let two statements share a proof.
 * @internal
 */
export function firstOutOfRange(scheme: Scheme, values: bigint[]): number {
  const modulus = scheme.raw.modulus();
  return values.findIndex((value) => value < 0n || value >= modulus);
}
