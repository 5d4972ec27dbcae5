// Runs the panels' jobs, so that the page never freezes. Each job's code loads when it is first asked for.

import { failureOf, imported, type Reply, type Update } from './messages.js';

const JOBS = {
  inspect: () => import('./jobs/inspect.js'),
  circuit: () => import('./jobs/circuit.js'),
  race: () => import('./jobs/race.js'),
  prove: () => import('./jobs/prove.js'),
  kzg: () => import('./jobs/kzg.js'),
  stark: () => import('./jobs/stark.js'),
  commit: () => import('./jobs/commit.js'),
  calculate: () => import('./jobs/calculate.js'),
  report: () => import('./jobs/report.js'),
};

export type Jobs = { [Name in keyof typeof JOBS]: Awaited<ReturnType<(typeof JOBS)[Name]>>['run'] };

const reply = (message: Reply): void => postMessage(message);

self.onmessage = async ({ data: [name, input] }: MessageEvent<[keyof Jobs, never]>) => {
  try {
    const { run } = await imported<{ run: Jobs[keyof Jobs] }>('This panel’s code', JOBS[name]());
    reply({ result: await run(input, (update: Update<unknown>) => reply({ update: update as Update })) });
  } catch (error) {
    const { kind, message } = failureOf(error);
    reply({ failure: { kind, message } });
  }
};
