// Prints what Mesa's compilers make of the shaders that each GPU maker's adapter would get. It needs none of those GPUs.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail, ROOT } from '../../scripts/lib/shell.js';
import { readArguments } from '../arguments.js';
import { buildCapture, captureShaders } from './builds.js';
import { CPU_SECONDS, compileAll } from './compile.js';
import { COMPILERS } from './compilers.js';
import { ensureMesa } from './mesa.js';
import { summarise, summaryLines, tableLines } from './report.js';

/** @typedef {import('./compilers.js').Compiler} Compiler */

/** @param {Compiler} compiler */
const groupOf = ({ vendor }) => `shaders-${vendor}`;

/**
 * The kernels under `shaders/` that no job reached.
 * @param {import('./capture.js').Shader[]} shaders
 */
function missedKernels(shaders) {
  const folder = join(ROOT, 'shaders');
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.wgsl') && /^\/\/ @kernel$/m.test(readFileSync(join(folder, path), 'utf8')))
    .map((path) => path.slice(0, -'.wgsl'.length))
    .filter((name) => !shaders.some(({ kernel }) => kernel === name));
}

/**
 * @param {Compiler} compiler
 * @param {boolean} hasBaseline
 */
async function measure(compiler, hasBaseline) {
  const own = await captureShaders(compiler, '');
  for (const { job, reason } of own.failures) fail(`the job "${job}" failed for ${compiler.gpu}: ${reason}`);
  const old = hasBaseline ? await captureShaders(compiler, 'baseline/') : undefined;
  for (const { job, reason } of old?.failures ?? []) console.error(`Skipped "${job}" for the baseline: ${reason}`);
  const [shaders = [], oldShaders = []] = await compileAll(compiler, [own.shaders, old?.shaders ?? []]);
  for (const { job, kernel, log } of shaders.filter(({ outcome }) => outcome === 'failed')) {
    console.error(`${kernel} of "${job}" did not compile for ${compiler.gpu}; see ${log}`);
    process.exitCode = 1;
  }
  return { missed: missedKernels(shaders), ...summarise(shaders), baseline: old && summarise(oldShaders) };
}

const { values, positionals } = readArguments();
const groups = COMPILERS.map(groupOf);
const other = positionals.find((start) => !groups.some((group) => group.startsWith(start)));
if (other) fail(`"${other}" is none of ${groups.join(', ')}, which run apart from the other groups`);
const chosen = COMPILERS.filter((compiler) => positionals.some((start) => groupOf(compiler).startsWith(start)));

const driver = `Mesa ${ensureMesa()}`;
await buildCapture(values.baseline);
const shaders = [];
for (const compiler of chosen) {
  const result = await measure(compiler, values.baseline !== undefined);
  shaders.push({ device: compiler.gpu, driver, ...result });
  if (values.json) continue;
  const { baseline, kernels, missed } = result;
  const lines = [
    `${compiler.gpu}, by ${driver}. A shader is listed under the first job that has it.\n`,
    ...tableLines(kernels, baseline?.kernels),
    '',
    ...summaryLines(result, CPU_SECONDS),
    ...(baseline ? summaryLines(baseline, CPU_SECONDS).map((line) => `baseline's ${line}`) : []),
    `kernels that no job reached: ${missed.join(', ') || 'none'}\n`,
  ];
  console.log(lines.join('\n'));
}
// These figures are not times of operations, so they have a key of their own, which readers of a results file pass over.
if (values.json) console.log(JSON.stringify({ version: 1, results: [], shaders }, null, 2));
