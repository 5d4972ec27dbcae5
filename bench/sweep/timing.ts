// Brief timing, since the sweep has hundreds of rows.

import { elapsed, summarise, type Timing } from '../../harness/measure.js';

/** A batch runs this long, so that the wait at its end and the clock's steps are a small part of it. */
const BATCH_MS = 3;
const SAMPLING_MS = 15;
const FEWEST_SAMPLES = 3;

/** The time of one call, where `run` makes a batch of them. */
export async function timeBriefly(run: (count: number) => Promise<unknown>, quick: boolean): Promise<Timing> {
  let [count, total, samples] = [1, 0, [] as number[]];
  while (samples.length < (quick ? 1 : FEWEST_SAMPLES) || (!quick && total < SAMPLING_MS)) {
    const ms = await elapsed(() => run(count));
    // A stall can make a batch seem long enough, so a short one starts the sampling again at any time.
    if (ms < (samples.length === 0 ? BATCH_MS : BATCH_MS / 2)) {
      [count, total, samples] = [count * (ms < BATCH_MS / 4 ? 4 : 2), 0, []];
    } else {
      total += ms;
      samples.push(ms / count);
    }
  }
  return summarise(samples);
}
