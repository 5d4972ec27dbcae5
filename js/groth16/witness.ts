import { checkCallback, optionsOf } from '../arguments.js';
import { checkCache } from '../files/download.js';
import { type Source, SourceFile } from '../files/source.js';
import { Circuit, circuitFile } from '../formats/circuit.js';
import { type CircuitInputs, signalsOf } from '../formats/inputs.js';
import { split } from '../jobs.js';
import { runJob, TASK_KEYS, type TaskOptions } from '../task.js';

/** What a circuit's run reports. */
export interface WitnessOptions extends TaskOptions {
  /** Gets each line that the circuit's `log` writes. Without it they are dropped, as they may be secret. */
  onLog?: ((line: string) => void) | undefined;
}

/** Where downloads are kept. */
export interface CacheOptions {
  /** Your own Cache. A file that is named by an HTTP URL is read from it, or stored there once it has loaded well. */
  cache?: Cache | undefined;
}

/** @internal */
export const WITNESS_KEYS = ['onLog', ...TASK_KEYS] as const;

/** @internal */
export function logger({ onLog }: { onLog?: unknown }): WitnessOptions['onLog'] {
  checkCallback('onLog', onLog);
  return onLog as WitnessOptions['onLog'];
}

/** Runs circom 2's wasm on the inputs, and gives the bytes of a `.wtns` file. It needs no GPU. */
export async function calculateWitness(
  wasm: Source | WebAssembly.Module,
  inputs: CircuitInputs,
  options?: WitnessOptions & CacheOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  const given = optionsOf(options, ['cache', ...WITNESS_KEYS]);
  const [file, signals, onLog] = [circuitFile(wasm, checkCache(given.cache)), signalsOf(inputs), logger(given)];
  return runJob(given, async (job) => {
    const [loading, running] = split(job, 0.7);
    const circuit = await Circuit.load(file, loading);
    if (file instanceof SourceFile) await file.keep(job);
    return circuit.witness(signals, onLog, running);
  });
}
