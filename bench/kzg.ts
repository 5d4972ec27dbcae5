// Ethereum's KZG on the mainnet setup, beside kzg-wasm, which also checks each result.

import { bls12_381 } from '@noble/curves/bls12-381.js';
import { bytesToHex, numberToBytesBE } from '@noble/curves/utils.js';
import { createContext } from 'primeshade';
import { elapsed, type Row, summarise, timeCalls, verify } from '../harness/measure.js';
import { randomBlob } from '../harness/numbers.js';
import { type Group, peakGpuBytes, timeAfterRest, timeWarmCalls } from './group.js';

const ELEMENTS = 4096;
const SETUP = '/trusted_setup.txt';
const ALL_CELLS = Array.from({ length: 128 }, (_, index) => index);
const ODD_CELLS = ALL_CELLS.filter((index) => index % 2 === 1);

const hex = (bytes: Uint8Array): string => `0x${bytesToHex(bytes)}`;
const row = (backend: string, name: string) => ({
  backend,
  operation: `kzg-${name}`,
  size: ELEMENTS,
  verified: true as const,
});

/** A baseline may not have it. */
const entryPoint = () => import('primeshade/kzg').catch(() => undefined);

/** Arrays of bytes and hex in any case, as one text. */
function digitsOf(result: unknown): string {
  if (result instanceof Uint8Array) return bytesToHex(result);
  if (Array.isArray(result)) return result.map(digitsOf).join('');
  if (typeof result !== 'object') return String(result).toLowerCase().replace('0x', '');
  const { cells, proofs } = result as Record<string, unknown>;
  return digitsOf([cells, proofs]);
}

export const kzg: Group = async function* ({ withPeers }) {
  const { loadKzg } = (await entryPoint()) ?? {};
  if (!loadKzg) return;
  const [{ loadKZG }, start] = [await import('kzg-wasm'), performance.now()];
  const peer = await loadKZG();
  if (withPeers) yield { ...row('kzg-wasm', 'load'), withCopiesMs: summarise([performance.now() - start]) };

  using gpu = await createContext();
  using kzg = await loadKzg(gpu, SETUP);
  const blobs = [1, 2, 3, 4, 5, 6].map(randomBlob);
  const { sidecars, computeCells } = await kzg.prepare(blobs);
  for (const { blob, commitment, proof, cellProofs } of sidecars) {
    const [commitments, cells] = [ALL_CELLS.map(() => hex(commitment)), computeCells(hex(blob))];
    const hasBlobProof = peer.verifyBlobKZGProof(hex(blob), hex(commitment), hex(proof));
    verify(hasBlobProof && peer.verifyCellKzgProofBatch(commitments, ALL_CELLS, cells, cellProofs.map(hex)), 'prepare');
  }

  const [{ blob, commitment, proof, cellProofs }] = sidecars as [(typeof sidecars)[0]];
  const [cells, z] = [computeCells(blob), blob.slice(0, 32)];
  const { proof: atZ, y } = await kzg.computeKzgProof(blob, z);
  const [half, repeated] = [cells.filter((_, index) => index % 2 === 1), ALL_CELLS.map(() => commitment)];
  const [commitments, proofs] = [
    sidecars.map((sidecar) => sidecar.commitment),
    sidecars.map((sidecar) => sidecar.proof),
  ];
  // kzg-wasm takes only hex, which is made before its clock starts.
  const bound =
    <Arguments extends unknown[]>(call: (...given: Arguments) => unknown, ...given: Arguments) =>
    () =>
      call(...given);
  const calls: [string, () => Promise<unknown>, () => unknown][] = [
    ['commitment', () => kzg.blobToKzgCommitment(blob), bound(peer.blobToKZGCommitment, hex(blob))],
    [
      'blob-proof',
      () => kzg.computeBlobKzgProof(blob, commitment),
      bound(peer.computeBlobKZGProof, hex(blob), hex(commitment)),
    ],
    ['cell-proofs', () => kzg.computeCellsAndKzgProofs(blob), bound(peer.computeCellsAndKZGProofs, hex(blob))],
    [
      'recover',
      () => kzg.recoverCellsAndKzgProofs(ODD_CELLS, half),
      bound(peer.recoverCellsFromKZGProofs, ODD_CELLS, half.map(hex), half.length),
    ],
    [
      'verify',
      () => kzg.verifyKzgProof(commitment, z, y, atZ),
      bound(peer.verifyKZGProof, hex(commitment), hex(z), hex(y), hex(atZ)),
    ],
    [
      'verify-blob',
      () => kzg.verifyBlobKzgProof(blob, commitment, proof),
      bound(peer.verifyBlobKZGProof, hex(blob), hex(commitment), hex(proof)),
    ],
    ...[1, 6].map((count): (typeof calls)[0] => {
      const [some, committed, proved] = [blobs.slice(0, count), commitments.slice(0, count), proofs.slice(0, count)];
      return [
        `verify-blobs-${count}`,
        () => kzg.verifyBlobKzgProofBatch(some, committed, proved),
        bound(peer.verifyBlobKZGProofBatch, some.map(hex), committed.map(hex), proved.map(hex)),
      ];
    }),
    ...[1, 128].map((count): (typeof calls)[0] => {
      const [committed, indices] = [repeated.slice(0, count), ALL_CELLS.slice(0, count)];
      const [some, proved] = [cells.slice(0, count), cellProofs.slice(0, count)];
      return [
        `verify-cells-${count}`,
        () => kzg.verifyCellKzgProofBatch(committed, indices, some, proved),
        bound(peer.verifyCellKzgProofBatch, committed.map(hex), indices, some.map(hex), proved.map(hex)),
      ];
    }),
  ];

  const timed = async (name: string, call: () => Promise<unknown>): Promise<Row> => {
    const withCopiesMs = await timeWarmCalls(call);
    return { ...row('browser', name), withCopiesMs, note: `${await timeAfterRest(call)} ms after a rest` };
  };
  for (const [name, call, peersCall] of calls) {
    let expected: unknown;
    const first = await elapsed(async () => {
      expected = peersCall();
    });
    verify(expected !== false && digitsOf(await call()) === digitsOf(expected), name);
    yield timed(name, call);
    // A call that takes seconds needs no second sample.
    if (withPeers)
      yield {
        ...row('kzg-wasm', name),
        withCopiesMs: first > 1000 ? summarise([first]) : await timeCalls(async () => peersCall()),
      };
  }

  const prepare = await timed('prepare-6', () => kzg.prepare(blobs));
  const peak = await peakGpuBytes(async () => {
    using own = await createContext({ memoryBudget: 256 << 20 });
    await (await loadKzg(own, SETUP)).prepare(blobs);
  });
  yield { ...prepare, note: `${prepare.note}; peak ${Math.round(peak / 2 ** 20)} MiB, with the setup and its tables` };
  yield { ...row('browser', 'load'), withCopiesMs: await timeCalls(async () => (await loadKzg(gpu, SETUP)).dispose()) };
};

/** From a new page. The blob is the polynomial X^64, whose quotient in every cell is 1. */
export const coldKzg: Group = async function* () {
  const { Fr } = bls12_381.fields;
  const [blob, root] = [new Uint8Array(32 * ELEMENTS), Fr.pow(7n, (Fr.ORDER - 1n) / 64n)];
  for (let cell = 0; cell < 64; cell++) {
    const exponent = BigInt(`0b${[...cell.toString(2).padStart(6, '0')].reverse().join('')}`);
    const value = numberToBytesBE(Fr.pow(root, exponent), 32);
    for (let place = 0; place < 64; place++) blob.set(value, 32 * (64 * cell + place));
  }

  const start = performance.now();
  const sinceStart = (): number => Math.round(performance.now() - start);
  const { loadKzg } = (await entryPoint()) ?? {};
  if (!loadKzg) return;
  using gpu = await createContext();
  const opened = sinceStart();
  using kzg = await loadKzg(gpu, SETUP);
  const loaded = sinceStart();
  const { proofs } = await kzg.computeCellsAndKzgProofs(blob);
  const withCopiesMs = summarise([sinceStart()]);
  verify(digitsOf(proofs) === bls12_381.G1.Point.BASE.toHex().repeat(128), 'the first cell proofs');
  const note = `the context had opened at ${opened} ms, and the setup had loaded at ${loaded}`;
  yield { ...row('browser', ''), operation: 'cold-kzg-cell-proofs', withCopiesMs, note };
};
