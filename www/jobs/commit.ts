import { bytesToHex } from '@noble/hashes/utils.js';
import { commit } from 'primeshade/stark';
import { COLUMNS, isCommitmentRight, knownTrace, LOG_BLOWUP } from '../../harness/known-trace.js';
import { timeCalls, timed, verify } from '../../harness/measure.js';
import { sampledIndices } from '../../harness/numbers.js';
import type { OnUpdate } from '../messages.js';
import { openGpu } from './gpu.js';
import type { Times } from './times.js';

export async function run(
  { rows, hash }: { rows: number; hash: 'poseidon2' | 'blake3' },
  report: OnUpdate,
): Promise<Times & { root: string; openMs: number; extendedBytes: number }> {
  report({ text: 'Making a trace, compiling the kernels and committing…', fraction: 0.1 });
  const F = (await openGpu()).field('goldilocks');
  const [trace, options] = [knownTrace(rows, F.modulus), { columns: COLUMNS, logBlowup: LOG_BLOWUP, hash }];
  const [committed, firstMs] = await timed(() => commit(F, trace, options));
  using tree = committed;
  verify(await isCommitmentRight(tree, hash, F.modulus), 'the GPU');

  report({ text: 'Timing…', fraction: 0.7 });
  const indices = sampledIndices(rows << LOG_BLOWUP).slice(0, 100);
  return {
    root: bytesToHex(tree.root),
    firstMs,
    laterMs: await timeCalls(async () => (await commit(F, trace, options)).dispose()),
    openMs: (await timeCalls(() => tree.open(indices))).median,
    extendedBytes: tree.evaluations.length * F.byteLength,
  };
}
