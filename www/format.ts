// Times, sizes and names as text.

import type { ContextInfo } from 'primeshade';

export const rounded = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 3 });

export const duration = (ms: number): string => (ms < 1000 ? `${rounded(ms)} ms` : `${rounded(ms / 1000)} s`);

export function shownSize(size: number): string {
  const log = Math.log2(size);
  if (!Number.isInteger(log) || log < 1) return size.toLocaleString('en');
  return `2${String(log).replace(/\d/g, (digit) => '⁰¹²³⁴⁵⁶⁷⁸⁹'.charAt(Number(digit)))}`;
}

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export function comparison(ours: number, theirs: number, rival: string): string {
  return ours < theirs
    ? `${rounded(theirs / ours)} × as fast as ${rival}`
    : `${rounded(ours / theirs)} × as slow as ${rival}`;
}

/** One row of a table of our times and a rival's, which may not have come yet. */
export function timesRow<Times>(
  name: string,
  sides: [Times, Times | undefined],
  ms: (times: Times) => number,
): string[] {
  return [name, ...sides.map((times) => (times === undefined ? '–' : duration(ms(times))))];
}

export const adapterName = ({ vendor, architecture }: ContextInfo): string =>
  `${vendor} ${architecture}`.trim() || 'an unnamed adapter';
