// A batch of tables with lookups, and a verifier that keeps its commitment to preprocessed columns.

import { summarise, timeCalls, verify } from '../harness/measure.js';
import { type Group, peakGpuBytes, timeAfterRest, timeWarmCalls } from './group.js';
import { entryPoint, QUICK_ROWS, workload } from './whole-stark.js';

const OPERATION = 'koalabear-stark-machine';
const STEPS = 2 ** 20;
const PREPROCESSED_ROWS = 2 ** 16;

async function batch(quick: boolean) {
  const { peer, options, row } = await workload(OPERATION, quick ? QUICK_ROWS : STEPS);
  const airs = peer.airs();
  const traces = airs.map((_, table) => peer.trace(4, table));
  return { peer, options, row, airs, traces, publicValues: airs.map((_, table) => peer.publicValues(table)) };
}

/** A baseline that has no `loadVerifier` has no batches either. */
async function withBatches() {
  const module = await entryPoint();
  return module?.loadVerifier === undefined ? undefined : module;
}

export const starkMachine: Group = async function* ({ quick }) {
  const { loadStark, loadVerifier } = (await withBatches()) ?? {};
  if (!loadStark || !loadVerifier) return;
  const { peer, options, row, airs, traces, publicValues } = await batch(quick);
  using _ = peer;
  const peak = await peakGpuBytes(async () => {
    using fresh = await loadStark(airs, options);
    verify(peer.verify(await fresh.prove(traces, publicValues, { verify: false })), OPERATION);
  });
  using stark = await loadStark(airs, options);
  const prove = () => stark.prove(traces, publicValues, { verify: false });
  const proof = await prove();
  const withCopiesMs = await timeWarmCalls(prove);
  const sizes = `peak ${Math.round(peak / 2 ** 20)} MiB; a proof of ${Math.round(proof.length / 1000)} KB`;
  yield { ...row('browser'), withCopiesMs, note: `${await timeAfterRest(prove)} ms after a rest; ${sizes}` };

  using verifier = await loadVerifier(airs, options);
  const check = async () => verify(await verifier.verify(proof, publicValues, { rows: 'any' }), 'the verifier');
  yield { ...row('browser', '-verify'), withCopiesMs: await timeCalls(check) };
};

/** From a new page that has its traces. The proof is verified, as it is by default. */
export const coldStarkMachine: Group = async function* ({ quick }) {
  const { peer, options, row, airs, traces, publicValues } = await batch(quick);
  const start = performance.now();
  const { loadStark } = (await withBatches()) ?? {};
  if (!loadStark) return;
  using stark = await loadStark(airs, options);
  const note = `loadStark() took ${Math.round(performance.now() - start)} ms of it`;
  const proof = await stark.prove(traces, publicValues);
  const withCopiesMs = summarise([performance.now() - start]);
  verify(peer.verify(proof), 'the first proof');
  yield { ...row('browser'), operation: 'cold-stark-machine', withCopiesMs, note };
};

/** One column that adds up a preprocessed one, on KoalaBear with Poseidon2. */
export const starkVerifier: Group = async function* ({ quick }) {
  const module = await entryPoint();
  if (!module) return;
  const [rows, options] = [quick ? QUICK_ROWS : PREPROCESSED_ROWS, { hiding: false }];
  const values = Uint32Array.from({ length: rows }, (_, row) => row % 1000);
  const air = module.defineAir({ field: 'koalabear', columns: 1, preprocessed: { columns: 1, values } }, (at) =>
    at.row.map((sum, column) => at.isTransition.mul(sum.add(at.preprocessed[column] ?? 0n).sub(at.next[column] ?? 0n))),
  );
  const trace = new Uint32Array(rows);
  for (let row = 1; row < rows; row++) trace[row] = (trace[row - 1] ?? 0) + (values[row - 1] ?? 0);
  using stark = await module.loadStark(air, options);
  const proof = await stark.prove(trace);

  const timed = async (operation: string, accepts: () => Promise<boolean>) => {
    const withCopiesMs = await timeCalls(async () => verify(await accepts(), operation));
    return { backend: 'browser', operation, size: rows, verified: true as const, withCopiesMs };
  };
  yield await timed('stark-preprocessed-verify', () => module.verifyStark(air, proof, [], { ...options, rows }));
  using verifier = await (await withBatches())?.loadVerifier(air, options);
  if (verifier) yield await timed('stark-preprocessed-verifier', () => verifier.verify(proof, [], { rows }));
};
