// The least time that a call takes: an upload, one dispatch and a readback.

import { createContext } from 'primeshade';
import { verify } from '../harness/measure.js';
import { type Group, timeWarmCalls } from './group.js';

/** Enough that the clock's steps, which are a millisecond in Firefox, hardly count. */
const CALLS_PER_SAMPLE = 20;

export const latency: Group = async function* ({ quick }) {
  using gpu = await createContext();
  const F = gpu.field('goldilocks');
  const calls = async (): Promise<void> => {
    for (let call = 0n; call < CALLS_PER_SAMPLE; call++) {
      verify((await F.square(BigUint64Array.of(call)))[0] === call * call, 'a square');
    }
  };
  const row = { backend: 'browser', operation: 'one-element-call', size: 1, verified: true } as const;
  await calls();
  yield { ...row, withCopiesMs: await timeWarmCalls(calls, CALLS_PER_SAMPLE) };

  const count = quick ? 200 : 20_000;
  for (const vector of Array.from({ length: count }, () => F.upload(new BigUint64Array(4)))) vector.dispose();
  await calls();
  const withCopiesMs = await timeWarmCalls(calls, CALLS_PER_SAMPLE);
  yield { ...row, operation: 'one-element-call-after-disposals', withCopiesMs, note: `of ${count} Vectors` };
};
