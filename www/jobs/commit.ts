import { bytesToHex } from '@noble/hashes/utils.js';
import type { Context } from 'primeshade';
import { commit } from 'primeshade/stark';
import { COLUMNS, isCommitmentRight, knownTrace, LOG_BLOWUP } from '../../harness/known-trace.js';
import { timeCalls, verify } from '../../harness/measure.js';
import { sampledIndices } from '../../harness/numbers.js';
import type { Update } from '../messages.js';

export async function run(
  gpu: Context,
  { rows, hash }: { rows: number; hash: 'poseidon2' | 'blake3' },
  report: (update: Update) => void,
): Promise<{ root: string; commitMs: number; openMs: number; extendedBytes: number }> {
  report({ text: 'Making a trace, compiling the kernels and committing…', fraction: 0.1 });
  const F = gpu.field('goldilocks');
  const [trace, options] = [knownTrace(rows, F.modulus), { columns: COLUMNS, logBlowup: LOG_BLOWUP, hash }];
  using tree = await commit(F, trace, options);
  verify(await isCommitmentRight(tree, hash, F.modulus), 'The GPU');

  report({ text: 'Timing…', fraction: 0.7 });
  const indices = sampledIndices(rows << LOG_BLOWUP).slice(0, 100);
  return {
    root: bytesToHex(tree.root),
    commitMs: (await timeCalls(async () => (await commit(F, trace, options)).dispose())).median,
    openMs: (await timeCalls(() => tree.open(indices))).median,
    extendedBytes: tree.evaluations.length * F.byteLength,
  };
}
