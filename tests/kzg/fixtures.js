// Writes the mainnet setup, and what rust-eth-kzg answers for some blobs. Its addon runs only in Node.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DasContextJs } from '@crate-crypto/node-eth-kzg';
import { bls12_381 } from '@noble/curves/bls12-381.js';
import { ROOT } from '../../scripts/lib/shell.js';
import { writeTrustedSetup } from '../../scripts/lib/trusted-setup.js';

const { Fr } = bls12_381.fields;
const sha256 = (data) => createHash('sha256').update(data).digest('hex');
const hex = (bytes) => `0x${Buffer.from(bytes).toString('hex')}`;
const bytesOf = (values) => Buffer.from(values.map((value) => value.toString(16).padStart(64, '0')).join(''), 'hex');
const random = (seed) => BigInt(`0x${sha256(seed)}`) % Fr.ORDER;

/** Values at which a scalar's two halves, or their signed digits, carry or change sign. */
function edges() {
  const m = 0xd201000000010000n ** 2n;
  const halves = [0n, 1n, 0x80n, m / 2n, m, ((2n ** 120n - 1n) / 255n) * 0x80n, ((2n ** 120n - 1n) / 255n) * 0x7fn];
  const near = halves.flatMap((half) => [half - 1n, half, half + 1n, -half]);
  return near.flatMap((low) => near.map((high) => Fr.create(low + m * high)));
}

const EDGES = edges();
const ELEMENTS = {
  random: (index) => random(`element ${index}`),
  zero: () => 0n,
  constant: () => random('constant'),
  'all r − 1': () => Fr.ORDER - 1n,
  'one element': (index) => (index === 3211 ? 1n : 0n),
  edges: (index) => EDGES[index % EDGES.length],
};
const ROOT_OF_UNITY = Fr.pow(7n, (Fr.ORDER - 1n) / 4096n);
const POINTS = [random('z'), Fr.pow(ROOT_OF_UNITY, 1234n), 0n, 1n, Fr.ORDER - 1n];

writeTrustedSetup();
const C_KZG_FILE = 'd39b9f2d047cc9dca2de58f264b6a09448ccd34db967881a6713eacacf0f26b7';
assert.equal(sha256(readFileSync(join(ROOT, 'build/trusted_setup.txt'))), C_KZG_FILE);

const oracle = DasContextJs.create({ usePrecomp: false });
const answers = Object.entries(ELEMENTS).map(([name, element]) => {
  const blob = bytesOf(Array.from({ length: 4096 }, (_, index) => element(index)));
  const [commitment, { cells, proofs }] = [oracle.blobToKzgCommitment(blob), oracle.computeCellsAndKzgProofs(blob)];
  const openings = POINTS.map((point) => {
    const [proof, y] = oracle.computeKzgProof(blob, bytesOf([point])).map(hex);
    return { z: hex(bytesOf([point])), y, proof };
  });
  return {
    name,
    blob: hex(blob),
    commitment: hex(commitment),
    versionedHash: `0x01${sha256(commitment).slice(2)}`,
    proof: hex(oracle.computeBlobKzgProof(blob, commitment)),
    cells: cells.map(hex),
    cellProofs: proofs.map(hex),
    openings,
  };
});
mkdirSync(join(ROOT, 'build/fixtures'), { recursive: true });
writeFileSync(join(ROOT, 'build/fixtures/kzg.json'), JSON.stringify(answers));
