// Runs the built benchmark in Chromium or Firefox, and prints a table or JSON.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { openPages } from '../scripts/lib/pages.js';
import { openRemote } from '../scripts/lib/remote.js';
import { firefox } from '../scripts/lib/runtimes.js';
import { fail, output, ROOT, run } from '../scripts/lib/shell.js';

const USAGE =
  'usage: npm run bench -- [--json] [--quick] [--firefox] [group…], where a group may be the start of a name';

/** NVIDIA's and Mesa's drivers keep compiled shaders on disk unless told not to. */
const NO_SHADER_CACHE = { __GL_SHADER_DISK_CACHE: '0', MESA_SHADER_CACHE_DISABLE: 'true' };

function readArguments() {
  try {
    const flag = /** @type {const} */ ({ type: 'boolean' });
    return parseArgs({ options: { json: flag, quick: flag, firefox: flag }, allowPositionals: true });
  } catch (error) {
    return fail(`${error instanceof Error ? error.message : error}\n${USAGE}`);
  }
}

/**
 * Calls an export of `page.ts` in a new browser.
 * @param {string} name
 * @param {unknown[]} args
 */
async function inChromium(name, ...args) {
  const pages = await openPages({ env: NO_SHADER_CACHE });
  try {
    const page = await pages.newPage();
    const call = `import('/bench/page.js').then((bench) => bench.${name}(...${JSON.stringify(args)}))`;
    return { value: await page.evaluate(call), driver: `Chromium ${pages.version}` };
  } finally {
    await pages.close();
  }
}

/** @type {typeof inChromium} */
async function inFirefox(name, ...args) {
  const runtime = firefox() ?? fail('install Firefox, or set FIREFOX to its path');
  const remote = await openRemote(runtime, NO_SHADER_CACHE);
  try {
    const driver = output(runtime.program, ['--version']) ?? 'Firefox';
    return { value: await remote.call('bench/page.js', name, ...args), driver };
  } finally {
    await remote.close();
  }
}

/** @param {import('../harness/measure.js').Timing | undefined} timing */
const formatTiming = (timing) => (timing ? `${timing.median} (${timing.low}–${timing.high})` : '');

/** @param {import('../harness/measure.js').Row} row */
function formatRow({ backend, operation, size, residentMs, withCopiesMs, note = '' }) {
  const log = Math.log2(size);
  const shownSize = Number.isInteger(log) ? `2^${log}` : String(size);
  return [backend, operation, shownSize, formatTiming(residentMs), formatTiming(withCopiesMs), note];
}

/** @param {string[]} cells */
function printLine(cells) {
  console.log(
    cells
      .map((cell, column) => cell.padEnd([13, 32, 7, 28, 24][column] ?? 0))
      .join(' ')
      .trimEnd(),
  );
}

const { values, positionals } = readArguments();
const inBrowser = values.firefox ? inFirefox : inChromium;
const { value, driver } = await inBrowser('describe');
const { device, software, groups } = /** @type {Awaited<ReturnType<typeof import('./page.js').describe>>} */ (value);
const unknown = positionals.find((start) => !groups.some((group) => group.startsWith(start)));
if (unknown) fail(`there is no group "${unknown}"; expected one of ${groups.join(', ')}\n${USAGE}`);
if (software) console.error('This adapter is software: sizes are small, and the times say nothing about a GPU.');

if (!values.json) {
  console.log(`${device}, ${driver}. Times are medians, with the range of the samples.\n`);
  printLine(['back end', 'operation', 'size', 'resident (ms)', 'with copies (ms)', 'note']);
}
const chosen = groups.filter((name) => !positionals.length || positionals.some((start) => name.startsWith(start)));
const quick = software || values.quick === true;
const needsKeys = !quick && chosen.some((name) => ['groth16-circuits', 'cold-groth16'].includes(name));
if (needsKeys && !existsSync(join(ROOT, 'build/circuits/sha256.zkey')))
  run(process.execPath, ['bench/circuits/make.js']);

const results = [];
for (const group of chosen) {
  if (values.json) console.error(`Running ${group}`);
  const { value: rows } = await inBrowser('run', group, { quick });
  for (const row of /** @type {import('../harness/measure.js').Row[]} */ (rows)) {
    results.push({ ...row, device, driver });
    if (!values.json) printLine(formatRow(row));
  }
}
if (values.json) console.log(JSON.stringify({ results }, null, 2));
