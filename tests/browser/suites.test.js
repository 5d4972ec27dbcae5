// Runs the built suites in turn. A suite's default export maps names to test functions.
// SUITES=a,b chooses some.

import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { openPages } from '../../scripts/lib/pages.js';

const all = readdirSync(new URL('suites', import.meta.url)).map((file) => file.replace('.js', ''));
const pages = await openPages();
const complaints = [];

async function watchedPage() {
  const page = await pages.newPage();
  page.on('pageerror', (error) => complaints.push(error.stack));
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
  return page;
}
const sharedPage = await watchedPage();

for (const suite of process.env.SUITES?.split(',') ?? all) {
  await test(suite, async (context) => {
    // wasm memory never shrinks, so measuring it takes a new instance.
    const page = suite === 'memory' ? await watchedPage() : sharedPage;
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
