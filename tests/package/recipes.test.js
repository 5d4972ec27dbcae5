// The files of docs/guides/groth16-recipes.md, as they stand there, in a user's project.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import * as snarkjs from 'snarkjs';
import * as vite from 'vite';
import { launchChromium } from '../../scripts/lib/chromium.js';
import { serve } from '../../scripts/lib/server.js';
import { ROOT } from '../../scripts/lib/shell.js';
import { SKIP_IF_QUICK } from '../tier.js';
import { newProject } from './project.js';

const RECIPES = Object.fromEntries(
  Array.from(
    readFileSync(join(ROOT, 'docs/guides/groth16-recipes.md'), 'utf8').matchAll(
      /^```js\r?\n\/\/ (\S+)\r?\n(.*?)^```/gms,
    ),
    ([, name, code]) => [name, code],
  ),
);
const recipe = (...names) => Object.fromEntries(names.map((name) => [name, RECIPES[name]]));
const built = (path) => readFileSync(join(ROOT, 'build', path));
const CIRCUIT = { 'public/circuit.wasm': built('circuit.wasm'), 'public/circuit.zkey': built('circuit.zkey') };
const HTML = '<!doctype html><link rel="icon" href="data:,"><script type="module" src="./main.js"></script>';

const browser = await launchChromium();
after(() => Promise.all([browser.close(), globalThis.curve_bn128?.terminate()]));

async function openPage(url, beforeScripts = () => {}) {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.addInitScript(beforeScripts);
  await page.goto(url);
  return page;
}

/** Builds a project whose `main.js` sets `globalThis.app`, and gives its URL. */
async function builtByVite({ folder }, options) {
  await vite.build({ root: folder, logLevel: 'error', ...options });
  const server = await serve(join(folder, 'dist'));
  after(server.close);
  return server.url;
}

test('a worker gives proofs, and its errors keep their code', async () => {
  const project = await newProject();
  project.borrow('snarkjs');
  const main = `
    import { PrimeshadeError } from 'primeshade';
    import { prove } from './prove.js';
    globalThis.app = (inputs) => prove(inputs).catch((error) => [error instanceof PrimeshadeError, error.code, error.message]);`;
  project.write({ ...recipe('prover.worker.js', 'prove.js'), ...CIRCUIT, 'index.html': HTML, 'main.js': main });
  const page = await openPage(await builtByVite(project, { worker: { format: 'es' } }));
  const [proved, refusal] = await page.evaluate(() => Promise.all([app({ a: 3n, b: 11 }), app({ a: 3, b: '' })]));
  assert.deepEqual(proved.publicSignals, ['33']);
  assert(await snarkjs.groth16.verify(JSON.parse(built('verification_key.json')), ['33'], proved.proof));
  assert.deepEqual(refusal, [true, 'invalid-input', 'the input "b" is a blank string; expected an integer']);
  await page.close();
});

test('Next.js proves in the page, and verifies on the server', { skip: SKIP_IF_QUICK }, async () => {
  const project = await newProject(undefined, { inCheckout: true });
  project.write({
    ...recipe('app/page.js', 'app/verify/route.js'),
    ...CIRCUIT,
    'app/layout.js': 'export default function Layout({ children }) { return <html><body>{children}</body></html>; }',
    'app/verify/verification_key.json': built('verification_key.json'),
    // Only because this project finds Next.js itself in the checkout above it.
    'next.config.js': `export default { turbopack: { root: ${JSON.stringify(ROOT)} } };`,
  });
  const [next, env] = [join(ROOT, 'node_modules/next/dist/bin/next'), { NEXT_TELEMETRY_DISABLED: '1' }];
  await project.run(process.execPath, [next, 'build'], { timeout: 600_000, env });
  const options = { cwd: project.folder, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'inherit'] };
  const server = spawn(process.execPath, [next, 'start', '--port', '0', '--hostname', '127.0.0.1'], options);
  try {
    let printed = '';
    while (!/Ready/.test(printed))
      printed += await once(server.stdout, 'data', { signal: AbortSignal.timeout(60_000) });
    const [url] = /http:\/\/127[\d.:]+/.exec(printed);
    const page = await openPage(url);
    await page.waitForLoadState('networkidle');
    const posting = page.waitForRequest('**/verify');
    await page.getByRole('button').click();
    assert.equal(await page.locator('output:not(:empty)').textContent(), 'Proved 33');
    const body = JSON.stringify({ ...(await posting).postDataJSON(), publicSignals: ['34'] });
    assert.equal(await (await fetch(`${url}/verify`, { method: 'POST', body })).json(), false);
    await page.close();
  } finally {
    server.kill();
  }
});

test('the alias serves an SDK that imports more of snarkjs than groth16', async () => {
  const project = await newProject();
  project.borrow('snarkjs', 'snarkjs-cpu');
  project.write({
    ...recipe('groth16.js', 'vite.config.js'),
    ...CIRCUIT,
    'node_modules/sdk/package.json': '{ "name": "sdk", "type": "module", "main": "index.js" }',
    'node_modules/sdk/index.js': `
      import * as snarkjs from 'snarkjs';
      import { groth16, wtns } from 'snarkjs';
      export async function prove(inputs) {
        const witness = { type: 'mem' };
        await wtns.calculate(inputs, '/circuit.wasm', witness);
        const proved = await groth16.prove('/circuit.zkey', witness);
        return { ...proved, key: await snarkjs.zKey.exportVerificationKey('/circuit.zkey') };
      }`,
    'index.html': HTML,
    'main.js': `
      import { prove } from 'sdk';
      import { groth16 } from './groth16.js';
      globalThis.app = async () => ({ ...(await prove({ a: 3, b: 11 })), stats: groth16.stats });`,
  });
  const page = await openPage(await builtByVite(project));
  const { key, proof, publicSignals, stats } = await page.evaluate(() => app());
  assert.deepEqual([publicSignals, stats.gpuProofs + stats.cpuProofs], [['33'], 1]);
  assert(await snarkjs.groth16.verify(key, publicSignals, proof));
  await page.close();
});

test("Semaphore's SDK", async (context) => {
  const project = await newProject();
  project.borrow('@semaphore-protocol');
  project.borrow('snarkjs', 'snarkjs-cpu');
  project.write({
    ...recipe('groth16.js', 'vite.config.js', 'vote.js'),
    'public/semaphore-1.wasm': built('fixtures/semaphore-1.wasm'),
    'public/semaphore-1.zkey': built('fixtures/semaphore-1.zkey'),
    'index.html': HTML,
    'main.js': `
      import { groth16 } from './groth16.js';
      import { files, vote } from './vote.js';
      globalThis.app = async () => {
        await groth16.preload(files.wasm, files.zkey);
        return { ...(await vote('yes')), stats: groth16.stats };
      };`,
  });
  const url = await builtByVite(project);
  // This copy of the SDK has its own snarkjs.
  const { verifyProof } = await import('@semaphore-protocol/proof');
  async function statsAfterVote(page) {
    await page.waitForFunction(() => globalThis.app);
    const { proof, isValid, stats } = await page.evaluate(() => app());
    assert(isValid && (await verifyProof(proof)));
    return stats;
  }

  // A software adapter passes for a GPU, and the next submit of a proof destroys the device once `isDoomed` is set.
  const page = await openPage(url, () => {
    const info = { vendor: 'test', architecture: 'test', device: '', description: '', isFallbackAdapter: false };
    Object.defineProperty(GPUAdapter.prototype, 'info', {
      value: { ...info, subgroupMinSize: 4, subgroupMaxSize: 128 },
    });
    const { createCommandEncoder } = GPUDevice.prototype;
    GPUDevice.prototype.createCommandEncoder = function (...args) {
      if (globalThis.isDoomed) this.destroy();
      return createCommandEncoder.apply(this, args);
    };
  });
  await context.test('proves on the GPU', { skip: SKIP_IF_QUICK }, async () => {
    assert.deepEqual(await statsAfterVote(page), { gpuProofs: 1, cpuProofs: 0 });
  });
  await context.test('proves when the device is lost in mid-proof', { skip: SKIP_IF_QUICK }, async () => {
    await page.evaluate(() => Object.assign(globalThis, { isDoomed: true }).isDoomed);
    const { fallbackReason, ...counts } = await statsAfterVote(page);
    assert.deepEqual(counts, { gpuProofs: 1, cpuProofs: 1 });
    assert.match(fallbackReason, /^device-lost/);
  });
  await page.close();
  await context.test("proves with no WebGPU, under Vite's dev server", async () => {
    const server = await vite.createServer({ root: project.folder, logLevel: 'error', server: { host: '127.0.0.1' } });
    try {
      const page = await openPage((await server.listen()).resolvedUrls.local[0], () => delete Navigator.prototype.gpu);
      const { fallbackReason, ...counts } = await statsAfterVote(page);
      assert.deepEqual(counts, { gpuProofs: 0, cpuProofs: 1 });
      assert.match(fallbackReason, /^unsupported: WebGPU is not available/);
      await page.close();
    } finally {
      await server.close();
    }
  });
});
