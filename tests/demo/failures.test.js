// The page with no WebGPU, with a device that is lost, and with a network that fails.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { IS_FULL } from '../tier.js';
import { built, visit, visitQuickly } from './visitor.js';

const NO_WEBGPU = 'delete WorkerNavigator.prototype.gpu';
const NO_ADAPTER = 'GPU.prototype.requestAdapter = async () => null';
const ANDROID = 'Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 Chrome/140.0.0.0 Mobile Safari/537.36';
const IPHONE = 'Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148';
const FORMS = {
  circuit: { zkey: built('circuit.zkey'), wasm: built('circuit.wasm'), inputs: '{ "a": 3, "b": 11 }' },
  kzg: {},
  stark: { logRows: '8' },
};

/** Destroys a worker's first device at one of its calls. */
const loseDevice = (type, method, call) => `{
  const devices = [];
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    devices.push(await requestDevice.call(this, descriptor));
    return devices.at(-1);
  };
  let calls = 0;
  const original = ${type}.prototype.${method};
  ${type}.prototype.${method} = function (...args) {
    if (++calls === ${call}) devices[0].destroy();
    return original.apply(this, args);
  };
}`;
/** A software adapter takes long to reach a later submit. */
const LOSSES = [
  loseDevice('GPUDevice', 'createShaderModule', 1),
  ...(IS_FULL ? [loseDevice('GPUQueue', 'submit', 6)] : []),
];

test('with no WebGPU, each panel says why it is off, and the advice suits the device', async (context) => {
  for (const [inWorkers, userAgent, advice] of [
    [NO_WEBGPU, undefined, /WebGPU is not available here; use a current/],
    [NO_ADAPTER, undefined, /turn on hardware acceleration/],
    [NO_ADAPTER, ANDROID, /^WebGPU does not work in this browser\. Update Chrome from the Play Store/],
    [NO_WEBGPU, IPHONE, /^WebGPU does not work in this browser\. Update to iOS 26/],
  ]) {
    const { page, panel } = await visit(context, { inWorkers, userAgent });
    assert.match(await panel('gpu').finished(), advice);
    const off = page.locator('section:has([type=submit]:disabled)');
    assert.deepEqual(
      await off.locator('.status:has(a[href="#gpu"])').allTextContents(),
      Array(7).fill('This needs WebGPU, which did not start here. What to try'),
    );

    assert.match(await panel('report').submit(), /did not finish/);
    const { adapter, unfinished } = JSON.parse((await panel('report').save('primeshade-report.json')).text);
    assert.equal(adapter, null);
    assert.match(unfinished[0].reason, /^WebGPU /);
  }
});

test('once WebGPU works, Check again turns the panels on', async (context) => {
  const visitor = await visit(context, { inWorkers: NO_ADAPTER });
  await visitor.panel('gpu').finished();
  visitor.inWorkers = '';
  assert.match(await visitor.panel('gpu').submit(), /works|software/);
  assert.equal(await visitor.page.locator('[type=submit]:disabled').count(), 0);
  assert.equal(await visitor.panel('kzg').status(), '');
});

test('a device that is lost in mid-run is reported, and the next run has another', async (context) => {
  const visitor = await visitQuickly(context);
  for (const loss of LOSSES) {
    visitor.inWorkers = loss;
    for (const [id, values] of Object.entries({ ...FORMS, try: {} })) {
      assert.match(await visitor.panel(id).submit(values), /^The GPU was lost: .*\. Try again\.$/, id);
      assert.equal(await visitor.panel(id).find('.result *').count(), 0);
    }
  }
  visitor.inWorkers = '';
  for (const id of IS_FULL ? ['circuit', 'stark', 'try'] : ['try']) {
    await visitor.panel(id).submit();
    assert.equal(await visitor.panel(id).find('.good').count(), 1, id);
  }
});

test('a device report goes on after a lost device and a failed download, and lists both', async (context) => {
  const { page, panel } = await visitQuickly(context, { inWorkers: LOSSES[0] });
  await page.route('**/keys/*', (route) => route.abort());
  assert.match(await panel('report').submit(), /did not finish/);
  const text = await panel('report').find('.result pre').textContent();
  assert.match(text, /goldilocks-ntt: The GPU was lost/);
  assert.match(text, /full-prove-semaphore-\d+: semaphore-\S+ did not download/);
  assert.match(text, /^ {2}commit-poseidon2 2\S+ +\d/m);
});

test('a cancelled report shows what it found, but does not replace an earlier one', async (context) => {
  const report = (await visitQuickly(context)).panel('report');
  const texts = [];
  for (const status of [/did not finish/, /^Cancelled/]) {
    await report.start();
    await report.find('.status', { hasText: /^[2-7] of/ }).waitFor();
    await report.find('[name=cancel]').press('Enter');
    assert.match(await report.finished(), status);
    texts.push(await report.find('.result pre').textContent());
  }
  assert.match(texts[0], /^ {2}goldilocks-ntt 2.*bn254-g1-msm: Cancelled/ms);
  assert.equal(texts[1], texts[0]);
});

test('a download that fails is named, and can be tried again', async (context) => {
  const { page, panel } = await visitQuickly(context);
  const html = { body: '\n<!doctype html><title>Sign in</title>', contentType: 'text/html' };
  for (const [id, pattern, answer, message] of [
    ['proof', '**/worker.js', undefined, /^The page’s worker did not download: the network failed/],
    ['proof', '**/chunks/prove-*', undefined, /^This panel’s code did not download/],
    ['proof', '**/chunks/prove-*', html, /^This panel’s code did not download/],
    ['proof', '**/*.zkey', undefined, /^semaphore-32\.zkey did not download: the network failed/],
    ['proof', '**/*.zkey', html, /^semaphore-32\.zkey did not download: a web page came in its place/],
    ['proof', '**/*.json', html, /^semaphore-32\.json did not download: a web page came in its place/],
    ['proof', '**/*.json', { body: '{ "IC": [' }, /^semaphore-32\.json did not download: what came is not JSON/],
    ['proof', '**/*.wasm', { status: 503 }, /^semaphore-32\.wasm did not download: the server answered 503/],
    ['proof', '**/*.wasm', { body: built('circuit.wasm').buffer.subarray(0, 999) }, /the \.wasm file is cut short/],
    ['kzg', '**/*.txt', undefined, /^trusted_setup\.txt did not download: the network failed/],
    ['kzg', '**/*.txt', html, /^trusted_setup\.txt did not download: a web page/],
    ['report', '**/chunks/report-*', undefined, /^This panel’s code did not download/],
  ]) {
    const handler = (route) => (answer ? route.fulfill(answer) : route.abort());
    await page.route(pattern, handler);
    const status = await panel(id).submit();
    assert.match(status, message);
    assert.match(status, /try again\.$/i);
    await page.unroute(pattern, handler);
  }
});
