import { count, optionsOf } from '../arguments.js';
import { bytesOf, type Data } from '../arrays.js';
import { CONTEXT_KEYS } from '../device.js';
import { runJob, TASK_KEYS, type TaskOptions } from '../task.js';
import { type Air, firstOutOfRange, publicValuesOf, SCHEME_KEYS, type StarkOptions, schemeOf } from './scheme.js';

/** The prover's options, of which those for its GPU are ignored, and the height of the trace. */
export interface VerifyStarkOptions extends StarkOptions, TaskOptions {
  /** A proof names its own height, so one of a shorter computation would pass too. This refuses any other. */
  rows?: number | undefined;
}

/** Whether Plonky3's own verifier accepts the proof. It needs no GPU. A damaged proof gives `false`. */
export async function verifyStark(
  air: Air,
  proof: Data,
  publicValues: readonly bigint[] | BigUint64Array,
  options: VerifyStarkOptions,
): Promise<boolean> {
  const given = optionsOf(options, [...SCHEME_KEYS, 'rows', ...TASK_KEYS, ...CONTEXT_KEYS]);
  const rows = given.rows === undefined ? undefined : count('rows', given.rows, 0, 2 ** 32 - 1);
  const [bytes, values] = [bytesOf('proof', proof), publicValuesOf(publicValues)];
  return runJob(given, async ({ signal, report }) => {
    const scheme = await schemeOf(air, given);
    try {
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
