// `primeshade wtns` and `primeshade groth16`.

import { createContext } from '../context.js';
import { PrimeshadeError } from '../errors.js';
import { calculateWitness, loadProver, type Source, verify } from '../groth16.node.js';
import { split } from '../jobs.js';
import { type Job, runJob, type TaskOptions } from '../task.js';
import { readJson, sourceAt } from './inputs.js';
import { type Output, writing } from './outputs.js';
import { withProgressBar } from './progress.js';

/** The paths for the proof and for its public signals. */
type ProofPaths = [string, string];

/** The key's load, beside the proof itself. */
const LOADING_SHARE = 0.8;

/** As in snarkjs, what a circuit logs is printed. */
const onLog = (line: string): void => console.log(line);

const optionsOf = ({ signal, report }: Job): TaskOptions => ({
  signal,
  onProgress: ({ stage, fraction }) => report(stage, fraction),
});

export async function calculate(wasm: string, input: string, witness: string): Promise<void> {
  // A circuit holds the thread, which would keep an interrupt waiting once there is an output to remove. So it runs first.
  const wtns = await calculateWitness(sourceAt(wasm), readJson(input), { onLog });
  await writing([wasm, input], [witness], async ([output]) => output.write(wtns));
}

export function prove(key: string, witness: string, outputs: ProofPaths): Promise<void> {
  return writing([key, witness], outputs, (outputs) => proveInto(outputs, key, sourceAt(witness)));
}

export async function fullProve(input: string, wasm: string, key: string, outputs: ProofPaths): Promise<void> {
  sourceAt(key);
  const wtns = await calculateWitness(sourceAt(wasm), readJson(input), { onLog });
  await writing([input, wasm, key], outputs, (outputs) => proveInto(outputs, key, wtns));
}

async function proveInto(outputs: readonly [Output, Output], key: string, wtns: Source): Promise<void> {
  const gpu = await createContext();
  const work = async (job: Job) => {
    const [loading, proving] = split(job, LOADING_SHARE);
    return (await loadProver(gpu, sourceAt(key), optionsOf(loading))).prove(wtns, optionsOf(proving));
  };
  const { proof, publicSignals } = await withProgressBar((bar) => runJob(bar, work)).finally(() => gpu.dispose());
  outputs[0].write(JSON.stringify(proof, undefined, 1));
  outputs[1].write(JSON.stringify(publicSignals, undefined, 1));
}

export async function check(key: string, signals: string, proof: string): Promise<void> {
  if (!(await verify(readJson(key), readJson(signals), readJson(proof)))) {
    throw new PrimeshadeError('invalid-proof', `${proof} is not a valid proof of ${signals} under ${key}`);
  }
  console.log('The proof is valid.');
}
