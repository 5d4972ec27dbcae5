// Small AIRs with their traces. The Rust tests hold the vectors equal to Plonky3's own.

import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { assert } from 'chai';
import { defineAir, loadStark, verifyStark } from 'primeshade/plonky3';
import VECTORS from '../../stark-vectors.json' with { type: 'json' };
import { GOLDILOCKS, mod, range, SMALL_FIELDS, toBytes } from '../support.js';

export { VECTORS };

/** As in the vectors. So few queries allow hiding from 32 rows. */
export const QUICK = { hiding: false, numQueries: 5, queryProofOfWorkBits: 4 };
export const LOW_LIMITS = {
  maxBufferSize: 8192,
  maxStorageBufferBindingSize: 8192,
  maxStorageBuffersPerShaderStage: 4,
  maxComputeWorkgroupsPerDimension: 2,
  maxComputeWorkgroupSizeX: 32,
};

/** (x, y) → (x³ + y, x) from (1, −1), whose last x is public. */
export function chain(field, rows) {
  const air = defineAir(
    { field, columns: 2, publicValues: 1 },
    ({ row: [x, y], next, publicValues: [end], isFirstRow, isLastRow, isTransition }) => [
      isFirstRow.mul(x.sub(1n)),
      isTransition.mul(next[0].sub(x.mul(x).mul(x).add(y))),
      isTransition.mul(next[1].sub(x)),
      isLastRow.mul(x.sub(end)),
    ],
  );
  const { p } = SMALL_FIELDS[field];
  const values = [1n, p - 1n];
  while (values.length < 2 * rows) values.push((values.at(-2) ** 3n + values.at(-1)) % p, values.at(-2));
  return { air, trace: toBytes(values, field === 'goldilocks' ? 8 : 4), publicValues: [values.at(-2)] };
}

/** x → −x·a + b + c + d, for periodic a and b, and preprocessed c and d. The last is from the next row. */
export function tables() {
  const periodic = [[3n, 5n], BigUint64Array.of(2n, 7n, 1n, 8n)];
  const values = [0n, 1n, 2n, 3n].flatMap((row) => [row * row, -row - 9n]);
  const air = defineAir(
    { field: 'goldilocks', columns: 1, periodic, preprocessed: { columns: 2, values } },
    ({ row: [x], next, periodic: [a, b], preprocessed, preprocessedNext, isTransition }) => [
      isTransition.mul(next[0].sub(x.neg().mul(a).add(b).add(preprocessed[0]).add(preprocessedNext[1]))),
    ],
  );
  const trace = BigUint64Array.of(1n, 0n, 0n, 0n);
  for (const row of range(3)) {
    trace[row + 1] = mod(
      -trace[row] * periodic[0][row % 2] + periodic[1][row] + values[2 * row] + values[2 * row + 3],
      GOLDILOCKS,
    );
  }
  return { air, trace, publicValues: [] };
}

/** The readers of `tables.rs`: each row looks up x and x² twice, the first time only if its flag is 1. */
export function squares(field, [rows, tableRows] = [64, 32]) {
  const values = range(tableRows).flatMap((x) => [BigInt(x), BigInt(x * x)]);
  const reader = defineAir({ field, columns: 5 }, ({ row, lookup }) => [
    lookup('powers 2', row.slice(0, 2), row[4]),
    lookup('powers 2', row.slice(2, 4)),
  ]);
  const table = defineAir(
    { field, columns: 1, preprocessed: { columns: 2, values } },
    ({ row: [uses], preprocessed, provide }) => [provide('powers 2', preprocessed, uses)],
  );
  const uses = range(tableRows).fill(0);
  const lookUp = (seed, flag) => {
    const x = seed ** 2 % tableRows;
    uses[x] += flag;
    return [x, x * x].map((power) => mod(BigInt(power + flag - 1), SMALL_FIELDS[field].p));
  };
  const cells = range(rows).flatMap((row) => {
    const flag = Math.sign(row % 3);
    return [...lookUp(row, flag), ...lookUp(row + 1, 1), BigInt(flag)];
  });
  const traces = [cells, uses.map(BigInt)].map((own) => toBytes(own, field === 'goldilocks' ? 8 : 4));
  return { airs: [reader, table], traces, rows: [rows, tableRows] };
}

/** With `bindAir` false, the proof is the one that version 0.1.0 made. */
export async function checkVector(name, bindAir = undefined) {
  const { air, trace, publicValues } = name === 'chain' ? chain('koalabear', 16) : tables();
  const options = { ...QUICK, hash: name === 'chain' ? 'poseidon2' : 'blake3', bindAir };
  using stark = await loadStark(air, options);
  const [proof, { rows, proofSha256, unboundProofSha256 }] = [await stark.prove(trace, publicValues), VECTORS[name]];
  assert.equal(bytesToHex(sha256(proof)), bindAir === false ? unboundProofSha256 : proofSha256);
  const verify = (more) => verifyStark(VECTORS[name].air, proof, publicValues, { ...options, rows, ...more });
  assert.isTrue(await verify());
  assert.isFalse(await verify({ bindAir: bindAir === false }));
}

/** Proves a chain, which Plonky3's verifier must accept for its true end alone. */
export async function checkChain(field, rows, options) {
  const { air, trace, publicValues } = chain(field, rows);
  using stark = await loadStark(air, options);
  const proof = await stark.prove(trace, publicValues, { verify: false });
  assert.isTrue(await verifyStark(air, proof, publicValues, { ...options, rows }));
  assert.isFalse(await verifyStark(air, proof, [publicValues[0] ^ 1n], { ...options, rows }));
  return { air, proof, publicValues };
}
