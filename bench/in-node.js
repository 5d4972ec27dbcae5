// Calls an export of a built module in a new Node process, whose working folder is `build/`.

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { vulkanEnvironment } from '../scripts/lib/chromium.js';
import { outcomeOf } from '../scripts/lib/outcome.js';
import { PAGES } from '../scripts/lib/pages.js';
import { cacheEnvironment } from './browsers.js';

const THIS_FILE = fileURLToPath(import.meta.url);

/** @type {import('./browsers.js').InBrowser} */
export async function inNode({ module, name, args = [], profile }) {
  const call = JSON.stringify({ url: pathToFileURL(join(PAGES, module)).href, name, args });
  const env = { ...process.env, ...vulkanEnvironment(), ...cacheEnvironment(profile) };
  // Whatever the child prints goes to stderr, which leaves stdout to the results.
  const child = fork(THIS_FILE, [call], { cwd: PAGES, env, stdio: ['ignore', 2, 2, 'ipc'] });
  const [outcome] = await Promise.race([once(child, 'message'), once(child, 'disconnect')]);
  // snarkjs's workers would keep it alive.
  child.kill();
  if (!outcome || outcome.error !== undefined) throw new Error(outcome?.error ?? `Node ended before ${module} had`);
  return { value: outcome.value, driver: `Node ${process.versions.node}` };
}

if (process.argv[1] === THIS_FILE) process.send?.(await outcomeOf(JSON.parse(process.argv[2] ?? '')));
