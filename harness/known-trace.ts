// A trace whose columns are polynomials of degree 1, so that any extended row is known.

import { blake3 } from '@noble/hashes/blake3.js';
import type { Tree } from 'primeshade/stark';
import { bytesOfNumbers, elementsFrom, power, reversedIndex, sampledIndices } from './numbers.js';
import { type Hasher, poseidon2 } from './poseidon2.js';

export const [COLUMNS, LOG_BLOWUP] = [32, 3];
const SLOPE = 0x9e3779b97f4a7c15n;

/** Each field's generator, by its prime. */
export const GENERATORS = new Map([
  [0xffffffff00000001n, 7n],
  [0x78000001n, 31n],
  [0x7f000001n, 3n],
]);

export type HashName = 'poseidon2' | 'blake3';

const elementBytes = (p: bigint): number => (p < 2n ** 31n ? 4 : 8);

export function hasher(hash: HashName, p: bigint): Hasher {
  if (hash === 'poseidon2') return poseidon2(p);
  // Plonky3 holds a 31-bit field's elements in Montgomery form, and hashes them so.
  const [size, radix] = [elementBytes(p), elementBytes(p) === 4 ? 2n ** 32n : 1n];
  return {
    hashRow: (row) =>
      blake3(
        bytesOfNumbers(
          row.map((value) => (value * radix) % p),
          size,
        ),
      ),
    hashPair: (left, right) => blake3(Uint8Array.of(...left, ...right)),
  };
}

const rootOfOrder = (order: number, p: bigint): bigint => power(GENERATORS.get(p) ?? 0n, (p - 1n) / BigInt(order), p);

function rowAt(x: bigint, p: bigint): bigint[] {
  const start = (x * SLOPE) % p;
  return Array.from({ length: COLUMNS }, (_, column) => (start * BigInt(column + 1) + SLOPE) % p);
}

export function knownTrace(rows: number, p: bigint): Uint8Array<ArrayBuffer> {
  const root = rootOfOrder(rows, p);
  let [x, row] = [1n, [0n]];
  return elementsFrom(rows * COLUMNS, elementBytes(p), (index) => {
    if (index % COLUMNS === 0) [x, row] = [(x * root) % p, rowAt(x, p)];
    return row[index % COLUMNS] ?? 0n;
  });
}

/** Whether sampled rows are right, and hash along their paths to the root. */
export async function isCommitmentRight(
  tree: Pick<Tree, 'root' | 'evaluations' | 'open'>,
  hash: HashName,
  p: bigint,
  indices = sampledIndices(tree.evaluations.length / COLUMNS).slice(0, 16),
): Promise<boolean> {
  const rows = tree.evaluations.length / COLUMNS;
  const { hashRow, hashPair } = hasher(hash, p);
  return (await tree.open(indices)).every(({ row, siblings }, place) => {
    const index = indices[place] ?? 0;
    const expected = rowAt((GENERATORS.get(p) ?? 0n) * power(rootOfOrder(rows, p), reversedIndex(index, rows), p), p);
    const root = siblings.reduce<Uint8Array>(
      (node, sibling, level) => ((index >> level) & 1 ? hashPair(sibling, node) : hashPair(node, sibling)),
      hashRow(row),
    );
    return String(row) === String(expected) && String(root) === String(tree.root);
  });
}
