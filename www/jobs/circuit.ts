// A proof of the visitor's own circuit, stage by stage, and then the same in snarkjs.

import { PrimeshadeError, type Progress } from 'primeshade';
import {
  type CircuitInputs,
  calculateWitness,
  loadProver,
  type Proof,
  solidityCalldata,
  type VerificationKey,
  verify,
} from 'primeshade/groth16';
import { elapsed, timed } from '../../harness/measure.js';
import { Failure, imported, type OnUpdate, sentence } from '../messages.js';
import { openGpu } from './gpu.js';

interface Circuit {
  zkey: File;
  wasm: File;
  inputs: CircuitInputs;
  /** What to call the inputs in a message. */
  inputsName: string;
}

/** From one run of each. `againMs` is a second proof. */
export type StageTimes = Record<'witnessMs' | 'loadMs' | 'proveMs' | 'verifyMs' | 'againMs', number>;

export interface Proved {
  proof: Proof;
  publicSignals: string[];
  calldata: string;
  verificationKey: VerificationKey;
  times: StageTimes;
}

type Rival = { times: StageTimes; acceptsOurs: boolean } | { failure: string };

/** snarkjs quotes a whole file in some of its errors. */
const LONGEST_RIVAL_MESSAGE = 200;

/** Gives a handler that puts a name before the library's refusal of a file. */
function blame(nameFor: (message: string) => string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof PrimeshadeError && ['invalid-input', 'too-large'].includes(error.code))) throw error;
    throw new RangeError(`${nameFor(error.message)}: ${sentence(error.message)}`);
  };
}

/** The arguments of the contract's `verifyProof`, as `snarkjs zkey export soliditycalldata` lists them. */
function calldataOf(proof: Proof, publicSignals: string[]): string {
  const asWord = (_: string, value: unknown) =>
    typeof value === 'bigint' ? `0x${value.toString(16).padStart(64, '0')}` : value;
  return JSON.stringify(solidityCalldata(proof, publicSignals), asWord).slice(1, -1);
}

async function proveOnGpu({ zkey, wasm, inputs, inputsName }: Circuit, report: OnUpdate): Promise<Proved> {
  await Promise.all([zkey, wasm].map(firstBytes));
  // First, so that a slip in the inputs is known before any kernel compiles.
  report({ text: 'Computing the witness…', fraction: 0 });
  // The library checks the inputs' form, then loads the circuit, and then runs it on them.
  let hasLoaded = false;
  const onProgress = ({ stage }: Progress): void => {
    hasLoaded ||= stage === 'witness';
  };
  const [witness, witnessMs] = await timed(() => calculateWitness(wasm, inputs, { onProgress })).catch(
    blame((message) => (hasLoaded || message.startsWith('the input') ? inputsName : wasm.name)),
  );

  report({ text: 'Compiling the kernels, and loading the key onto the GPU…', fraction: 0.1 });
  const [loaded, loadMs] = await timed(async () => loadProver(await openGpu(), zkey)).catch(blame(() => zkey.name));
  using prover = loaded;

  report({ text: 'Proving on the GPU…', fraction: 0.4 });
  const mismatch = `${zkey.name} is not the key of ${wasm.name}`;
  const prove = () =>
    prover.prove(witness, { verify: false }).catch(blame((message) => (/wtns/.test(message) ? mismatch : zkey.name)));
  const [{ proof, publicSignals }, proveMs] = await timed(prove);
  const verificationKey = await (async () => prover.verificationKey)().catch(blame(() => zkey.name));
  const [isValid, verifyMs] = await timed(() => verify(verificationKey, publicSignals, proof));
  if (!isValid) throw new RangeError(`The proof does not verify, so ${mismatch}, or one of the two is damaged.`);

  const times = { witnessMs, loadMs, proveMs, verifyMs, againMs: await elapsed(prove) };
  return { proof, publicSignals, calldata: calldataOf(proof, publicSignals), verificationKey, times };
}

/** A browser reads a file only while it is as it was when it was picked. */
async function firstBytes(file: File): Promise<Uint8Array> {
  const refuse = (): never => {
    throw new RangeError(`${file.name} has changed or moved since it was picked. Pick it again.`);
  };
  return new Uint8Array(await file.slice(0, 2).arrayBuffer().catch(refuse));
}

/** The library takes gzip, and snarkjs does not. */
async function plainBytes(file: File): Promise<Uint8Array> {
  const isGzip = String(await firstBytes(file)) === String([0x1f, 0x8b]);
  const stream = isGzip ? file.stream().pipeThrough(new DecompressionStream('gzip')) : file.stream();
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function proveInSnarkjs({ zkey, wasm, inputs }: Circuit, ours: Proved): Promise<Rival> {
  const { curves, groth16, wtns } = await imported('Its code', import('snarkjs'));
  const witness = { type: 'mem', data: new Uint8Array() };
  const witnessMs = await elapsed(async () => wtns.calculate(inputs, await plainBytes(wasm), witness));
  const [[key], loadMs] = await timed(() => Promise.all([plainBytes(zkey), curves.getCurveFromName(ours.proof.curve)]));
  const prove = () => groth16.prove(key, witness.data);
  const proveMs = await elapsed(prove);
  const [acceptsOurs, verifyMs] = await timed(() =>
    groth16.verify(ours.verificationKey, ours.publicSignals, ours.proof),
  );
  const times = { witnessMs, loadMs, proveMs, verifyMs, againMs: await elapsed(prove) };
  return { times, acceptsOurs };
}

/** Reports the proof before snarkjs starts, which may take minutes or fail. */
export async function run(circuit: Circuit, report: OnUpdate<Proved>): Promise<{ ours: StageTimes; rival: Rival }> {
  const proved = await proveOnGpu(circuit, report);
  report({ text: 'The proof verifies, and is ready to save. Timing snarkjs…', fraction: 0.5, part: proved });
  const rival = await proveInSnarkjs(circuit, proved).catch((error) => ({
    failure:
      error instanceof Failure
        ? error.message
        : `It stopped with “${String(error).slice(0, LONGEST_RIVAL_MESSAGE).trim()}”.`,
  }));
  return { ours: proved.times, rival };
}
