// Rows of results, and the timing behind them.

/** Milliseconds over several samples. */
export interface Timing {
  median: number;
  low: number;
  high: number;
}

/** One measurement, in the form that native-bench merges. */
export interface Row {
  backend: string;
  operation: string;
  /** A count of elements, points or constraints. */
  size: number;
  verified: true;
  /** On data that is already where the work is done. */
  residentMs?: Timing;
  /** From the caller's array to the caller's array. */
  withCopiesMs?: Timing;
  /** In the sweep: the time that the work should take, and the row's median as a multiple of it. */
  yardstickMs?: number;
  gap?: number;
  note?: string;
}

/** Of the JSON that holds rows: see docs/reference/results-file.md. */
export const RESULTS_VERSION = 1;

/** A batch runs this long, so that the wait at its end and the clock's steps hardly count. */
const BATCH_MS = 40;
/** Sampling ends early after this long once there are three samples, and after five times this in any case. */
const PATIENCE_MS = 800;
const SAMPLES = 9;

export function summarise(samples: number[]): Timing {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (index: number): number => Number((sorted.at(index) ?? NaN).toPrecision(4));
  return { median: at(sorted.length >> 1), low: at(0), high: at(-1) };
}

/** A call's result, and its milliseconds. */
export async function timed<Result>(call: () => Promise<Result>): Promise<[Result, number]> {
  const start = performance.now();
  const result = await call();
  return [result, performance.now() - start];
}

export const elapsed = async (call: () => Promise<unknown>): Promise<number> => (await timed(call))[1];

/** Times whole calls, for at least `leastMs` in all. The caller has warmed them up, by checking one. */
export async function timeCalls(call: () => Promise<unknown>, runsPerCall = 1, leastMs = 0): Promise<Timing> {
  const samples: number[] = [];
  const span = (): number => (samples.length < SAMPLES ? PATIENCE_MS * (samples.length < 3 ? 5 : 1) : leastMs);
  for (const start = performance.now(); performance.now() - start < span(); ) {
    samples.push((await elapsed(call)) / runsPerCall);
  }
  return summarise(samples);
}

/** Times work that returns at once, as many queued runs against one wait. */
export async function timeQueued(queue: () => unknown, wait: () => Promise<unknown>): Promise<Timing> {
  let runs = 1;
  const batch = (): Promise<unknown> => {
    for (let run = 0; run < runs; run++) queue();
    return wait();
  };
  await batch();
  while ((await elapsed(batch)) < BATCH_MS) runs *= 2;
  return timeCalls(batch, runs);
}

export function verify(isRight: boolean, what: string): asserts isRight {
  if (!isRight) throw new Error(`${what} gave a wrong result`);
}
