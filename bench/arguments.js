// The benchmark's command line.

import { parseArgs } from 'node:util';
import { fail } from '../scripts/lib/shell.js';

export const USAGE =
  'usage: npm run bench -- [--json] [--quick] [--firefox] [--baseline TARBALL] [group…], where a group may be the start of a name';

export function readArguments() {
  try {
    const flag = /** @type {const} */ ({ type: 'boolean' });
    const options = /** @type {const} */ ({ json: flag, quick: flag, firefox: flag, baseline: { type: 'string' } });
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    return fail(`${error instanceof Error ? error.message : error}\n${USAGE}`);
  }
}
