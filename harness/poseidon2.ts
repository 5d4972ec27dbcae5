// Plonky3's width-8 Poseidon2 in BigInt, to check sampled paths. Its constants come from noble-curves.

import { Field } from '@noble/curves/abstract/modular.js';
import { grainGenConstants } from '@noble/curves/abstract/poseidon.js';

const F = Field(2n ** 64n - 2n ** 32n + 1n);
const CONSTANTS = grainGenConstants({ Fp: F, t: 8, roundsFull: 8, roundsPartial: 22 }).roundConstants.flat();
const DIAGONAL = [-4n, 2n, 4n, 1n, 6n, -1n, -6n, -8n].map((twice) => F.div(F.create(twice), 2n));
const CIRCULANT = [2n, 3n, 1n, 1n];

const sum = (values: bigint[]): bigint => F.create(values.reduce((total, value) => total + value));

function mixExternally(state: bigint[]): bigint[] {
  const entry = (row: number, column: number) =>
    (CIRCULANT[(column - row) & 3] ?? 0n) * (row >> 2 === column >> 2 ? 2n : 1n);
  return state.map((_, row) => sum(state.map((value, column) => entry(row, column) * value)));
}

function permuted(input: bigint[]): bigint[] {
  const constants = CONSTANTS.values();
  const substitute = (value: bigint): bigint => F.create((value + (constants.next().value ?? 0n)) ** 7n);
  let state = mixExternally(input);
  for (let round = 0; round < 30; round++) {
    const isFull = round < 4 || round >= 26;
    const after = state.map((value, place) => (isFull || place === 0 ? substitute(value) : value));
    state = isFull
      ? mixExternally(after)
      : after.map((value, place) => sum([...after, value * (DIAGONAL[place] ?? 0n)]));
  }
  return state;
}

const digestOf = (state: bigint[]): Uint8Array => new Uint8Array(BigUint64Array.from(state.slice(0, 4)).buffer);

export function hashRow(row: BigUint64Array): Uint8Array {
  let state = Array<bigint>(8).fill(0n);
  for (let start = 0; start < row.length; start += 4)
    state = permuted(Object.assign(state, row.subarray(start, start + 4)));
  return digestOf(state);
}

export function hashPair(left: Uint8Array, right: Uint8Array): Uint8Array {
  return digestOf(permuted([...new BigUint64Array(Uint8Array.of(...left, ...right).buffer)]));
}
