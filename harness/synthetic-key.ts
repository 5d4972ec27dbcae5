// A synthetic Groth16 key and witness of any size, made in seconds.
//
// Row i says w[i]·w[i + 1] = c for a random witness w. Every base is a known multiple of the generator,
// and the verifier's first point is then chosen so that this one witness's proofs verify. So the prover
// does a real key's work, and a fault anywhere in it still fails verification.

import type { Curve } from 'ffjavascript';
import { joined, keyFile, littleEndian, witnessFile } from '../scripts/lib/circom-files.js';
import { bn254Elements, power } from './numbers.js';
import { logOfSum, multiples } from './points.js';

const PERIOD = 2 ** 14;

/** a·b − c, element by element. */
function products(modulus: bigint, a: Uint8Array, b: Uint8Array, c?: Uint8Array): Uint8Array {
  const reader = (bytes: Uint8Array) => {
    const words = new BigUint64Array(bytes.buffer, bytes.byteOffset, bytes.length / 8);
    return (at: number) => [3, 2, 1, 0].reduce((value, limb) => (value << 64n) | (words[at + limb] ?? 0n), 0n);
  };
  const [left, right, less] = [reader(a), reader(b), c && reader(c)];
  const result = new BigUint64Array(a.length / 8);
  for (let at = 0; at < result.length; at += 4) {
    const value = (left(at) * right(at) + modulus - (less?.(at) ?? 0n)) % modulus;
    result.set([value, value >> 64n, value >> 128n, value >> 192n], at);
  }
  return new Uint8Array(result.buffer);
}

export async function syntheticFiles(
  curve: Curve,
  rows: number,
  publicSignals = 0,
): Promise<{ zkey: Uint8Array; wtns: Uint8Array }> {
  const { r, Fr, G1, G2 } = curve;
  const signals = rows + 1;
  const witness = bn254Elements(rows, signals);
  witness.set(littleEndian(1, 32));

  const coefficients = new Uint32Array(2 * 11 * rows);
  const one = new Uint32Array(littleEndian(power(2n, 512n, r), 32).buffer);
  for (let index = 0; index < 2 * rows; index++) {
    coefficients.set([index % 2, index >> 1, (index + 1) >> 1], 11 * index);
    coefficients.set(one, 11 * index + 3);
  }

  const onCoset = async (values: Uint8Array) =>
    Fr.fft(await Fr.batchApplyKey(await Fr.ifft(values), Fr.one, Fr.w[Math.log2(rows) + 1]));
  const [a, b] = [witness.slice(0, -32), witness.slice(32)];
  const h = products(r, await onCoset(a), await onCoset(b), await onCoset(products(r, a, b)));
  // With α = β = γ = δ = 1, a proof verifies if (1 + A)·(1 + B) = 1 + the verifier's sum + C + H.
  const verifierLog = ((1n + logOfSum(witness, PERIOD)) ** 2n - 1n - logOfSum(b, PERIOD) - logOfSum(h, PERIOD)) % r;

  const [g1, g2] = [G1.toAffine(G1.g), G2.toAffine(G2.g)];
  const [inG1, inG2] = [await multiples(G1, signals, PERIOD), await multiples(G2, signals, PERIOD)];
  const shorter = inG1.subarray(0, 64 * rows);
  const verifier = joined([G1.toAffine(G1.timesScalar(G1.g, verifierLog)), shorter.subarray(0, 64 * publicSignals)]);
  const points = [verifier, inG1, inG1, inG2, shorter.subarray(64 * publicSignals), shorter];
  const list = new Uint8Array(coefficients.buffer);
  return {
    zkey: keyFile(curve, { signals, publicSignals, rows }, [g1, g1, g2, g2, g1, g2], list, points),
    wtns: witnessFile(r, witness),
  };
}
