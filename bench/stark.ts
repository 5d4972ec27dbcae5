import { createContext } from 'primeshade';
import { commit } from 'primeshade/stark';
import { COLUMNS, isCommitmentRight, knownTrace, LOG_BLOWUP } from '../harness/known-trace.js';
import { type Row, verify } from '../harness/measure.js';
import { GOLDILOCKS, sampledIndices } from '../harness/numbers.js';
import { firstResult } from './cold.js';
import { type Group, peakGpuBytes, timeWarmCalls } from './group.js';

async function* rowsFor(name: 'goldilocks' | 'babybear' | 'koalabear', sizes: number[]): AsyncGenerator<Row> {
  using gpu = await createContext();
  const F = gpu.field(name);
  for (const size of sizes) {
    const trace = knownTrace(size, F.modulus);
    for (const hash of ['poseidon2', 'blake3'] as const) {
      const options = { columns: COLUMNS, logBlowup: LOG_BLOWUP, hash };
      const operation = `${name === 'goldilocks' ? '' : `${name}-`}commit-${hash}`;
      {
        using tree = await commit(F, trace, options);
        verify(await isCommitmentRight(tree, hash, F.modulus), operation);
        if (operation === 'commit-poseidon2') {
          const indices = sampledIndices(size << LOG_BLOWUP).slice(0, 100);
          const withCopiesMs = await timeWarmCalls(() => tree.open(indices));
          yield { backend: 'browser', operation: 'open-100', size, verified: true, withCopiesMs };
        }
      }
      const withCopiesMs = await timeWarmCalls(async () => (await commit(F, trace, options)).dispose());
      using matrix = F.upload(trace);
      const residentMs = await timeWarmCalls(async () => (await commit(F, matrix, options)).dispose());
      const peak = await peakGpuBytes(async () => {
        using fresh = await createContext();
        await commit(fresh.field(name), trace, options);
      });
      const share = (peak - 64 * size * 2 ** LOG_BLOWUP) / (trace.byteLength * 2 ** LOG_BLOWUP);
      const note = `peak memory: the tree, and ${share.toFixed(2)} × the extended matrix`;
      yield { backend: 'browser', operation, size, verified: true, residentMs, withCopiesMs, note };
    }
  }
}

export const stark =
  (name: 'goldilocks' | 'babybear' | 'koalabear'): Group =>
  ({ quick }) =>
    rowsFor(name, quick ? [16] : [2 ** 16, 2 ** 20]);

export const coldCommit: Group = async function* ({ quick }) {
  const size = quick ? 16 : 2 ** 16;
  const trace = knownTrace(size, GOLDILOCKS);
  yield firstResult(
    'commit-poseidon2',
    size,
    (gpu) => commit(gpu.field('goldilocks'), trace, { columns: COLUMNS, logBlowup: LOG_BLOWUP }),
    async (tree) => verify(await isCommitmentRight(tree, 'poseidon2', GOLDILOCKS), 'the first commitment'),
  );
};
