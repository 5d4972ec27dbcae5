// Installs the npm dependencies if they are missing or stale, and builds the package.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run } from './lib/shell.js';

/** @param {string} path */
const changedAt = (path) => statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']);
}
await import('./build.js');
