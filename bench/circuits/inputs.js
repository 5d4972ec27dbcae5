// Made-up inputs that satisfy the benchmark's circuits.

import { generateKeyPairSync, sign } from 'node:crypto';
import { Group } from '@semaphore-protocol/group';
import { calculateWitness } from 'primeshade/groth16';

const HEADER_BYTES = 640;
const [LIMBS, LIMB_BITS] = [17, 121n];
const TREE_DEPTH = 32;

/** @param {Buffer} bytes A big-endian number. */
function limbsOf(bytes) {
  const number = BigInt(`0x${bytes.toString('hex')}`);
  return Array.from({ length: LIMBS }, (_, limb) => (number >> (LIMB_BITS * BigInt(limb))) % (1n << LIMB_BITS));
}

export const poseidonInputs = () => ({ seed: 1 });

export const sha256Inputs = () => ({
  in: Array.from({ length: 512 }, (_, bit) => Number(((3n ** 330n) >> BigInt(bit)) & 1n)),
});

/** A header that fills the circuit once it has SHA-256's padding, under a new RSA key. */
export function emailInputs() {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const header = Buffer.alloc(600, 'from:a@example.org\r\nto:b@example.org\r\nsubject:A benchmark\r\n');
  const padded = Buffer.alloc(HEADER_BYTES);
  padded[header.copy(padded)] = 0x80;
  padded.writeUInt32BE(8 * header.length, HEADER_BYTES - 4);
  return {
    emailHeader: [...padded],
    emailHeaderLength: HEADER_BYTES,
    pubkey: limbsOf(Buffer.from(publicKey.export({ format: 'jwk' }).n ?? '', 'base64url')),
    signature: limbsOf(sign('sha256', header, privateKey)),
  };
}

/**
 * A Merkle proof for the first of 64 leaves. Privacy Pools has the same kind of tree as Semaphore.
 * @param {bigint} leaf
 */
function merkleProof(leaf) {
  const group = new Group([leaf, ...Array.from({ length: 63 }, (_, index) => 7n ** 85n + BigInt(index))]);
  const { root, siblings } = group.generateMerkleProof(0);
  return {
    root,
    depth: group.depth,
    siblings: Array.from({ length: TREE_DEPTH }, (_, level) => siblings[level] ?? 0n),
  };
}

/**
 * A withdrawal of part of a deposit from Privacy Pools.
 * @param {string} commitmentCircuit The path of the circuit that hashes a deposit.
 */
export async function withdrawalInputs(commitmentCircuit) {
  const deposit = { value: 1000n, label: 3n ** 150n, nullifier: 5n ** 100n, secret: 7n ** 80n };
  // The commitment is the circuit's first output. That follows the file's 76 bytes of headers, and the constant 1.
  const output = (await calculateWitness(commitmentCircuit, deposit)).slice(76 + 32, 76 + 64);
  const state = merkleProof(BigInt(`0x${Buffer.from(output.reverse()).toString('hex')}`));
  const approved = merkleProof(deposit.label);
  return {
    withdrawnValue: 400n,
    context: 11n ** 70n,
    label: deposit.label,
    existingValue: deposit.value,
    existingNullifier: deposit.nullifier,
    existingSecret: deposit.secret,
    newNullifier: 13n ** 60n,
    newSecret: 17n ** 60n,
    stateRoot: state.root,
    stateTreeDepth: state.depth,
    stateSiblings: state.siblings,
    stateIndex: 0,
    ASPRoot: approved.root,
    ASPTreeDepth: approved.depth,
    ASPSiblings: approved.siblings,
    ASPIndex: 0,
  };
}
