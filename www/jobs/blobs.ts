// Commitments and proofs for random blobs, on the mainnet setup.

import type { Context } from 'primeshade';
import { loadKzg, type Sidecar } from 'primeshade/kzg';
import { timeCalls, timed, verify } from '../../harness/measure.js';
import { randomBlob } from '../../harness/numbers.js';
import type { OnUpdate } from '../messages.js';
import { download } from './downloads.js';
import type { Times } from './times.js';

export async function prepareBlobs(
  gpu: Context,
  count: number,
  report: OnUpdate,
): Promise<Times & { sidecars: Sidecar[] }> {
  report({ text: 'Downloading the trusted setup…', fraction: 0 });
  const setup = await download('trusted_setup.txt');
  const blobs = Array.from({ length: count }, (_, seed) => randomBlob(seed));

  const warning = gpu.info.software ? ' A software adapter takes minutes over this.' : '';
  report({ text: `Compiling the kernels, and checking the setup’s points…${warning}`, fraction: 0.1 });
  const [loaded, loadMs] = await timed(() => loadKzg(gpu, setup));
  using kzg = loaded;
  report({ text: `Committing and proving on the GPU…${warning}`, fraction: 0.3 });
  const [prepared, prepareMs] = await timed(() => kzg.prepare(blobs));
  for (const { blob, commitment, proof, cellProofs } of prepared.sidecars) {
    const [commitments, cells] = [cellProofs.map(() => commitment), prepared.computeCells(blob)];
    verify(await kzg.verifyBlobKzgProof(blob, commitment, proof), 'the GPU');
    verify(await kzg.verifyCellKzgProofBatch(commitments, [...cells.keys()], cells, cellProofs), 'the GPU');
  }
  return {
    sidecars: prepared.sidecars,
    firstMs: loadMs + prepareMs,
    laterMs: await timeCalls(() => kzg.prepare(blobs)),
  };
}
