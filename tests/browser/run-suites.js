// Runs built suites in a browser. A suite's default export maps names to test functions. SUITES=a,b chooses some.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { openPages } from '../../scripts/lib/pages.js';

const FOLDER = new URL('suites/', import.meta.url);
const sharesContext = (file) => /shared-context|doc-examples/.test(readFileSync(new URL(file, FOLDER), 'utf8'));

/** Runs either the suites that share a context, all in one page, or the others, each in its own. */
export async function runSuites({ sharing }) {
  const all = readdirSync(FOLDER).map((file) => file.replace('.js', ''));
  const suites = (process.env.SUITES?.split(',') ?? all).filter((suite) => sharesContext(`${suite}.js`) === sharing);
  const [pages, complaints] = [await openPages(), []];
  let page;
  for (const suite of suites) {
    if (!page || !sharing) {
      await page?.close();
      page = await pages.newPage();
      page.on('pageerror', (error) => complaints.push(error.stack));
      page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
    }
    await test(suite, async (context) => {
      const names = await page.evaluate(
        async ([path, isFull]) => {
          globalThis.FULL_TIER = isFull;
          globalThis.suite = (await import(path)).default;
          return Object.keys(globalThis.suite);
        },
        [`/tests/browser/suites/${suite}.js`, 'PRIMESHADE_FULL' in process.env],
      );
      for (const name of names) {
        await context.test(name, { timeout: 600_000 }, async () => {
          await page.evaluate((name) => globalThis.suite[name](), name);
          assert.deepEqual(complaints.splice(0), []);
        });
      }
    });
  }
  await pages.close();
}
