// One visit's side in the browser: from a new page that has the circuit's files, through the witness, to a proof.

import type { CircuitInputs } from 'primeshade/groth16';
import { verify } from '../harness/measure.js';

/** Milliseconds in all, and for each stage. Stages may overlap. */
export interface Visit {
  total: number;
  stages: Record<string, number>;
}

interface Files {
  zkey: Uint8Array;
  wasm: Uint8Array;
  wtns: Uint8Array;
  input: CircuitInputs;
}

type Proved = { proof: object; publicSignals: string[] };
type Stage = <T>(name: string, work: () => Promise<T>) => Promise<T>;

async function witnessOf({ wasm, input }: Files): Promise<Uint8Array> {
  const file = { type: 'mem', data: new Uint8Array() };
  await (await import('snarkjs')).wtns.calculate(input, wasm, file);
  return file.data;
}

async function withSnarkjs(files: Files, stage: Stage): Promise<Proved> {
  const wtns = await stage('witness', () => witnessOf(files));
  return stage('proof', async () => (await import('snarkjs')).groth16.prove(files.zkey, wtns));
}

const WAYS = {
  async snarkjs(files, stage) {
    await stage('scripts', () => import('snarkjs'));
    return withSnarkjs(files, stage);
  },

  async hook(files, stage) {
    const [{ accelerate }] = await stage('scripts', () =>
      Promise.all([import('primeshade/snarkjs'), import('snarkjs')]),
    );
    void accelerate();
    return withSnarkjs(files, stage);
  },

  /** The key loads while the witness is computed, which a baseline may leave to snarkjs. */
  async prover(files, stage) {
    const scripts = () => Promise.all([import('primeshade'), import('primeshade/groth16')]);
    const [{ createContext }, { calculateWitness, loadProver }] = await stage('scripts', scripts);
    const [prover, wtns] = await Promise.all([
      stage('context', createContext).then((gpu) => stage('key', () => loadProver(gpu, files.zkey))),
      stage('witness', () => calculateWitness?.(files.wasm, files.input) ?? witnessOf(files)),
    ]);
    return stage('proof', () => prover.prove(wtns));
  },

  async createGroth16({ input, wasm, zkey }, stage) {
    const { createGroth16 } = await stage('scripts', () => import('primeshade/groth16'));
    const groth16 = createGroth16({ fallback: () => import('snarkjs') });
    return stage('proof', () => groth16.fullProve(input, wasm, zkey));
  },

  /** Leaves out snarkjs and the witness, and gives as each stage's time the longest that it holds the page's thread. */
  async blocking({ zkey, wtns }, _stage, stages) {
    const longestTask = async <T>(name: string, work: () => Promise<T>): Promise<T> => {
      let last = performance.now();
      const tick = (): void => {
        stages[name] = Math.max(stages[name] ?? 0, performance.now() - last);
        last = performance.now();
      };
      const timer = setInterval(tick, 1);
      const result = await work();
      tick();
      clearInterval(timer);
      return result;
    };
    const scripts = () => Promise.all([import('primeshade'), import('primeshade/groth16')]);
    const [{ createContext }, { loadProver }] = await longestTask('scripts', scripts);
    const gpu = await longestTask('context', createContext);
    const prover = await longestTask('key', () => loadProver(gpu, zkey));
    return longestTask('proof', () => prover.prove(wtns));
  },
} satisfies Record<string, (files: Files, stage: Stage, stages: Visit['stages']) => Promise<Proved>>;

export type Way = keyof typeof WAYS;

export async function visit(way: Way, circuit: string): Promise<Visit> {
  const fetchFile = (ending: string): Promise<Response> => fetch(`/circuits/${circuit}.${ending}`);
  const fetchBytes = async (ending: string) => new Uint8Array(await (await fetchFile(ending)).arrayBuffer());
  const [zkey, wasm, wtns] = await Promise.all([fetchBytes('zkey'), fetchBytes('wasm'), fetchBytes('wtns')]);
  const files = { zkey, wasm, wtns, input: await (await fetchFile('input.json')).json() };
  const stages: Visit['stages'] = {};
  const stage: Stage = async (name, work) => {
    const start = performance.now();
    const result = await work();
    stages[name] = performance.now() - start;
    return result;
  };

  const start = performance.now();
  const { proof, publicSignals } = await WAYS[way](files, stage, stages);
  const total = performance.now() - start;
  const { groth16, zKey } = await import('snarkjs');
  verify(await groth16.verify(await zKey.exportVerificationKey(zkey), publicSignals, proof), `a visit with ${way}`);
  return { total, stages };
}
