import { type Timing, timeCalls, timed, timeQueued, verify } from '../../harness/measure.js';
import { adapterName, shownSize } from '../format.js';
import type { OnUpdate } from '../messages.js';
import type { DeviceRow } from '../results-file.js';
import { CONTESTS, type Contest, type Operation } from './contests.js';
import { openGpu } from './gpu.js';

const LEAST_LOG_SIZE = 6;

/** A browser's clock is coarse, so calls that are over in a moment are timed in batches. */
async function timeRival({ onCpu }: Contest): Promise<Timing> {
  let owed = 0;
  return timeQueued(
    () => owed++,
    async () => {
      for (; owed > 0; owed--) await onCpu();
    },
  );
}

/** Reports two rows for each size: ours, and then the rival's. */
export async function run(
  { operation, logSize }: { operation: Operation; logSize: number },
  report: OnUpdate<DeviceRow[]>,
): Promise<void> {
  const gpu = await openGpu();
  const device = adapterName(gpu.info);
  for (let log = LEAST_LOG_SIZE; log <= logSize; log += 2) {
    const [size, fraction] = [2 ** log, (log - LEAST_LOG_SIZE) / (logSize + 2 - LEAST_LOG_SIZE)];
    const text = `Racing at ${shownSize(size)}…`;
    report({ text: log === LEAST_LOG_SIZE ? 'Compiling the kernels, and checking known answers…' : text, fraction });
    const contest: Contest = await CONTESTS[operation](gpu, size);
    const ours = await contest.onGpu();
    const [theirs, firstRivalMs] = await timed(contest.onCpu);
    verify(contest.agree(ours, theirs), 'the GPU or its rival');

    const common = { operation, size, verified: true, driver: navigator.userAgent } as const;
    const [residentMs, withCopiesMs] = [await contest.timeResident(), await timeCalls(contest.onGpu)];
    const rivalMs = await (firstRivalMs > 100 ? timeCalls(contest.onCpu) : timeRival(contest));
    const part = [
      { backend: 'browser', ...common, residentMs, withCopiesMs, device },
      { backend: contest.rival, ...common, withCopiesMs: rivalMs, device: 'CPU' },
    ];
    report({ text, part });
  }
}
