// Whole STARKs, beside Plonky3 in wasm, which also makes each trace and checks each first proof.

import type { LoadStarkOptions } from 'primeshade/plonky3';
import { elapsed, type Row, summarise, timeCalls, verify } from '../harness/measure.js';
import { type Group, peakGpuBytes, timeAfterRest, timeWarmCalls } from './group.js';

/** See `starks/src/web.rs`. */
interface Plonky3 extends Disposable {
  airs(): string[];
  trace(elementBytes: number, table: number): Uint8Array;
  publicValues(table: number): BigUint64Array;
  prove(): Uint8Array;
  verify(proof: Uint8Array): boolean;
}

type AirName = 'lanes' | 'keccak';

/** In `build/`. */
export const PEER = 'bench-starks/glue';
const SERVED_PEER: { script: string; wasm: string | Uint8Array } = { script: `/${PEER}.js`, wasm: `/${PEER}_bg.wasm` };
const ROWS = { lanes: 2 ** 20, keccak: 2 ** 14 };
export const QUICK_ROWS = 256;

/** A baseline may not have it. */
export const entryPoint = () => import('primeshade/plonky3').catch(() => undefined);

/** The operation's name gives the AIR and the configuration: see `starks/src/lib.rs`. */
export async function workload(operation: string, size: number, { script, wasm } = SERVED_PEER) {
  const module: { default(options: object): Promise<unknown>; Plonky3: new (name: string, rows: number) => Plonky3 } =
    await import(script);
  await module.default({ module_or_path: wasm });
  const peer = new module.Plonky3(operation, size);
  const options: LoadStarkOptions = {
    hash: operation.endsWith('blake3') ? 'blake3' : 'poseidon2',
    hiding: operation.endsWith('hiding'),
  };
  const trace = peer.trace(operation.startsWith('koalabear') ? 4 : 8, 0);
  const row = (backend: string, suffix = '') => ({
    backend,
    operation: operation + suffix,
    size,
    verified: true as const,
  });
  return { peer, options, trace, row, air: peer.airs()[0] as string, publicValues: peer.publicValues(0) };
}

/** A brief row has no time after a rest, and no verification. */
async function* rowsFor(operation: string, size: number, isBrief = false, memoryBudget?: number): AsyncGenerator<Row> {
  const { loadStark, verifyStark } = (await entryPoint()) ?? {};
  if (!loadStark || !verifyStark) return;
  const { peer, options, trace, row, air, publicValues } = await workload(operation, size);
  using _ = peer;
  Object.assign(options, memoryBudget && { memoryBudget });
  const peak = await peakGpuBytes(async () => {
    using fresh = await loadStark(air, options);
    verify(peer.verify(await fresh.prove(trace, publicValues, { verify: false })), operation);
  });
  using stark = await loadStark(air, options);
  const prove = () => stark.prove(trace, publicValues, { verify: false });
  const proof = await prove();
  const withCopiesMs = await timeWarmCalls(prove);
  const rest = isBrief ? '' : `${await timeAfterRest(prove)} ms after a rest; `;
  const note = `${rest}peak ${Math.round(peak / 2 ** 20)} MiB; a proof of ${Math.round(proof.length / 1000)} KB`;
  yield { ...row('browser', memoryBudget ? '-budget' : ''), withCopiesMs, note };
  if (isBrief) return;
  const check = async () =>
    verify(await verifyStark(air, proof, publicValues, { ...options, rows: size }), 'verifyStark');
  yield { ...row('browser', '-verify'), withCopiesMs: await timeCalls(check) };
}

export const wholeStark = (air: AirName): Group =>
  async function* ({ quick }) {
    const size = quick ? QUICK_ROWS : ROWS[air];
    yield* rowsFor(`stark-${air}`, size);
    if (quick) return;
    for (const operation of [`koalabear-stark-${air}`, `stark-${air}-blake3`, `stark-${air}-hiding`])
      yield* rowsFor(operation, size);
  };

export const starkHeights: Group = async function* ({ quick }) {
  for (const log of quick ? [4] : [16, 18, 20, 22]) yield* rowsFor('stark-lanes', 2 ** log, true);
};

/** Lanes with hiding, with no budget and then in 4 KiB for each row, which has no room for its extended matrices. */
export const starkBudgets: Group = async function* ({ quick }) {
  // A baseline may have no way to keep within such a budget.
  const canSaveMemory = 'loadVerifier' in ((await entryPoint()) ?? {});
  for (const rows of quick ? [QUICK_ROWS] : [2 ** 18, 2 ** 20]) {
    yield* rowsFor('stark-lanes-hiding', rows, true);
    if (canSaveMemory) yield* rowsFor('stark-lanes-hiding', rows, true, Math.max(4096 * rows, 2 ** 23));
  }
};

/** One proof on one thread, which takes about a minute. */
export const plonky3InWasm = (air: AirName): Group =>
  async function* ({ quick, withPeers }) {
    if (!withPeers) return;
    const { peer, row } = await workload(`stark-${air}`, quick ? QUICK_ROWS : ROWS[air]);
    let proof: Uint8Array = new Uint8Array();
    const milliseconds = await elapsed(async () => {
      proof = peer.prove();
    });
    verify(peer.verify(proof), 'Plonky3');
    yield { ...row('plonky3-wasm'), withCopiesMs: summarise([milliseconds]), note: 'one run' };
  };

/** From a new page that has its trace. The proof is verified, as it is by default. */
export const coldStark = (name: AirName): Group =>
  async function* ({ quick }) {
    const { peer, options, trace, row, air, publicValues } = await workload(
      `stark-${name}`,
      quick ? QUICK_ROWS : ROWS[name],
    );
    const start = performance.now();
    const { loadStark } = (await entryPoint()) ?? {};
    if (!loadStark) return;
    using stark = await loadStark(air, options);
    const loaded = Math.round(performance.now() - start);
    const proof = await stark.prove(trace, publicValues);
    const withCopiesMs = summarise([performance.now() - start]);
    verify(peer.verify(proof), 'the first proof');
    yield {
      ...row('browser'),
      operation: `cold-stark-${name}`,
      withCopiesMs,
      note: `loadStark() took ${loaded} ms of it`,
    };
  };
