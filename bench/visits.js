// Whole visits over a network link, each in a new browser.

import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PAGES } from '../scripts/lib/pages.js';
import { serve } from '../scripts/lib/server.js';
import { gzipped, openLink } from './link.js';

/** @typedef {import('./visit.js').Visit & { bytes: number }} Visit */
/** @typedef {import('../harness/measure.js').Row} Row */

/**
 * A way to prove, as a row names it.
 * @typedef {object} Route
 * @property {string} backend
 * @property {string} way Its module in `ways/`.
 * @property {boolean} [isPacked]
 * @property {boolean} [isOptimised]
 * @property {boolean} [hasCache]
 */

/**
 * Visits that are compared with each other.
 * @typedef {object} Series
 * @property {string} circuit
 * @property {number} constraints
 * @property {number} megabits A second, on the link.
 * @property {number} visitors For each route.
 * @property {Route[]} routes snarkjs comes first.
 * @property {boolean} returns Whether each visitor makes a second visit.
 */

export const VISITS = 3;

const SNARKJS = { backend: 'snarkjs', way: 'snarkjs' };
const PROVER = { backend: 'loadProver', way: 'prover' };
const DROP_IN = { backend: 'createGroth16', way: 'drop-in' };
const HOOK = { backend: 'snarkjs+hook', way: 'hook' };
/** @type {(route: Route) => Route} */
const packed = (route) => ({ ...route, backend: `${route.backend}+packed`, isPacked: true });
/** @type {(route: Route) => Route} */
const cached = (route) => ({ ...route, backend: `${route.backend}+cache`, hasCache: true });
/** With a packed key and an optimised circuit. */
const SHIPPED = { ...packed(DROP_IN), backend: 'createGroth16+both', isOptimised: true };
const ROUTES = [SNARKJS, HOOK, PROVER, DROP_IN, packed(DROP_IN), SHIPPED, cached(DROP_IN), cached(SHIPPED)];
/** A browser's HTTP cache does not keep a large key. */
const LARGE_KEY_ROUTES = [DROP_IN, packed(DROP_IN), SHIPPED].map(cached);

const SEMAPHORE = { circuit: 'semaphore-32', constraints: 9383 };
const PRIVACY_POOLS = { circuit: 'withdraw', constraints: 36_832 };
const EMAIL = { circuit: 'email', constraints: 535_950 };
const USUAL = { megabits: 50, visitors: VISITS, routes: ROUTES, returns: true };
const SLOW = { megabits: 10, visitors: 1, routes: [SNARKJS, packed(DROP_IN), SHIPPED], returns: false };

/** @type {Record<string, Series>} */
export const VISIT_GROUPS = {
  'visit-semaphore': { ...SEMAPHORE, ...USUAL },
  'visit-privacy-pools': { ...PRIVACY_POOLS, ...USUAL },
  'visit-email': { ...EMAIL, ...USUAL, visitors: 1, routes: [SNARKJS, ...LARGE_KEY_ROUTES] },
  'visit-slow-semaphore': { ...SEMAPHORE, ...SLOW },
  'visit-slow-privacy-pools': { ...PRIVACY_POOLS, ...SLOW },
  'visit-slow-email': { ...EMAIL, ...SLOW },
};

/** @param {number[]} samples */
export function timingOf(samples) {
  const sorted = samples.map((sample) => Number(sample.toFixed(sample < 100 ? 1 : 0))).sort((a, b) => a - b);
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
 * What the middle visit has to say.
 * @param {Visit[]} visits
 * @param {number} snarkjsMilliseconds
 */
function noteOn(visits, snarkjsMilliseconds) {
  const middle = /** @type {Visit} */ (visits.toSorted((a, b) => a.milliseconds - b.milliseconds)[visits.length >> 1]);
  const { milliseconds, bytes, held, note } = middle;
  const ratio = `${(milliseconds / snarkjsMilliseconds).toFixed(2)} × snarkjs`;
  return [ratio, `${(bytes / 1e6).toFixed(1)} MB`, held, note ?? []].flat().join('; ');
}

/**
 * Each build's rows of a series. Routes and builds take turns, so that a drift in the machine's speed falls on all alike.
 * @param {import('./browsers.js').InBrowser} inBrowser
 * @param {string[]} builds The start of each one's paths in `build/`.
 * @param {Series} series
 * @returns {Promise<Row[][]>}
 */
export async function visitRows(inBrowser, builds, { circuit, constraints, megabits, visitors, routes, returns }) {
  const [zkey] = await Promise.all(
    ['zkey', 'pkey', 'wasm', 'fast.wasm'].map((ending) => gzipped(`circuits/${circuit}.${ending}`)),
  );
  const packedShare = statSync(join(PAGES, `circuits/${circuit}.pkey`)).size / (zkey?.length ?? NaN);
  const [link, profiles] = [await openLink(megabits), mkdtempSync(join(tmpdir(), 'primeshade-'))];
  // A page's cache belongs to its origin, so every visit's page is served from the same free port.
  const probe = await serve(PAGES);
  probe.close();
  const port = Number(new URL(probe.url).port);

  const operations = returns ? ['first-visit', 'second-visit'] : ['first-visit'];
  const runs = builds.flatMap((build) =>
    routes
      .filter(({ way, isPacked }) => !build || (way !== 'snarkjs' && !isPacked))
      .map((route) => ({ build, route, visits: operations.map(() => /** @type {Visit[]} */ ([])) })),
  );
  try {
    for (let visitor = 0; visitor < visitors; visitor++) {
      for (const { build, route, visits } of runs) {
        const { way, isPacked = false, isOptimised = false, hasCache = false } = route;
        const script = `${build}bench/ways/${way}.js`;
        const plan = { site: link.url, script, circuit, isPacked, isOptimised, hasCache, isBaseline: build !== '' };
        const profile = mkdtempSync(join(profiles, way));
        await gzipped(script);
        for (const earlier of visits) {
          const before = link.bytesSent;
          const { value } = await inBrowser({ module: 'bench/visit.js', name: 'visit', args: [plan], profile, port });
          earlier.push({ .../** @type {Visit} */ (value), bytes: link.bytesSent - before });
        }
        rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
      }
    }
  } finally {
    link.close();
    rmSync(profiles, { recursive: true, force: true, maxRetries: 5 });
  }

  const timingAt = (/** @type {Visit[]} */ visits = []) => timingOf(visits.map(({ milliseconds }) => milliseconds));
  /** @type {(run: (typeof runs)[number], operation: string, turn: number) => Row} */
  const rowOf = ({ route, visits }, operation, turn) => {
    const note = noteOn(visits[turn] ?? [], timingAt(runs[0]?.visits[turn]).median);
    return {
      backend: route.backend,
      operation: `${operation}-${circuit}-${megabits}mbit`,
      size: constraints,
      verified: true,
      withCopiesMs: timingAt(visits[turn]),
      note: route.isPacked && turn === 0 ? `${note}; key ${packedShare.toFixed(3)} × the gzipped .zkey` : note,
    };
  };
  return builds.map((build) =>
    operations.flatMap((operation, turn) =>
      runs.filter((run) => run.build === build).map((run) => rowOf(run, operation, turn)),
    ),
  );
}
