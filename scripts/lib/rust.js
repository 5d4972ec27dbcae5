// Finding or installing a Rust toolchain that can build for wasm.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { attempt, fail, findOnPath, output } from './shell.js';

export const WASM_TARGET = 'wasm32-unknown-unknown';

/** conda-forge has no wasm library for some releases, so this names one that has it. */
const CONDA_RUST = '1.96.0';
const CONDA_PREFIX = join(homedir(), '.cache', 'primeshade', `rust-${CONDA_RUST}`);

/** @param {NodeJS.ProcessEnv} env */
function buildsWasm(env) {
  const library = output('rustc', ['--print', 'target-libdir', '--target', WASM_TARGET], env);
  return library !== undefined && existsSync(library);
}

/**
 * The environment in which `cargo` builds for wasm.
 * @returns {NodeJS.ProcessEnv}
 */
export function wasmToolchain() {
  const conda = { PATH: join(CONDA_PREFIX, 'bin') + delimiter + process.env.PATH };
  if (buildsWasm({})) return {};
  if (buildsWasm(conda)) return conda;
  if (findOnPath('rustup') && attempt('rustup', ['target', 'add', WASM_TARGET]) && buildsWasm({})) return {};

  const packages = [`rust=${CONDA_RUST}`, `rust-std-${WASM_TARGET}=${CONDA_RUST}`];
  const create = ['create', '--yes', '--quiet', '--prefix', CONDA_PREFIX, '--channel', 'conda-forge', ...packages];
  if (findOnPath('micromamba') && attempt('micromamba', create) && buildsWasm(conda)) return conda;
  return fail(`the build needs Rust from https://rustup.rs. Then run: rustup target add ${WASM_TARGET}`);
}

/**
 * Where cargo puts what it builds.
 * @param {NodeJS.ProcessEnv} env
 * @returns {string}
 */
export function targetFolder(env) {
  const metadata = output('cargo', ['metadata', '--no-deps', '--format-version', '1'], env);
  return JSON.parse(metadata ?? fail('cargo cannot read Cargo.toml')).target_directory;
}
