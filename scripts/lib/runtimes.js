// Finding or installing Firefox, Deno, Bun and workerd. The variables FIREFOX, DENO, OLD_DENO, BUN and WORKERD can
// name them.

import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureChromium, vulkanEnvironment } from './chromium.js';
import { anyLavapipe } from './lavapipe.js';
import { CACHE, findOnPath, installCondaPackages, run } from './shell.js';

/**
 * How to start a runtime on the client of `remote.js`.
 * @typedef {object} Runtime
 * @property {string} program
 * @property {(url: string) => string[]} argumentsFor Takes the address of the client's server.
 * @property {NodeJS.ProcessEnv} env
 * @property {boolean} isBrowser Whether it has to be stopped. The others end by themselves.
 */

const FIREFOX_VERSION = '157';
const FIREFOX_PREFERENCES = {
  'dom.webgpu.enabled': true,
  'gfx.webgpu.ignore-blocklist': true,
  // The pages are on localhost. Whatever else Firefox would fetch goes nowhere.
  'network.dns.disabled': true,
};
/** The modules beside this client leave the package for the runtime to resolve. */
const CLIENT = 'build/unbundled/scripts/lib/remote-client.js';
/** Those beside this one have the package bundled into them, as for a browser. */
const PAGE_CLIENT = 'build/scripts/lib/remote-client.js';
/** Before version 21, Node needs this for `JSON.parse` to give the text of a number, as browsers do. */
const JSON_SOURCE_FLAG = '--harmony-json-parse-with-source';
const DENO_RUN = ['run', '--no-lock', '--allow-read', '--allow-net=localhost'];

function findFirefox() {
  const folder = join(CACHE, `firefox-${FIREFOX_VERSION}`);
  // Not the script in bin/, which would leave the browser running when it is stopped.
  const cached = join(folder, 'bin', 'FirefoxApp', 'firefox');
  if (existsSync(cached) || (installCondaPackages(folder, [`firefox=${FIREFOX_VERSION}`]) && existsSync(cached))) {
    // conda-forge's build takes GTK and ALSA from the system, where Chromium's package puts them.
    ensureChromium();
    return cached;
  }
  return findOnPath('firefox') ?? ['/Applications/Firefox.app/Contents/MacOS/firefox'].find(existsSync);
}

/**
 * Headless.
 * @param {string} [keptProfile] A folder that the caller removes. By default each start has an empty profile.
 * @returns {Runtime | undefined} Undefined if Firefox is missing and cannot be installed.
 */
export function firefox(keptProfile) {
  const program = process.env.FIREFOX ?? findFirefox();
  const argumentsFor = (/** @type {string} */ url) => {
    const profile = keptProfile ?? mkdtempSync(join(tmpdir(), 'primeshade-firefox-'));
    if (!keptProfile) process.once('exit', () => rmSync(profile, { recursive: true, force: true, maxRetries: 5 }));
    const lines = Object.entries(FIREFOX_PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});\n`);
    writeFileSync(join(profile, 'user.js'), lines.join(''));
    return ['--headless', '--no-remote', '--profile', profile, `${url}remote.html`];
  };
  return program ? { program, argumentsFor, env: vulkanEnvironment(), isBrowser: true } : undefined;
}

/**
 * The program in whichever of an npm package's dependencies is for this platform.
 * @param {string} name
 * @param {string} version
 * @param {string} scope
 * @param {string} pathWithin
 */
function fromNpm(name, version, scope, pathWithin) {
  const folder = join(CACHE, `${name}-${version}`);
  const packages = join(folder, 'node_modules', scope);
  if (!existsSync(packages)) {
    const quietly = ['--no-save', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
    run('npm', ['install', ...quietly, '--prefix', folder, `${name}@${version}`]);
  }
  return join(packages, readdirSync(packages)[0] ?? '', pathWithin + (process.platform === 'win32' ? '.exe' : ''));
}

/**
 * @param {string} program
 * @param {NodeJS.ProcessEnv} env
 * @returns {Runtime}
 */
function denoAt(program, env) {
  const argumentsFor = (/** @type {string} */ url) => [...DENO_RUN, CLIENT, url];
  return { program, argumentsFor, env: { ...env, DENO_NO_UPDATE_CHECK: '1' }, isBrowser: false };
}

/** This version names a software adapter only in its description. */
export const deno = () => denoAt(process.env.DENO ?? fromNpm('deno', '2.8.0', '@deno', 'deno'), anyLavapipe());

/**
 * Runs the modules that were built for a page, and fetches relative URLs from their server as a page does.
 * @returns {Runtime}
 */
export const denoAsPage = () => ({
  ...deno(),
  argumentsFor: (url) => [...DENO_RUN, `--location=${url}`, PAGE_CLIENT, url],
});

/**
 * Runs the modules that were built for a page, with no WebGPU.
 * @returns {Runtime}
 */
export const nodeAsPage = () => ({
  program: process.execPath,
  argumentsFor: (url) => [...('rawJSON' in JSON ? [] : [JSON_SOURCE_FLAG]), PAGE_CLIENT, url],
  env: {},
  isBrowser: false,
});

/** This version has no `device.lost`. */
export const oldDeno = () =>
  denoAt(process.env.OLD_DENO ?? fromNpm('deno', '2.5.7', '@deno', 'deno'), vulkanEnvironment());

/** @returns {Runtime} */
export function bun() {
  const program = process.env.BUN ?? fromNpm('bun', '1.5.0', '@oven', 'bin/bun');
  return { program, argumentsFor: (url) => [CLIENT, url], env: vulkanEnvironment(), isBrowser: false };
}

/** The program that runs Cloudflare Workers. */
export const workerd = () => process.env.WORKERD ?? fromNpm('workerd', '1.20261217.1', '@cloudflare', 'bin/workerd');
