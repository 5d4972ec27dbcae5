// circom's compiler, from npm.

import { run } from './shell.js';

/**
 * Writes `<name>.r1cs` and `<name>_js/<name>.wasm` into a folder. Both paths are from the project's root.
 * @param {string} source
 * @param {string} folder
 * @param {{ flags?: string[], compiler?: string }} [options] All three packages name their command
 * `circom2`, so npx cannot choose between them.
 */
export function compileCircuit(source, folder, { flags = [], compiler = 'circom2' } = {}) {
  run(process.execPath, [`node_modules/${compiler}/cli.js`, source, '--r1cs', '--wasm', ...flags, '-o', folder]);
}
