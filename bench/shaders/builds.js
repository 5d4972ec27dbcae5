// Bundles the capture with this build of the package and with any baseline's, and runs it.

import { copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { buildPages, buildWithOtherPackage, PAGES } from '../../scripts/lib/pages.js';
import { openRemote } from '../../scripts/lib/remote.js';
import { denoAsPage } from '../../scripts/lib/runtimes.js';
import { ROOT } from '../../scripts/lib/shell.js';
import { writeTrustedSetup } from '../../scripts/lib/trusted-setup.js';
import { BASELINE_PAGES, unpackBaseline } from '../baseline.js';

/** It holds the jobs' keys, and then each shader beside all that its compiler printed. */
export const SHADERS_FOLDER = join(PAGES, 'shaders');

const CAPTURE = 'bench/shaders/capture';
const KEYS = {
  'key.zkey': 'node_modules/@zk-kit/semaphore-artifacts/semaphore-1.zkey',
  'key.pkey': 'tests/stored-keys/bn254-version-1.pkey',
};

/** @param {string | undefined} baseline A tarball. */
export async function buildCapture(baseline) {
  rmSync(SHADERS_FOLDER, { recursive: true, force: true });
  mkdirSync(SHADERS_FOLDER, { recursive: true });
  for (const [name, source] of Object.entries(KEYS)) copyFileSync(join(ROOT, source), join(SHADERS_FOLDER, name));
  writeTrustedSetup();
  await buildPages([`${CAPTURE}.ts`]);
  if (baseline === undefined) return;
  await buildWithOtherPackage({ modules: [`${CAPTURE}.ts`], sites: [] }, unpackBaseline(baseline), BASELINE_PAGES);
}

/**
 * @param {{ vendor: string, architecture: string }} adapter What the package is told that it runs on.
 * @param {'' | 'baseline/'} build
 * @returns {Promise<import('./capture.js').Capture>}
 */
export async function captureShaders({ vendor, architecture }, build) {
  const remote = await openRemote(denoAsPage());
  try {
    return await remote.call(`${build}${CAPTURE}.js`, 'capture', vendor, architecture);
  } finally {
    await remote.close();
  }
}
