// A trace whose columns are polynomials of degree 1, so that any extended row is known.

import { blake3 } from '@noble/hashes/blake3.js';
import type { Tree } from 'primeshade/stark';
import { power, sampledIndices } from './numbers.js';
import * as poseidon2 from './poseidon2.js';

export const [COLUMNS, LOG_BLOWUP] = [32, 3];
const SLOPE = 0x9e3779b97f4a7c15n;

export const HASHES = {
  poseidon2,
  blake3: {
    hashRow: (row: BigUint64Array) => blake3(new Uint8Array(row.buffer)),
    hashPair: (left: Uint8Array, right: Uint8Array) => blake3(Uint8Array.of(...left, ...right)),
  },
};

function rowAt(x: bigint, p: bigint): bigint[] {
  const start = (x * SLOPE) % p;
  return Array.from({ length: COLUMNS }, (_, column) => (start * BigInt(column + 1) + SLOPE) % p);
}

export function knownTrace(rows: number, p: bigint): BigUint64Array {
  const [trace, root] = [new BigUint64Array(rows * COLUMNS), power(7n, (p - 1n) / BigInt(rows), p)];
  for (let row = 0, x = 1n; row < rows; row++, x = (x * root) % p) trace.set(rowAt(x, p), row * COLUMNS);
  return trace;
}

/** Whether sampled rows are right, and hash along their paths to the root. */
export async function isCommitmentRight(tree: Tree, hash: keyof typeof HASHES, p: bigint): Promise<boolean> {
  const rows = tree.evaluations.length / COLUMNS;
  const indices = sampledIndices(rows).slice(0, 16);
  return (await tree.open(indices)).every(({ row, siblings }, place) => {
    const index = indices[place] ?? 0;
    const reversed = BigInt(`0b${[...(index + rows).toString(2).slice(1)].reverse().join('')}`);
    const expected = rowAt(7n * power(7n, ((p - 1n) / BigInt(rows)) * reversed, p), p);
    const { hashRow, hashPair } = HASHES[hash];
    const root = siblings.reduce<Uint8Array>(
      (node, sibling, level) => ((index >> level) & 1 ? hashPair(sibling, node) : hashPair(node, sibling)),
      hashRow(row),
    );
    return String(row) === String(expected) && String(root) === String(tree.root);
  });
}
