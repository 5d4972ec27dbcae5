// A circuit's first witness in a new browser and its later ones, before and after `primeshade optimize`. It needs no GPU.

import { gzipped } from './link.js';
import { timingOf, VISITS } from './visits.js';

/** @typedef {import('../harness/measure.js').Row} Row */
/** @typedef {import('./witness.js').Witnesses} Witnesses */

const CIRCUITS = 'semaphore-32 withdraw sha256-512-bytes rsa email eddsa pedersen smt keccak regex'.split(' ');

/** Each group's circuit. */
export const WITNESS_GROUPS = Object.fromEntries(CIRCUITS.map((circuit) => [`witness-${circuit}`, circuit]));

/**
 * Each build's rows. The optimised circuit is compared with the original, under the baseline if there is one.
 * @param {import('./browsers.js').InBrowser} inBrowser
 * @param {string[]} builds The start of each one's paths in `build/`.
 * @param {string} circuit
 * @returns {Promise<Row[][]>}
 */
export async function witnessRows(inBrowser, builds, circuit) {
  const originals = builds.map((build) => ({ build, backend: 'browser', ending: 'wasm' }));
  const ways = [{ build: '', backend: 'browser+optimised', ending: 'fast.wasm' }, ...originals];
  const runs = ways.map((way) => ({ ...way, pages: /** @type {Witnesses[]} */ ([]) }));
  for (let visit = 0; visit < VISITS; visit++) {
    for (const { build, ending, pages } of runs) {
      const { value } = await inBrowser({
        module: `${build}bench/witness.js`,
        name: 'witnesses',
        args: [circuit, ending],
      });
      pages.push(/** @type {Witnesses} */ (value));
    }
  }

  const timesOf = (/** @type {Witnesses[]} */ pages = []) => ({
    'first-witness': timingOf(pages.map(({ first }) => first)),
    witness: timingOf(pages.map(({ warm }) => warm.median)),
  });
  const [reference, rows] = [timesOf(runs.at(-1)?.pages), builds.map(() => /** @type {Row[]} */ ([]))];
  for (const { build, backend, ending, pages } of runs) {
    const kilobytes = Math.ceil((await gzipped(`circuits/${circuit}.${ending}`)).length / 1000);
    const slowest = pages.toSorted((a, b) => b.first - a.first)[0];
    for (const name of /** @type {const} */ (['first-witness', 'witness'])) {
      const withCopiesMs = timesOf(pages)[name];
      const ratio = `${(withCopiesMs.median / reference[name].median).toFixed(3)} × the original`;
      const details = name === 'witness' ? [] : [`${kilobytes} KB`, slowest?.held];
      const note = [ending === 'wasm' ? [] : ratio, details].flat().join('; ');
      const [operation, size] = [`${name}-${circuit}`, pages[0]?.wires ?? 0];
      rows[builds.indexOf(build)]?.push({ backend, operation, size, verified: true, withCopiesMs, note });
    }
  }
  return rows;
}
