// Compiles the benchmark's circuits, and makes their witnesses and Groth16 keys.
//
// The keys come from a set-up whose secrets are written below, which takes a minute where a ceremony
// takes hours. They have the same shape as real ones, and are useless for anything but measuring.

import { copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Field } from '@noble/curves/abstract/modular.js';
import { buildBn128 } from 'ffjavascript';
import { r1cs, wtns } from 'snarkjs';
import { compileCircuit } from '../../scripts/lib/circom.js';
import { joined, keyFile, littleEndian, words } from '../../scripts/lib/circom-files.js';
import { writeSemaphoreFiles } from '../../scripts/lib/semaphore.js';
import { ROOT } from '../../scripts/lib/shell.js';

const FOLDER = join(ROOT, 'build', 'circuits');
const [TAU, ALPHA, BETA] = [3n ** 158n, 5n ** 108n, 7n ** 89n];
const INPUTS = {
  poseidon: { seed: 1 },
  sha256: { in: Array.from({ length: 512 }, (_, bit) => Number(((3n ** 330n) >> BigInt(bit)) & 1n)) },
};

const curve = await buildBn128();
const { r, G1, G2 } = curve;
const Fr = Field(r);

/**
 * Each Lagrange polynomial of the subgroup of this order, at τ.
 * @param {number} order
 */
function lagrangeValues(order) {
  const root = Fr.pow(5n, (r - 1n) / BigInt(order));
  const scale = Fr.div(Fr.pow(TAU, BigInt(order)) - 1n, BigInt(order));
  let point = Fr.inv(root);
  return Array.from({ length: order }, () => {
    point = (point * root) % r;
    return Fr.div(Fr.mul(scale, point), Fr.sub(TAU, point));
  });
}

/**
 * Gives a function from scalars to those multiples of the generator, by a table for each byte.
 * @param {import('ffjavascript').Group} group
 */
function multiplier(group) {
  const tables = Array.from({ length: 32 }, (_, place) => {
    const [step, table] = [group.timesScalar(group.g, 256n ** BigInt(place)), [group.toAffine(group.zero)]];
    for (const point of table) if (table.length < 256) table.push(group.toAffine(group.add(point, step)));
    return table;
  });
  /** @param {bigint} scalar */
  const multiple = (scalar) =>
    littleEndian(scalar % r, 32).reduce(
      (sum, byte, place) => (byte ? group.add(sum, tables[place]?.[byte] ?? sum) : sum),
      group.zero,
    );
  return (/** @type {bigint[]} */ scalars) => group.batchToAffine(joined(scalars.map(multiple)));
}

/**
 * With γ = δ = 1.
 * @param {Awaited<ReturnType<typeof r1cs.exportJson>>} system
 */
async function setUp({ nVars: signals, nOutputs, nPubInputs, constraints }) {
  const publicSignals = nOutputs + nPubInputs;
  // snarkjs adds a row for each public value.
  const all = [...constraints, ...Array.from({ length: publicSignals + 1 }, (_, signal) => [{ [signal]: '1' }])];
  const rows = 2 ** Math.ceil(Math.log2(all.length));
  const [a = [], b = [], c = []] = [0, 1, 2].map(() => Array(signals).fill(0n));
  /** @type {Uint8Array[]} */
  const coefficients = [];
  lagrangeValues(rows).forEach((weight, row) => {
    [a, b, c].forEach((column, matrix) => {
      for (const [signal, value] of Object.entries(all[row]?.[matrix] ?? {})) {
        column[Number(signal)] += BigInt(value) * weight;
        if (matrix < 2)
          coefficients.push(words(matrix, row, Number(signal)), littleEndian((BigInt(value) << 512n) % r, 32));
      }
    });
  });

  const [inG1, inG2] = [multiplier(G1), multiplier(G2)];
  const combined = c.map((value, signal) => BETA * a[signal] + ALPHA * b[signal] + value);
  const h = lagrangeValues(2 * rows).filter((_, index) => index % 2 === 1);
  const fixed = [inG1([ALPHA, BETA]), inG2([BETA, 1n]), inG1([1n]), inG2([1n])];
  const verifier = inG1(combined.slice(0, publicSignals + 1));
  const points = [verifier, inG1(a), inG1(b), inG2(b), inG1(combined.slice(publicSignals + 1)), inG1(h)];
  return keyFile(
    curve,
    { signals, publicSignals, rows },
    await Promise.all(fixed),
    joined(coefficients),
    await Promise.all(points),
  );
}

await writeSemaphoreFiles(32, FOLDER);
// The benchmark takes the last of these files as the sign that all are there.
for (const [name, input] of Object.entries(INPUTS)) {
  const path = join(FOLDER, name);
  if (!existsSync(`${path}.zkey`)) {
    console.error(`Making the ${name} circuit's key, once (a minute or two)`);
    compileCircuit(`bench/circuits/${name}.circom`, 'build/circuits', { flags: ['-l', 'node_modules'] });
    writeFileSync(`${path}.zkey`, await setUp(await r1cs.exportJson(`${path}.r1cs`)));
  }
  copyFileSync(join(`${path}_js`, `${name}.wasm`), `${path}.wasm`);
  await wtns.calculate(input, `${path}.wasm`, `${path}.wtns`);
  writeFileSync(`${path}.input.json`, JSON.stringify(input));
}
// snarkjs's worker threads would keep the process alive.
process.exit();
