// Drives every panel of the built demo page, which is served under a path that it does not know.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { bls12_381 } from '@noble/curves/bls12-381.js';
import { openPages } from '../../scripts/lib/pages.js';
import { IS_FULL, SKIP_IF_QUICK } from '../tier.js';

const GOLDILOCKS = 2n ** 64n - 2n ** 32n + 1n;

const pages = await openPages();
after(pages.close);
const page = await pages.newPage();
await page.setViewportSize({ width: 360, height: 740 });
page.setDefaultTimeout(300_000);
const complaints = [];
page.on('pageerror', (error) => complaints.push(error.stack));
await page.goto(`${page.url()}demo/`);

const statusOf = (panel) => page.locator(`#${panel} .status`).textContent();
const column = (panel, number) => page.locator(`#${panel} td:nth-child(${number})`).allTextContents();

/** Fills a panel's form, sends it by keyboard, and gives the status that it ends with. */
async function submit(panel, values) {
  for (const [name, value] of Object.entries(values)) {
    const control = page.locator(`#${panel} [name=${name}]`);
    await (name.length === 1 ? control.fill(value) : control.selectOption(value));
  }
  await page.locator(`#${panel} [type=submit]:enabled`).press('Enter');
  await page.locator(`#${panel} progress`).waitFor({ state: 'hidden' });
  return statusOf(panel);
}

test('Your GPU gives the adapter, the limits and the self-test, and warns of software', async () => {
  await page.getByText(/passed in \d/).waitFor();
  const isSoftware = await page.evaluate(async () => (await navigator.gpu.requestAdapter()).info.isFallbackAdapter);
  assert.match(await statusOf('gpu'), isSoftware ? /software.*times mean nothing/ : /works/);
  assert((await column('gpu', 1)).includes('maxStorageBufferBindingSize'));
});

test('without WebGPU the page says why, and what to try', async () => {
  const other = await pages.newPage();
  try {
    await other.route('**/worker.js', async (route) => {
      const body = `delete WorkerNavigator.prototype.gpu;${await (await route.fetch()).text()}`;
      await route.fulfill({ body, contentType: 'text/javascript' });
    });
    await other.goto(page.url());
    assert.match(await other.locator('#gpu .bad').textContent(), /WebGPU is not available here; use a current/);
    assert.equal(await other.locator('[type=submit]:enabled').count(), 0);
  } finally {
    await other.close();
  }
});

test('Try it computes, and keeps typed text as text', async () => {
  assert.match(await submit('try', { operation: 'ntt', a: '\n 0X0A,\n\n3 ' }), /equal BigInt/);
  assert.deepEqual(await column('try', 3), ['13', '7']);
  await submit('try', { operation: 'product', a: '1 2', b: '3,-4' });
  assert.deepEqual(await column('try', 4), ['3', '2', String(GOLDILOCKS - 8n)]);
  await submit('try', { operation: 'negation', a: '0' });
  assert.deepEqual([...(await column('try', 3)), ...(await column('try', 4))].map(BigInt), [
    9n * bls12_381.fields.Fp.ORDER,
    0n,
  ]);

  const methods = await page.locator('#try optgroup:last-child option').evaluateAll((all) => all.map((it) => it.value));
  assert.equal(methods.length, 8);
  for (const operation of methods)
    assert.match(await submit('try', { operation, a: '255 7', b: '1 9' }), /equal BigInt/);
  assert.match(await submit('try', { operation: 'addMod', b: '1' }), /a has 2 values and b has 1/);
  assert.match(await submit('try', { b: `1\n0x${'f'.repeat(64)}` }), /Value 2 of b, on line 2, .* not below secp256k1/);
  assert.match(await submit('try', { a: '1 <img/src=x>' }), /Value 2 of a, on line 1, is “<img\/src=x>”/);
  assert.equal(await page.locator('#try img').count(), 0);
  assert.equal(await page.inputValue('#try [name=a]'), '1 <img/src=x>');
});

test('Race cancels, sweeps, charts, exports and loads', async () => {
  await page.selectOption('#race [name=logSize]', '20');
  await page.click('#race [type=submit]');
  await page.press('#race [name=cancel]', 'Enter');
  assert.equal(await statusOf('race'), 'Cancelled.');

  const operations = [
    ...(IS_FULL ? ['bn254-g1-msm', 'bn254-ntt', 'bls12_381-neg-lazy', 'secp256k1-square'] : []),
    'goldilocks-ntt',
  ];
  for (const operation of operations) {
    assert.match(await submit('race', { operation, logSize: '8' }), /^Resident, the GPU .* With copies, .* matched/);
  }
  assert(await page.locator('#race canvas').isVisible());
  const [download] = await Promise.all([page.waitForEvent('download'), page.click('[name=export]')]);
  const { results } = JSON.parse(readFileSync(await download.path(), 'utf8'));
  assert.deepEqual(
    results
      .slice(-4)
      .map((row) => [row.backend, row.size, row.verified, 'residentMs' in row, row.withCopiesMs.median > 0]),
    [64, 256].flatMap((size) => [
      ['browser', size, true, true, true],
      ['noble-curves', size, true, false, true],
    ]),
  );

  const load = async (name, text) => {
    await page.setInputFiles('[type=file]', { name, mimeType: 'application/json', buffer: Buffer.from(text) });
    return page.locator('#race .status', { hasText: name }).textContent();
  };
  const row = {
    backend: '<b>cuda</b>',
    operation: 'goldilocks-ntt',
    size: 1024,
    verified: true,
    residentMs: { median: 0.5 },
  };
  assert.match(await load('a.json', `\ufeff${JSON.stringify({ results: [row] })}\r\n`), /1 are for this work/);
  assert.match(await load('b.json', '| operation |'), /is not JSON/);
  assert.match(await load('c.json', JSON.stringify({ results: [row, null] })), /no verified time in result 2/);
  assert((await column('race', 1)).includes('<b>cuda</b> (file), resident'));
});

test('the Semaphore proof verifies beside that of snarkjs', { skip: SKIP_IF_QUICK }, async () => {
  assert.match(await submit('proof', { depth: '32' }), /^Both proofs verify/);
  assert.deepEqual(await column('proof', 1), ['root', 'nullifier', 'pi_a', 'pi_b', 'pi_c']);
});

test('a commitment gives its root', { skip: SKIP_IF_QUICK }, async () => {
  assert.match(await submit('commit', { logRows: '6', hash: 'blake3' }), /hash along their paths to the root/);
  assert.match(String(await column('commit', 1)), /^[0-9a-f]{64}$/);
});

test('with every result showing, the page fits a phone, follows the colour scheme and has thrown nothing', async () => {
  await submit('try', { operation: 'negation', a: '1' });
  await page.locator('details').evaluateAll((all) => all.map((details) => details.toggleAttribute('open', true)));
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  assert.notEqual(await background(), light);
  assert.deepEqual(complaints, []);
});
