// Commitments and their openings, and whole STARKs with their verifier.

import type { Context, Field } from 'primeshade';
import { loadStark, type Stark, verifyStark } from 'primeshade/plonky3';
import { commit, type Tree } from 'primeshade/stark';
import { COLUMNS, type HashName, isCommitmentRight, knownTrace, LOG_BLOWUP } from '../../harness/known-trace.js';
import { sampledIndices } from '../../harness/numbers.js';
import { PEER, workload } from '../whole-stark.js';
import { type Area, awaited, type Case, type Cost, type Host } from './case.js';
import { transform } from './counts.js';

type FieldName = 'goldilocks' | 'koalabear';

/**
 * The products in one hash of 64 bytes. Poseidon2's are those of its S-boxes and diagonals. BLAKE3 has none, so it counts
 * as the products that take its 800 or so instructions.
 */
const HASH_PRODUCTS: Record<FieldName, Record<HashName, number>> = {
  goldilocks: { poseidon2: (8 * 8 + 22) * 4 + 22 * 8, blake3: 25 },
  koalabear: { poseidon2: (8 * 16 + 20) * 2 + 20 * 16, blake3: 70 },
};
const ABSORBED_BYTES: Record<HashName, number> = { poseidon2: 32, blake3: 64 };
const DIGEST_BYTES = 32;
const GRINDING_HASHES = 2 ** 16;

const STARKS: Record<FieldName, string[]> = {
  goldilocks: ['stark-lanes', 'stark-lanes-blake3'],
  koalabear: ['koalabear-stark-lanes'],
};

function commitmentCost(name: FieldName, F: Field, hash: HashName, rows: number, logBlowup: number) {
  const [leaves, rowBytes, each] = [rows << logBlowup, COLUMNS * F.byteLength, HASH_PRODUCTS[name][hash]];
  const hashesInARow = rowBytes / ABSORBED_BYTES[hash];
  return {
    moved: rows * rowBytes + 2 * leaves * (rowBytes + 2 * DIGEST_BYTES),
    products: (1 + 2 ** logBlowup) * transform(rows, COLUMNS) + leaves * (hashesInARow + 1) * each,
    depth: (hashesInARow + Math.log2(leaves)) * each,
  };
}

/** The trees and Vectors last as long as the context. */
async function commitmentCases(name: FieldName, F: Field, rows: number, openings: number): Promise<Case[]> {
  const trace = knownTrace(rows, F.modulus);
  const vector = F.upload(trace);
  const optionsOf = (hash: HashName) => ({ columns: COLUMNS, logBlowup: LOG_BLOWUP, hash });
  const commitments = (['poseidon2', 'blake3'] as const).flatMap((hash): Case[] => {
    const [cost, operation] = [commitmentCost(name, F, hash, rows, LOG_BLOWUP), `${name}-commit-${hash}`];
    const isRight = (tree: Tree) =>
      isCommitmentRight(tree, hash, F.modulus, sampledIndices(rows << LOG_BLOWUP).slice(0, 2));
    return [
      awaited(operation, rows, () => commit(F, trace, optionsOf(hash)), isRight, { ...cost, up: trace.length }),
      {
        ...awaited(`${operation}-vector`, rows, () => commit(F, vector, optionsOf(hash)), isRight, cost),
        isResident: true,
      },
    ];
  });

  const tree = await commit(F, vector, optionsOf('blake3'));
  const indices = Array.from({ length: openings }, (_, step) => (step * 2654435761) % (rows << LOG_BLOWUP));
  // Of all that the timed call gives, the first and the last are checked.
  const areRight = (opened: Awaited<ReturnType<Tree['open']>>) => {
    const ends = <Item>(items: Item[]) => items.filter((_, place) => place === 0 || place === openings - 1);
    const { root, evaluations } = tree;
    return isCommitmentRight({ root, evaluations, open: async () => ends(opened) }, 'blake3', F.modulus, ends(indices));
  };
  const down = openings * (8 * COLUMNS + DIGEST_BYTES * (Math.log2(rows) + LOG_BLOWUP));
  return [...commitments, awaited(`${name}-open`, openings, () => tree.open(indices), areRight, { down })];
}

/** The trace's commitment, half as much again for the quotient and FRI, and a wait for each root and each opening. */
function proofCost(name: FieldName, F: Field, hash: HashName, rows: number): Cost {
  const { moved, products, depth } = commitmentCost(name, F, hash, rows, 1);
  const [folds, each] = [Math.log2(rows), HASH_PRODUCTS[name][hash]];
  return {
    waits: folds + 4,
    up: rows * COLUMNS * F.byteLength,
    moved: 1.5 * moved,
    products: 1.5 * products + GRINDING_HASHES * each,
    depth: 2 * depth + ((folds * (folds + 1)) / 2) * each,
  };
}

/** `provers` keeps the prover of each operation, which serves every height. */
async function proofCases(
  name: FieldName,
  gpu: Context,
  host: Host,
  provers: Map<string, Stark>,
  operation: string,
  rows: number,
): Promise<Case[]> {
  const source = { script: host.urlOf(`${PEER}.js`), wasm: await host.read(`${PEER}_bg.wasm`) };
  const { peer, options, trace, air, publicValues } = await workload(operation, rows, source);
  const stark = provers.get(operation) ?? (await loadStark(air, options));
  provers.set(operation, stark);
  const prove = () => stark.prove(trace, publicValues, { verify: false });
  const proof = await prove();
  const verify = (claimed = publicValues) => verifyStark(air, proof, claimed, { ...options, rows });
  const isRight = async (verdict: boolean) => verdict && peer.verify(proof) && !(await verify(BigUint64Array.of(1n)));
  return [
    awaited(
      operation,
      rows,
      prove,
      (made) => peer.verify(made),
      proofCost(name, gpu.field(name), options.hash ?? 'poseidon2', rows),
    ),
    awaited(`${operation}-verify`, rows, () => verify(), isRight, {
      waits: 0,
      peer: { name: 'Plonky3 in wasm', call: () => peer.verify(proof) },
    }),
  ];
}

/** Each has the rows of a commitment, the count of its openings, and the rows of a whole STARK. */
const SIZES = [
  [2 ** 5, 3, 2 ** 8],
  [2 ** 11, 1001, 2 ** 13],
  [2 ** 15, 2 ** 13, 2 ** 17],
] as const;
const QUICK_SIZES = [[8, 3, 8]] as const;

export const starks: Area = async function* (gpu, quick, host) {
  for (const name of ['goldilocks', 'koalabear'] as const) {
    const [field, provers, cases] = [gpu.field(name), new Map<string, Stark>(), [] as Case[][]];
    for (const [rows, openings, height] of quick ? QUICK_SIZES : SIZES) {
      const proofs = STARKS[name].map((operation) => proofCases(name, gpu, host, provers, operation, height));
      cases.push((await Promise.all([commitmentCases(name, field, rows, openings), ...proofs])).flat());
    }
    yield { field, cases };
    for (const stark of provers.values()) stark.dispose();
  }
};
