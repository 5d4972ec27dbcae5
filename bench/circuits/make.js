// Makes the files of the benchmark's circuits in `build/circuits/`, unless they are there. Takes the circuits' names.
//
// Each gets its `.wasm`, `.input.json`, `.wtns`, `.zkey`, verification key (`.json`) and packed key (`.pkey`).

import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createContext } from 'primeshade';
import { wtns, zKey } from 'snarkjs';
import { compileCircuit } from '../../scripts/lib/circom.js';
import { writeSemaphoreFiles } from '../../scripts/lib/semaphore.js';
import { ROOT, run } from '../../scripts/lib/shell.js';
import { emailInputs, poseidonInputs, sha256Inputs, withdrawalInputs } from './inputs.js';
import { setUp } from './setup.js';

const FOLDER = join(ROOT, 'build', 'circuits');
const PRIVACY_POOLS = join(ROOT, 'node_modules/@fatsolutions/privacy-pools-core-circuits/artifacts');

/**
 * @param {string} path Without an ending.
 * @param {object} inputs
 */
async function writeWitness(path, inputs) {
  const text = JSON.stringify(inputs, (_, value) => (typeof value === 'bigint' ? String(value) : value));
  writeFileSync(`${path}.input.json`, text);
  await wtns.calculate(inputs, `${path}.wasm`, `${path}.wtns`);
}

/**
 * For a circuit whose source is in this folder.
 * @param {string} name
 * @param {object} inputs
 */
async function compileAndSetUp(name, inputs) {
  const path = join(FOLDER, name);
  if (!existsSync(`${path}.wtns`)) {
    compileCircuit(`bench/circuits/${name}.circom`, 'build/circuits', { flags: ['-l', 'node_modules'] });
    copyFileSync(join(`${path}_js`, `${name}.wasm`), `${path}.wasm`);
    await writeWitness(path, inputs);
  }
  if (existsSync(`${path}.zkey`)) return;
  const gpu = await createContext();
  writeFileSync(`${path}.zkey`, await setUp(gpu, readFileSync(`${path}.r1cs`)));
  gpu.dispose();
}

/** @type {Record<string, () => Promise<void>>} */
const MAKERS = {
  'semaphore-32': () => writeSemaphoreFiles(32, FOLDER),
  async withdraw() {
    for (const name of ['withdraw.wasm', 'withdraw.zkey']) copyFileSync(join(PRIVACY_POOLS, name), join(FOLDER, name));
    await writeWitness(join(FOLDER, 'withdraw'), await withdrawalInputs(join(PRIVACY_POOLS, 'commitment.wasm')));
  },
  poseidon: () => compileAndSetUp('poseidon', poseidonInputs()),
  sha256: () => compileAndSetUp('sha256', sha256Inputs()),
  email: () => compileAndSetUp('email', emailInputs()),
};

mkdirSync(FOLDER, { recursive: true });
for (const name of process.argv.slice(2)) {
  const path = join(FOLDER, name);
  // It comes last, and so is the sign that all are there.
  if (existsSync(`${path}.pkey`)) continue;
  console.error(`Making the files of the circuit ${name}, once`);
  await MAKERS[name]?.();
  writeFileSync(`${path}.json`, JSON.stringify(await zKey.exportVerificationKey(`${path}.zkey`)));
  run(process.execPath, ['dist/command.js', 'pack', `${path}.zkey`, `${path}.pkey`]);
}
// snarkjs's worker threads would keep the process alive.
process.exit();
