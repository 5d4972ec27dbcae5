// The packed tarball in a page and in a module worker: unbundled, and under each bundler with no configuration.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import webpack from 'webpack';
import { launchChromium, needsSwiftShader } from '../../scripts/lib/chromium.js';
import { demoExamples, SHOWN_RESULT } from '../../scripts/lib/demo-examples.js';
import { PAGES } from '../../scripts/lib/pages.js';
import { serve } from '../../scripts/lib/server.js';
import { SKIP_IF_QUICK } from '../tier.js';
import { newProject, TRANSFORMED, transformSource } from './project.js';

const STRICT_POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
const WITH_WORKERS = `${STRICT_POLICY}; worker-src 'self' blob:`;
const HTML = '<!doctype html><script type="module" src="./main.js"></script>';
const SOURCES = {
  'index.html': HTML,
  'main.js': `
    import { transform } from './transform.js';
    const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
    const fromWorker = new Promise((resolve) => { worker.onmessage = worker.onerror = (event) => resolve(event.data ?? event.message); });
    Promise.all([transform().then(({ text }) => text, String), fromWorker]).then((texts) => {
      document.body.append(Object.assign(document.createElement('output'), { textContent: texts.join(' and ') }));
    });`,
  'worker.js': `
    import { transform } from './transform.js';
    transform().then(({ text }) => text, String).then((text) => postMessage(text));`,
};

const project = await newProject();
const browser = await launchChromium();
const { folder } = project;
after(() => browser.close());

async function shownAt(url) {
  const page = await browser.newPage();
  try {
    await page.goto(url);
    const text = await page.locator('output').textContent({ timeout: 120_000 });
    assert.equal(await page.evaluate(() => crossOriginIsolated), false);
    return text;
  } finally {
    await page.close();
  }
}

async function shownFrom(subfolder, policy = WITH_WORKERS) {
  const server = await serve(join(folder, subfolder), { headers: { 'Content-Security-Policy': policy } });
  return shownAt(server.url).finally(server.close);
}

/** The transform, and then a witness. The page's own thread makes one instance of a circuit to learn its shape. */
const pageSource = (pathOf = (entry) => `primeshade/${entry}`.replace('/index', '')) => `
  ${transformSource(pathOf).replace('export async function transform', 'async function transformOnly')}
  import { calculateWitness } from '${pathOf('groth16')}';
  export async function transform() {
    const [{ text }, { instantiate }, instances] = [await transformOnly(), WebAssembly, []];
    WebAssembly.instantiate = (...args) => instances.push(args) && instantiate(...args);
    const wasm = Uint8Array.from(atob('${readFileSync(join(PAGES, 'circuit.wasm'), 'base64')}'), (text) => text.charCodeAt());
    const wtns = await calculateWitness(wasm, { a: 3, b: 11 });
    return { text: text + ', ' + wtns[76 + 32] + (instances.length > 1 ? ' here' : ' in a worker') };
  }`;

const BOTH = `${TRANSFORMED}, 33 in a worker and ${TRANSFORMED}, 33 in a worker`;
const unbundled = pageSource((entry) => `./node_modules/primeshade/dist/${entry}.js`);

test('a plain page under a strict Content-Security-Policy', async () => {
  project.write({ ...SOURCES, 'transform.js': unbundled });
  assert.equal(await shownFrom('.'), BOTH);
  assert.equal(await shownFrom('.', STRICT_POLICY), BOTH.replaceAll('in a worker', 'here'));
});

test('a policy that forbids wasm is named', async () => {
  project.write({ ...SOURCES, 'transform.js': unbundled });
  assert.match(await shownFrom('.', "default-src 'self'"), /^PrimeshadeError: .*'wasm-unsafe-eval'/);
});

test('isSupported is false under such a policy', async () => {
  const source = `
    import { isSupported } from './node_modules/primeshade/dist/index.js';
    export const transform = async () => ({ text: String(await isSupported()) });`;
  project.write({ ...SOURCES, 'transform.js': source });
  assert.equal(await shownFrom('.', "script-src 'self'"), 'false and false');
  assert.equal(await shownFrom('.'), 'true and true');
});

test('esbuild', async () => {
  project.write({ ...SOURCES, 'transform.js': pageSource() });
  const entryPoints = ['main.js', 'worker.js'];
  await esbuild.build({
    absWorkingDir: folder,
    entryPoints,
    outdir: 'esbuild',
    bundle: true,
    minify: true,
    format: 'esm',
  });
  project.write({ 'esbuild/index.html': HTML });
  assert.equal(await shownFrom('esbuild'), BOTH);
});

test("Vite's dev server", async () => {
  project.write({ ...SOURCES, 'transform.js': pageSource() });
  const server = await vite.createServer({ root: folder, logLevel: 'error', server: { host: '127.0.0.1' } });
  try {
    assert.equal(await shownAt((await server.listen()).resolvedUrls.local[0]), BOTH);
  } finally {
    await server.close();
  }
});

test("Vite's build", async () => {
  project.write({ ...SOURCES, 'transform.js': pageSource() });
  await vite.build({ root: folder, logLevel: 'error', build: { outDir: 'vite' } });
  assert.equal(await shownFrom('vite'), BOTH);
});

async function buildWithWebpack() {
  const output = { path: join(folder, 'webpack'), publicPath: '/' };
  const stats = await promisify(webpack)({
    context: folder,
    mode: 'production',
    entry: './main.js',
    output,
    performance: false,
  });
  assert(!stats.hasErrors() && !stats.hasWarnings(), stats.toString());
  project.write({ 'webpack/index.html': HTML });
}

test('webpack', async () => {
  project.write({ ...SOURCES, 'transform.js': pageSource() });
  await buildWithWebpack();
  assert.equal(await shownFrom('webpack'), BOTH);
});

// Its minifier inlines every function that a program uses once, and has given two variables one name in doing so.
test('each job works when webpack minifies it alone', { skip: SKIP_IF_QUICK }, async () => {
  const served = ['circuit.zkey', 'circuit.wasm', 'semaphore-1.zkey', 'semaphore-1.wasm', 'trusted_setup.txt'];
  project.write(Object.fromEntries(served.map((name) => [`webpack/${name}`, readFileSync(join(PAGES, name))])));
  const jobs = demoExamples().filter(
    (example, place, all) => place === all.findIndex(({ panel }) => panel === example.panel),
  );
  for (const { panel, code } of jobs.filter(({ panel }) => panel !== 'kzg' || !needsSwiftShader())) {
    const checked = code.replace(SHOWN_RESULT, 'if (String($1) !== String($2)) throw new Error(`$1`);');
    project.write({
      'job.js': checked,
      'main.js': `
        const textContent = await import(/* webpackMode: "eager" */ './job.js').then(() => 'right', String);
        document.body.append(Object.assign(document.createElement('output'), { textContent }));`,
    });
    await buildWithWebpack();
    assert.equal(await shownFrom('webpack'), 'right', panel);
  }
});
