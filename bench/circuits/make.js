// Makes the files of the benchmark's circuits in `build/circuits/`, unless they are there. Takes the circuits' names.
//
// Each gets its `.wasm`, `.input.json`, `.wtns` and optimised circuit (`.fast.wasm`). With `--keys`, which needs a GPU, it also
// gets its `.zkey`, verification key (`.json`) and packed key (`.pkey`).

import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { createContext } from 'primeshade';
import { wtns, zKey } from 'snarkjs';
import { compileCircuit } from '../../scripts/lib/circom.js';
import { writeSemaphoreFiles } from '../../scripts/lib/semaphore.js';
import { fail, ROOT, run } from '../../scripts/lib/shell.js';
import { INPUTS, PRIVACY_POOLS } from './inputs.js';
import { setUp } from './setup.js';

const FOLDER = join(ROOT, 'build', 'circuits');

/**
 * Writes the `.wasm`, the inputs and the witness. A published circuit comes with its `.zkey`, and any other with its `.r1cs`.
 * @param {string} name
 */
async function writeCircuit(name) {
  const path = join(FOLDER, name);
  if (name === 'semaphore-32') return writeSemaphoreFiles(32, FOLDER);
  if (name === 'withdraw') {
    for (const ending of ['.wasm', '.zkey']) copyFileSync(join(PRIVACY_POOLS, name + ending), path + ending);
  } else {
    compileCircuit(`bench/circuits/${name}.circom`, 'build/circuits', { flags: ['-l', 'node_modules'] });
    copyFileSync(join(`${path}_js`, `${name}.wasm`), `${path}.wasm`);
  }
  const inputs = await (INPUTS[name] ?? fail(`there is no circuit ${name}`))();
  const text = JSON.stringify(inputs, (_, value) => (typeof value === 'bigint' ? String(value) : value));
  writeFileSync(`${path}.input.json`, text);
  await wtns.calculate(inputs, `${path}.wasm`, `${path}.wtns`);
}

/** @param {string} path Without an ending. */
async function writeKeys(path) {
  if (!existsSync(`${path}.zkey`)) {
    const gpu = await createContext();
    writeFileSync(`${path}.zkey`, await setUp(gpu, readFileSync(`${path}.r1cs`)));
    gpu.dispose();
  }
  writeFileSync(`${path}.json`, JSON.stringify(await zKey.exportVerificationKey(`${path}.zkey`)));
  run(process.execPath, ['dist/command.js', 'pack', `${path}.zkey`, `${path}.pkey`]);
}

const { values, positionals } = parseArgs({ options: { keys: { type: 'boolean' } }, allowPositionals: true });
mkdirSync(FOLDER, { recursive: true });
for (const name of new Set(positionals)) {
  const path = join(FOLDER, name);
  console.error(`Preparing the circuit ${name}`);
  // The witness and the packed key each come last, and so are the signs that the rest is there.
  if (!existsSync(`${path}.wtns`)) await writeCircuit(name);
  if (values.keys && !existsSync(`${path}.pkey`)) await writeKeys(path);
  // This is made every time, since it is part of what is measured.
  run(process.execPath, ['dist/command.js', 'optimize', `${path}.wasm`, `${path}.fast.wasm`]);
}
// snarkjs's worker threads would keep the process alive.
process.exit();
