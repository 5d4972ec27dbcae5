// Runs the built benchmark in Chromium or Firefox, and prints a table or JSON.

import { availableParallelism } from 'node:os';
import { fail, run } from '../scripts/lib/shell.js';
import { readArguments, USAGE } from './arguments.js';
import { inChromium, inFirefox } from './browsers.js';
import { medianVisit, VISIT_GROUPS, visitRows } from './visits.js';
import { WITNESS_GROUPS, witnessRows } from './witnesses.js';

/** @typedef {import('../harness/measure.js').Row} Row */

/** @param {import('../harness/measure.js').Timing | undefined} timing */
const formatTiming = (timing) => (timing ? `${timing.median} (${timing.low}–${timing.high})` : '');

/** @param {Row} row */
function formatRow({ backend, operation, size, residentMs, withCopiesMs, note = '' }) {
  const log = Math.log2(size);
  const shownSize = Number.isInteger(log) ? `2^${log}` : String(size);
  return [backend, operation, shownSize, formatTiming(residentMs), formatTiming(withCopiesMs), note];
}

/** @param {string[]} cells */
function printLine(cells) {
  console.log(
    cells
      .map((cell, column) => cell.padEnd([26, 34, 7, 28, 24][column] ?? 0))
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
groups.push(...Object.keys(VISIT_GROUPS), ...Object.keys(WITNESS_GROUPS));
const unknown = positionals.find((start) => !groups.some((group) => group.startsWith(start)));
if (unknown) fail(`there is no group "${unknown}"; expected one of ${groups.join(', ')}, shaders\n${USAGE}`);
if (software) console.error('This adapter is software: sizes are small, and the times say nothing about a GPU.');

if (!values.json) {
  const machine = `${device}, ${driver}, ${availableParallelism()} cores`;
  console.log(`${machine}. Times are medians, with the range of the samples.\n`);
  printLine(['back end', 'operation', 'size', 'resident (ms)', 'with copies (ms)', 'note']);
}
const chosen = groups.filter((name) => !positionals.length || positionals.some((start) => name.startsWith(start)));
const quick = software || values.quick === true;
const SMALL_CIRCUITS = ['semaphore-32', 'poseidon', 'sha256'];
/** @type {Record<string, string[]>} */
const PROVED = { 'groth16-circuits': SMALL_CIRCUITS, 'groth16-inputs': SMALL_CIRCUITS, 'groth16-email': ['email'] };
const proved = quick ? [] : chosen.flatMap((name) => PROVED[name] ?? VISIT_GROUPS[name]?.circuit ?? []);
const onlyRun = values.quick ? [] : chosen.flatMap((name) => WITNESS_GROUPS[name] ?? []);
if (proved.length > 0) run(process.execPath, ['bench/circuits/make.js', '--keys', ...proved]);
if (onlyRun.length > 0) run(process.execPath, ['bench/circuits/make.js', ...onlyRun]);
if (chosen.includes('groth16-download')) run(process.execPath, ['build/node/large-key.js', quick ? 'quick' : 'full']);

/** @param {string} group */
async function rowsOfBuilds(group) {
  const circuit = WITNESS_GROUPS[group];
  if (circuit && !values.quick) return witnessRows(inBrowser, builds, circuit);
  if (/visit|kzg|witness/.test(group) && quick) {
    console.error(`Skipped ${group}, which has no small size.`);
    return [];
  }
  const series = VISIT_GROUPS[group];
  if (series) return visitRows(inBrowser, builds, series);
  const rows = [];
  for (const build of builds) {
    const args = [group, { quick, withPeers: build === '' }];
    const call = { module: `${build}bench/page.js`, name: 'run', args };
    const once = async () => /** @type {Row[]} */ ((await inBrowser(call)).value);
    rows.push(await (group.startsWith('cold') && !quick ? medianVisit(once) : once()));
  }
  return rows;
}

const results = [];
for (const group of chosen) {
  if (values.json) console.error(`Running ${group}`);
  for (const row of compared(await rowsOfBuilds(group))) {
    results.push({ ...row, device, driver });
    if (!values.json) printLine(formatRow(row));
  }
}
if (values.json) console.log(JSON.stringify({ version: 1, results }, null, 2));
