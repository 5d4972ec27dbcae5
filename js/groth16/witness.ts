import { checkCallback, optionsOf } from '../arguments.js';
import { checkCache } from '../files/cache.js';
import type { Copy } from '../files/copy.js';
import type { Shelf } from '../files/shelf.js';
import { type Source, SourceFile } from '../files/source.js';
import { type Attempt, FileStore } from '../files/store.js';
import { Suspicion, untrusted } from '../files/suspicion.js';
import { type OnLog, OtherInputs } from '../formats/circom-instance.js';
import { Circuit, type CircuitFile, circuitFile } from '../formats/circuit.js';
import { type CircuitInputs, type Signals, signalsOf } from '../formats/inputs.js';
import { split } from '../jobs.js';
import { type Job, runJob, TASK_KEYS, type TaskOptions } from '../task.js';
import { prepareWorker } from '../witness/pool.js';

/** What a circuit's run reports. */
export interface WitnessOptions extends TaskOptions {
  /** Gets each line that the circuit's `log` writes. Without it they are dropped, as they may be secret. */
  onLog?: ((line: string) => void) | undefined;
}

/** Where downloads are kept. */
export interface CacheOptions {
  /**
   * Your own Cache. A file that is named by an HTTP URL is stored there once it has loaded well. It is read from there for
   * as long as its server has the same file, or cannot be reached.
   */
  cache?: Cache | undefined;
}

/** @internal */
export const WITNESS_KEYS = ['onLog', ...TASK_KEYS] as const;

/** @internal */
export function logger({ onLog }: { onLog?: unknown }): WitnessOptions['onLog'] {
  checkCallback('onLog', onLog);
  return onLog as WitnessOptions['onLog'];
}

/**
 * A circuit that was given as a compiled module has no copy.
 * @internal
 */
export interface LoadedCircuit {
  value: Circuit;
  copy?: Copy;
}

/**
 * With a shelf, it is kept there for later calls.
 * @internal
 */
export async function loadCircuit(
  files: Attempt,
  wasm: CircuitFile,
  job: Job,
  shelf?: Shelf<Circuit>,
): Promise<LoadedCircuit> {
  if (!(wasm instanceof SourceFile)) return { value: await Circuit.load(wasm, job) };
  const circuit = await (shelf ? files.kept(shelf, wasm, job, Circuit.load) : files.load(wasm, job, Circuit.load));
  job.report('compile', 1);
  return circuit;
}

/**
 * Inputs that the circuit does not have cast doubt on any copy of it that may be from before an update.
 * @internal
 */
export function witnessOf(
  { value, copy }: LoadedCircuit,
  signals: Signals,
  onLog: OnLog | undefined,
  job: Job,
): Promise<Uint8Array<ArrayBuffer>> {
  return value.witness(signals, onLog, job).catch((error) => {
    throw error instanceof OtherInputs ? new Suspicion(error, 'outdated', untrusted([copy])) : error;
  });
}

/** Runs circom 2's wasm on the inputs, and gives the bytes of a `.wtns` file. It needs no GPU. */
export async function calculateWitness(
  wasm: Source | WebAssembly.Module,
  inputs: CircuitInputs,
  options?: WitnessOptions & CacheOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  prepareWorker();
  const given = optionsOf(options, ['cache', ...WITNESS_KEYS]);
  const store = new FileStore(checkCache(given.cache));
  const [file, signals, onLog] = [circuitFile(wasm), signalsOf(inputs), logger(given)];
  const calculate = async (files: Attempt, job: Job) => {
    const [loading, running] = split(job, 0.7);
    return witnessOf(await loadCircuit(files, file, loading), signals, onLog, running);
  };
  return runJob(given, (job) => store.use(job, calculate));
}
