// Calls an export of a built module in a new browser.

import { callInPage, openPages } from '../scripts/lib/pages.js';
import { openRemote } from '../scripts/lib/remote.js';
import { firefox } from '../scripts/lib/runtimes.js';
import { fail, output } from '../scripts/lib/shell.js';

/**
 * @typedef {object} Call
 * @property {string} module Its path in `build/`.
 * @property {string} name
 * @property {unknown[]} [args]
 * @property {string} [profile] A folder for the browser's caches and the driver's. Without it the profile is empty, and the
 * driver has no cache.
 * @property {number} [port] That of the page's origin.
 */

/** @typedef {(call: Call) => Promise<{ value: unknown, driver: string }>} InBrowser */

/**
 * For NVIDIA's and Mesa's drivers.
 * @param {string | undefined} folder
 * @returns {Record<string, string>}
 */
export function cacheEnvironment(folder) {
  if (folder === undefined) return { __GL_SHADER_DISK_CACHE: '0', MESA_SHADER_CACHE_DISABLE: 'true' };
  return { __GL_SHADER_DISK_CACHE: '1', __GL_SHADER_DISK_CACHE_PATH: folder, MESA_SHADER_CACHE_DIR: folder };
}

/** @type {InBrowser} */
export async function inChromium({ module, name, args = [], profile, port }) {
  const pages = await openPages({ env: cacheEnvironment(profile), profile, port });
  try {
    const value = await callInPage(await pages.newPage(), { module, name, args });
    return { value, driver: `Chromium ${pages.version}` };
  } finally {
    await pages.close();
  }
}

/** @type {InBrowser} */
export async function inFirefox({ module, name, args = [], profile, port }) {
  const runtime = firefox(profile) ?? fail('install Firefox, or set FIREFOX to its path');
  const remote = await openRemote(runtime, cacheEnvironment(profile), port);
  try {
    const driver = output(runtime.program, ['--version']) ?? 'Firefox';
    return { value: await remote.call(module, name, ...args), driver };
  } finally {
    await remote.close();
  }
}
