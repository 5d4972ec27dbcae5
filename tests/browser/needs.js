// What each suite needs. That decides where it runs, and with which others.

import { basename } from 'node:path';
import { fail, filesIn } from '../../scripts/lib/shell.js';

/**
 * @typedef {object} Needs
 * @property {'browser' | 'webgpu' | 'javascript'} platform The least that it needs. A suite needs a browser if it tests
 * a browser's own behaviour, such as its caches, workers and errors, or its shader compiler.
 * @property {boolean} [ownPage] Whether it must start with no device and no wasm module, as for watching them or for
 * breaking them. The others share a page, and the device of `shared-context.js`, on which each kernel compiles once.
 */

/** @type {Record<string, Needs>} */
const NEEDS = {
  api: { platform: 'browser', ownPage: true },
  background: { platform: 'webgpu' },
  'bad-input': { platform: 'browser', ownPage: true },
  bytewise: { platform: 'webgpu' },
  'drop-in-files': { platform: 'browser' },
  'drop-in': { platform: 'browser' },
  families: { platform: 'browser' },
  faults: { platform: 'browser', ownPage: true },
  fields: { platform: 'webgpu' },
  'groth16-examples': { platform: 'browser' },
  hook: { platform: 'browser' },
  jobs: { platform: 'webgpu' },
  limits: { platform: 'webgpu' },
  memory: { platform: 'browser', ownPage: true },
  msm: { platform: 'webgpu' },
  'own-wasm': { platform: 'browser', ownPage: true },
  'packed-routes': { platform: 'browser' },
  packed: { platform: 'webgpu' },
  phones: { platform: 'browser' },
  'plonky3-batches': { platform: 'webgpu', ownPage: true },
  'plonky3-faults': { platform: 'webgpu', ownPage: true },
  plonky3: { platform: 'webgpu', ownPage: true },
  points: { platform: 'webgpu' },
  polynomials: { platform: 'webgpu' },
  profiles: { platform: 'webgpu', ownPage: true },
  provers: { platform: 'webgpu' },
  'random-values': { platform: 'webgpu' },
  refusals: { platform: 'webgpu' },
  'self-tests': { platform: 'webgpu', ownPage: true },
  sources: { platform: 'browser' },
  stark: { platform: 'webgpu' },
  transforms: { platform: 'webgpu' },
  'typed-numbers': { platform: 'javascript' },
  uploads: { platform: 'browser', ownPage: true },
  verifier: { platform: 'javascript' },
  witness: { platform: 'browser', ownPage: true },
  'written-examples': { platform: 'webgpu' },
};

/**
 * Groups suites into the pages that run them. Outside a browser, a page is a process.
 * @param {string[]} [suites] By default, all that are in the folder, so that none is left out for want of an entry above.
 */
export function pagesOf(suites = filesIn('tests/browser/suites', '.js').map((path) => basename(path, '.js'))) {
  /** @type {Map<string, { name: string, platform: Needs['platform'], suites: string[] }>} */
  const pages = new Map();
  for (const suite of suites) {
    const { platform, ownPage } = NEEDS[suite] ?? fail(`tests/browser/needs.js has no entry for the suite "${suite}"`);
    const name = ownPage ? suite : `shared ${platform}`;
    pages.set(name, { name, platform, suites: [...(pages.get(name)?.suites ?? []), suite] });
  }
  return [...pages.values()];
}
