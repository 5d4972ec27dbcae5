// Compiles and optimises circuits, and compares each with its original under snarkjs.

import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bls12_381 } from '@noble/curves/bls12-381.js';
import { bn254 } from '@noble/curves/bn254.js';
import { calculateWitness } from 'primeshade/groth16';
import { wtns } from 'snarkjs';
import { x } from 'tinyexec';
import { ROOT } from '../../scripts/lib/shell.js';

export const PRIMES = { bn128: bn254.fields.Fr.ORDER, bls12381: bls12_381.fields.Fr.ORDER };

/** Where circom or the runtime changes how it holds a value, or what an operator means. */
export function edgeValues(r) {
  const naturals = [
    0n,
    1n,
    2n,
    31n,
    253n,
    254n,
    2n ** 31n - 1n,
    2n ** 31n,
    2n ** 32n,
    2n ** 62n,
    2n ** 64n,
    3n ** 150n,
  ];
  return [...naturals, (r - 1n) / 2n, (r + 1n) / 2n, ...[1n, 2n, 2n ** 31n, 2n ** 62n].map((value) => r - value)];
}

async function node(...args) {
  const { exitCode, stdout, stderr } = await x(process.execPath, args, { nodeOptions: { cwd: ROOT } });
  assert.equal(exitCode, 0, `${args.join(' ')}: ${stdout}${stderr}`);
  return stderr;
}

function folderFor(name) {
  mkdirSync(join(ROOT, 'build/optimize', name), { recursive: true });
  return `build/optimize/${name}`;
}

/** Gives both circuits' bytes, and the places where the optimised one would run the original code. */
export async function optimised(name, path) {
  const target = `${folderFor(name)}/fast.wasm`;
  const report = await node('dist/command.js', 'optimize', path, target);
  const [original, fast] = [path, target].map((file) => new Uint8Array(readFileSync(join(ROOT, file))));
  return { name, original, fast, bailOuts: report.match(/(?<=^ {2}).*/gm) ?? [] };
}

/** The same, from a circuit's source. */
export async function compiled(name, source, { compiler = 'circom2', flags = [] } = {}) {
  const folder = folderFor(name);
  writeFileSync(join(ROOT, folder, 'circuit.circom'), source);
  await node(`node_modules/${compiler}/cli.js`, `${folder}/circuit.circom`, '--wasm', ...flags, '-o', folder);
  return optimised(name, `${folder}/circuit_js/circuit.wasm`);
}

async function underSnarkjs(wasm, inputs) {
  const [{ log, error }, printed, file] = [console, [], { type: 'mem' }];
  console.log = console.error = (...items) => printed.push(items.join(' '));
  try {
    await wtns.calculate(inputs, wasm, file);
    return { printed, wtns: Buffer.from(file.data) };
  } catch ({ message }) {
    return { printed, message };
  } finally {
    Object.assign(console, { log, error });
  }
}

async function underPrimeshade(wasm, inputs) {
  const lines = [];
  return calculateWitness(wasm, inputs, { onLog: (line) => lines.push(line) }).then(
    (file) => ({ lines, wtns: Buffer.from(file) }),
    ({ message }) => ({ lines, message }),
  );
}

function assertSame({ wtns: actual, ...rest }, { wtns: expected, ...expectedRest }, what) {
  assert.deepEqual(rest, expectedRest, what);
  if (!expected || actual.equals(expected)) return;
  const place = expected.findIndex((byte, place) => byte !== actual[place]);
  assert.fail(`${what}: wire ${Math.floor((place - 76) / 32)} differs`);
}

/**
 * The optimised circuit must give the original's witness, logs and error: under snarkjs, which takes one value at a time, and
 * under primeshade, which takes them in one copy. Gives the original's error, if it has one.
 */
export async function assertAgree({ name, original, fast }, inputs) {
  const what = `${name} on ${JSON.stringify(inputs, (_, value) => (typeof value === 'bigint' ? `${value}` : value))}`;
  const expected = await underSnarkjs(original, inputs);
  assertSame(await underSnarkjs(fast, inputs), expected, what.slice(0, 2000));
  const inPrimeshade = { ...(await underPrimeshade(original, inputs)), wtns: expected.wtns };
  assertSame(await underPrimeshade(fast, inputs), inPrimeshade, what.slice(0, 2000));
  return expected.message;
}
