// The native tests compare with Plonky3. Here a whole tree is rebuilt with noble's BLAKE3 and a BigInt Poseidon2.

import { assert } from 'chai';
import { createContext } from 'primeshade';
import { commit } from 'primeshade/stark';
import { HASHES } from '../../../bench/known-trace.ts';
import {
  bitReversed,
  checkLongCall,
  evaluate,
  GOLDILOCKS as p,
  power,
  randomNumbers,
  range,
  rejects,
  same,
  throws,
} from '../support.js';

const gpu = await createContext();
const F = gpu.field('goldilocks');

export default {
  async 'the root, the evaluations and every opening are right'() {
    for (const [hash, { hashRow, hashPair }] of Object.entries(HASHES)) {
      for (const [rows, columns, logBlowup] of [
        [1, 1, 0],
        [8, 5, 2],
        [2, 129, 1],
      ]) {
        const [coefficients, points] = [randomNumbers(rows, rows * columns, 8), rows << logBlowup];
        const root = (order) => power(7n, (p - 1n) / BigInt(order), p);
        const trace = BigUint64Array.from(evaluate(coefficients, { p, root: root(rows), columns }));
        const extended = bitReversed(
          evaluate(coefficients, { p, root: root(points), shift: 7n, columns, points }),
          columns,
        );
        const rowAt = (index) => BigUint64Array.from(extended.slice(index * columns, (index + 1) * columns));
        const levels = [range(points).map((index) => hashRow(rowAt(index)))];
        for (const level of levels) {
          if (level.length > 1)
            levels.push(range(level.length / 2).map((index) => hashPair(level[2 * index], level[2 * index + 1])));
        }

        using tree = await commit(F, trace, { columns, logBlowup, ...(hash === 'blake3' && { hash }) });
        same(tree.root, levels.pop()[0]);
        same(await tree.evaluations.read(), extended);
        const opening = (index) => ({
          row: rowAt(index),
          siblings: levels.map((level, depth) => level[(index >> depth) ^ 1]),
        });
        assert.deepEqual(await tree.open(range(points).reverse()), range(points).reverse().map(opening));
      }
    }
  },

  async "an input Vector stays as it was, and the evaluations are the tree's own"() {
    const data = BigUint64Array.of(5n, 5n);
    using vector = F.upload(data);
    const tree = await commit(F, vector, { logBlowup: 1 });
    assert.deepEqual(await vector.read(), data);
    throws(() => tree.evaluations.neg(), 'invalid-input', /read-only/);
    throws(() => tree.evaluations.add(tree.evaluations), 'invalid-input', /read-only/);
    tree.evaluations.dispose();
    using copy = tree.evaluations.clone().add(tree.evaluations);
    same((await tree.open([3]))[0].row, [5n]);
    tree.dispose();
    same(await copy.read(), [10n, 10n, 10n, 10n]);
    await rejects(tree.open([0]), 'disposed', /Tree/);
    await rejects(tree.evaluations.read(), 'disposed');
  },

  async 'progress and abort'() {
    await checkLongCall(gpu, (options) => commit(F, new BigUint64Array(64), { columns: 4, logBlowup: 1, ...options }));
  },

  async 'bad input is named'() {
    const four = new BigUint64Array(4);
    await rejects(
      commit(gpu.field('bn254.fr'), four, { logBlowup: 1 }),
      'invalid-input',
      /bn254.fr; expected goldilocks/,
    );
    await rejects(commit(F, four, { columns: 3, logBlowup: 1 }), 'invalid-input', /do not fill 3 columns/);
    await rejects(commit(F, four, { logBlowup: 1, hash: 'keccak' }), 'invalid-input', /'poseidon2' or 'blake3'/);
    await rejects(commit(F, four), 'invalid-input', /logBlowup is undefined/);
    await rejects(commit(gpu, four, { logBlowup: 1 }), 'invalid-input', /expected a Field/);
    const foreign = gpu.field('goldilocks', { montgomery: true }).upload(four);
    await rejects(commit(F, foreign, { logBlowup: 1 }), 'invalid-input', /Montgomery/);
    using tree = await commit(F, four, { logBlowup: 0 });
    await rejects(
      tree.open([0, 4]),
      'invalid-input',
      /indices\[1\] is the number 4; expected a whole number from 0 to 3/,
    );
    await rejects(tree.open(2), 'invalid-input', /an array/);
    assert.deepEqual(await tree.open([]), []);
  },
};
