// The JSON that native-bench writes and merges.

import type { Row } from '../harness/measure.js';

export type DeviceRow = Row & { device?: string; driver?: string };

const isPositive = (value: unknown): boolean => typeof value === 'number' && value > 0;

function isRow(row: Partial<Row> | null): row is Row {
  const timings = [row?.residentMs, row?.withCopiesMs].filter((timing) => timing !== undefined);
  const isNamed = typeof row?.backend === 'string' && typeof row.operation === 'string';
  const isTimed = timings.length > 0 && timings.every((timing) => isPositive(timing?.median));
  return isNamed && isTimed && isPositive(row.size) && row.verified === true;
}

export async function readReport(file: File): Promise<DeviceRow[]> {
  const refuse = (problem: string): never => {
    throw new RangeError(`${file.name} ${problem}; expected what \`native-bench --json\` prints, in UTF-8.`);
  };
  const report = await new Response(file).json().catch(() => refuse('is not JSON'));
  const rows = report?.results;
  if (!Array.isArray(rows) || rows.length === 0) refuse('has no results');
  const bad = rows.findIndex((row: Row) => !isRow(row));
  return bad < 0 ? rows : refuse(`has no verified time in result ${bad + 1}`);
}

export function saveReport(results: DeviceRow[]): void {
  const href = URL.createObjectURL(new Blob([JSON.stringify({ results }, null, 2)], { type: 'application/json' }));
  Object.assign(document.createElement('a'), { href, download: 'primeshade-browser.json' }).click();
  URL.revokeObjectURL(href);
}
