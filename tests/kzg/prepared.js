// `prepare`, and the synchronous object that it gives.

import { assert } from 'chai';
import { byTier, checkLongCall, checkProgress, range, rejects, throws } from '../browser/support.js';
import {
  ALL_CELLS,
  ANSWERS,
  BAD_POINTS,
  bytes,
  Fr,
  gpu,
  inHex,
  pick,
  RANDOM,
  saying,
  sharedKzg,
  withElement,
  ZERO,
} from './support.js';

const sidecarOf = ({ blob, commitment, versionedHash, proof, cellProofs }) => ({
  blob,
  commitment,
  versionedHash,
  proof,
  cellProofs,
});
// The zero blob costs a software adapter little, and puts the other in a batch's second place.
const MEMBERS = byTier(
  [ZERO, RANDOM],
  range(20).map((index) => ANSWERS[(index + 1) % ANSWERS.length]),
);
const { blob, commitment, proof, cells, cellProofs, openings } = RANDOM;
const ODD = ALL_CELLS.filter((index) => index % 2);

let preparing;
async function sharedPrepared() {
  const [kzg, blobs] = [await sharedKzg(), MEMBERS.map((member) => member.blob)];
  preparing ??= checkProgress((options) => kzg.prepare(blobs, options));
  return (await preparing).result;
}

export default {
  async 'prepare gives each sidecar'() {
    assert.deepEqual(inHex((await sharedPrepared()).sidecars), MEMBERS.map(sidecarOf));
    const kzg = await sharedKzg();
    assert.isEmpty((await kzg.prepare([])).sidecars);
    await rejects(kzg.prepare([], { columns: 1 }), 'invalid-input', /columns/);
  },

  async 'a prepared object answers bytes with bytes and hex with hex, and needs no this'() {
    const prepared = await sharedPrepared();
    const answers = (form) => [
      ['blobToKzgCommitment', [form(blob)], commitment],
      ['computeBlobKzgProof', [form(blob), commitment], proof],
      ['computeBlobProof', [form(blob), bytes(commitment)], proof],
      ['computeCells', [form(blob)], cells],
      ['computeCellsAndKzgProofs', [form(blob)], { cells, proofs: cellProofs }],
      ['computeCellsAndProofs', [form(blob)], [cells, cellProofs]],
      ['recoverCellsAndKzgProofs', [ODD, pick(cells, ODD).map(form)], { cells, proofs: cellProofs }],
      ['recoverCellsAndProofs', [ODD, pick(cells, ODD).map(form)], [cells, cellProofs]],
    ];
    for (const [name, args, expected] of answers((text) => text.toUpperCase())) {
      assert.deepEqual(prepared[name].apply(undefined, args), expected, name);
    }
    for (const [name, args, expected] of answers(bytes)) {
      assert.deepEqual(inHex(prepared[name].apply(undefined, args)), expected, name);
    }
  },

  async 'changing its results changes no later answer'() {
    const prepared = await sharedPrepared();
    const [sidecar] = prepared.sidecars;
    const results = [prepared.blobToKzgCommitment(sidecar.blob), ...prepared.computeCells(sidecar.blob)];
    const invert = () => {
      for (const result of [...results, ...Object.values(sidecar).flat()]) result[1] ^= 0xff;
    };
    invert();
    assert.equal(prepared.computeBlobProof(ZERO.blob, ZERO.commitment), ZERO.proof);
    assert.deepEqual(prepared.computeCellsAndProofs(ZERO.blob), [ZERO.cells, ZERO.cellProofs]);
    invert();
  },

  async 'its verifiers are false for each altered part, and refuse malformed ones'() {
    const { verifyBlobProofBatch, verifyCellKzgProofBatch, verifyProof } = await sharedPrepared();
    const checks = [
      [verifyBlobProofBatch, [blob, commitment, proof], [ZERO.blob, proof, commitment]],
      [
        verifyCellKzgProofBatch,
        [commitment, 70, cells[70], cellProofs[70]],
        [ZERO.commitment, 71, withElement(cells[70], 63, 0n), proof],
      ],
    ];
    for (const [verify, claim, others] of checks) {
      assert.isTrue(verify(...claim.map(() => [])));
      assert.isTrue(verify(...claim.map((part) => [part, part])));
      for (const [which, other] of others.entries()) {
        assert.isFalse(verify(...claim.map((part, place) => [part, place === which ? other : part])));
        throws(
          () => verify(...claim.map((part, place) => (place === which ? [] : [part]))),
          'invalid-input',
          /as many/,
        );
      }
    }
    for (const [point, cause] of BAD_POINTS) {
      throws(() => verifyBlobProofBatch([blob], [proof], [point]), 'invalid-input', saying(`proofs[0] ${cause}`));
    }
    const unreduced = withElement(cells[0], 5, Fr.ORDER);
    throws(
      () => verifyCellKzgProofBatch([commitment], [0], [unreduced], [proof]),
      'invalid-input',
      /element 5 of cells/,
    );
    const [{ z, y, proof: atZ }] = openings;
    assert.deepEqual([verifyProof(commitment, z, y, atZ), verifyProof(commitment, z, z, atZ)], [true, false]);
  },

  async 'asked about another blob, it throws and says so'() {
    const prepared = await sharedPrepared();
    const other = withElement(blob, 4095, 0n);
    const calls = [
      ...['blobToKzgCommitment', 'computeCells', 'computeCellsAndKzgProofs'].map((name) => () => prepared[name](other)),
      () => prepared.computeBlobKzgProof(other, commitment),
      () => prepared.verifyBlobProofBatch([blob, other], [proof, commitment], [proof, proof]),
      () => prepared.verifyCellKzgProofBatch([proof], [0], [cells[0]], [cellProofs[0]]),
      () => prepared.recoverCellsAndKzgProofs(ODD, cells.slice(64)),
    ];
    for (const call of calls) throws(call, 'invalid-input', /was not prepared; expected one that was given to prepare/);
    throws(() => prepared.computeBlobKzgProof(blob, proof), 'invalid-input', /commitment is not this blob's/);
    throws(() => prepared.recoverCellsAndProofs([0], [cells[0]]), 'invalid-input', /at least 64/);
    throws(() => prepared.recoverCellsAndProofs(ODD.with(1, 1), pick(cells, ODD)), 'invalid-input', /repeat/);
  },

  ...byTier(
    {},
    {
      async 'prepare is a long call'() {
        const kzg = await sharedKzg();
        await sharedPrepared();
        await checkLongCall(gpu, (options) =>
          kzg.prepare(
            MEMBERS.map((member) => member.blob),
            options,
          ),
        );
      },
    },
  ),
};
