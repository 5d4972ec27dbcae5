// Running other programs. Their output goes to stderr, which leaves stdout to a script's own result.

import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** Where the scripts keep the programs that they install. */
export const CACHE = join(homedir(), '.cache', 'primeshade');

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(`\nprimeshade: ${message}`);
  process.exit(1);
}

/**
 * Runs a program in the project's root, and says whether it succeeded.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function attempt(program, args, env = {}) {
  const shell = process.platform === 'win32' && ['npm', 'npx'].includes(program);
  return (
    spawnSync(program, args, { cwd: ROOT, stdio: ['ignore', 2, 2], env: { ...process.env, ...env }, shell }).status ===
    0
  );
}

/**
 * Runs a program, and ends this one if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function run(program, args, env) {
  if (!attempt(program, args, env)) fail(`this command failed: ${program} ${args.join(' ')}`);
}

/**
 * What a program prints, or undefined if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function output(program, args, env = {}) {
  const result = spawnSync(program, args, { cwd: ROOT, encoding: 'utf8', env: { ...process.env, ...env } });
  return result.status === 0 ? result.stdout.trim() : undefined;
}

/**
 * Paths from the project's root.
 * @param {string} folder
 * @param {string} ending
 */
export function filesIn(folder, ending) {
  const names = readdirSync(join(ROOT, folder)).filter((name) => name.endsWith(ending));
  return names.map((name) => `${folder}/${name}`);
}

/** @param {string} program */
export function findOnPath(program) {
  const file = process.platform === 'win32' ? `${program}.exe` : program;
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, file))
    .find(existsSync);
}

/**
 * Installs Debian packages where that is allowed, and otherwise says what to run.
 * @param {string[]} packages
 * @param {string} elsewhere What to do on a system without apt.
 */
export function installDebianPackages(packages, elsewhere) {
  if (!findOnPath('apt-get')) fail(elsewhere);
  if (process.getuid?.() !== 0) fail(`run this, and try again: sudo apt-get install ${packages.join(' ')}`);
  run('apt-get', ['update', '-qq']);
  run('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...packages], {
    DEBIAN_FRONTEND: 'noninteractive',
  });
}

/**
 * Installs packages from conda-forge into a folder, and says whether that worked. It needs micromamba.
 * @param {string} folder
 * @param {string[]} packages
 */
export function installCondaPackages(folder, packages) {
  const create = ['create', '--yes', '--quiet', '--prefix', folder, '--channel', 'conda-forge', ...packages];
  return findOnPath('micromamba') !== undefined && attempt('micromamba', create);
}

/**
 * Prints a title, and then how long its work took.
 * @param {string} title
 * @param {() => unknown} work
 */
export async function step(title, work) {
  console.error(`\n== ${title}`);
  const start = performance.now();
  await work();
  console.error(`== ${title}: ${Math.round((performance.now() - start) / 1000)} s`);
}

/**
 * @param {string} packageName
 * @param {string} program
 * @param {string[]} args
 */
export function runPackageProgram(packageName, program, args) {
  run(process.execPath, [join(ROOT, 'node_modules', packageName, 'bin', program), ...args]);
}
