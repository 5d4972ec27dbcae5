// Finding or installing a Rust toolchain that can build for wasm.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { attempt, CACHE, fail, findOnPath, installCondaPackages, output, run } from './shell.js';

export const WASM_TARGET = 'wasm32-unknown-unknown';

/** conda-forge has no wasm library for some releases, so this names one that has it. */
const CONDA_RUST = '1.96.0';
const CONDA_PREFIX = join(CACHE, `rust-${CONDA_RUST}`);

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
  if (installCondaPackages(CONDA_PREFIX, packages) && buildsWasm(conda)) return conda;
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

/**
 * Builds a package of the workspace for wasm, and gives the module's path.
 * @param {string} name
 * @param {string[]} [cargoArguments]
 * @param {{ profile: string, RUSTFLAGS?: string }} [settings] The default makes it small.
 */
export function buildWasm(name, cargoArguments = [], { profile, ...flags } = { profile: 'wasm' }) {
  const env = { ...wasmToolchain(), ...flags };
  const library = ['--package', name, '--lib', '--crate-type', 'cdylib', '--profile', profile, '--target', WASM_TARGET];
  run('cargo', ['rustc', '--quiet', '--locked', ...library, ...cargoArguments], env);
  return join(targetFolder(env), WASM_TARGET, profile, `${name.replaceAll('-', '_')}.wasm`);
}

/**
 * Writes `<name>.js` and `<name>_bg.wasm` into a folder.
 * @param {string} module
 * @param {string} folder
 */
export function generateGlue(module, folder, name = 'glue') {
  run(
    'cargo',
    ['run', '--quiet', '--locked', '--package', 'primeshade-bindgen', '--', module, folder, name],
    wasmToolchain(),
  );
}
