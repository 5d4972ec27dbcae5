// Commitments to a trace whose columns are polynomials of degree 1, so that any extended row is known.

import { blake3 } from '@noble/hashes/blake3.js';
import { createContext, type Field } from 'primeshade';
import { commit, type Tree } from 'primeshade/stark';
import { type Group, peakGpuBytes, timeCalls, verify } from './measure.js';
import { power, sampledIndices } from './numbers.js';
import * as poseidon2 from './poseidon2.js';

const [COLUMNS, LOG_BLOWUP] = [32, 3];
const SLOPE = 0x9e3779b97f4a7c15n;

const HASHES = {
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

/** Whether sampled rows are right, and hash along their paths to the root. */
async function isRight({ modulus: p }: Field, tree: Tree, hash: keyof typeof HASHES): Promise<boolean> {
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

export const stark: Group = async function* ({ quick }) {
  using gpu = await createContext();
  const F = gpu.field('goldilocks');
  for (const size of quick ? [16] : [2 ** 16, 2 ** 20]) {
    const [trace, root] = [new BigUint64Array(size * COLUMNS), power(7n, (F.modulus - 1n) / BigInt(size), F.modulus)];
    for (let row = 0, x = 1n; row < size; row++, x = (x * root) % F.modulus)
      trace.set(rowAt(x, F.modulus), row * COLUMNS);

    for (const hash of ['poseidon2', 'blake3'] as const) {
      const [options, operation] = [{ columns: COLUMNS, logBlowup: LOG_BLOWUP, hash }, `commit-${hash}`];
      {
        using tree = await commit(F, trace, options);
        verify(await isRight(F, tree, hash), operation);
        const indices = sampledIndices(size << LOG_BLOWUP).slice(0, 100);
        const withCopiesMs = await timeCalls(() => tree.open(indices));
        if (hash === 'poseidon2')
          yield { backend: 'browser', operation: 'open-100', size, verified: true, withCopiesMs };
      }
      const withCopiesMs = await timeCalls(async () => (await commit(F, trace, options)).dispose());
      using matrix = F.upload(trace);
      const residentMs = await timeCalls(async () => (await commit(F, matrix, options)).dispose());
      const peak = await peakGpuBytes(async () => {
        using fresh = await createContext();
        await commit(fresh.field('goldilocks'), trace, options);
      });
      const share = (peak - 64 * size * 2 ** LOG_BLOWUP) / (trace.byteLength * 2 ** LOG_BLOWUP);
      const note = `peak memory: the tree, and ${share.toFixed(2)} × the extended matrix`;
      yield { backend: 'browser', operation, size, verified: true, residentMs, withCopiesMs, note };
    }
  }
};
