// Checks KZG's proofs with noble-curves, by the equations of Ethereum's specs. kzg-wasm would take 14 s to load.

import { pippenger } from '@noble/curves/abstract/curve.js';
import { FpInvertBatch } from '@noble/curves/abstract/modular.js';
import { bls12_381 } from '@noble/curves/bls12-381.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { numberAt, reversedIndex } from '../../harness/numbers.js';
import { joined } from '../../scripts/lib/circom-files.js';

const { G1, G2, fields, pairingBatch } = bls12_381;
const { Fr, Fp12 } = fields;
const [BLOB_ELEMENTS, CELL_ELEMENTS, G2_POINTS] = [4096, 64, 65];

/** The roots of unity of this order, bit-reversed. */
function domain(order: number): bigint[] {
  const [root, powers] = [Fr.pow(7n, (Fr.ORDER - 1n) / BigInt(order)), [1n]];
  while (powers.length < order) powers.push(Fr.mul(powers.at(-1) ?? 0n, root));
  return powers.map((_, index) => powers[Number(reversedIndex(index, order))] ?? 0n);
}

const elementAt = (bytes: Uint8Array, index: number): bigint => numberAt(bytes, index, 32, 'big');

/** Takes the setup in c-kzg's format. */
export function kzgOracle(setup: string) {
  const lines = setup.split('\n').slice(2 + BLOB_ELEMENTS);
  const monomials = lines.slice(G2_POINTS, G2_POINTS + CELL_ELEMENTS).map((line) => G1.Point.fromHex(line));
  const roots = domain(2 * BLOB_ELEMENTS);

  /** Whether the committed polynomial leaves this remainder, lowest first, when it is divided by X^n − c. */
  function leaves(commitment: Uint8Array, proof: Uint8Array, remainder: bigint[], c: bigint): boolean {
    const committed = pippenger(G1.Point, monomials.slice(0, remainder.length), remainder);
    const divisor = G2.Point.fromHex(lines[remainder.length] ?? '').subtract(G2.Point.BASE.multiplyUnsafe(c));
    const left = { g1: committed.subtract(G1.Point.fromBytes(commitment)), g2: G2.Point.BASE };
    return Fp12.eql(pairingBatch([left, { g1: G1.Point.fromBytes(proof), g2: divisor }]), Fp12.ONE);
  }

  return {
    provesCell(commitment: Uint8Array, index: number, cell: Uint8Array, proof: Uint8Array): boolean {
      // The cell's points are a coset, so an inverse transform gives the polynomial through its values.
      const points = roots.slice(CELL_ELEMENTS * index, CELL_ELEMENTS * (index + 1));
      const inverses = FpInvertBatch(Fr, points);
      let terms = points.map((_, place) => Fr.div(elementAt(cell, place), BigInt(CELL_ELEMENTS)));
      const remainder = points.map(() => {
        const coefficient = terms.reduce((sum, term) => Fr.add(sum, term));
        terms = terms.map((term, place) => Fr.mul(term, inverses[place] ?? 0n));
        return coefficient;
      });
      return leaves(commitment, proof, remainder, Fr.pow(points[0] ?? 0n, BigInt(CELL_ELEMENTS)));
    },

    provesBlob(commitment: Uint8Array, blob: Uint8Array, proof: Uint8Array): boolean {
      const prefix = new TextEncoder().encode('FSBLOBVERIFY_V1_');
      const length = Fr.toBytes(BigInt(BLOB_ELEMENTS)).subarray(16);
      const z = Fr.create(elementAt(sha256(joined([prefix, length, blob, commitment])), 0));
      // This is the barycentric formula.
      const points = roots.slice(0, BLOB_ELEMENTS);
      const inverses = FpInvertBatch(
        Fr,
        points.map((point) => Fr.sub(z, point)),
      );
      const sum = points.reduce(
        (total, point, place) => total + elementAt(blob, place) * point * (inverses[place] ?? 0n),
        0n,
      );
      const y = Fr.div(Fr.create(sum * (Fr.pow(z, BigInt(BLOB_ELEMENTS)) - 1n)), BigInt(BLOB_ELEMENTS));
      return leaves(commitment, proof, [y], z);
    },
  };
}
