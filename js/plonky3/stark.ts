import { flag, invalid, optionsOf } from '../arguments.js';
import { type Data, inputBytes } from '../arrays.js';
import { CONTEXT_KEYS, type ContextInfo, type ContextOptions, type Diagnostic } from '../device.js';
import { Handles } from '../handles.js';
import { runJob, TASK_KEYS, type TaskOptions } from '../task.js';
import { Loaded } from './loaded.js';
import {
  type Air,
  firstOutOfRange,
  type PublicValues,
  perTable,
  publicValuesOf,
  SCHEME_KEYS,
  type StarkOptions,
  schemeOf,
} from './scheme.js';

/** A configuration, and the GPU to prove it on. */
export interface LoadStarkOptions extends StarkOptions, ContextOptions, TaskOptions {}

/** How a proof is made. */
export interface ProveOptions extends TaskOptions {
  /** Whether Plonky3's verifier checks the proof. The default is true. A broken constraint is found either way. */
  verify?: boolean | undefined;
}

/** The `Stark` of a list of AIRs. Its `prove` takes a trace and a list of public values for each. */
export type BatchStark = Stark<readonly Data[], readonly PublicValues[]>;

const starks = new Handles<Loaded>('Stark');

/**
 * One AIR or a list of them on a GPU, ready for any number of proofs. If the device is lost, the next proof opens another.
 */
export class Stark<Trace = Data, Values = PublicValues> {
  /** @internal */
  constructor(loaded: Loaded) {
    starks.adopt(this, loaded);
  }

  /** The adapter, and the limits in force. */
  get info(): ContextInfo {
    return starks.of(this).device.info;
  }

  /** The self-tests that have finished so far, in order. */
  get diagnostics(): Diagnostic[] {
    return starks.of(this).device.context.diagnostics();
  }

  /** The bytes of GPU memory that hold preprocessed columns, cached tables, and proofs in progress. */
  get memoryUsed(): number {
    return starks.of(this).device.context.memoryUsed();
  }

  /**
   * Gives Plonky3's `Proof` or `BatchProof`, in postcard's bytes. A trace is row-major, with a power of two of rows. An
   * element is 8 little-endian bytes in Goldilocks and otherwise 4, not in Montgomery form. A trace that breaks a constraint
   * or a bus rejects with `invalid-proof`, which says where.
   */
  async prove(trace: Trace, publicValues?: Values, options?: ProveOptions): Promise<Uint8Array<ArrayBuffer>> {
    const loaded = starks.of(this);
    const given = optionsOf(options, ['verify', ...TASK_KEYS]);
    const { scheme } = loaded;
    const { tables } = scheme;
    const traces = perTable(tables, 'trace', trace, inputBytes);
    const none = tables === undefined ? [] : traces.map(() => []);
    const values = perTable(tables, 'publicValues', publicValues === undefined ? none : publicValues, (name, list) => {
      const own = publicValuesOf(name, list);
      const place = firstOutOfRange(scheme, own);
      if (place >= 0) throw invalid(`${name}[${place}]`, own[place], `0n to ${scheme.raw.modulus() - 1n}n`);
      return BigUint64Array.from(own);
    });
    const verify = flag('verify', given.verify ?? true);
    return runJob(given, (job) => loaded.prove(traces, values, verify, job));
  }

  /** Frees the device and everything on it. Proofs in progress reject. */
  dispose(): void {
    starks.release(this);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** Opens a device, starts to compile its kernels, and commits to any preprocessed columns. */
export function loadStark(air: Air, options: LoadStarkOptions): Promise<Stark>;
/** The same for the tables of a batch, which lookups may join. */
export function loadStark(airs: readonly Air[], options: LoadStarkOptions): Promise<BatchStark>;
export async function loadStark(air: unknown, options: LoadStarkOptions): Promise<Stark<never, never>> {
  const given = optionsOf(options, [...SCHEME_KEYS, ...CONTEXT_KEYS, ...TASK_KEYS]);
  const device = { powerPreference: given.powerPreference, limits: given.limits, memoryBudget: given.memoryBudget };
  const loaded = await runJob(given, async (job) => {
    job.report('load', 0);
    const loaded = await Loaded.load(await schemeOf(air, given), device, job);
    job.report('load', 1);
    return loaded;
  });
  return new Stark(loaded);
}
