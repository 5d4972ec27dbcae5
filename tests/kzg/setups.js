// Setups as users have them, and damaged ones.

import { assert } from 'chai';
import { createContext } from 'primeshade';
import { loadKzg } from 'primeshade/kzg';
import { gzipped, streamOf, text } from '../browser/files.js';
import { refuseBuffers } from '../browser/inject.js';
import { byTier, checkLongCall, rejects } from '../browser/support.js';
import { BAD_POINTS, bytes, gpu, inHex, number, RANDOM, saying, served, sharedKzg, ZERO } from './support.js';

const [FILE, JSON_FILE] = await Promise.all(
  ['txt', 'json'].map(async (ending) => (await fetch(served(`trusted_setup.${ending}`))).text()),
);
const SETUP = JSON.parse(JSON_FILE);
const LINES = FILE.trimEnd().split('\n');

const untidy = (file) =>
  `\ufeff\r\n${file.replace(/(?<=^|")(0x)?[0-9a-f]{96,}/gm, (point) => point.toUpperCase()).replaceAll('\n', ' \r\n\r\n')}`;
const withPoint = (list, index, point) => ({ ...SETUP, [list]: SETUP[list].with(index, point) });
const withSwap = (list, index) => ({
  ...SETUP,
  [list]: SETUP[list].with(index, SETUP[list][index - 1]).with(index - 1, SETUP[list][index]),
});
const refuses = (setup, cause, code = 'invalid-input') =>
  rejects(loadKzg(gpu, setup, { ceremony: 'any' }), code, saying(cause));

/** A setup whose secret is 1. Its points are sound, and agree with each other. */
const FORGEABLE = {
  g1_monomial: SETUP.g1_monomial.map(() => SETUP.g1_monomial[0]),
  g1_lagrange: SETUP.g1_lagrange.map((_, index) => (index === 0 ? SETUP.g1_monomial[0] : ZERO.commitment)),
  g2_monomial: SETUP.g2_monomial.map(() => SETUP.g2_monomial[0]),
};
const eachList = (convert) =>
  Object.fromEntries(['g1_monomial', 'g1_lagrange', 'g2_monomial'].map((name) => [name, convert(SETUP[name])]));
const joinedHex = (points) => points.map((point) => point.slice(2)).join('');

/** A software adapter takes long to check 8,192 points. So the quick tier stops once a form has been read. */
async function loads(setup) {
  const [controller, reason] = [new AbortController(), new Error('read')];
  const onProgress = ({ stage }) => stage === 'upload' && byTier(true, false) && controller.abort(reason);
  using kzg = await loadKzg(gpu, setup, { signal: controller.signal, onProgress }).catch((error) =>
    assert.equal(error, reason),
  );
  if (kzg) assert.equal(inHex(await kzg.blobToKzgCommitment(RANDOM.blob)), RANDOM.commitment);
  else assert.isTrue(controller.signal.aborted);
}

const FORMS = {
  'text with a byte-order mark, upper case, CRLF and blank lines': () => text(untidy(FILE)),
  'text with CR alone and 0x, in a Blob': () =>
    new Blob([LINES.map((line, place) => (place < 2 ? line : `0x${line}`)).join('\r')]),
  'JSON that is as untidy': () => new Response(text(untidy(JSON_FILE))),
  'parsed JSON': () => SETUP,
  "a JSON module's default": () => ({ default: SETUP }),
  "lists that are each one Uint8Array, as ox's are": () => eachList((points) => bytes(`0x${joinedHex(points)}`)),
  "lists that are each one hex string, as kzg-wasm's are": () => eachList(joinedHex),
  'lists of Uint8Arrays': () => eachList((points) => points.map(bytes)),
  'JSON in a string': () => JSON_FILE,
  'text in a string': () => untidy(FILE),
  'a gzipped stream': async () => streamOf(await gzipped(text(FILE)), { most: 50_000 }),
};

export default {
  ...Object.fromEntries(
    Object.entries(FORMS).map(([name, form]) => [`a setup loads from ${name}`, async () => loads(await form())]),
  ),

  async 'a file that is no whole setup is refused with the cause'() {
    const files = [
      ['', 'is empty'],
      ['<!DOCTYPE html>\n<h1>404</h1>', 'looks like an HTML page'],
      ['version https://git-lfs.github.com/spec/v1\noid', 'is a Git LFS pointer'],
      ['404: Not Found', 'starts with "404:"'],
      [FILE.slice(0, 500_000), 'is cut short: it has 5091 points; expected 8257'],
      [FILE.slice(0, -10), 'g1_monomial[4095] has 87 digits'],
      [LINES.slice(0, 2 + 4096 + 65).join('\n'), 'has no g1_monomial'],
      [FILE + FILE, 'goes on after its 8257 points'],
      [LINES.with(0, '4').join('\n'), 'has 4 points in G1 and 65 in G2'],
      [LINES.with(9, LINES[9].replace(/.$/, 'x')).join('\n'), 'g1_lagrange[7] is not hex'],
      [JSON_FILE.slice(0, 500_000), 'is JSON that is cut short'],
      ['{"error": "not found"}', 'has no g1_lagrange'],
      [`{"g1_lagrange": ${'['.repeat(1000)}${']'.repeat(1000)}}`, 'no list of points'],
    ];
    for (const [file, cause] of files) await refuses(text(file), cause);
    await refuses(
      new Uint8Array(Uint16Array.from(`\ufeff${FILE}`, (letter) => letter.charCodeAt(0)).buffer),
      'expected UTF-8',
    );
    await refuses({ ...SETUP, g2_monomial: SETUP.g2_monomial.slice(1) }, 'has 64 points in g2_monomial; expected 65');
    await refuses({ ...SETUP, g1_lagrange: SETUP.g1_lagrange.join('') }, 'g1_lagrange is not hex');
    await refuses({ ...SETUP, g2_monomial: new Uint8Array(96 * 64) }, 'g2_monomial has 12288 digits; expected 12480');
    await refuses({ ...SETUP, g1_lagrange: 7 }, 'g1_lagrange is no list of points');
    await refuses(served('no_setup.txt'), '404');
    await refuses('<!doctype html><title>Not found</title>', 'looks like an HTML page');
    await refuses({ async *[Symbol.asyncIterator]() {} }, "expected a file's bytes or URL");
    await refuses(undefined, 'setup is undefined');
    await refuses(new Uint8Array(16 << 20), 'less than 16 MiB', 'too-large');
    await refuses(await gzipped(new Uint8Array(17 << 20)), '16 MiB or more', 'too-large');
    await rejects(loadKzg({}, SETUP), 'invalid-input', /gpu/);
  },

  async "a setup that is not Ethereum's is refused before any of it is uploaded"() {
    const onProgress = ({ stage }) => assert.notEqual(stage, 'upload');
    for (const setup of [FORGEABLE, withSwap('g2_monomial', 7), text(JSON.stringify(withSwap('g1_lagrange', 4095)))]) {
      await rejects(loadKzg(gpu, setup, { onProgress }), 'invalid-input', /is not Ethereum's.*ceremony: 'any'/);
    }
    await rejects(loadKzg(gpu, SETUP, { ceremony: 'mainnet' }), 'invalid-input', /expected 'ethereum' or 'any'/);
  },

  async 'a bad point in G2 is named'() {
    // Of these two values of x, the curve over Fp² has a point at only the first.
    await refuses(
      withPoint('g2_monomial', 64, number((1n << 767n) + 2n, 96)),
      'g2_monomial[64] is outside the subgroup',
    );
    await refuses(withPoint('g2_monomial', 7, number((1n << 767n) + 1n, 96)), 'g2_monomial[7] has an x that no point');
    await refuses(withPoint('g2_monomial', 0, number(0n, 96)), 'g2_monomial[0] has impossible flag bits');
  },

  async 'bindings that are too small for the tables are refused at once'() {
    using small = await createContext({ limits: { maxStorageBufferBindingSize: 16 << 20 } });
    await rejects(loadKzg(small, SETUP), 'too-large', /binding of 25165824 bytes/);
  },

  ...byTier(
    {},
    {
      async 'a test setup loads if any ceremony will do'() {
        using kzg = await loadKzg(gpu, FORGEABLE, { ceremony: 'any' });
        // A commitment is the value at the secret, which is a blob's first element, times the generator.
        const blob = bytes(RANDOM.blob).fill(0, 0, 31).with(31, 1);
        assert.equal(inHex(await kzg.blobToKzgCommitment(blob)), SETUP.g1_monomial[0]);
      },

      async 'a bad point in G1 is named'() {
        for (const [point, cause] of BAD_POINTS) {
          await refuses(withPoint('g1_lagrange', 6, point), `g1_lagrange[6] ${cause}`);
          await refuses(withPoint('g1_monomial', 4095, point), `g1_monomial[4095] ${cause}`);
        }
      },

      async 'good points in the wrong places are refused'() {
        await refuses(withSwap('g1_lagrange', 4095), 'g1_lagrange that does not match');
        await refuses(withSwap('g1_monomial', 4095), 'g1_monomial that is not the powers');
        await refuses(withSwap('g2_monomial', 2), 'g1_monomial that is not the powers');
        await refuses(withSwap('g2_monomial', 64), 'g2_monomial that is not the powers');
        await refuses({ ...SETUP, g1_lagrange: SETUP.g1_monomial, g1_monomial: SETUP.g1_lagrange }, 'published order');
      },

      async 'a cache keeps a good setup, and replaces a bad one'() {
        // Deno has a cache only for a program with a location.
        const entries = new Map([[served('trusted_setup.txt').href, new Response(FILE.slice(0, 9000))]]);
        const cache = {
          match: async (url) => entries.get(String(url))?.clone(),
          put: async (url, response) => void entries.set(String(url), response),
          delete: async (url) => entries.delete(String(url)),
        };
        (await loadKzg(gpu, served('trusted_setup.txt'), { cache })).dispose();
        assert.deepEqual(await Promise.all(Array.from(entries.values(), (response) => response.text())), [FILE]);
      },

      async 'tables that the device refuses are made again'() {
        using own = await createContext();
        using kzg = await loadKzg(own, SETUP);
        {
          using _ = refuseBuffers((size) => size === 24 << 20);
          await rejects(kzg.computeCellsAndKzgProofs(RANDOM.blob), 'out-of-memory');
          assert.equal(inHex(await kzg.blobToKzgCommitment(RANDOM.blob)), RANDOM.commitment);
        }
        assert.deepEqual(inHex((await kzg.computeCellsAndKzgProofs(RANDOM.blob)).proofs), RANDOM.cellProofs);
      },

      async 'a download that stalls ends with its context'() {
        const [own, stream] = [await createContext(), streamOf(text('4096'), { ending: 'stall' })];
        stream.onStall = () => setTimeout(() => own.dispose(), 50);
        await rejects(loadKzg(own, stream), 'disposed');
        assert(stream.wasCancelled);
      },

      async 'a load is a long call'() {
        await sharedKzg();
        // A download's count of reports varies, so the aborts take a stream of seeded pieces.
        await checkLongCall(gpu, (options) => loadKzg(gpu, streamOf(text(JSON_FILE), { most: 300_000 }), options));
      },

      async 'tables wait for the first cell proofs, fit a small budget, and go with the setup'() {
        using own = await createContext({ memoryBudget: 80 << 20 });
        const kzg = await loadKzg(own, SETUP);
        await kzg.blobToKzgCommitment(RANDOM.blob);
        assert.isBelow(own.memoryUsed, 16 << 20);
        const preparing = kzg.prepare([RANDOM.blob, RANDOM.blob, RANDOM.blob]);
        kzg.dispose();
        assert.deepEqual(inHex((await preparing).sidecars[2].cellProofs), RANDOM.cellProofs);
        assert.isBelow(own.memoryUsed, 4 << 20);
        await rejects(kzg.computeCells(RANDOM.blob), 'disposed');
      },
    },
  ),
};
