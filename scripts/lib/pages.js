// The pages that run the example, the tests and the benchmarks in a browser. Once built, they need
// only Node, playwright-core and sirv, so they can be copied to a machine with a GPU and no toolchain.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launchChromium } from './chromium.js';
import { serve } from './server.js';
import { ROOT } from './shell.js';

const PAGES = join(ROOT, 'build');

/**
 * Bundles each module, with the built package, into `build/`.
 * @param {string[]} entryPoints Paths from the project's root.
 */
export async function buildPages(entryPoints) {
  const { build } = await import('esbuild');
  await build({
    entryPoints,
    absWorkingDir: ROOT,
    outbase: ROOT,
    outdir: PAGES,
    bundle: true,
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    format: 'esm',
    target: 'es2022',
  });
  mkdirSync(PAGES, { recursive: true });
  writeFileSync(join(PAGES, 'index.html'), '<!doctype html><title>primeshade</title><link rel="icon" href="data:,">');
}

/**
 * Starts a browser, and a server of the built pages.
 * @param {Parameters<typeof launchChromium>[0]} [options]
 */
export async function openPages(options) {
  const [server, browser] = await Promise.all([serve(PAGES), launchChromium(options)]);
  return {
    version: browser.version(),
    /** An empty page, in which `import('/path.js')` loads a built module. */
    async newPage() {
      const page = await browser.newPage();
      await page.goto(server.url);
      return page;
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}
