import { bytesToHex } from '@noble/hashes/utils.js';
import type { Sidecar } from 'primeshade/kzg';
import { elapsed, summarise, timed, verify } from '../../harness/measure.js';
import { downloadFailure, imported, type OnUpdate } from '../messages.js';
import { prepareBlobs } from './blobs.js';
import { openGpu } from './gpu.js';
import type { Times } from './times.js';

const hex = (bytes: Uint8Array): string => `0x${bytesToHex(bytes)}`;

/** One run, since it takes seconds. It must give the same bytes. */
async function timeRival(sidecars: Sidecar[]): Promise<Times> {
  const { loadKZG } = await imported('kzg-wasm', import('kzg-wasm'));
  const [rival, loadMs] = await timed(() => loadKZG()).catch(() =>
    Promise.reject(downloadFailure('kzg-wasm’s module')),
  );
  let ms = 0;
  for (const { blob, commitment, proof, cellProofs } of sidecars) {
    const [text, theirs] = [hex(blob), [] as string[]];
    ms += await elapsed(async () => {
      const committed = rival.blobToKZGCommitment(text);
      theirs.push(
        committed,
        rival.computeBlobKZGProof(text, committed),
        ...rival.computeCellsAndKZGProofs(text).proofs,
      );
    });
    verify(String(theirs).toLowerCase() === String([commitment, proof, ...cellProofs].map(hex)), 'the GPU or kzg-wasm');
  }
  return { firstMs: loadMs + ms, laterMs: summarise([ms]) };
}

/** Reports our times, with each commitment and its versioned hash, before the rival starts. */
export async function run(
  count: number,
  report: OnUpdate<Times & { commitments: string[][] }>,
): Promise<{ ours: Times; theirs: Times }> {
  const { sidecars, ...ours } = await prepareBlobs(await openGpu(), count, report);
  const commitments = sidecars.map(({ commitment, versionedHash }) => [hex(commitment), hex(versionedHash)]);
  const text = 'The GPU’s proofs verify. Timing kzg-wasm, which can take a minute…';
  report({ text, fraction: 0.5, part: { ...ours, commitments } });
  return { ours, theirs: await timeRival(sidecars) };
}
