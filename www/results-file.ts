// The JSON that the benchmark, native-bench and this page write: see docs/reference/results-file.md.

import { RESULTS_VERSION, type Row } from '../harness/measure.js';
import { jsonText } from './exports.js';

export type DeviceRow = Row & { device?: string; driver?: string };

const MOST_MIB = 16;
const MOST_RESULTS = 4096;

const isPositive = (value: unknown): boolean => typeof value === 'number' && value > 0 && value < Infinity;

function isRow(row: Partial<DeviceRow> | null): row is DeviceRow {
  const timings = [row?.residentMs, row?.withCopiesMs].filter((timing) => timing !== undefined);
  const isNamed = [row?.backend, row?.operation, row?.device ?? ''].every((name) => typeof name === 'string');
  const isTimed = timings.length > 0 && timings.every((timing) => isPositive(timing?.median));
  return isNamed && isTimed && isPositive(row?.size) && row?.verified === true;
}

export async function readResults(file: File): Promise<DeviceRow[]> {
  const refuse = (
    problem: string,
    cure = 'expected what this page saves or `native-bench --json` prints, in UTF-8',
  ): never => {
    throw new RangeError(`${file.name} ${problem}; ${cure}.`);
  };
  if (file.size > MOST_MIB * 2 ** 20) refuse(`is larger than ${MOST_MIB} MiB`);
  const content = await new Response(file).json().catch(() => refuse('is not JSON, or is cut short'));
  // A file with no version is from the first release, and has the same form.
  const { version = RESULTS_VERSION, results } = content ?? {};
  if (version !== RESULTS_VERSION) refuse('is of another version', `this page reads version ${RESULTS_VERSION}`);
  if (!Array.isArray(results) || results.length === 0) refuse('has no results');
  if (results.length > MOST_RESULTS) refuse(`has ${results.length} results`, `expected at most ${MOST_RESULTS}`);
  const bad = results.findIndex((row: DeviceRow) => !isRow(row));
  return bad < 0 ? results : refuse(`has no verified time in result ${bad + 1}`);
}

/** `details` are further keys, which readers of results pass over. */
export const resultsText = (results: DeviceRow[], details: object = {}): string =>
  jsonText({ version: RESULTS_VERSION, ...details, results });
