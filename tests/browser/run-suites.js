// Runs built suites in a browser. A suite's default export maps names to test functions. SUITES=a,b chooses some.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openPages } from '../../scripts/lib/pages.js';
import { ROOT } from '../../scripts/lib/shell.js';
import { trackGpuWork } from './idle.js';

const IS_FULL = 'PRIMESHADE_FULL' in process.env;
const FOLDER = new URL('suites/', import.meta.url);
const sharesContext = (file) => /shared-context|doc-examples/.test(readFileSync(new URL(file, FOLDER), 'utf8'));

/** The full tier runs suites and their cases backwards, so that none can rely on one before it. */
const inTiersOrder = (names) => (IS_FULL ? names.toReversed() : names);

function declaredKernels() {
  const files = readdirSync(join(ROOT, 'src'), { recursive: true }).filter((name) => name.endsWith('.rs'));
  const source = files.map((name) => readFileSync(join(ROOT, 'src', name), 'utf8')).join('');
  return Array.from(source.matchAll(/= kernel!\("(.*?)"/g), (match) => match[1]);
}

/** Runs either the suites that share a context, all in one page, or the others, each in its own. */
export async function runSuites({ sharing }) {
  const all = inTiersOrder(readdirSync(FOLDER).map((file) => file.replace('.js', '')));
  const suites = (process.env.SUITES?.split(',') ?? all).filter((suite) => sharesContext(`${suite}.js`) === sharing);
  const [pages, complaints] = [await openPages(), []];
  let page;
  for (const suite of suites) {
    if (!page || !sharing) {
      await page?.close();
      page = await pages.newPage();
      page.on('pageerror', (error) => complaints.push(error.stack));
      page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
      await page.evaluate(trackGpuWork);
    }
    await test(suite, async (context) => {
      const names = await page.evaluate(
        async ([path, globals]) => {
          Object.assign(globalThis, globals);
          globalThis.suite = (await import(path)).default;
          return Object.keys(globalThis.suite);
        },
        [`/tests/browser/suites/${suite}.js`, { FULL_TIER: IS_FULL, KERNELS: declaredKernels() }],
      );
      for (const name of inTiersOrder(names)) {
        await context.test(name, { timeout: 600_000 }, async () => {
          await page.evaluate(() => globalThis.untilGpuIsIdle());
          await page.evaluate((name) => globalThis.suite[name](), name);
          assert.deepEqual(complaints.splice(0), []);
        });
      }
    });
  }
  await pages.close();
}
