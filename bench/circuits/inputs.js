// Made-up inputs that satisfy the benchmark's circuits.

import { createHash, generateKeyPairSync, sign } from 'node:crypto';
import { join } from 'node:path';
import { Group } from '@semaphore-protocol/group';
import { derivePublicKey, signMessage } from '@zk-kit/eddsa-poseidon';
import { calculateWitness } from 'primeshade/groth16';
import { ROOT } from '../../scripts/lib/shell.js';

export const PRIVACY_POOLS = join(ROOT, 'node_modules/@fatsolutions/privacy-pools-core-circuits/artifacts');

const HEADER_BYTES = 640;
const HEADER = Buffer.alloc(600, 'from:a@example.org\r\nto:b@example.org\r\nsubject:A benchmark\r\n');
const [LIMBS, LIMB_BITS] = [17, 121n];
const TREE_DEPTH = 32;

/** @param {Buffer} bytes A big-endian number. */
function limbsOf(bytes) {
  const number = BigInt(`0x${bytes.toString('hex')}`);
  return Array.from({ length: LIMBS }, (_, limb) => (number >> (LIMB_BITS * BigInt(limb))) % (1n << LIMB_BITS));
}

/** @param {number} length */
const bits = (length) => ({
  in: Array.from(createHash('shake256', { outputLength: length }).digest(), (byte) => byte & 1),
});

/** A header that fills the circuit once it has SHA-256's padding, under a new RSA key. */
function emailInputs() {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const padded = Buffer.alloc(HEADER_BYTES);
  padded[HEADER.copy(padded)] = 0x80;
  padded.writeUInt32BE(8 * HEADER.length, HEADER_BYTES - 4);
  return {
    emailHeader: [...padded],
    emailHeaderLength: HEADER_BYTES,
    pubkey: limbsOf(Buffer.from(publicKey.export({ format: 'jwk' }).n ?? '', 'base64url')),
    signature: limbsOf(sign('sha256', HEADER, privateKey)),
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

/** A withdrawal of part of a deposit from Privacy Pools. */
async function withdrawalInputs() {
  const deposit = { value: 1000n, label: 3n ** 150n, nullifier: 5n ** 100n, secret: 7n ** 80n };
  // The commitment is the circuit's first output. That follows the file's 76 bytes of headers, and the constant 1.
  const output = (await calculateWitness(join(PRIVACY_POOLS, 'commitment.wasm'), deposit)).slice(76 + 32, 76 + 64);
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

function rsaInputs() {
  const { pubkey, signature } = emailInputs();
  return { modulus: pubkey, signature, message: limbsOf(createHash('sha256').update(HEADER).digest()) };
}

function eddsaInputs() {
  const [secret, message] = ['a made-up key', 3n ** 150n];
  const [[Ax, Ay], { R8, S }] = [derivePublicKey(secret), signMessage(secret, message)];
  return { enabled: 1, Ax, Ay, R8x: R8[0], R8y: R8[1], S, M: message };
}

/** The first leaf of an empty tree. The circuit hashes every level all the same. */
function insertionInputs() {
  const empty = { oldRoot: 0, siblings: Array(64).fill(0), oldKey: 0, oldValue: 0, isOld0: 1 };
  return { ...empty, newKey: 3n ** 150n, newValue: 5n ** 100n, fnc: [1, 0] };
}

/** @type {Record<string, () => object | Promise<object>>} */
export const INPUTS = {
  withdraw: withdrawalInputs,
  poseidon: () => ({ seed: 1 }),
  sha256: () => bits(512),
  'sha256-512-bytes': () => bits(4096),
  email: emailInputs,
  rsa: rsaInputs,
  eddsa: eddsaInputs,
  pedersen: () => bits(1600),
  smt: insertionInputs,
  keccak: () => bits(1600),
  regex: () => ({ msg: emailInputs().emailHeader }),
};
