import { count, invalid, optionsOf } from '../arguments.js';
import { bytesOf, type Data } from '../arrays.js';
import { CONTEXT_KEYS } from '../device.js';
import { runJob, TASK_KEYS, type TaskOptions } from '../task.js';
import { type Air, firstOutOfRange, publicValuesOf, SCHEME_KEYS, type StarkOptions, schemeOf } from './scheme.js';

/** The prover's options, of which those for its GPU are ignored, and the height of the trace. */
export interface VerifyStarkOptions extends StarkOptions, TaskOptions {
  /**
   * The count of rows that the trace must have. A proof names its own height, so a prover could otherwise pass off a
   * shorter computation. Pass `'any'` only for a statement that holds whatever the height is.
   */
  rows: number | 'any';
}

/** Whether Plonky3's own verifier accepts the proof. It needs no GPU. A damaged proof gives `false`. */
export async function verifyStark(
  air: Air,
  proof: Data,
  publicValues: readonly bigint[] | BigUint64Array,
  options: VerifyStarkOptions,
): Promise<boolean> {
  const given = optionsOf(options, [...SCHEME_KEYS, 'rows', ...TASK_KEYS, ...CONTEXT_KEYS]);
  const [bytes, values] = [bytesOf('proof', proof), publicValuesOf(publicValues)];
  return runJob(given, async ({ signal, report }) => {
    const scheme = await schemeOf(air, given);
    try {
      const rows = rowsOf(given.rows);
      report('verify', 0);
      signal.throwIfAborted();
      const isValid = firstOutOfRange(scheme, values) < 0 && scheme.verify(bytes, BigUint64Array.from(values), rows);
      report('verify', 1);
      return isValid;
    } finally {
      scheme.free();
    }
  });
}

/** Nothing stands for any height. */
function rowsOf(rows: unknown): number | undefined {
  if (rows === 'any') return undefined;
  if (typeof rows === 'number') return count('rows', rows, 0, 2 ** 32 - 1);
  throw invalid('rows', rows, "the trace's count of rows, or 'any' if a computation of any length may pass");
}
