// Runs the panels' jobs, so that the page never freezes. Each job's code loads when it is first asked for.

import { type Context, createContext } from 'primeshade';
import type { Reply, Update } from './messages.js';

const JOBS = {
  inspect: () => import('./jobs/inspect.js'),
  calculate: () => import('./jobs/calculate.js'),
  race: () => import('./jobs/race.js'),
  prove: () => import('./jobs/prove.js'),
  commit: () => import('./jobs/commit.js'),
};

export type Jobs = { [Name in keyof typeof JOBS]: Awaited<ReturnType<(typeof JOBS)[Name]>>['run'] };

let context: Promise<Context> | undefined;
const reply = (message: Reply): void => postMessage(message);

self.onmessage = async ({ data: [name, input] }: MessageEvent<[keyof Jobs, never]>) => {
  try {
    context ??= createContext();
    const [gpu, { run }] = await Promise.all([context, JOBS[name]()]);
    reply({ result: await run(gpu, input, (update: Update<unknown>) => reply({ update: update as Update })) });
  } catch (error) {
    // After anything but bad input the device may be gone, so the next job opens another.
    if (!(error instanceof RangeError)) {
      context?.then((gpu) => gpu.dispose()).catch(() => {});
      context = undefined;
    }
    reply({ error: error instanceof Error ? error.message : String(error) });
  }
};
