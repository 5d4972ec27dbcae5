// A Groth16 key on BN254, from a set-up whose secrets are written below. On a GPU that takes seconds, where a ceremony takes
// hours. The key has the same shape as a real one, and is useless for anything but measuring.

import { bn254 } from '@noble/curves/bn254.js';
import { joined, keyFile, littleEndian } from '../../scripts/lib/circom-files.js';

/** @typedef {import('primeshade').Context} Context */

/** γ and δ are 1. */
const [TAU, ALPHA, BETA] = [3n ** 158n, 5n ** 108n, 7n ** 89n];
const { Fp, Fr } = bn254.fields;
const [R1CS_HEADER, R1CS_CONSTRAINTS] = [1, 2];

/**
 * Reads circom's `.r1cs` file. snarkjs's reader takes gigabytes for half a million constraints.
 * @param {Buffer} file
 */
function readConstraints(file) {
  const starts = new Map();
  for (let offset = 12; offset < file.length; offset += 12 + file.readUInt32LE(offset + 4)) {
    starts.set(file.readUInt32LE(offset), offset + 12);
  }
  const count = (/** @type {number} */ index) => file.readUInt32LE(starts.get(R1CS_HEADER) + 36 + 4 * index);
  const [signals, publicSignals, constraints] = [count(0), count(1) + count(2), count(6)];

  /** @returns {Generator<[matrix: number, row: number, signal: number, value: bigint]>} */
  function* terms() {
    let offset = starts.get(R1CS_CONSTRAINTS);
    for (let list = 0; list < 3 * constraints; list++) {
      const end = offset + 4 + 36 * file.readUInt32LE(offset);
      for (offset += 4; offset < end; offset += 36) {
        const value = [28, 20, 12, 4].reduce((sum, limb) => (sum << 64n) | file.readBigUInt64LE(offset + limb), 0n);
        yield [list % 3, Math.floor(list / 3), file.readUInt32LE(offset), value];
      }
    }
    // snarkjs adds a row for each public value.
    for (let signal = 0; signal <= publicSignals; signal++) yield [0, constraints + signal, signal, 1n];
  }
  return { signals, publicSignals, rows: 2 ** Math.ceil(Math.log2(constraints + publicSignals + 1)), terms };
}

/**
 * @param {Context} gpu
 * @param {Buffer} r1cs
 */
export async function setUp(gpu, r1cs) {
  const { terms, ...shape } = readConstraints(r1cs);
  // snarkjs takes its roots of unity from 5.
  const F = gpu.field(Fr.ORDER, { root: Fr.pow(5n, (Fr.ORDER - 1n) >> 28n) });
  /** The inverse transform of the powers of τ is each Lagrange polynomial's value at τ. */
  const lagrange = (/** @type {number} */ order) => F.powers(TAU, order).intt();
  const weights = F.decode(await lagrange(shape.rows).read());

  const [a = [], b = [], c = []] = [0, 1, 2].map(() => Array(shape.signals).fill(0n));
  // A term takes 36 bytes in the file, and a coefficient 11 words in the key.
  const coefficients = new Uint32Array(11 * (Math.ceil(r1cs.length / 36) + shape.publicSignals));
  const storedValues = new Map();
  let end = 0;
  for (const [matrix, row, signal, value] of terms()) {
    (matrix === 0 ? a : matrix === 1 ? b : c)[signal] += value * (weights[row] ?? 0n);
    if (matrix === 2) continue;
    const name = value.toString(32);
    if (!storedValues.has(name))
      storedValues.set(name, new Uint32Array(littleEndian(Fr.create(value << 512n), 32).buffer));
    coefficients.set([matrix, row, signal], end);
    coefficients.set(storedValues.get(name), end + 3);
    end += 11;
  }

  const { G1, G2 } = bn254;
  const [g1, g2] = [G1.Point.BASE.toAffine(), G2.Point.BASE.toAffine()];
  /** @type {(name: 'bn254.g1' | 'bn254.g2', generator: bigint[]) => (scalars: Uint8Array) => Promise<Uint8Array>} */
  const multiplier = (name, generator) => (scalars) => {
    const stored = joined(generator.map((value) => littleEndian(Fp.create(value << 256n), 32)));
    return gpu.curve(name, { montgomery: true }).mul(stored, scalars);
  };
  const inG1 = multiplier('bn254.g1', [g1.x, g1.y]);
  const inG2 = multiplier('bn254.g2', [g2.x.c0, g2.x.c1, g2.y.c0, g2.y.c1]);

  const combined = F.encode(c.map((value, signal) => BETA * a[signal] + ALPHA * b[signal] + value));
  const [inB, verifierBytes] = [F.encode(b), 32 * (shape.publicSignals + 1)];
  const h = await lagrange(2 * shape.rows)
    .slice(1, 2 * shape.rows, 2)
    .read();
  const fixed = [inG1(F.encode([ALPHA, BETA])), inG2(F.encode([BETA, 1n])), inG1(F.encode([1n])), inG2(F.encode([1n]))];
  const [verifier, own] = [combined.subarray(0, verifierBytes), combined.subarray(verifierBytes)];
  const points = [inG1(verifier), inG1(F.encode(a)), inG1(inB), inG2(inB), inG1(own), inG1(h)];
  const list = new Uint8Array(coefficients.buffer, 0, 4 * end);
  return keyFile({ q: Fp.ORDER, r: Fr.ORDER }, shape, await Promise.all(fixed), list, await Promise.all(points));
}
