// One blob's cell proofs take SwiftShader minutes from a new page, and lavapipe an eighth of that. Only Deno runs on
// lavapipe, so the quick tier tests KZG there. The variables RUNTIMES and CASES are patterns that choose some.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsSwiftShader } from '../../scripts/lib/chromium.js';
import { openPages } from '../../scripts/lib/pages.js';
import { openRemote } from '../../scripts/lib/remote.js';
import { deno, firefox } from '../../scripts/lib/runtimes.js';
import { IS_FULL, SKIP_IF_QUICK } from '../tier.js';

const CASES = 'tests/kzg/cases.js';
const FULL_ONLY =
  /inside the domain|cells and their proofs|one bad member|ProofBatch refuses|^prepare gives|^a prepared|^changing its|^its verifiers|^asked about/;

async function openChromium() {
  const pages = await openPages();
  const page = await pages.newPage();
  const inPage = async ([module, name, args]) => (await import(`/${module}`))[name](...args);
  return { call: (module, name, ...args) => page.evaluate(inPage, [module, name, args]), close: () => pages.close() };
}

const skip = needsSwiftShader() && 'it needs a GPU';
const RUNTIMES = [
  ['Deno 2.8', () => openRemote(deno()), false],
  ['Chromium', openChromium, skip],
  [
    'Firefox',
    () => openRemote(firefox()),
    skip || (!firefox() && 'it could not be installed; set FIREFOX to its path'),
  ],
];

for (const [title, open, skip] of RUNTIMES) {
  await test(`KZG in ${title}`, {
    skip: skip || (!title.match(process.env.RUNTIMES) && 'RUNTIMES leaves it out'),
  }, async (context) => {
    const remote = await open();
    try {
      const names = (await remote.call(CASES, 'names', IS_FULL)).filter((name) => name.match(process.env.CASES));
      assert(names.length > 0);
      for (const name of names) {
        const options = { timeout: 600_000, skip: FULL_ONLY.test(name) && SKIP_IF_QUICK };
        await context.test(name, options, () => remote.call(CASES, 'run', name));
      }
    } finally {
      await remote.close();
    }
  });
}
