// The other build of the package that `--baseline` names.

import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { PAGES } from '../scripts/lib/pages.js';
import { attempt, fail } from '../scripts/lib/shell.js';

/** Where the baseline's pages are built. */
export const BASELINE_PAGES = join(PAGES, 'baseline');

/**
 * Gives the package's folder.
 * @param {string} argument The tarball's path, as the user typed it.
 */
export function unpackBaseline(argument) {
  // npm runs a script in the project's root, wherever it was started.
  const [tarball, folder] = [resolve(process.env.INIT_CWD ?? '', argument), join(BASELINE_PAGES, 'package')];
  rmSync(BASELINE_PAGES, { recursive: true, force: true });
  mkdirSync(BASELINE_PAGES, { recursive: true });
  if (!attempt('tar', ['-xzf', tarball, '-C', BASELINE_PAGES]) || !existsSync(join(folder, 'dist/groth16.js'))) {
    fail(`${tarball} holds no build of primeshade; expected a tarball from npm pack`);
  }
  return folder;
}
