// Malformed arguments are refused, with their name and the cause.

import { byTier, range, rejects } from '../browser/support.js';
import { ALL_CELLS, BAD_POINTS, bytes, Fr, number, pick, RANDOM, saying, sharedKzg, withElement } from './support.js';

const {
  blob,
  commitment,
  proof,
  cells,
  cellProofs,
  openings: [{ z, y }],
} = RANDOM;
const HALF = range(64);

/** Good arguments for each method, by their names in errors. */
const CALLS = {
  blobToKzgCommitment: { blob },
  computeKzgProof: { blob, z },
  computeBlobKzgProof: { blob, commitment },
  computeCells: { blob },
  computeCellsAndKzgProofs: { blob },
  recoverCellsAndKzgProofs: { cellIndices: HALF, cells: pick(cells, HALF) },
  verifyKzgProof: { commitment, z, y, proof },
  verifyBlobKzgProof: { blob, commitment, proof },
  verifyBlobKzgProofBatch: { blobs: [blob, blob], commitments: [commitment, commitment], proofs: [proof, proof] },
  verifyCellKzgProofBatch: {
    commitments: [commitment, commitment],
    cellIndices: [0, 1],
    cells: cells.slice(0, 2),
    proofs: cellProofs.slice(0, 2),
  },
  prepare: { blobs: [blob, blob] },
};

/** Bad values in place of a good one, each with a part of its error. */
function flawsOf(name, good) {
  if (name.startsWith('cellIndices')) {
    return [128, 128n, 2n ** 64n, -1, 0.5, NaN, '1', null].map((index) => [
      index,
      'expected a whole number from 0 to 127',
    ]);
  }
  const size = bytes(good).length;
  // The GPU checks a list's points, which takes a software adapter half a second.
  const points = name.includes('[') ? byTier(BAD_POINTS.slice(1, 2), BAD_POINTS) : BAD_POINTS;
  const unreduced = [Fr.ORDER, 2n ** 256n - 1n].map((value) =>
    size === 32
      ? [number(value), `${name} is r or more`]
      : [withElement(good, 63, value), `element 63 of ${name} is r or more`],
  );
  return [
    [bytes(good).subarray(1), `${name} has ${size - 1} bytes; expected ${size}`],
    [new Uint8Array(size + 1), `${name} has ${size + 1} bytes`],
    [new Uint8Array(), `${name} has 0 bytes`],
    [`${good}0`, `${name} has ${2 * size + 1} digits`],
    [good.slice(2), 'expected hex that starts with 0x'],
    [`${good.slice(0, -1)}g`, `${name} has a character that is no hex digit`],
    [`${good.slice(0, -1)}é`, `${name} has a character that is no hex digit`],
    [Array.from(bytes(good)), `${name} is an Array; expected a Uint8Array`],
    [undefined, `${name} is undefined`],
    ...(size === 48 ? points.map(([point, cause]) => [point, `${name} ${cause}`]) : unreduced),
  ];
}

const cases = {};
for (const [method, good] of Object.entries(CALLS)) {
  cases[`${method} refuses each malformed argument`] = async () => {
    const kzg = await sharedKzg();
    const refuses = (name, value, cause) =>
      rejects(kzg[method](...Object.values({ ...good, [name]: value })), 'invalid-input', saying(cause));
    for (const [name, value] of Object.entries(good)) {
      if (!Array.isArray(value)) {
        for (const [flawed, cause] of flawsOf(name, value)) await refuses(name, flawed, cause);
        continue;
      }
      for (const [flawed, cause] of flawsOf(`${name}[1]`, value[1])) await refuses(name, value.with(1, flawed), cause);
      await refuses(name, blob, `${name} is`);
      if (method === 'prepare') continue;
      for (const list of [value.slice(1), [...value, value[0]]]) await refuses(name, list, 'expected as many');
    }
  };
}

export default {
  ...cases,

  async 'recovery refuses too few cells, indices out of order, and cells that contradict each other'() {
    const kzg = await sharedKzg();
    const refuses = (indices, cause, given = pick(cells, indices)) =>
      rejects(kzg.recoverCellsAndKzgProofs(indices, given), 'invalid-input', saying(cause));
    await refuses([], 'there are 0 cells; expected at least 64');
    await refuses(HALF.slice(1), 'there are 63 cells');
    await refuses(HALF.with(5, 4), 'cellIndices[5] repeats');
    await refuses([...ALL_CELLS, 127], 'cellIndices[128] repeats');
    await refuses(HALF.toReversed(), 'cellIndices[1] is out of order');
    if (byTier(false, true))
      await refuses(range(65), 'no blob has all of these cells', [...pick(cells, HALF), cells[65]]);
  },

  async 'a batch of one claim names its bad point'() {
    const [kzg, [point, cause]] = [await sharedKzg(), BAD_POINTS[1]];
    const batches = {
      commitments: () => kzg.verifyBlobKzgProofBatch([blob], [point], [proof]),
      proofs: () => kzg.verifyCellKzgProofBatch([commitment], [0], [cells[0]], [point]),
    };
    for (const [name, call] of Object.entries(batches))
      await rejects(call(), 'invalid-input', saying(`${name}[0] ${cause}`));
  },

  async 'calls that have not settled have a limit'() {
    const [kzg, bad] = [await sharedKzg(), bytes(withElement(blob, 0, Fr.ORDER))];
    for (const count of [1025, 1]) {
      const calls = range(count).map((index) =>
        rejects(kzg.computeCells(bad), index < 1024 ? 'invalid-input' : 'too-large'),
      );
      await Promise.all(calls);
    }
  },

  async 'a call has a limit on its lists'() {
    const kzg = await sharedKzg();
    await rejects(kzg.prepare(Array(257)), 'too-large', /257 blobs; expected at most 256/);
    await rejects(kzg.verifyCellKzgProofBatch([], Array(2 ** 31), [], []), 'too-large', /cellIndices/);
    await rejects(kzg.recoverCellsAndKzgProofs([], Array(32769)), 'too-large', /cells/);
  },
};
