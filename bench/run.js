// Runs the built benchmark in Chromium or Firefox, and the sweep in Node too, and prints a table or JSON.

import { availableParallelism } from 'node:os';
import { fail, run } from '../scripts/lib/shell.js';
import { readArguments, USAGE } from './arguments.js';
import { inChromium, inFirefox } from './browsers.js';
import { inNode } from './in-node.js';
import { SWEEP_GROUPS } from './sweep/areas.js';
import { medianVisit, VISIT_GROUPS, visitRows } from './visits.js';
import { WITNESS_GROUPS, witnessRows } from './witnesses.js';

/** @typedef {import('../harness/measure.js').Row} Row */

/** @param {import('../harness/measure.js').Timing | undefined} timing */
const formatTiming = (timing) => (timing ? `${timing.median} (${timing.low}–${timing.high})` : '');

/** @param {Row} row */
function formatRow({ backend, operation, size, residentMs, withCopiesMs, yardstickMs, gap, note = '' }) {
  const log = Math.log2(size);
  const shownSize = Number.isInteger(log) ? `2^${log}` : String(size);
  const beside = gap === undefined ? '' : `gap ${gap} to ${yardstickMs} ms; `;
  return [backend, operation, shownSize, formatTiming(residentMs), formatTiming(withCopiesMs), beside + note];
}

/** @param {string[]} cells */
function printLine(cells, print = console.log) {
  print(
    cells
      .map((cell, column) => cell.padEnd([26, 44, 7, 28, 24][column] ?? 0))
      .join(' ')
      .trimEnd(),
  );
}

/**
 * Puts each of the baseline's rows after its twin, whose note gets the ratios of their times.
 * @param {Row[][]} rowsOfBuilds
 */
function compared([rows = [], baselineRows = []]) {
  return rows.flatMap((row) => {
    const twin = baselineRows.find(
      ({ backend, operation, size }) => backend === row.backend && operation === row.operation && size === row.size,
    );
    if (!twin) return [row];
    const ratios = /** @type {const} */ (['residentMs', 'withCopiesMs']).flatMap((time) =>
      row[time] && twin[time] ? [(row[time].median / twin[time].median).toFixed(2)] : [],
    );
    const note = [`${ratios.join(' and ')} × the baseline`, row.note ?? []].flat().join('; ');
    return [
      { ...row, note },
      { ...twin, backend: `baseline ${twin.backend}` },
    ];
  });
}

const { values, positionals } = readArguments();
const inBrowser = values.firefox ? inFirefox : inChromium;
const builds = values.baseline === undefined ? [''] : ['', 'baseline/'];
const { value, driver } = await inBrowser({ module: 'bench/page.js', name: 'describe' });
const { device, software, groups } = /** @type {Awaited<ReturnType<typeof import('./page.js').describe>>} */ (value);
groups.push(...Object.keys(VISIT_GROUPS), ...Object.keys(WITNESS_GROUPS), ...Object.keys(SWEEP_GROUPS));
const unknown = positionals.find((start) => !groups.some((group) => group.startsWith(start)));
if (unknown) fail(`there is no group "${unknown}"; expected one of ${groups.join(', ')}, shaders\n${USAGE}`);
if (software) console.error('This adapter is software: sizes are small, and the times say nothing about a GPU.');

if (!values.json) {
  const machine = `${device}, ${driver}, ${availableParallelism()} cores`;
  console.log(`${machine}. Times are medians, with the range of the samples.\n`);
  printLine(['back end', 'operation', 'size', 'resident (ms)', 'with copies (ms)', 'note']);
}
// The sweep has more rows than all other groups together, so it runs only by name.
const chosen = groups.filter((name) =>
  positionals.length ? positionals.some((start) => name.startsWith(start)) : !SWEEP_GROUPS[name],
);
const quick = software || values.quick === true;
const SMALL_CIRCUITS = ['semaphore-32', 'poseidon', 'sha256'];
/** @type {Record<string, string[]>} */
const PROVED = { 'groth16-circuits': SMALL_CIRCUITS, 'groth16-inputs': SMALL_CIRCUITS, 'groth16-email': ['email'] };
const proved = quick ? [] : chosen.flatMap((name) => PROVED[name] ?? VISIT_GROUPS[name]?.circuit ?? []);
const onlyRun = values.quick ? [] : chosen.flatMap((name) => WITNESS_GROUPS[name] ?? []);
if (proved.length > 0) run(process.execPath, ['bench/circuits/make.js', '--keys', ...proved]);
if (onlyRun.length > 0) run(process.execPath, ['bench/circuits/make.js', ...onlyRun]);
if (chosen.includes('groth16-download')) run(process.execPath, ['build/node/large-key.js', quick ? 'quick' : 'full']);

/**
 * @param {string} group
 * @param {string} build
 * @returns {Promise<(Row & { driver: string })[]>}
 */
async function rowsOfBuild(group, build) {
  const sweep = SWEEP_GROUPS[group];
  const call = sweep
    ? { module: `${build}bench/sweep/${sweep.host}.js`, name: 'run', args: [sweep.area, quick] }
    : { module: `${build}bench/page.js`, name: 'run', args: [group, { quick, withPeers: build === '' }] };
  const { value, driver } = await (sweep?.host === 'node' ? inNode : inBrowser)(call);
  return /** @type {Row[]} */ (value).map((row) => ({ ...row, driver }));
}

/** @param {string} group */
async function rowsOfBuilds(group) {
  const circuit = WITNESS_GROUPS[group];
  if (circuit && !values.quick) return witnessRows(inBrowser, builds, circuit);
  // The sweep's KZG has a quick size for a GPU, but even two blobs take SwiftShader many minutes.
  if (/visit|kzg|witness/.test(group) && (SWEEP_GROUPS[group] ? software : quick)) {
    console.error(`Skipped ${group}, which has no small size.`);
    return [];
  }
  const series = VISIT_GROUPS[group];
  if (series) return visitRows(inBrowser, builds, series);
  const rows = [];
  for (const build of builds) {
    const once = () => rowsOfBuild(group, build);
    rows.push(await (group.startsWith('cold') && !quick ? medianVisit(once) : once()));
  }
  return rows;
}

const results = [];
for (const group of chosen) {
  if (values.json) console.error(`Running ${group}`);
  for (const row of compared(await rowsOfBuilds(group))) {
    results.push({ device, driver, ...row });
    if (!values.json) printLine(formatRow(row));
  }
}
if (values.json) console.log(JSON.stringify({ version: 1, results }, null, 2));

const swept = results.filter(({ backend, gap }) => gap !== undefined && !backend.startsWith('baseline'));
if (swept.length > 0) {
  const print = values.json ? console.error : console.log;
  print('\nThe largest gaps:');
  for (const row of swept.toSorted((a, b) => (b.gap ?? 0) - (a.gap ?? 0)).slice(0, 10))
    printLine(formatRow(row), print);
}
