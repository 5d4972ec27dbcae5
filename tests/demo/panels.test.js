// Each panel at its work, but for Race and Your circuit.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { bls12_381 } from '@noble/curves/bls12-381.js';
import { needsSwiftShader } from '../../scripts/lib/chromium.js';
import { IS_FULL, SKIP_IF_QUICK } from '../tier.js';
import { built, file, nativeBench, visit, visitQuickly } from './visitor.js';

const GOLDILOCKS = 2n ** 64n - 2n ** 32n + 1n;

test('Your GPU gives the adapter, the limits and the self-test, and loads no other panel', async (context) => {
  const { page, panel, requests } = await visit(context);
  const isSoftware = await page.evaluate(async () => (await navigator.gpu.requestAdapter()).info.isFallbackAdapter);
  assert.match(await panel('gpu').finished(), isSoftware ? /software.*times mean nothing/ : /works/);
  assert.match(await panel('gpu').find('.figures').textContent(), /passed in \d/);
  assert((await panel('gpu').column(1)).includes('maxStorageBufferBindingSize'));

  const named = requests.map((request) => /([^/]*?)(-\w{8})?\.\w+$/.exec(request.url())?.[1]);
  assert.deepEqual([...new Set(named)].filter((name) => name && !['chunk', 'icon'].includes(name)).sort(), [
    'demo',
    'inspect',
    'main',
    'worker',
  ]);
  const scripts = requests.map((request) => new URL(request.url()).pathname).filter((path) => path.endsWith('.js'));
  assert(scripts.reduce((bytes, path) => bytes + built(path).buffer.length, 0) < 1_000_000);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  assert.notEqual(await background(), light);
});

test('a size that is chosen during the self-test stays, and the others suit a software adapter', async (context) => {
  let release;
  const { panel } = await visit(context, { inWorkers: new Promise((resolve) => (release = resolve)) });
  await panel('race').fill({ logSize: '14' });
  release(`
    const { requestAdapter } = GPU.prototype;
    GPU.prototype.requestAdapter = async function (options) {
      const info = { vendor: '', architecture: '', device: '', description: '', isFallbackAdapter: true, subgroupMinSize: 4, subgroupMaxSize: 128 };
      return Object.defineProperty(await requestAdapter.call(this, options), 'info', { value: info });
    }`);
  assert.match(await panel('gpu').finished(), /software/);
  assert.equal(await panel('race').find('[name=logSize]').inputValue(), '14');
  assert.equal(await panel('proof').find('[name=depth]').inputValue(), '1');
  assert.match(await panel('proof').find('pre:visible').textContent(), /depth = 1;/);
});

test('Try it computes, counts what it read, and keeps typed text as text', async (context) => {
  const { submit, column, find, fill } = (await visitQuickly(context)).panel('try');
  assert.match(await submit({ operation: 'ntt', a: '\n 0X0A,\n\n3 ' }), /^Read 2 values of a\. .* equal BigInt/);
  assert.deepEqual(await column(3), ['13', '7']);
  assert.match(
    await submit({ operation: 'product', a: "1'000 2", b: '(3,–4)' }),
    /^Read 2 values of a and 2 values of b/,
  );
  assert.deepEqual(await column(4), ['3000', String(GOLDILOCKS - 3994n), String(GOLDILOCKS - 8n)]);
  await submit({ operation: 'negation', a: '0' });
  assert.deepEqual([await column(3), await column(4)], [[`0x${(9n * bls12_381.fields.Fp.ORDER).toString(16)}`], ['0']]);

  const methods = await find('optgroup:last-child option').evaluateAll((all) => all.map((it) => it.value));
  assert.equal(methods.length, 8);
  for (const operation of IS_FULL ? methods : ['addMod']) {
    assert.match(await submit({ operation, a: '255, 7', b: '1 9' }), /equal BigInt/);
    if (operation === 'addMod') assert.deepEqual(await column(4), ['256', '16']);
  }
  await fill({ operation: 'addChain', a: '001,002,003' });
  assert.match(await find('.hint').textContent(), /^r = a \+ b, and then 1,000 times/);
  assert.equal(await find('#count-a').textContent(), '3 values');

  assert.match(await submit({ operation: 'addMod', a: '1 2', b: '1' }), /a has 2 values and b has 1/);
  assert.match(await submit({ b: `1\n0x${'f'.repeat(64)}` }), /Value 2 of b, on line 2, .* not below secp256k1/);
  for (const a of ['-1,000', '1 000 000', '4,294,967,296']) assert.match(await submit({ a }), /thousands separators/);
  assert.match(await submit({ a: '1,,3' }), /Value 2 of a, on line 1, is empty/);
  assert.match(await submit({ a: '1 <img/src=x>' }), /Value 2 of a, on line 1, is “<img\/src=x>”/);
  assert.equal(await find('img').count(), 0);
  assert.equal(await find('[name=a]').inputValue(), '1 <img/src=x>');
});

test('the manual opens beside the page, and after Back the form, its boxes and its code agree', async (context) => {
  const { page, panel } = await visitQuickly(context);
  await panel('try').fill({ operation: 'product', b: '9' });
  const [manual] = await Promise.all([
    page.waitForEvent('popup'),
    page.getByRole('link', { name: 'The manual' }).press('Enter'),
  ]);
  await manual.getByRole('heading', { name: 'primeshade' }).waitFor();
  await page.getByRole('link', { name: 'their own licences' }).press('Enter');
  await page.waitForURL(/licences/);
  await page.goBack();
  await panel('try').find('[name=b]').waitFor({ timeout: 20_000 });
  assert.equal(await panel('try').find('[name=operation]').inputValue(), 'product');
  assert.equal(await panel('try').find('#count-b').textContent(), '1 value');
  assert.match(await panel('try').find('pre:visible').textContent(), /a\.ntt\(\)\.mul/);
});

test('a result says what produced it, and is green only while the form does too', async (context) => {
  const commit = (await visitQuickly(context)).panel('commit');
  const state = async () => [await commit.find('.good').count(), await commit.find('.source').textContent()];
  await commit.start({ logRows: '6', hash: 'blake3' });
  await commit.fill({ hash: 'poseidon2' });
  assert.match(await commit.finished(), /changed since the last run \(Rows: 2⁶ · Hash: BLAKE3\)/);
  assert.deepEqual(await state(), [0, 'An earlier result · Rows: 2⁶ · Hash: BLAKE3']);

  await commit.fill({ hash: 'blake3' });
  assert.deepEqual(await state(), [1, 'Rows: 2⁶ · Hash: BLAKE3']);
  assert.match(await commit.status(), /hash along their paths to the root/);
  const [root] = await commit.column(1);
  assert.match(root, /^[0-9a-f]{64}$/);

  await commit.start({ logRows: '16', hash: 'poseidon2' });
  await commit.find('[name=cancel]').press('Enter');
  assert.equal(await commit.finished(), 'Cancelled.');
  assert.deepEqual(
    [await state(), await commit.column(1)],
    [[0, 'An earlier result · Rows: 2⁶ · Hash: BLAKE3'], [root]],
  );
});

test('the Semaphore proof verifies beside that of snarkjs', { skip: SKIP_IF_QUICK }, async (context) => {
  const { submit, column } = (await visitQuickly(context)).panel('proof');
  assert.match(await submit({ depth: '32' }), /^Both proofs verify/);
  assert.deepEqual(await column(1), ['root', 'nullifier', 'pi_a', 'pi_b', 'pi_c']);
});

test('blobs get the commitments and proofs of kzg-wasm', { skip: SKIP_IF_QUICK }, async (context) => {
  const { submit, find } = (await visitQuickly(context)).panel('kzg');
  // SwiftShader takes minutes over each.
  const blobs = needsSwiftShader() ? 1 : 6;
  assert.match(await submit({ blobs: String(blobs) }), /^Every commitment and proof verifies, and equals kzg-wasm’s/);
  const cells = await find('details td').allTextContents();
  assert.equal(new Set(cells).size, 2 * blobs);
  assert.match(cells.join(' '), /^(0x[0-9a-f]{96} 0x01[0-9a-f]{62} ?)+$/);
});

test('a whole STARK is saved as files that verify outside the page', async (context) => {
  const { submit, find, save } = (await visitQuickly(context)).panel('stark');
  const options = { hash: IS_FULL ? 'poseidon2' : 'blake3', hiding: IS_FULL };
  assert.match(await submit({ logRows: '8', hash: options.hash, hiding: String(options.hiding) }), /verifier accepts/);

  let [x, y] = [1n, 7n];
  for (let row = 1; row < 256; row++) [x, y] = [(x ** 3n + y) % 2130706433n, x];
  assert.equal(await find('dd').last().textContent(), String(x));
  const [air, proof] = [(await save('air.json')).text, readFileSync((await save('proof.bin')).path)];
  const { verifyStark } = await import('primeshade/plonky3');
  assert.equal(await verifyStark(air, proof, [x], { ...options, rows: 256 }), true);
});

test('a device report has each kind of work within a minute, or says why not', {
  skip: SKIP_IF_QUICK,
}, async (context) => {
  const { submit, save } = (await visitQuickly(context)).panel('report');
  const start = performance.now();
  const status = await submit();
  assert(performance.now() - start < 60_000);
  const { adapter, unfinished, results } = JSON.parse((await save('primeshade-report.json')).text);
  assert.match(status, unfinished.length ? /did not finish/ : /^Every self-test passed/);
  for (const { reason } of unfinished) assert(adapter.software && reason === 'the minute ran out', reason);
  assert(unfinished.length <= 3);
  assert.equal(results.length, 2 * ((adapter.software ? 6 : 7) - unfinished.length) + 1);
});

test('a device report that runs out of time is copied, saved and read back, and sends nothing', async (context) => {
  const { page, panel, requests } = await visitQuickly(context);
  await page.route('**/keys/*', () => {});
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 10_000);
  const report = panel('report');
  await report.start();
  await report.find('.status', { hasText: '4 of' }).waitFor();
  await page.clock.fastForward(59_000);
  assert.match(await report.finished(), /did not finish/);

  const text = await report.copy('Copy the report');
  for (const line of [
    /^Browser: .*Chrome/m,
    /^ {2}goldilocks-ntt 2\S+ +\d/m,
    /^ {2}passed .* goldilocks/m,
    /maxBufferSize: \d/,
    /bn254-ntt: the minute ran out/,
  ])
    assert.match(text, line);
  const saved = await report.save('primeshade-report.json');
  const { version, browser, adapter, limits, diagnostics, results } = JSON.parse(saved.text);
  assert.deepEqual([version, browser], [1, await page.evaluate(() => navigator.userAgent)]);
  assert(typeof adapter.software === 'boolean' && limits.maxBufferSize >= 2 ** 28 && diagnostics[0].passed);
  assert.deepEqual(
    results.map(({ operation }) => operation),
    [
      ...['goldilocks-ntt', 'commit-poseidon2', 'koalabear-stark-chain'].flatMap((name) => [name, `cold-${name}`]),
      'cold-context',
    ],
  );

  assert.match(nativeBench('--operations', 'goldilocks-ntt', '--browser', saved.path), /goldilocks-ntt.*\| browser/);
  assert.match(await panel('race').pick(file('report.json', saved.text)), /has 7 results/);
  for (const request of requests)
    assert(request.method() === 'GET' && /^(blob:)?http:\/\/localhost:[^?]*$/.test(request.url()));
});
