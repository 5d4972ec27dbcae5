import { assert } from 'chai';
import { commit } from 'primeshade/stark';
import { hasher } from '../../../harness/known-trace.ts';
import {
  bitReversed,
  evaluate,
  fromBytes,
  power,
  randomNumbers,
  range,
  SMALL_FIELDS,
  same,
  toBytes,
} from '../support.js';

/** The root, the evaluations and every opening, against a tree that is built with noble's BLAKE3 or a BigInt Poseidon2. */
export async function checkCommitment(gpu, hash, rows, columns, logBlowup, name = 'goldilocks') {
  const [F, { p, generator }] = [gpu.field(name), SMALL_FIELDS[name]];
  const { hashRow, hashPair } = hasher(hash, p);
  const [coefficients, points] = [randomNumbers(rows, rows * columns, 8), rows << logBlowup];
  const root = (order) => power(generator, (p - 1n) / BigInt(order), p);
  const trace = toBytes(evaluate(coefficients, { p, root: root(rows), columns }), F.byteLength);
  const extended = bitReversed(
    evaluate(coefficients, { p, root: root(points), shift: generator, columns, points }),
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
  same(fromBytes(await tree.evaluations.read(), F.byteLength), extended);
  const opening = (index) => ({
    row: rowAt(index),
    siblings: levels.map((level, depth) => level[(index >> depth) ^ 1]),
  });
  assert.deepEqual(await tree.open(range(points).reverse()), range(points).reverse().map(opening));
}
