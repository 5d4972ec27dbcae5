// The tasks that check the source itself: format, lint, types, the crate's package and its documented examples.

import { WASM_TARGET, wasmToolchain } from '../lib/rust.js';
import { nativeDriver } from './tier.js';

/** @typedef {import('../lib/scheduler.js').Task} Task */

/**
 * @param {string} name
 * @param {string} subcommand
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {Task}
 */
function cargo(name, subcommand, args, env = {}) {
  return { name, command: ['cargo', subcommand, '--quiet', '--locked', ...args], env, usesCargo: true };
}

/** @type {(name: string, args: string[], env?: NodeJS.ProcessEnv) => Task} */
const clippy = (name, args, env) => cargo(`clippy ${name}`, 'clippy', [...args, '--', '--deny', 'warnings'], env);

/** @type {(name: string, args: string[]) => Task} */
const clippyForWasm = (name, args) => clippy(name, [...args, '--target', WASM_TARGET], wasmToolchain());

/** @type {Task[]} */
export const LINTS = [
  { name: 'rustfmt', command: ['cargo', 'fmt', '--all', '--check'] },
  { name: 'biome', command: ['npx', 'biome', 'ci', '--error-on-warnings'] },
  { name: 'tsc', command: ['npx', 'tsc'] },
  clippy('workspace', ['--workspace', '--all-targets']),
  clippyForWasm('npm', ['--features', 'npm']),
  clippyForWasm('npm verifier', ['--package', 'primeshade-host', '--features', 'npm']),
  clippyForWasm('npm plonky3', ['--package', 'primeshade-plonky3', '--features', 'npm']),
  clippyForWasm('npm tools', ['--package', 'primeshade-tools', '--features', 'npm']),
  clippyForWasm('circuit runtime', ['--package', 'primeshade-runtime', '--features', 'machine']),
  clippyForWasm('examples', ['--package', 'own-wasm', '--package', 'bench-starks']),
  { name: 'crate package', command: [process.execPath, 'scripts/testing/check-crates.js'], usesCargo: true },
  cargo('rust docs', 'test', ['--workspace', '--doc'], nativeDriver()),
];
