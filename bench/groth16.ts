import { buildBn128 } from 'ffjavascript';
import { createContext } from 'primeshade';
import { loadProver } from 'primeshade/groth16';
import { accelerate } from 'primeshade/snarkjs';
import { groth16, zKey } from 'snarkjs';
import { type Row, type Timing, timeCalls, verify } from '../harness/measure.js';
import { bn254Elements } from '../harness/numbers.js';
import { multiples } from '../harness/points.js';
import { syntheticFiles } from '../harness/synthetic-key.js';
import { type Group, peakGpuBytes, timeAfterRest, timeSettledCalls, timeWarmCalls } from './group.js';

export const CONSTRAINTS = { 'semaphore-32': 9383, poseidon: 62_040, sha256: 62_528 };
const MIB = 2 ** 20;

interface Files {
  zkey: Uint8Array;
  wtns: Uint8Array;
}
type Proved = { proof: object; publicSignals: string[] };

export async function circuitFile(name: string): Promise<Uint8Array> {
  return new Uint8Array(await (await fetch(`/circuits/${name}`)).arrayBuffer());
}

async function filesOf(name: keyof typeof CONSTRAINTS): Promise<Files> {
  return { zkey: await circuitFile(`${name}.zkey`), wtns: await circuitFile(`${name}.wtns`) };
}

/** Times a prover, and then has snarkjs accept one of its proofs. */
export async function timeProver(
  { zkey }: Pick<Files, 'zkey'>,
  prove: () => Promise<Proved>,
  time = timeWarmCalls,
): Promise<Timing> {
  await prove();
  const timing = await time(prove);
  const { proof, publicSignals } = await prove();
  verify(await groth16.verify(await zKey.exportVerificationKey(zkey), publicSignals, proof), 'a prover');
  return timing;
}

async function* proverRows(operation: string, size: number, files: Files): AsyncGenerator<Row> {
  const row = { backend: 'browser', size, verified: true } as const;
  {
    using gpu = await createContext();
    using prover = await loadProver(gpu, files.zkey);
    const withCopiesMs = await timeProver(files, () => prover.prove(files.wtns, { verify: false }), timeSettledCalls);
    const { median } = await timeWarmCalls(() => prover.prove(files.wtns));
    const rested = await timeAfterRest(() => prover.prove(files.wtns));
    yield { ...row, operation, withCopiesMs, note: `${median} ms with verification, and ${rested} after a rest` };
  }
  const memoryBudget = 4 * files.zkey.length + 64 * MIB;
  let withCopiesMs = { median: 0, low: 0, high: 0 };
  const peak = await peakGpuBytes(async () => {
    using gpu = await createContext({ memoryBudget });
    using prover = await loadProver(gpu, files.zkey);
    withCopiesMs = await timeProver(files, () => prover.prove(files.wtns, { verify: false }), timeSettledCalls);
  });
  const [key, used, allowed] = [files.zkey.length, peak, memoryBudget].map((bytes) => Math.ceil(bytes / MIB));
  yield {
    ...row,
    operation: `${operation}-budget`,
    withCopiesMs,
    note: `key ${key} MiB; peak ${used} MiB of ${allowed}`,
  };
}

export const circuits: Group = async function* ({ quick, withPeers }) {
  for (const name of quick ? [] : (Object.keys(CONSTRAINTS) as (keyof typeof CONSTRAINTS)[])) {
    const [files, operation, size] = [await filesOf(name), `groth16-${name}`, CONSTRAINTS[name]];
    yield* proverRows(operation, size, files);
    if (!withPeers) continue;
    const prove = () => groth16.prove(files.zkey, files.wtns);
    const plain = await timeProver(files, prove, timeCalls);
    yield { backend: 'snarkjs', operation, size, verified: true, withCopiesMs: plain };

    const hook = await accelerate();
    await hook.ready;
    const withCopiesMs = await timeProver(files, prove);
    hook.restore();
    verify(hook.stats.gpuCalls > 0 && hook.stats.fallbackReason === undefined, 'the hook');
    const note = `${(plain.median / withCopiesMs.median).toFixed(1)} × as fast as snarkjs`;
    yield { backend: 'snarkjs+hook', operation, size, verified: true, withCopiesMs, note };
  }
};

export const synthetic: Group = async function* ({ quick }) {
  for (const rows of quick ? [16] : [2 ** 18, 2 ** 20]) {
    yield* proverRows('groth16-synthetic', rows, await syntheticFiles(await buildBn128(), rows));
  }
};

/** Verification takes a sum over the public signals. */
export const manyPublicSignals: Group = async function* ({ quick }) {
  const size = quick ? 32 : 2 ** 14;
  const files = await syntheticFiles(await buildBn128(), 2 * size, size);
  using gpu = await createContext();
  using prover = await loadProver(gpu, files.zkey);
  const withCopiesMs = await timeProver(files, () => prover.prove(files.wtns));
  const { median } = await timeWarmCalls(() => prover.prove(files.wtns, { verify: false }));
  const note = `verified; ${median} ms without`;
  yield { backend: 'browser', operation: 'groth16-public-signals', size, verified: true, withCopiesMs, note };
};

/** Where the hook starts to pay, which decides its default `minSize`. */
export const hookSizes: Group = async function* ({ quick }) {
  const { Fr, G1 } = await buildBn128();
  using context = await createContext();
  for (const size of quick ? [16] : [2 ** 6, 2 ** 8, 2 ** 10, 2 ** 12]) {
    const values = bn254Elements(size, size);
    const points = await multiples(G1, size, size);
    const calls = { fft: () => Fr.fft(values), msm: async () => G1.toAffine(await G1.multiExpAffine(points, values)) };
    for (const [name, call] of Object.entries(calls)) {
      const [expected, plain] = [await call(), await timeCalls(call)];
      const hook = await accelerate({ context, minSize: 0 });
      verify((await call()).every((byte, place) => byte === expected[place]) && hook.stats.gpuCalls === 1, 'the hook');
      const withCopiesMs = await timeWarmCalls(call);
      hook.restore();
      yield {
        backend: 'snarkjs+hook',
        operation: `hooked-${name}`,
        size,
        verified: true,
        withCopiesMs,
        note: `${plain.median} ms without`,
      };
    }
  }
};
