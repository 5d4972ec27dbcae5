// One of each kind of work, from a cold start. Each runs its kernels' self-tests, and its result is checked.

import type { Context, Diagnostic } from 'primeshade';
import { loadProver, verify as verifyProof } from 'primeshade/groth16';
import { timeCalls, timed, verify } from '../../harness/measure.js';
import type { Finding, Work } from '../device-report.js';
import { failureOf, type OnUpdate } from '../messages.js';
import { prepareBlobs } from './blobs.js';
import { run as commit } from './commit.js';
import { CONTESTS, type Contest, type Operation } from './contests.js';
import { openGpu } from './gpu.js';
import { downloadSemaphore, type Semaphore } from './semaphore.js';
import { run as proveStark } from './stark.js';
import type { Times } from './times.js';

/** Work on a device of its own brings that device's diagnostics. */
type Step = Work & { measure(gpu: Context): Promise<Times & { diagnostics?: Diagnostic[] }> };

const quietly: OnUpdate = () => {};

function contestStep(operation: Operation, size: number): Step {
  const measure = async (gpu: Context): Promise<Times> => {
    const contest: Contest = await CONTESTS[operation](gpu, size);
    const [result, firstMs] = await timed(contest.onGpu);
    verify(contest.agree(result, await contest.onCpu()), 'the GPU');
    return { firstMs, laterMs: await timeCalls(contest.onGpu) };
  };
  return { operation, size, measure };
}

/** From the inputs to a verified proof. */
async function proveMembership(gpu: Context, { zkey, wasm, verificationKey, member }: Semaphore): Promise<Times> {
  const [loaded, loadMs] = await timed(() => loadProver(gpu, zkey, { wasm }));
  using prover = loaded;
  const [{ proof, publicSignals }, proveMs] = await timed(() => prover.fullProve(member));
  verify(await verifyProof(verificationKey, publicSignals, proof), 'the GPU');
  return { firstMs: loadMs + proveMs, laterMs: await timeCalls(() => prover.fullProve(member)) };
}

/**
 * Semaphore's files download during the first steps, and its proof is the first work on BN254, so it compiles all its
 * own kernels. A software adapter would take minutes over KZG.
 */
function stepsFor(isSoftware: boolean): Step[] {
  const sized = (size: number, small: number): number => (isSoftware ? small : size);
  const [depth, constraints] = isSoftware ? [1, 1757] : [32, 9383];
  const [rows, starkRows] = [sized(2 ** 14, 16), sized(2 ** 16, 16)];
  const files = downloadSemaphore(depth);
  // Its own step reports a failure.
  files.catch(() => {});
  const kzg: Step = { operation: 'kzg-prepare-1', size: 4096, measure: (gpu) => prepareBlobs(gpu, 1, quietly) };
  return [
    contestStep('goldilocks-ntt', sized(2 ** 18, 64)),
    { operation: 'commit-poseidon2', size: rows, measure: () => commit({ rows, hash: 'poseidon2' }, quietly) },
    {
      operation: 'koalabear-stark-chain',
      size: starkRows,
      measure: () => proveStark({ rows: starkRows, hash: 'poseidon2', hiding: false }, quietly),
    },
    {
      operation: `full-prove-semaphore-${depth}`,
      size: constraints,
      measure: async (gpu) => proveMembership(gpu, await files),
    },
    contestStep('bn254-ntt', sized(2 ** 16, 64)),
    contestStep('bn254-g1-msm', sized(2 ** 16, 64)),
    ...(isSoftware ? [] : [kzg]),
  ];
}

/** Work that fails is reported, and the rest goes on, on a new device if need be. */
export async function run(_: undefined, report: OnUpdate<Finding>): Promise<void> {
  const [{ info }, openMs] = await timed(openGpu);
  const steps = stepsFor(info.software);
  report({
    text: 'Starting…',
    part: { info, openMs, planned: steps.map(({ operation, size }) => ({ operation, size })) },
  });

  for (const [place, { operation, measure }] of steps.entries()) {
    const text = `${place + 1} of ${steps.length}: ${operation}…`;
    report({ text, fraction: place / steps.length });
    const gpu = await openGpu();
    const [known, ownDevice] = [gpu.diagnostics.length, [] as Diagnostic[]];
    const outcome = await measure(gpu).then(
      ({ firstMs, laterMs, diagnostics = [] }) => {
        ownDevice.push(...diagnostics);
        return { firstMs, laterMs };
      },
      (error) => failureOf(error).message,
    );
    report({ text, part: { operation, outcome, diagnostics: [...gpu.diagnostics.slice(known), ...ownDevice] } });
  }
}
