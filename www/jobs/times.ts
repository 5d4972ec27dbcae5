// The two times that a visitor cares about.

import type { Timing } from '../../harness/measure.js';

export interface Times {
  /** To the first result, with any loading and compilation. */
  firstMs: number;
  laterMs: Timing;
}

/** A call's result, and its milliseconds. */
export async function timed<Result>(call: () => Promise<Result>): Promise<[Result, number]> {
  const start = performance.now();
  const result = await call();
  return [result, performance.now() - start];
}
