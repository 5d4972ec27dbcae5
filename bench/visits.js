// The `visit` group: whole visits, each in a new browser.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** @typedef {import('./visit.js').Visit} Visit */
/** @typedef {import('./visit.js').Way} Way */
/** @typedef {import('../harness/measure.js').Row} Row */

const VISITS = 3;
const CONSTRAINTS = 9383;

/** @param {number[]} samples */
function timingOf(samples) {
  const sorted = samples.map(Math.round).sort((a, b) => a - b);
  return { median: sorted[sorted.length >> 1] ?? NaN, low: Math.min(...sorted), high: Math.max(...sorted) };
}

/**
 * Each build's rows. Builds take turns, so that a drift in the machine's speed falls on all alike.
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
   */
  async function measure(way, operation, summary) {
    const isSecond = operation === 'second-visit';
    const runs = builds.slice(0, ['snarkjs', 'createGroth16'].includes(way) ? 1 : undefined).map((build) => ({
      call: { module: `${build}bench/visit.js`, name: 'visit', args: [way] },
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
      rows[build]?.push({ operation, size: CONSTRAINTS, verified: true, ...summary(visits) });
    }
  }

  const stagesOf = (/** @type {Visit[]} */ visits) =>
    Object.keys(visits[0]?.stages ?? {})
      .map((name) => `${name} ${timingOf(visits.map(({ stages }) => stages[name] ?? NaN)).median}`)
      .join(', ');
  const wholeWait = (/** @type {string} */ backend) => (/** @type {Visit[]} */ visits) => {
    const withCopiesMs = timingOf(visits.map(({ total }) => total));
    const ratio = withCopiesMs.median / (rows[0]?.[0]?.withCopiesMs ?? withCopiesMs).median;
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
    return rows;
  } finally {
    rmSync(caches, { recursive: true, force: true });
  }
}
