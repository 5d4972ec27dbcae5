// Whole visits, each in a new browser.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** @typedef {import('./visit.js').Visit} Visit */
/** @typedef {import('./visit.js').Way} Way */
/** @typedef {import('../harness/measure.js').Row} Row */

const VISITS = 3;
const CONSTRAINTS = { 'semaphore-32': 9383, poseidon: 62_040 };

/** @param {number[]} samples */
function timingOf(samples) {
  const sorted = samples.map(Math.round).sort((a, b) => a - b);
  return { median: sorted[sorted.length >> 1] ?? NaN, low: Math.min(...sorted), high: Math.max(...sorted) };
}

/**
 * The row of the middle one of several visits, with the range of them all. A baseline may have no row.
 * @param {() => Promise<Row[]>} visit
 * @returns {Promise<Row[]>}
 */
export async function medianVisit(visit) {
  const rows = [];
  for (let turn = 0; turn < VISITS; turn++) rows.push(...(await visit()));
  const timeOf = (/** @type {Row} */ row) => row.withCopiesMs?.median ?? NaN;
  const middle = rows.sort((a, b) => timeOf(a) - timeOf(b))[rows.length >> 1];
  return middle ? [{ ...middle, withCopiesMs: timingOf(rows.map(timeOf)) }] : [];
}

/**
 * Each build's rows of the `visit` group. Builds take turns, so that a drift in the machine's speed falls on all alike.
 * @param {import('./browsers.js').InBrowser} inBrowser
 * @param {string[]} builds The start of each one's paths in `build/`.
 * @returns {Promise<Row[][]>}
 */
export async function visitRows(inBrowser, builds) {
  const caches = mkdtempSync(join(tmpdir(), 'primeshade-'));
  /** @type {Row[][]} */
  const rows = builds.map(() => []);
  /**
   * @param {Way} way
   * @param {string} operation
   * @param {(visits: Visit[]) => Pick<Row, 'backend' | 'withCopiesMs' | 'note'>} summary
   * @param {keyof typeof CONSTRAINTS} circuit
   */
  async function measure(way, operation, summary, circuit = 'semaphore-32') {
    const isSecond = operation === 'second-visit';
    const runs = builds.slice(0, way === 'snarkjs' ? 1 : undefined).map((build) => ({
      call: { module: `${build}bench/visit.js`, name: 'visit', args: [way, circuit] },
      cache: isSecond ? { shaderCache: mkdtempSync(join(caches, way)) } : {},
      visits: /** @type {Visit[]} */ ([]),
    }));
    // One more visit fills the cache.
    for (let turn = isSecond ? -1 : 0; turn < VISITS; turn++) {
      for (const { call, cache, visits } of runs) {
        const { value } = await inBrowser({ ...call, ...cache });
        if (turn >= 0) visits.push(/** @type {Visit} */ (value));
      }
    }
    for (const [build, { visits }] of runs.entries()) {
      rows[build]?.push({ operation, size: CONSTRAINTS[circuit], verified: true, ...summary(visits) });
    }
  }

  const stagesOf = (/** @type {Visit[]} */ visits) =>
    Object.keys(visits[0]?.stages ?? {})
      .map((name) => `${name} ${timingOf(visits.map(({ stages }) => stages[name] ?? NaN)).median}`)
      .join(', ');
  const wholeWait = (/** @type {string} */ backend) => (/** @type {Visit[]} */ visits) => {
    const withCopiesMs = timingOf(visits.map(({ total }) => total));
    const latestOfSnarkjs = rows[0]?.findLast((row) => row.backend === 'snarkjs')?.withCopiesMs;
    const ratio = backend === 'snarkjs' ? 1 : withCopiesMs.median / (latestOfSnarkjs?.median ?? NaN);
    return { backend, withCopiesMs, note: `${ratio.toFixed(2)} × snarkjs; ${stagesOf(visits)}` };
  };
  try {
    await measure('snarkjs', 'first-visit', wholeWait('snarkjs'));
    for (const operation of ['first-visit', 'second-visit']) {
      await measure('hook', operation, wholeWait('snarkjs+hook'));
      await measure('createGroth16', operation, wholeWait('createGroth16'));
      await measure('prover', operation, wholeWait('browser'));
    }
    await measure('blocking', 'longest-task', (visits) => ({
      backend: 'browser',
      withCopiesMs: timingOf(visits.map(({ stages }) => Math.max(...Object.values(stages)))),
      note: stagesOf(visits),
    }));
    await measure('snarkjs', 'first-visit', wholeWait('snarkjs'), 'poseidon');
    await measure('prover', 'first-visit', wholeWait('browser'), 'poseidon');
    return rows;
  } finally {
    rmSync(caches, { recursive: true, force: true });
  }
}
