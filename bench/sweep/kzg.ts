// The calls of KZG that take a count of blobs or cells, on the mainnet setup.

import { type CellsAndProofs, loadKzg, type PreparedBlobs } from 'primeshade/kzg';
import { randomBlob } from '../../harness/numbers.js';
import { joined } from '../../scripts/lib/circom-files.js';
import { type Area, awaited, type Case, type Cost, sameBytes } from './case.js';
import { DOUBLING, MIXED_ADDITION, MSM_DEPTH, msm } from './counts.js';
import { kzgOracle } from './kzg-oracle.js';

const [CELLS, CELL_BYTES, BLOB_BYTES] = [128, 2048, 2 ** 17];
/** It lies in the extension, past the blob's own cells. */
const CHECKED_CELL = 101;
/** See docs/architecture.md. */
const CELL_PROOFS = { products: 7e6, depth: 120 * DOUBLING + 2 * MSM_DEPTH };
const COMMITMENT = 4096 * 32 * MIXED_ADDITION;
/** A square root and a subgroup check. */
const DECOMPRESSION = 1460;

/** Each has a count of blobs, one of cells to verify, and one of cells to recover from. */
const SIZES = [
  [2, 2, 65],
  [7, 77, 97],
  [32, 2 ** 11, 127],
] as const;
const QUICK_SIZES = [[2, 3, 65]] as const;

export const kzg: Area = async function* (gpu, quick, host) {
  const setup = await host.read('trusted_setup.txt');
  using kzg = await loadKzg(gpu, setup);
  const oracle = kzgOracle(new TextDecoder().decode(setup));
  const isPrepared = ({ sidecars, computeCells }: PreparedBlobs): boolean =>
    sidecars.slice(-1).every(({ blob, commitment, proof, cellProofs }) => {
      const [cell, cellProof] = [computeCells(blob)[CHECKED_CELL], cellProofs[CHECKED_CELL]] as [
        Uint8Array,
        Uint8Array,
      ];
      return oracle.provesBlob(commitment, blob, proof) && oracle.provesCell(commitment, CHECKED_CELL, cell, cellProof);
    });

  async function casesOf([blobCount, cellCount, knownCount]: readonly [number, number, number]): Promise<Case[]> {
    const blobs = Array.from({ length: blobCount }, (_, seed) => randomBlob(seed));
    const prepared = await kzg.prepare(blobs);
    const { sidecars } = prepared;
    const [commitments, proofs] = [sidecars.map(({ commitment }) => commitment), sidecars.map(({ proof }) => proof)];
    const allCells = blobs.flatMap((blob) => prepared.computeCells(blob));
    const allProofs = sidecars.flatMap(({ cellProofs }) => cellProofs);

    // Every verifier ends with the pairings of one `verifyKzgProof`.
    const [blob, commitment] = [blobs[0], commitments[0]] as [Uint8Array, Uint8Array];
    const z = blob.slice(0, 32);
    const { y, proof } = await kzg.computeKzgProof(blob, z);
    const pairings = () => kzg.verifyKzgProof(commitment, z, y, proof);
    const batchCost = (up: number, points: number, peer: NonNullable<Cost['peer']>): Cost => ({
      up,
      products: points * DECOMPRESSION + 2 * msm(points),
      depth: DECOMPRESSION + MSM_DEPTH,
      peer,
    });
    /** The claims are true, and no longer so when their proofs are reversed. */
    const verifier = (
      name: string,
      given: Uint8Array[],
      verify: (claimed: Uint8Array[]) => Promise<boolean>,
      cost: Cost,
    ) =>
      awaited(
        name,
        given.length,
        () => verify(given),
        async (verdict) => verdict && !(await verify(given.toReversed())),
        cost,
      );

    const allBytes = joined(blobs);
    const hashing = {
      name: 'SHA-256 and verifyKzgProof',
      call: () => crypto.subtle.digest('SHA-256', allBytes).then(pairings),
    };
    const places = Array.from({ length: cellCount }, (_, place) => place);
    const [indices, cells] = [places.map((place) => place % CELLS), allCells.slice(0, cellCount)];
    const owners = places.map((place) => commitments[Math.floor(place / CELLS)] as Uint8Array);

    // The last blob is the one that the oracle checks.
    const [lastCells, lastProofs] = [allCells.slice(-CELLS), allProofs.slice(-CELLS)];
    const known = Array.from({ length: knownCount }, (_, place) => CELLS - knownCount + place);
    const isRecovered = (made: CellsAndProofs): boolean =>
      sameBytes(joined([...made.cells, ...made.proofs]), joined([...lastCells, ...lastProofs]));
    return [
      awaited('kzg-prepare', blobCount, () => kzg.prepare(blobs), isPrepared, {
        waits: 2,
        up: allBytes.length,
        down: allBytes.length,
        products: blobCount * (CELL_PROOFS.products + 2 * COMMITMENT),
        depth: CELL_PROOFS.depth + MSM_DEPTH,
        peer: { name: 'SHA-256', call: () => crypto.subtle.digest('SHA-256', allBytes) },
      }),
      awaited(
        'kzg-recover',
        knownCount,
        () => kzg.recoverCellsAndKzgProofs(known, lastCells.slice(-knownCount)),
        isRecovered,
        {
          ...CELL_PROOFS,
          up: knownCount * CELL_BYTES,
          down: 2 * BLOB_BYTES,
        },
      ),
      verifier(
        'kzg-verify-blobs',
        proofs,
        (claimed) => kzg.verifyBlobKzgProofBatch(blobs, commitments, claimed),
        batchCost(allBytes.length, 2 * blobCount, hashing),
      ),
      verifier(
        'kzg-verify-cells',
        allProofs.slice(0, cellCount),
        (claimed) => kzg.verifyCellKzgProofBatch(owners, indices, cells, claimed),
        batchCost(cellCount * CELL_BYTES, cellCount, { name: 'verifyKzgProof', call: pairings }),
      ),
    ];
  }

  const cases: Case[][] = [];
  for (const sizes of quick ? QUICK_SIZES : SIZES) cases.push(await casesOf(sizes));
  yield { field: gpu.field('bls12_381.fp'), cases };
};
