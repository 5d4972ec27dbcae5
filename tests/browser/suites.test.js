// Runs built suites. A suite's default export maps names to test functions, and the quick tier skips the names in its
// `FULL_ONLY`. SUITES=a,b chooses some, and IN_CHROMIUM=1 runs them there whatever they need. VENDOR=nvidia
// gives them the shaders of that maker's GPUs.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { recentLavapipe } from '../../scripts/lib/lavapipe.js';
import { openRemote } from '../../scripts/lib/remote.js';
import { denoAsPage, nodeAsPage } from '../../scripts/lib/runtimes.js';
import { ROOT } from '../../scripts/lib/shell.js';
import { openChromium } from '../open-chromium.js';
import { IS_FULL, SKIP_IF_QUICK } from '../tier.js';
import { pagesOf } from './needs.js';

const IN_PAGE = 'tests/browser/in-page.js';

/** The full tier runs a suite's cases backwards, so that none can rely on one before it. */
const inTiersOrder = (names) => (IS_FULL ? names.toReversed() : names);

function declaredKernels() {
  const files = readdirSync(join(ROOT, 'shaders'), { recursive: true }).filter((name) => name.endsWith('.wgsl'));
  const kernels = files.filter((name) => /^\/\/ @kernel/m.test(readFileSync(join(ROOT, 'shaders', name), 'utf8')));
  return kernels.map((name) => name.replaceAll('\\', '/').replace('.wgsl', ''));
}

/**
 * The full tier runs every suite in Chromium, and the quick tier takes the fastest place that has what a suite needs.
 * With no GPU, Chromium has only SwiftShader, which takes about ten times as long as Deno does on lavapipe.
 */
function openPage(platform) {
  if (IS_FULL || process.env.IN_CHROMIUM) return openChromium();
  if (platform === 'javascript') return openRemote(nodeAsPage());
  return platform === 'webgpu' && recentLavapipe() ? openRemote(denoAsPage()) : openChromium();
}

async function runSuite(context, page, suite) {
  const globals = { FULL_TIER: IS_FULL, KERNELS: declaredKernels(), VENDOR: process.env.VENDOR };
  const { names, fullOnly } = await page.call(IN_PAGE, 'load', suite, globals);
  for (const name of fullOnly) assert(names.includes(name), `FULL_ONLY has "${name}", which is no case`);
  for (const name of inTiersOrder(names)) {
    const options = { timeout: 600_000, skip: fullOnly.includes(name) && SKIP_IF_QUICK };
    await context.test(name, options, () => page.call(IN_PAGE, 'run', name));
  }
}

for (const { platform, suites } of pagesOf(process.env.SUITES?.split(','))) {
  const page = await openPage(platform);
  for (const suite of suites) await test(suite, (context) => runSuite(context, page, suite));
  await page.close();
}
