import { calculateWitness, loadProver, type Proof } from 'primeshade/groth16';
import { groth16 } from 'snarkjs';
import { timeCalls, timed, verify } from '../../harness/measure.js';
import type { OnUpdate } from '../messages.js';
import { openGpu } from './gpu.js';
import { downloadSemaphore } from './semaphore.js';

interface Outcome {
  loadMs: number;
  oursMs: number;
  theirsMs: number;
  proof: Proof;
  publicSignals: string[];
}

export async function run(depth: number, report: OnUpdate): Promise<Outcome> {
  report({ text: 'Downloading the key, and computing a witness…', fraction: 0 });
  const [gpu, { zkey, wasm, verificationKey, member }] = await Promise.all([openGpu(), downloadSemaphore(depth)]);
  const witness = await calculateWitness(wasm, member);

  report({ text: 'Compiling the kernels, and loading the key onto the GPU…', fraction: 0.2 });
  const [loaded, loadMs] = await timed(() => loadProver(gpu, zkey));
  using prover = loaded;

  async function checkAndTime<Proved extends { proof: object; publicSignals: string[] }>(prove: () => Promise<Proved>) {
    const proved = await prove();
    verify(await groth16.verify(verificationKey, proved.publicSignals, proved.proof), 'a prover');
    return { proved, ms: (await timeCalls(prove)).median };
  }
  report({ text: 'Proving on the GPU…', fraction: 0.6 });
  // snarkjs does not verify its proofs either, and one of each is checked.
  const ours = await checkAndTime(() => prover.prove(witness, { verify: false }));
  report({ text: 'Proving with snarkjs…', fraction: 0.7 });
  const theirs = await checkAndTime(() => groth16.prove(zkey, witness));
  return { loadMs, oursMs: ours.ms, theirsMs: theirs.ms, ...ours.proved };
}
