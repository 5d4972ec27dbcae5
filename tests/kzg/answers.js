// Every function gives the oracle's bytes, and every verifier tells true claims from false ones.

import { assert } from 'chai';
import { byTier, range, seeded } from '../browser/support.js';
import {
  ALL_CELLS,
  ANSWERS,
  bytes,
  CONSTANT,
  Fr,
  inHex,
  number,
  pick,
  RANDOM,
  sharedKzg,
  withElement,
  ZERO,
} from './support.js';

const next = seeded(1);
const SUBSETS = {
  scattered: ALL_CELLS.map((index) => [next(), index])
    .sort(([a], [b]) => a - b)
    .slice(0, 77)
    .map(([, index]) => index)
    .sort((a, b) => a - b),
  'the second half': ALL_CELLS.slice(64),
  'the first half': ALL_CELLS.slice(0, 64),
  'every other cell': ALL_CELLS.filter((index) => index % 2),
  'all but one': ALL_CELLS.slice(1),
  all: ALL_CELLS,
};
const plusOne = (text, index = 0) =>
  withElement(text, index, Fr.add(BigInt(`0x${text.slice(2 + 64 * index, 66 + 64 * index)}`), 1n));
/** Another point of the subgroup, for any that the answers have. */
const otherThan = (point) => (point === RANDOM.proof ? RANDOM.commitment : RANDOM.proof);

const cases = {};
for (const answer of byTier([RANDOM], ANSWERS)) {
  const { name, commitment, proof, cells, cellProofs, openings } = answer;
  const blob = bytes(answer.blob);

  cases[`${name}: the commitment and the blob's proof`] = async () => {
    const kzg = await sharedKzg();
    assert.equal(inHex(await kzg.blobToKzgCommitment(blob)), commitment);
    assert.equal(inHex(await kzg.computeBlobKzgProof(blob, commitment)), proof);
    assert.isTrue(await kzg.verifyBlobKzgProof(blob, commitment, proof));
    assert.isFalse(await kzg.verifyBlobKzgProof(plusOne(answer.blob, 4095), commitment, proof));
    assert.isFalse(await kzg.verifyBlobKzgProof(blob, otherThan(commitment), proof));
    assert.isFalse(await kzg.verifyBlobKzgProof(blob, commitment, otherThan(proof)));
  };

  cases[`${name}: proofs at points outside and inside the domain`] = async () => {
    const kzg = await sharedKzg();
    for (const { z, y, proof } of openings.slice(0, byTier(2, undefined))) {
      assert.deepEqual(inHex(await kzg.computeKzgProof(blob, bytes(z))), { proof, y });
      assert.isTrue(await kzg.verifyKzgProof(commitment, z, y, proof));
      assert.isFalse(await kzg.verifyKzgProof(otherThan(commitment), z, y, proof));
      assert.isFalse(await kzg.verifyKzgProof(commitment, z, plusOne(y), proof));
      assert.isFalse(await kzg.verifyKzgProof(commitment, z, y, otherThan(proof)));
      // A constant polynomial has one proof, which is infinity, at every point.
      assert.equal(await kzg.verifyKzgProof(commitment, plusOne(z), y, proof), proof === ZERO.proof);
    }
  };

  cases[`${name}: cells and their proofs`] = async () => {
    const kzg = await sharedKzg();
    assert.deepEqual(inHex(await kzg.computeCells(blob)), cells);
    assert.deepEqual(inHex(await kzg.computeCellsAndKzgProofs(blob)), { cells, proofs: cellProofs });
    assert.isTrue(await kzg.verifyCellKzgProofBatch(Array(128).fill(commitment), ALL_CELLS, cells, cellProofs));
  };

  for (const [subset, indices] of Object.entries(SUBSETS).slice(0, byTier(1, undefined))) {
    cases[`${name}: recovery from ${subset}`] = async () => {
      const recovered = await (await sharedKzg()).recoverCellsAndKzgProofs(indices.map(BigInt), pick(cells, indices));
      assert.deepEqual(inHex(recovered), { cells, proofs: cellProofs });
    };
  }
}

/** Each list in turn has one member altered. The quick tier alters only one of a whole batch's lists. */
async function checkBatch(verify, lists, alterations) {
  assert.isTrue(await verify(...lists));
  assert.isTrue(await verify(...lists.map(() => [])));
  const alone = lists.map((list) => list.slice(0, 1));
  assert.isTrue(await verify(...alone));
  for (const [which, alter] of alterations.entries()) {
    assert.isFalse(
      await verify(
        ...alone.with(
          which,
          alone[which].map((part) => alter(part)),
        ),
      ),
      `list ${which}, alone`,
    );
    for (const place of byTier(which === 2 ? [1] : [], [0, 1, lists[0].length - 1])) {
      const altered = lists.with(which, lists[which].with(place, alter(lists[which][place])));
      assert.isFalse(await verify(...altered), `list ${which}, member ${place}`);
    }
  }
}

export default {
  ...cases,

  async 'a batch of blobs with one bad member is false'() {
    const kzg = await sharedKzg();
    const members = [...ANSWERS, ANSWERS.at(-1), RANDOM];
    const lists = ['blob', 'commitment', 'proof'].map((part) => members.map((answer) => answer[part]));
    await checkBatch(kzg.verifyBlobKzgProofBatch.bind(kzg), lists, [plusOne, otherThan, otherThan]);
  },

  async 'a batch of cells with one bad member is false'() {
    const kzg = await sharedKzg();
    // Claims may repeat, and come in any order.
    const members = [
      [RANDOM, 127],
      [RANDOM, 5],
      [CONSTANT, 5],
      [ZERO, 64],
      [RANDOM, 5],
      [ANSWERS.at(-1), 0],
    ];
    const lists = [
      members.map(([{ commitment }]) => commitment),
      members.map(([, index]) => index),
      members.map(([{ cells }, index]) => cells[index]),
      members.map(([{ cellProofs }, index]) => cellProofs[index]),
    ];
    const alterations = [otherThan, (index) => index ^ 1, (cell) => plusOne(cell, 63), otherThan];
    await checkBatch(kzg.verifyCellKzgProofBatch.bind(kzg), lists, alterations);
  },

  async 'two false claims do not cancel'() {
    const { commitment, cells, cellProofs } = RANDOM;
    const first = BigInt(cells[9].slice(0, 66));
    const altered = [1n, -1n].map((change) => withElement(cells[9], 0, first + change));
    const twice = (value) => [value, value];
    assert.isFalse(
      await (await sharedKzg()).verifyCellKzgProofBatch(twice(commitment), twice(9), altered, twice(cellProofs[9])),
    );
  },

  async 'hex in any case, views and typed indices give the same answers, and inputs are free at once'() {
    const kzg = await sharedKzg();
    const {
      commitment,
      cells,
      cellProofs,
      openings: [{ z, y, proof }],
    } = RANDOM;
    const view = new Uint8Array(49).fill(7).subarray(1);
    view.set(bytes(commitment));
    assert.isTrue(await kzg.verifyKzgProof(view, z.toUpperCase(), ` ${y}\r\n`, proof));
    assert.isTrue(await kzg.verifyCellKzgProofBatch([view], BigUint64Array.of(3n), [cells[3]], [cellProofs[3]]));
    const blob = bytes(RANDOM.blob);
    const computing = kzg.computeCells(blob);
    blob.fill(0);
    assert.deepEqual(inHex(await computing), cells);
    assert.isTrue(await kzg.verifyKzgProof(ZERO.commitment, number(5), number(0), ZERO.proof));
  },

  ...byTier(
    {},
    {
      async 'many calls at once fit the budget'() {
        const kzg = await sharedKzg();
        const members = range(40).map((index) => ANSWERS[index % ANSWERS.length]);
        const checks = members.map(async ({ blob, commitment, proof, cells, cellProofs }) => {
          const [committed, proved, ...verdicts] = await Promise.all([
            kzg.blobToKzgCommitment(blob),
            kzg.computeCellsAndKzgProofs(blob),
            kzg.verifyBlobKzgProofBatch([blob], [commitment], [proof]),
            kzg.verifyCellKzgProofBatch([commitment], [0], [cells[0]], [cellProofs[0]]),
          ]);
          assert.deepEqual([inHex(committed), inHex(proved.proofs), ...verdicts], [commitment, cellProofs, true, true]);
        });
        await Promise.all(checks);
      },

      async 'the largest batches verify'() {
        const kzg = await sharedKzg();
        const members = range(256).map((index) => ANSWERS[index % ANSWERS.length]);
        const all = (part) => members.flatMap((answer) => answer[part]);
        assert.isTrue(await kzg.verifyBlobKzgProofBatch(all('blob'), all('commitment'), all('proof')));
        const commitments = members.flatMap(({ commitment }) => Array(128).fill(commitment));
        assert.isTrue(
          await kzg.verifyCellKzgProofBatch(
            commitments,
            members.flatMap(() => ALL_CELLS),
            all('cells'),
            all('cellProofs'),
          ),
        );
      },
    },
  ),
};
