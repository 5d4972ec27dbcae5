import { count, invalid, optionsOf } from '../arguments.js';
import { bytesOf, type Data } from '../arrays.js';
import { CONTEXT_KEYS } from '../device.js';
import { Handles } from '../handles.js';
import { type Job, runJob, TASK_KEYS, type TaskOptions } from '../task.js';
import {
  type Air,
  firstOutOfRange,
  type PublicValues,
  perTable,
  publicValuesOf,
  SCHEME_KEYS,
  type Scheme,
  type StarkOptions,
  schemeOf,
  tablesOf,
} from './scheme.js';

type Height = number | 'any';
/** For a batch: a height for each table, or `'any'` for all of them. */
type Heights = readonly Height[] | 'any';

/** How one proof is verified. */
export interface VerifyOptions<Rows = Height> extends TaskOptions {
  /**
   * The count of rows that the trace must have. A proof names its own height, so a prover could otherwise pass off a
   * shorter computation. Pass `'any'` only for a statement that holds whatever the height is.
   */
  rows: Rows;
}

/** The prover's options, of which those for its GPU are ignored. */
export interface LoadVerifierOptions extends StarkOptions, TaskOptions {}

/** The prover's options, and the height of the trace. */
export interface VerifyStarkOptions<Rows = Height> extends StarkOptions, VerifyOptions<Rows> {}

/** The `Verifier` of a list of AIRs. Its `verify` takes public values and a height for each. */
export type BatchVerifier = Verifier<readonly PublicValues[], Heights>;

const LOAD_KEYS = [...SCHEME_KEYS, ...TASK_KEYS, ...CONTEXT_KEYS];

const verifiers = new Handles<Scheme>('Verifier');

/** One AIR or a list of them, ready to verify any number of proofs. It needs no GPU. */
export class Verifier<Values = PublicValues, Rows = Height> {
  /** @internal */
  constructor(scheme: Scheme) {
    verifiers.adopt(this, scheme);
  }

  /** As `verifyStark`. */
  async verify(proof: Data, publicValues: Values, options: VerifyOptions<Rows>): Promise<boolean> {
    const given = optionsOf(options, ['rows', ...TASK_KEYS]);
    const claim = claimOf(verifiers.of(this).tables, proof, publicValues);
    return runJob(given, async (job) => check(() => verifiers.of(this), claim, given.rows, job));
  }

  /** Frees its memory. */
  dispose(): void {
    verifiers.release(this);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** Reads the AIR and commits to any preprocessed columns, which `verifyStark` would do at each call. */
export function loadVerifier(air: Air, options: LoadVerifierOptions): Promise<Verifier>;
/** The same for the tables of a batch. */
export function loadVerifier(airs: readonly Air[], options: LoadVerifierOptions): Promise<BatchVerifier>;
export async function loadVerifier(air: unknown, options: LoadVerifierOptions): Promise<Verifier<never, never>> {
  const given = optionsOf(options, LOAD_KEYS);
  return runJob(given, async ({ signal, report }) => {
    const scheme = await schemeOf(air, given);
    try {
      report('load', 0);
      signal.throwIfAborted();
      scheme.raw.prepare();
      report('load', 1);
      return new Verifier(scheme);
    } catch (error) {
      scheme.free();
      throw error;
    }
  });
}

/** Whether Plonky3's own verifier accepts the proof. It needs no GPU. A damaged proof gives `false`. */
export function verifyStark(
  air: Air,
  proof: Data,
  publicValues: PublicValues,
  options: VerifyStarkOptions,
): Promise<boolean>;
/** The same for the tables of a batch, each with its public values and its height. */
export function verifyStark(
  airs: readonly Air[],
  proof: Data,
  publicValues: readonly PublicValues[],
  options: VerifyStarkOptions<Heights>,
): Promise<boolean>;
export async function verifyStark(
  air: unknown,
  proof: Data,
  publicValues: unknown,
  options: VerifyStarkOptions<unknown>,
): Promise<boolean> {
  const given = optionsOf(options, [...LOAD_KEYS, 'rows']);
  const claim = claimOf(tablesOf(air), proof, publicValues);
  return runJob(given, async (job) => {
    const scheme = await schemeOf(air, given);
    try {
      return check(() => scheme, claim, given.rows, job);
    } finally {
      scheme.free();
    }
  });
}

interface Claim {
  bytes: Uint8Array;
  /** For each table. They may yet be out of range. */
  values: bigint[][];
}

function claimOf(tables: number | undefined, proof: unknown, publicValues: unknown): Claim {
  return { bytes: bytesOf('proof', proof), values: perTable(tables, 'publicValues', publicValues, publicValuesOf) };
}

/** `schemeNow` throws once its owner is disposed, which a report of progress may do. */
function check(schemeNow: () => Scheme, { bytes, values }: Claim, rows: unknown, { signal, report }: Job): boolean {
  const heights = rows === 'any' ? values.map(() => -1) : perTable(schemeNow().tables, 'rows', rows, heightOf);
  report('verify', 0);
  signal.throwIfAborted();
  const scheme = schemeNow();
  const isValid =
    values.every((list) => firstOutOfRange(scheme, list) < 0) &&
    scheme.raw.verify(
      bytes,
      values.map((list) => BigUint64Array.from(list)),
      Float64Array.from(heights),
    );
  report('verify', 1);
  return isValid;
}

/** −1 stands for any height. */
function heightOf(name: string, rows: unknown): number {
  if (rows === 'any') return -1;
  if (typeof rows === 'number') return count(name, rows, 0, 2 ** 32 - 1);
  throw invalid(name, rows, "the trace's count of rows, or 'any' if a computation of any length may pass");
}
