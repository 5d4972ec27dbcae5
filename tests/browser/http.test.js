// Chromium's own HTTP cache, Cache and rules across origins, against real servers. No GPU is needed.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { after, test } from 'node:test';
import { launchChromium } from '../../scripts/lib/chromium.js';
import { ROOT } from '../../scripts/lib/shell.js';
import { fileServer } from '../node/file-server.js';

const DIST = join(ROOT, 'dist');
const browser = await launchChromium();
after(() => browser.close());

/** Two versions of one circuit, which a witness's length tells apart. */
const [OLD, NEW] = ['goldilocks', 'bn254'].map((family) =>
  readFileSync(join(ROOT, `build/fixtures/${family}-arrays.wasm`)),
);
const ANY_ORIGIN = { 'access-control-allow-origin': '*' };

/** Opens a page of a server that also has the package. Each call of the result is a new visit, which says which version of the circuit it got. */
async function visitor(context, server) {
  const headers = { 'cache-control': 'max-age=600' };
  server.files[''] = { body: '<link rel="icon" href="data:,">', headers: { ...headers, 'content-type': 'text/html' } };
  for (const name of readdirSync(DIST, { recursive: true }).filter((name) => name.endsWith('.js'))) {
    const file = { body: readFileSync(join(DIST, name)), headers: { ...headers, 'content-type': 'text/javascript' } };
    server.files[name.replaceAll(sep, '/')] = file;
  }
  const page = await browser.newPage();
  context.after(() => page.close());
  return async (url, hasCache = true) => {
    await page.goto(server.url);
    return page.evaluate(
      async ([url, hasCache]) => {
        const { calculateWitness } = await import('/groth16.js');
        const inputs = { secret: 3, matrix: [20, 7, 11, 1], bit: 1, divisor: 6 };
        const wtns = await calculateWitness(url, inputs, hasCache ? { cache: await caches.open('circuits') } : {});
        return wtns[24] === 32 ? 'new' : 'old';
      },
      [url, hasCache],
    );
  };
}

const answersFor = (server) => server.takeAnswers().filter((answer) => answer.startsWith('wasm'));
const modified = (version) => ({ 'last-modified': new Date(1e12 + 1000 * version).toUTCString() });

for (const [title, route, headersOf] of [
  ['the same origin, with an ETag', 'same', (version) => ({ etag: `"${version}"` })],
  ['the same origin, with a Last-Modified', 'same', modified],
  ['another origin, with a Last-Modified', 'other', modified],
  ['another origin, with an ETag that the page cannot read', 'other', (version) => ({ etag: `"${version}"` })],
  ['a redirect to another origin', 'redirect', modified],
]) {
  test(`a cached circuit follows its server on ${title}, and works when that is down`, async (context) => {
    const [site, other] = [await fileServer(context, {}), await fileServer(context, {})];
    const [visit, host] = [await visitor(context, site), route === 'same' ? site : other];
    site.files.moved = (response) => response.writeHead(302, { location: `${other.url}wasm` }).end();
    const url = route === 'redirect' ? `${site.url}moved` : `${host.url}wasm`;
    for (const [version, [name, body]] of Object.entries({ old: OLD, new: NEW }).entries()) {
      host.files.wasm = { body, headers: { ...ANY_ORIGIN, ...headersOf(version) } };
      assert.equal(await visit(url), name);
      answersFor(host);
      assert.equal(await visit(url), name);
      const answers = answersFor(host);
      assert(answers.includes('wasm 304') && !answers.includes('wasm 200'), String(answers));
    }
    host.files.wasm = (response) => response.destroy();
    assert.equal(await visit(url), 'new');
  });
}

test('a wrong file that the HTTP cache holds as immutable does not outlast its correction', async (context) => {
  const site = await fileServer(context, {});
  const [visit, headers] = [await visitor(context, site), { 'cache-control': 'max-age=600, immutable' }];
  site.files.wasm = { body: readFileSync(join(ROOT, 'build/fixtures/bn254-buses.wasm')), headers };
  await assert.rejects(visit('/wasm'), /is unknown/);
  site.files.wasm = { body: NEW, headers };
  assert.equal(await visit('/wasm'), 'new');
  answersFor(site);
  assert.deepEqual([await visit('/wasm'), answersFor(site)], ['new', []]);
});

test('a copy that the browser only guesses to be fresh is checked', async (context) => {
  const site = await fileServer(context, {});
  const [visit, date] = [await visitor(context, site), new Date(Date.now() - 60_000).toUTCString()];
  site.files.wasm = { body: OLD, headers: { ...modified(0), date } };
  // This leaves the HTTP cache as a visit of a minute ago would have.
  const page = browser.contexts().at(-1).pages()[0];
  await page.goto(site.url);
  await page.evaluate(async () => (await fetch('/wasm')).arrayBuffer().then(() => {}));
  site.files.wasm = { body: NEW, headers: modified(1) };
  assert.equal(await page.evaluate(async () => (await (await fetch('/wasm')).blob()).size), OLD.length);
  assert.equal(await visit('/wasm', false), 'new');
});
