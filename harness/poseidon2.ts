// Plonky3's Poseidon2 in BigInt, to check sampled paths. Its constants come from noble-curves.

import { Field } from '@noble/curves/abstract/modular.js';
import { grainGenConstants } from '@noble/curves/abstract/poseidon.js';
import { bytesOfNumbers, numberAt } from './numbers.js';

export interface Hasher {
  hashRow(row: BigUint64Array): Uint8Array;
  hashPair(left: Uint8Array, right: Uint8Array): Uint8Array;
}

const CIRCULANT = [2n, 3n, 1n, 1n];
const WIDTH_16 = [-2, 1, 2, 1 / 2, 3, 4, -1 / 2, -3, -4, 2 ** -8];
/** Makes a whole number of every entry of a diagonal. */
const DENOMINATOR = 2 ** 27;

/** By their primes. */
const INSTANCES = new Map([
  [0xffffffff00000001n, { degree: 7n, roundsPartial: 22, diagonal: [-2, 1, 2, 1 / 2, 3, -1 / 2, -3, -4] }],
  [
    0x78000001n,
    { degree: 7n, roundsPartial: 13, diagonal: [...WIDTH_16, 1 / 4, 1 / 8, 2 ** -27, -1 / 256, -1 / 16, -(2 ** -27)] },
  ],
  [
    0x7f000001n,
    { degree: 3n, roundsPartial: 20, diagonal: [...WIDTH_16, 1 / 8, 2 ** -24, -1 / 256, -1 / 8, -1 / 16, -(2 ** -24)] },
  ],
]);

export function poseidon2(p: bigint): Hasher {
  const instance = INSTANCES.get(p);
  if (!instance) throw new Error(`Plonky3 has no Poseidon2 modulo ${p}`);
  const { degree, roundsPartial } = instance;
  const F = Field(p);
  const diagonal = instance.diagonal.map((entry) => F.div(F.create(BigInt(entry * DENOMINATOR)), BigInt(DENOMINATOR)));
  const [width, rate, size] = [diagonal.length, diagonal.length / 2, 64 / diagonal.length];
  const allConstants = grainGenConstants({ Fp: F, t: width, roundsFull: 8, roundsPartial }).roundConstants.flat();
  const sum = (values: bigint[]): bigint => F.create(values.reduce((total, value) => total + value));

  function mixExternally(state: bigint[]): bigint[] {
    const entry = (row: number, column: number) =>
      (CIRCULANT[(column - row) & 3] ?? 0n) * (row >> 2 === column >> 2 ? 2n : 1n);
    return state.map((_, row) => sum(state.map((value, column) => entry(row, column) * value)));
  }

  function permuted(input: bigint[]): bigint[] {
    const constants = allConstants.values();
    const substitute = (value: bigint): bigint => F.create((value + (constants.next().value ?? 0n)) ** degree);
    let state = mixExternally(input);
    for (let round = 0; round < 8 + roundsPartial; round++) {
      const isFull = round < 4 || round >= 4 + roundsPartial;
      const after = state.map((value, place) => (isFull || place === 0 ? substitute(value) : value));
      state = isFull
        ? mixExternally(after)
        : after.map((value, place) => sum([...after, value * (diagonal[place] ?? 0n)]));
    }
    return state;
  }

  return {
    hashRow(row) {
      let state = Array<bigint>(width).fill(0n);
      for (let start = 0; start < row.length; start += rate)
        state = permuted(Object.assign(state, row.subarray(start, start + rate)));
      return bytesOfNumbers(state.slice(0, rate), size);
    },
    hashPair(left, right) {
      const both = Uint8Array.of(...left, ...right);
      const state = Array.from({ length: width }, (_, place) => numberAt(both, place, size));
      return bytesOfNumbers(permuted(state).slice(0, rate), size);
    },
  };
}
