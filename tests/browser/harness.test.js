// That a case which fails in Chromium fails here too.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { PAGES } from '../../scripts/lib/pages.js';
import { openChromium } from '../open-chromium.js';

test('an error reaches the test, whatever it holds', async (context) => {
  const held = { number: '1', bigint: '[1n]', array: 'BigUint64Array.of(1n)', symbol: 'Symbol()', cycle: 'globalThis' };
  const throwing = ([name, value]) =>
    `export async function ${name}() { throw Object.assign(new Error('with a ${name}'), { actual: ${value} }); }`;
  writeFileSync(join(PAGES, 'failing.js'), Object.entries(held).map(throwing).join('\n'));
  const page = await openChromium();
  context.after(page.close);
  for (const name of Object.keys(held)) await assert.rejects(page.call('failing.js', name), RegExp(`with a ${name}`));
});
