// Makes keys and witnesses for the provers' tests in `build/fixtures/`, with snarkjs's own set-up.

import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import binaryen from 'binaryen';
import * as snarkjs from 'snarkjs';
import { compileCircuit } from '../scripts/lib/circom.js';
import { container, joined, littleEndian, witnessFile, words } from '../scripts/lib/circom-files.js';
import { writeSemaphoreFiles } from '../scripts/lib/semaphore.js';
import { ROOT } from '../scripts/lib/shell.js';

const FOLDER = join(ROOT, 'build', 'fixtures');
const inMemory = () => ({ type: 'mem' });

/** Each is a chain of steps x → (x + 3)·(2x − 1), with so many steps and public signals. */
const CIRCUITS = { one: [1, 1], private: [3, 0], past: [16, 2], linear: [2, 1, true] };

/**
 * The signals are 1 and then the chain from its end back to its start. A linear chain's steps are x → x + 3, so all its
 * bases of B are infinity.
 */
function chain(r, steps, publicSignals, isLinear = false) {
  const combination = (...terms) =>
    joined([
      words(terms.length),
      ...terms.flatMap(([signal, factor]) => [words(signal), littleEndian((factor + r) % r, 32)]),
    ]);
  const [values, constraints] = [[3n ** 150n], []];
  for (let signal = steps + 1; signal > 1; signal--) {
    if (isLinear) {
      values.unshift((values[0] + 3n) % r);
      constraints.push(combination(), combination(), combination([0, 3n], [signal, 1n], [signal - 1, -1n]));
      continue;
    }
    values.unshift(((values[0] + 3n) * (2n * values[0] - 1n)) % r);
    constraints.push(
      combination([0, 3n], [signal, 1n]),
      combination([0, -1n], [signal, 2n]),
      combination([signal - 1, 1n]),
    );
  }
  const signals = steps + 2;
  const header = joined([words(32), littleEndian(r, 32), words(signals, publicSignals, 0, 1, signals, 0, steps)]);
  const labels = joined(Array.from({ length: signals }, (_, signal) => words(signal, 0)));
  return {
    r1cs: container('r1cs', 1, [
      [1, header],
      [2, joined(constraints)],
      [3, labels],
    ]),
    wtns: witnessFile(r, joined([1n, ...values].map((value) => littleEndian(value, 32)))),
  };
}

/** The files that the docs' examples fetch, from the root of the test pages. */
async function writeExampleFiles(ptau) {
  const r1cs = compile('factors', 'factors');
  const served = (name) => join(ROOT, 'build', name);
  copyFileSync(join(FOLDER, 'factors.wasm'), served('circuit.wasm'));
  await snarkjs.zKey.newZKey(r1cs, ptau, served('circuit.zkey'));
  const key = await snarkjs.zKey.exportVerificationKey(served('circuit.zkey'));
  writeFileSync(served('verification_key.json'), JSON.stringify(key));
}

/** Gives the path of the circuit's `.r1cs`, and puts its wasm at `<target>.wasm`. */
function compile(name, target, options) {
  const folder = `build/fixtures/circom/${target}`;
  mkdirSync(join(ROOT, folder), { recursive: true });
  compileCircuit(`tests/circuits/${name}.circom`, folder, options);
  copyFileSync(join(ROOT, folder, `${name}_js`, `${name}.wasm`), join(FOLDER, `${target}.wasm`));
  return join(ROOT, folder, `${name}.r1cs`);
}

/** npm has no build of circom 2.2.0. Its circuits differ from later ones in this import. */
function withPrintDebug(wasm) {
  const module = binaryen.readBinary(wasm);
  module.addFunctionImport('printDebug', 'runtime', 'printDebug', binaryen.i32, binaryen.none);
  return module.emitBinary();
}

async function writeKey(r1cs, ptau, path, beacon = '02') {
  const initial = inMemory();
  await snarkjs.zKey.newZKey(r1cs, ptau, initial);
  // This makes δ differ from γ.
  await snarkjs.zKey.beacon(initial, `${path}.zkey`, 'test', beacon.repeat(32), 10);
  writeFileSync(`${path}.json`, JSON.stringify(await snarkjs.zKey.exportVerificationKey(`${path}.zkey`)));
}

async function writeFamily(family, curveName) {
  const curve = await snarkjs.curves.getCurveFromName(curveName);
  const [empty, contributed, ptau] = [inMemory(), inMemory(), inMemory()];
  await snarkjs.powersOfTau.newAccumulator(curve, family === 'bn254' ? 6 : 5, empty);
  await snarkjs.powersOfTau.beacon(empty, contributed, 'test', '01'.repeat(32), 10);
  await snarkjs.powersOfTau.preparePhase2(contributed, ptau);
  if (family === 'bn254') await writeExampleFiles(ptau);

  for (const name of ['arrays', 'buses']) {
    const r1cs = compile(name, `${family}-${name}`, { flags: ['--prime', curveName] });
    await writeKey(r1cs, ptau, join(FOLDER, `${family}-${name}`));
    // As after a new ceremony: the same circuit and length, and another δ.
    if (name === 'arrays') await writeKey(r1cs, ptau, join(FOLDER, `${family}-${name}.other`), '03');
  }
  for (const [name, shape] of Object.entries(CIRCUITS)) {
    const { r1cs, wtns } = chain(curve.r, ...shape);
    const path = join(FOLDER, `${family}-${name}`);
    writeFileSync(`${path}.wtns`, wtns);
    await writeKey(r1cs, ptau, path);
    if (name === 'past') {
      const { proof, publicSignals } = await snarkjs.groth16.prove(`${path}.zkey`, wtns);
      const calldata = JSON.parse(`[${await snarkjs.groth16.exportSolidityCallData(proof, publicSignals)}]`);
      writeFileSync(`${path}.proof.json`, JSON.stringify({ proof, publicSignals, calldata }));
    }
    if (name === 'one') await snarkjs.plonk.setup(r1cs, ptau, `${path}.plonk.zkey`);
    if (name === 'one' && family === 'bn254') await snarkjs.fflonk.setup(r1cs, ptau, `${path}.fflonk.zkey`);
  }
}

for (const depth of [1, 32]) await writeSemaphoreFiles(depth, FOLDER);
await writeFamily('bn254', 'bn128');
await writeFamily('bls12_381', 'bls12381');
compile('arrays', 'goldilocks-arrays', { flags: ['--prime', 'goldilocks'] });
compile('endless', 'endless');
compile('arrays', 'old-arrays', { compiler: 'circom-2.0.3' });
writeFileSync(join(FOLDER, 'debug-arrays.wasm'), withPrintDebug(readFileSync(join(FOLDER, 'bn254-arrays.wasm'))));
// snarkjs's worker threads would keep the process alive.
process.exit();
