// Results that are ready, behind the synchronous methods that wallet libraries call.

import { PrimeshadeError } from '../errors.js';
import { checkPointOrCell, toHex } from '../generated/glue.js';
import { type Bytes, CELLS, type CellIndices, cellIndices, cut, item, items, SIZES } from './arguments.js';

type Hex = `0x${string}`;
type Result = Uint8Array<ArrayBuffer>;

/** What goes with a blob in a transaction. */
export interface Sidecar {
  /** A copy of the blob. */
  blob: Uint8Array<ArrayBuffer>;
  /** The blob's commitment. */
  commitment: Uint8Array<ArrayBuffer>;
  /** The commitment's hash, which the transaction signs. */
  versionedHash: Uint8Array<ArrayBuffer>;
  /** The blob's one proof, for networks before PeerDAS. */
  proof: Uint8Array<ArrayBuffer>;
  /** The proofs of its 128 cells, for networks with PeerDAS. */
  cellProofs: Uint8Array<ArrayBuffer>[];
}

/**
 * The `kzg` object of viem, ox, ethers and ethereumjs, for the blobs that were prepared. Asked about any other, it throws
 * `invalid-input`. Methods need no `this`, and answer hex with hex.
 */
export interface PreparedBlobs {
  /** One for each blob, in order. */
  readonly sidecars: Sidecar[];
  /** The blob's commitment. */
  blobToKzgCommitment(blob: string): Hex;
  blobToKzgCommitment(blob: Uint8Array): Result;
  /** The blob's proof. The commitment must be its own. */
  computeBlobKzgProof(blob: string, commitment: Bytes): Hex;
  computeBlobKzgProof(blob: Uint8Array, commitment: Bytes): Result;
  /** The blob's cells. */
  computeCells(blob: string): Hex[];
  computeCells(blob: Uint8Array): Result[];
  /** The blob's cells, and their proofs. */
  computeCellsAndKzgProofs(blob: string): { cells: Hex[]; proofs: Hex[] };
  computeCellsAndKzgProofs(blob: Uint8Array): { cells: Result[]; proofs: Result[] };
  /** The same for the blob that has these cells. */
  recoverCellsAndKzgProofs(cellIndices: CellIndices, cells: readonly string[]): { cells: Hex[]; proofs: Hex[] };
  recoverCellsAndKzgProofs(
    cellIndices: CellIndices,
    cells: readonly Uint8Array[],
  ): { cells: Result[]; proofs: Result[] };
  /** Whether each cell and proof is the one at its index in the blob of its commitment. */
  verifyCellKzgProofBatch(
    commitments: readonly Bytes[],
    cellIndices: CellIndices,
    cells: readonly Bytes[],
    proofs: readonly Bytes[],
  ): boolean;
  /** Whether each commitment and proof is its blob's. */
  verifyBlobProofBatch(blobs: readonly Bytes[], commitments: readonly Bytes[], proofs: readonly Bytes[]): boolean;
  /** `verifyKzgProof` for any claim, until the `Kzg` is disposed. */
  verifyProof(commitment: Bytes, z: Bytes, y: Bytes, proof: Bytes): boolean;
  /** ethereumjs's name for `computeBlobKzgProof`. */
  computeBlobProof: PreparedBlobs['computeBlobKzgProof'];
  /** ethereumjs's form of `computeCellsAndKzgProofs`. */
  computeCellsAndProofs(blob: string): [Hex[], Hex[]];
  /** ethereumjs's form of `recoverCellsAndKzgProofs`. */
  recoverCellsAndProofs(cellIndices: CellIndices, cells: readonly string[]): [Hex[], Hex[]];
}

/** One blob's results, in the order that the wasm gives them. */
const LAYOUT = {
  cells: CELLS * SIZES.cell,
  cellProofs: CELLS * SIZES.proof,
  commitment: 48,
  proof: 48,
  versionedHash: 32,
};

/** Views that no caller sees, so that nothing can change them. */
type Held = Record<keyof typeof LAYOUT, Uint8Array>;

function heldBlobs(bytes: Uint8Array): Held[] {
  const held: Held[] = [];
  let end = 0;
  const next = (length: number): Uint8Array => {
    end += length;
    return bytes.subarray(end - length, end);
  };
  while (end < bytes.length) {
    held.push(Object.fromEntries(Object.entries(LAYOUT).map(([name, length]) => [name, next(length)])) as Held);
  }
  return held;
}

/** Whether a list has this item at an index. A blob is the first item of its size in its cells. */
function has(list: Uint8Array, index: number, value: Uint8Array): boolean {
  const start = index * value.length;
  let place = 0;
  while (place < value.length && list[start + place] === value[place]) place++;
  return place === value.length;
}

/** The same for a part of a claim, which is refused if it is malformed. */
function isHeld(name: string, part: Uint8Array | undefined, list: Uint8Array, index = 0): boolean {
  if (has(list, index, part as Uint8Array)) return true;
  checkPointOrCell(name, part as Uint8Array);
  return false;
}

function refusal(message: string): PrimeshadeError {
  return new PrimeshadeError('invalid-input', message);
}

function checkCounts(lists: Record<string, { length: number }>): void {
  const counts = Object.entries(lists).map(([name, { length }]) => `${length} ${name}`);
  if (new Set(Object.values(lists).map(({ length }) => length)).size > 1) {
    throw refusal(`there are ${counts.join(' and ')}; expected as many`);
  }
}

/**
 * A proof is a function of its claim. So a claim about a prepared blob is true just if it has the bytes that are held.
 * @internal
 */
export function preparedBlobs(bytes: Uint8Array, verifyProof: PreparedBlobs['verifyProof']): PreparedBlobs {
  const held = heldBlobs(bytes);
  const find = (subject: string, matches: (blob: Held) => boolean): Held => {
    const found = held.find(matches);
    if (found) return found;
    throw refusal(`${subject} was not prepared; expected one that was given to prepare(), which had ${held.length}`);
  };
  const ofBlob = (blob: Uint8Array): Held => find('this blob', ({ cells }) => has(cells, 0, blob));
  const ofCells = (givenIndices: CellIndices, givenCells: readonly Bytes[]): Held => {
    const [indices, cells] = [cellIndices(givenIndices), items('cell', givenCells)];
    checkCounts({ 'cell indices': indices, cells });
    if (cells.length < CELLS / 2) throw refusal(`there are ${cells.length} cells; expected at least ${CELLS / 2}`);
    if (indices.some((index, place) => index <= (indices[place - 1] ?? -1))) {
      throw refusal('cellIndices repeat or are out of order; expected them to ascend');
    }
    return find('the blob of these cells', (blob) =>
      cells.every((cell, place) => has(blob.cells, indices[place] as number, cell)),
    );
  };

  const like = (argument: unknown) => (result: Uint8Array) =>
    typeof argument === 'string' ? `0x${toHex(result)}` : result.slice();
  const cellsLike = (argument: unknown, { cells, cellProofs }: Held) => ({
    cells: cut('cell', cells).map(like(argument)),
    proofs: cut('proof', cellProofs).map(like(argument)),
  });
  const computeCellsAndKzgProofs = (blob: Bytes) => cellsLike(blob, ofBlob(item('blob', blob)));
  const recoverCellsAndKzgProofs = (indices: CellIndices, cells: readonly Bytes[]) =>
    cellsLike(cells?.[0], ofCells(indices, cells));
  const computeBlobKzgProof = (blob: Bytes, commitment: Bytes) => {
    const found = ofBlob(item('blob', blob));
    if (has(found.commitment, 0, item('commitment', commitment))) return like(blob)(found.proof);
    throw refusal("commitment is not this blob's; expected the one that blobToKzgCommitment gives");
  };

  return {
    sidecars: held.map(({ cells, commitment, versionedHash, proof, cellProofs }) => ({
      blob: cells.slice(0, SIZES.blob),
      commitment: commitment.slice(),
      versionedHash: versionedHash.slice(),
      proof: proof.slice(),
      cellProofs: cut('proof', cellProofs),
    })),
    blobToKzgCommitment: (blob: Bytes) => like(blob)(ofBlob(item('blob', blob)).commitment),
    computeBlobKzgProof,
    computeBlobProof: computeBlobKzgProof,
    computeCells: (blob: Bytes) => computeCellsAndKzgProofs(blob).cells,
    computeCellsAndKzgProofs,
    computeCellsAndProofs: (blob: Bytes) => Object.values(computeCellsAndKzgProofs(blob)),
    recoverCellsAndKzgProofs,
    recoverCellsAndProofs: (indices: CellIndices, cells: readonly Bytes[]) =>
      Object.values(recoverCellsAndKzgProofs(indices, cells)),
    verifyProof,

    verifyBlobProofBatch(givenBlobs, givenCommitments, givenProofs) {
      const blobs = items('blob', givenBlobs);
      const [commitments, proofs] = [items('commitment', givenCommitments), items('proof', givenProofs)];
      checkCounts({ blobs, commitments, proofs });
      const verdicts = blobs
        .map(ofBlob)
        .flatMap((blob, place) => [
          isHeld(`commitments[${place}]`, commitments[place], blob.commitment),
          isHeld(`proofs[${place}]`, proofs[place], blob.proof),
        ]);
      return !verdicts.includes(false);
    },

    verifyCellKzgProofBatch(givenCommitments, givenIndices, givenCells, givenProofs) {
      const [commitments, indices] = [items('commitment', givenCommitments), cellIndices(givenIndices)];
      const [cells, proofs] = [items('cell', givenCells), items('proof', givenProofs)];
      checkCounts({ commitments, 'cell indices': indices, cells, proofs });
      const verdicts = commitments.flatMap((given, place) => {
        const blob = find('the blob of this commitment', ({ commitment }) => has(commitment, 0, given));
        return [
          isHeld(`cells[${place}]`, cells[place], blob.cells, indices[place]),
          isHeld(`proofs[${place}]`, proofs[place], blob.cellProofs, indices[place]),
        ];
      });
      return !verdicts.includes(false);
    },
  } as PreparedBlobs;
}
