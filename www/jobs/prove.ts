import type { Context } from 'primeshade';
import { calculateWitness, loadProver, type Proof } from 'primeshade/groth16';
import { groth16 } from 'snarkjs';
import { timeCalls, verify } from '../../harness/measure.js';
import type { Update } from '../messages.js';

interface Outcome {
  loadMs: number;
  oursMs: number;
  theirsMs: number;
  proof: Proof;
  publicSignals: string[];
}

/** Of 248 bits, which is below the order that Semaphore's secrets must be below. */
const randomValue = (): bigint =>
  crypto.getRandomValues(new Uint8Array(31)).reduce((value, byte) => value * 256n + BigInt(byte), 0n);

async function download(name: string): Promise<Response> {
  const response = await fetch(`keys/${name}`);
  if (!response.ok) throw new Error(`${name} did not download: ${response.status} ${response.statusText}`);
  return response;
}

export async function run(gpu: Context, depth: number, report: (update: Update) => void): Promise<Outcome> {
  report({ text: 'Downloading the key, and computing a witness…', fraction: 0 });
  const bytesOf = async (ending: string) =>
    new Uint8Array(await (await download(`semaphore-${depth}.${ending}`)).arrayBuffer());
  const [zkey, circuit] = await Promise.all([bytesOf('zkey'), bytesOf('wasm')]);
  const verificationKey = await (await download(`semaphore-${depth}.json`)).json();
  const member = {
    secret: randomValue(),
    merkleProofLength: depth,
    merkleProofIndex: randomValue() % 2n ** BigInt(depth),
    merkleProofSiblings: Array.from({ length: depth }, randomValue),
    message: 1,
    scope: 1,
  };
  const witness = await calculateWitness(circuit, member);

  report({ text: 'Compiling the kernels, and loading the key onto the GPU…', fraction: 0.2 });
  const start = performance.now();
  using prover = await loadProver(gpu, zkey);
  const loadMs = performance.now() - start;

  async function timed<Proved extends { proof: object; publicSignals: string[] }>(prove: () => Promise<Proved>) {
    const proved = await prove();
    verify(await groth16.verify(verificationKey, proved.publicSignals, proved.proof), 'A prover');
    return { proved, ms: (await timeCalls(prove)).median };
  }
  report({ text: 'Proving on the GPU…', fraction: 0.6 });
  // snarkjs does not verify its proofs either, and `timed` checks one of each.
  const ours = await timed(() => prover.prove(witness, { verify: false }));
  report({ text: 'Proving with snarkjs…', fraction: 0.7 });
  const theirs = await timed(() => groth16.prove(zkey, witness));
  return { loadMs, oursMs: ours.ms, theirsMs: theirs.ms, ...ours.proved };
}
